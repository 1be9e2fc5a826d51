"""Says what each task in flight has changed so far, where that strays from its plan, and what threatens it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...checks.admission.gather import Survey
from ...checks.admission.radar import Collision, collision_lines
from ...checks.admission.result import Gap, Rival
from ...store.layout import is_code
from ...store.styled_text import Line, Span, Tone, heading, line, muted
from ...store.text import count
from ..context import Context
from ..worktree.diffs import commits_in_checkout
from .outside_threats import Threat, tasks_of, threat_label, threat_lines


@dataclass(frozen=True, slots=True)
class Progress:
    changed: tuple[str, ...] = ()
    outside_plan: tuple[str, ...] = ()
    has_branch: bool = False
    problem: str = ""
    likely_clashes: tuple[str, ...] = ()  # The tasks in flight that change the same code.
    threats: tuple[Threat, ...] = ()  # The worst comes first.
    alert: Span | None = None  # The worst threat in a few cells, for the task's card.


def with_threats(task: str, progress: Progress, collisions: Sequence[Collision], threats: Sequence[Threat]) -> Progress:
    """Return the progress with those of the collisions and threats that concern this task."""
    pairs = (each for each in collisions if task in (each.one, each.other) and each.likely_clash)
    clashes = tuple(each.other if each.one == task else each.one for each in pairs)
    own = tuple(threat for threat in threats if task in tasks_of(threat))
    return replace(progress, likely_clashes=clashes, threats=own, alert=threat_label(own[0], task) if own else None)


def progress_of(context: Context, survey: Survey, rival: Rival) -> Progress:
    snapshot = survey.snapshot
    changed = rival.surface.observed
    if rival.workspace is None:
        history = context.code.history(snapshot.head)
        commits = commits_in_checkout(context, snapshot, rival.task)
        changed = {*changed, *(path for number in commits for path in history.changes[number] if is_code(path))}
    written = context.admission.written_surface(snapshot, rival.task)
    outside = (p for p in changed if written.has_plan and not ((touch := written.touch(p)) and touch.source.strong))
    problem = rival.surface.detail if rival.surface.gap is Gap.UNREADABLE else ""
    return Progress(tuple(sorted(changed)), tuple(sorted(outside)), rival.workspace is not None, problem)


def progress_lines(task: str, progress: Progress, collisions: Sequence[Collision]) -> list[Line]:
    lines: list[Line] = []
    if progress.threats:
        lines += [*heading("Warnings"), *(text for threat in progress.threats for text in threat_lines(threat))]
    own = (each.seen_from(task) for each in collisions if task in (each.one, each.other))
    for collision in sorted(own, key=lambda each: not each.likely_clash):
        lines += [*heading(f"Collides with t{collision.other}"), *collision_lines(collision)]
    outside = f", {len(progress.outside_plan)} outside its plan" if progress.outside_plan else ""
    if progress.problem:
        lines += [*heading("Changes"), line((f"Not all is known: {progress.problem}", Tone.WARN))]
    if progress.changed or not progress.problem:
        lines += heading(f"{count(len(progress.changed), 'file')} changed{outside}")
    for path in sorted(progress.changed, key=lambda path: path not in progress.outside_plan):
        lines.append(line(path, (" outside its plan" if path in progress.outside_plan else "", Tone.WARN), indent=2))
    if not progress.has_branch:
        lines.append(muted("It has no branch here, so only commits that name it are seen.", 2))
    return lines[1:]
