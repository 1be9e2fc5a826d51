"""This module gathers everything about one task, for the details screen and for `show`."""

import time
from dataclasses import dataclass

from ...checks import conclusions
from ...checks.conclusions import Standing
from ...store.clock import span, stamp
from ...store.formats.backlog import read_description
from ...store.formats.finished import ArchivedFile, FinishedTask, find_finished_plan
from ...store.formats.plans import Plan, parse_plan
from ...store.formats.task import Task
from ...store.formats.work_records import WorkRecord
from ...store.snapshot import Snapshot
from ...store.state.agent_records import Usage
from ...store.styled_text import Line, Span, Tone, heading, line, muted, section
from ...store.text import count, visible_lines
from ..context import Context
from .dependencies import dependency_tree, tree_lines

_SHORT_ID = 7


@dataclass(frozen=True, slots=True)
class Details:
    facts: list[Line]
    description: str
    plan: Plan | None
    plan_facts: list[Line]


def details(context: Context, snapshot: Snapshot, task: Task) -> Details:
    files = list(context.admission.written_surface(snapshot, task.id).files) if task.id else []
    files += [reference.path for reference in task.references]
    standings = conclusions.concerning(snapshot, task, files, time.time())
    facts = [*_fields(snapshot, task), *_relatives(snapshot, task)]
    if standings:
        facts += [*heading("Conclusions"), *(text for each in standings for text in conclusions.standing_lines(each))]
    plan = snapshot.plan(task.id)
    description = read_description(snapshot.project, task)
    return Details(facts, description, plan, plan_lines(context, snapshot, task, plan) if plan else [])


def finished_details(snapshot: Snapshot, finished: FinishedTask) -> Details:
    file = find_finished_plan(snapshot.project.root, finished.task.id)
    if isinstance(file, ArchivedFile):
        plan = parse_plan(file.path, file.text)
    else:
        plan = Plan(file.path, problem=str(file)) if file else None
    facts = [*_fields(snapshot, finished.task, finished.file.bundle), *_relatives(snapshot, finished.task)]
    facts += [*section(("Work", Tone.STRONG)), *record_lines(finished.record)] if finished.record else []
    return Details(facts, finished.description, plan, [muted(plan.problem or plan.path)] if plan else [])


def plan_lines(context: Context, snapshot: Snapshot, task: Task, plan: Plan) -> list[Line]:
    lines = [muted(plan.path)]
    if plan.problem:
        lines.append(line((plan.problem, Tone.BAD)))
    if plan.edits:
        lines.append(line(("edits: ", Tone.MUTED), ", ".join(entry.pattern for entry in plan.edits)))
    if task.plan_approved_at:
        standing = None if task.id in snapshot.in_flight else plan_standing(context, snapshot, task)
        lines.append(muted(f"approved {stamp(task.plan_approved_at)}"))
        if standing:
            reused = standing.outcome is conclusions.Outcome.REUSE
            verdict = ("a pick reuses it: ", Tone.GOOD) if reused else ("a pick has it re-verified: ", Tone.WARN)
            lines.append(line(verdict, "; ".join(standing.explanations)))
    return lines


def _fields(snapshot: Snapshot, task: Task, bundle: str = "") -> list[Line]:
    lock = snapshot.locks.held.get(task.id)
    fields = {
        "status": f"{task.status} · {task.priority} priority · {task.effort} effort · {task.issue_type}",
        "file": f"{task.stem}.md in {bundle}" if bundle else task.path,
        "from": task.origin,
        "labels": ", ".join(task.labels),
        "assigned": task.assigned_to,
        "locked": f"by {lock}" if lock else "",
        "created": stamp(task.created_at) if task.created_at else "",
        "finished": stamp(task.completed_at) if task.completed_at else "",
        "gates": ", ".join(f"{gate} ({'passed' if gate in task.passed_gates else 'pending'})" for gate in task.gates),
        "cites": ", ".join(reference.typed for reference in task.references),
        "verifies": ", ".join(f"t{id}" for id in task.verifies),
        "baseline": task.baseline,
    }
    lines = [line((f"{name:<10}", Tone.MUTED), value) for name, value in fields.items() if value]
    return [*lines, *(line((f"{'warning':<10}", Tone.WARN), warning) for warning in task.warnings)]


def task_line(task: Task, indent: int = 2) -> Line:
    return line(
        (f"t{task.id} ", Tone.ACCENT), task.title, (f" · {task.status}", Tone.MUTED), indent=indent, target=task
    )


def _relatives(snapshot: Snapshot, task: Task) -> list[Line]:
    backlog = snapshot.backlog
    groups = {
        "Parent": [task_line(parent)] if (parent := backlog.tasks.get(task.parent or "")) else [],
        "Children": list(map(task_line, backlog.children(task.id))),
    }
    family = [text for title, lines in groups.items() if lines for text in (*heading(title), *lines)]
    return [*family, *tree_lines(dependency_tree(snapshot, task))]


def plan_standing(context: Context, snapshot: Snapshot, task: Task) -> Standing | None:
    """Say whether the task's approved plan may be reused. Return None if it has no approved plan."""
    plan = snapshot.plan(task.id)
    if plan is None or task.plan_approved_at is None:
        return None
    cited = context.admission.cited_files(snapshot, task)
    return conclusions.check_plan(snapshot, task, plan, cited, time.time())


def size_spans(record: WorkRecord) -> list[Span]:
    return [(f"+{record.added}", Tone.GOOD), (f" -{record.removed}", Tone.BAD)] if record.commits else []


def time_taken(record: WorkRecord) -> str:
    return "" if record.started_at is None else span(record.finished_at - record.started_at)


def record_lines(record: WorkRecord) -> list[Line]:
    """Return what became of the work, then the agent's summary, its questions and the commits."""
    lines: list[Line] = []
    if record.reverted_at:
        why = f": {record.revert_reason}" if record.revert_reason else "."
        lines += (line((row, Tone.WARN)) for row in visible_lines(f"Reverted {stamp(record.reverted_at)}{why}"))
    seconds = "" if record.test_seconds is None else f" in {span(record.test_seconds)}"
    usage = Usage(record.tokens, cost=record.cost)
    work = (record.agent, time_taken(record), usage)
    facts: dict[str, list[Span]] = {
        "landed": [(f"{stamp(record.finished_at)} on {record.base}", Tone.PLAIN)] if record.base else [],
        "request": [(record.pull_request, Tone.ACCENT)] if record.pull_request else [],
        "changed": [(f"{count(record.files, 'file')}, ", Tone.PLAIN), *size_spans(record)] if record.commits else [],
        "tests": [(record.tests + seconds, Tone.GOOD if record.tests == "passed" else Tone.WARN)]
        if record.tests
        else [],
        "work": [(" · ".join(str(fact) for fact in work if fact), Tone.PLAIN)] if any(work) else [],
    }
    lines += (line((f"{name:<10}", Tone.MUTED), *spans) for name, spans in facts.items() if spans)
    if record.summary:
        lines += [*section(("Summary", Tone.STRONG)), *map(line, visible_lines(record.summary))]
    lines += section(("Questions", Tone.STRONG)) if record.questions else []
    for each in record.questions:
        lines += map(line, visible_lines(each.question))
        answer = (line((row, Tone.ACCENT), indent=2) for row in visible_lines(each.answer))
        lines += answer if each.answer else [muted("No answer was recorded.", 2)]
    lines += section(("Commits", Tone.STRONG)) if record.commits else []
    return [*lines, *(line((f"{each.id[:_SHORT_ID]}  ", Tone.MUTED), each.subject) for each in record.commits)]
