"""The question that a person answers after reading a plan."""

from enum import StrEnum

from ...checks.admission import report
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Tone, line, muted
from ...store.text import listed
from ..asking import NO, Choice, Question, Topic
from ..backlog.details import plan_lines
from ..context import Context
from .approve import is_past_planning, require_plan, review_plan
from .known_conflicts import conflicts_with_base
from .preflight import what_it_checks

_OVERLAPS_SHOWN = 2


class PlanAnswer(StrEnum):
    APPROVE = "approve"
    STOP = "stop"
    REVISE = "revise"


def approval_question(context: Context, snapshot: Snapshot, task: Task) -> Question:
    """Return the question without the plan's own text. It shows the conflicts under every profile."""
    plan, admission = require_plan(snapshot, task), context.admission.check(snapshot, task.id)
    # What needs no attention comes after the plan, which on a small screen would otherwise be out of view.
    warnings = [f"Missing: {text}." for text in review_plan(snapshot, task).missing]
    warnings += [plan.problem] if plan.problem else []
    conflicts = sorted((each for each in admission.overlaps if each.conflict), key=lambda each: not each.likely_clash)
    warnings += (
        f"It conflicts with t{each.task} in {each.path}: {report.clash_reason(each)}."
        for each in conflicts[:_OVERLAPS_SHOWN]
    )
    if conflicts[_OVERLAPS_SHOWN:]:
        warnings[-1] += f" There are {len(conflicts) - _OVERLAPS_SHOWN} more."
    warnings += conflicts_with_base(context, snapshot, task.id)
    lines = [line(("! ", Tone.WARN), (text, Tone.WARN)) for text in warnings]
    lines += [muted(f"It edits {listed([each.pattern for each in plan.edits], 20)}.")] if plan.edits else []
    gaps = [muted(f"Not checked: {each.what}.") for each in admission.causes]
    more = [BLANK, *gaps, *(each for each in plan_lines(context, snapshot, task, plan) if each.text[:6] != "edits:")]
    checks = what_it_checks(snapshot)
    first = f" after a check of {' and '.join(checks)}" if checks else " now"
    choices = [
        Choice(PlanAnswer.APPROVE, "Approve", f"the agent implements it{first}"),
        Choice(PlanAnswer.STOP, "Approve and stop", "the task is Ready, with its plan kept"),
        Choice(PlanAnswer.REVISE, "Ask for changes"),
    ]
    if task.id not in snapshot.in_flight:
        choices = [Choice(PlanAnswer.STOP, "Approve", "a pick reuses it while its files are unchanged")]
    title = f"The plan of t{task.id}: {task.title}"
    if is_past_planning(snapshot, task):
        return Question(
            Topic.MENU, title, lines, [Choice(NO, "Close", "the work is done, and waits for review")], more=more
        )
    return Question(Topic.MENU, title, lines, [*choices, Choice(NO, "Not now")], more=more)
