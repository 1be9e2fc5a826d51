"""This module gathers everything about one task, for the details screen and for `show`."""

import time
from dataclasses import dataclass

from ...checks import conclusions
from ...checks.conclusions import Standing
from ...store.clock import stamp
from ...store.formats.backlog import read_description
from ...store.formats.finished import ArchivedFile, FinishedTask, find_finished_plan
from ...store.formats.plans import Plan, parse_plan
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Tone, heading, line, muted, section
from ..context import Context
from .dependencies import dependency_tree
from .dependency_lines import tree_lines
from .record_lines import record_lines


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
