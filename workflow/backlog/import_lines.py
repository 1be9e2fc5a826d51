"""This module words the result of an import, for the terminal and for the board."""

from ...store.formats.task import Status
from ...store.styled_text import Line, Tone, heading, line, muted
from ...store.text import count, listed
from .importing import ImportedTask, ImportResult

_MOST_NAMED = 4


def summary(result: ImportResult) -> str:
    plan, total = result.plan, len(result.tasks)
    rest = f" {count(plan.unchanged, 'task')} imported before, and left alone." if plan.unchanged else ""
    if left_out := sum(gap.left_out for gap in plan.gaps):
        rest += f" {left_out} left out."
    if not total:
        return f"Nothing new in {plan.tracker}.{rest}"
    finished = sum(task.status is Status.DONE for task in plan.new)
    plans = sum(bool(task.plan.strip()) for task in plan.new)
    parts = f"{total - finished} open, {finished} to the archive" + (f", {plans} with a plan" if plans else "")
    verb = "Would import" if result.dry_run else "Imported"
    return f"{verb} {count(total, 'task')} from {plan.tracker}: {parts}.{rest}"


def task_lines(result: ImportResult) -> list[Line]:
    """Return a line for each new task, with the open ones last."""
    width = max((len(each.task.name) for each in result.tasks), default=0)

    def row(each: ImportedTask) -> Line:
        status = "archived" if each.task.status is Status.DONE else each.task.status
        new_id = f"{f't{each.id}':<9}" if each.id else ""
        return line(
            (f"{each.task.name:<{width}}  ", Tone.MUTED), (new_id, Tone.ACCENT), f"{status:<10}", each.task.title
        )

    return list(map(row, sorted(result.tasks, key=lambda each: each.task.status is not Status.DONE)))


def gap_lines(result: ImportResult) -> list[Line]:
    """Return a line for each kind of gap, the rarest first. Tasks that are left out have a heading of their own."""
    kinds: dict[tuple[str, bool], list[str]] = {}
    for gap in result.plan.gaps:
        kinds.setdefault((gap.what, gap.left_out), []).append(gap.where)
    groups: dict[str, list[Line]] = {"What has no exact counterpart here": [], "What is left out": []}
    mapped, missing = groups.values()
    for (what, left_out), places in sorted(kinds.items(), key=lambda kind: len(kind[1])):
        lines, tone = (missing, Tone.WARN) if left_out else (mapped, Tone.MUTED)
        lines.append(line((f"{listed(places, _MOST_NAMED)}: ", tone), what, indent=2))
    return [each for title, lines in groups.items() if lines for each in (*heading(title), *lines)]


def next_step(result: ImportResult, triage: str) -> list[Line]:
    has_open = any(task.status is not Status.DONE for task in result.plan.new)
    return [muted(f"Next, {triage} shows which of the open tasks the code has overtaken.")] if has_open else []
