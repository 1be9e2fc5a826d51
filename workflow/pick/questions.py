"""The questions that a pick may ask, word for word."""

from collections.abc import Sequence
from enum import StrEnum

from ...checks.admission.assess import Assessment, Grade, assessment_lines
from ...checks.staleness.premise_report import range_line, row_lines
from ...checks.staleness.premise_result import Evidence, EvidenceKind, Premise
from ...checks.staleness.report import finding_lines, grade_label
from ...checks.staleness.result import StaleGrade, Staleness
from ...store.formats.backlog import Backlog
from ...store.formats.task import Status, Task
from ...store.styled_text import BLANK, Line, Tone, line, muted
from ...store.text import count
from ..asking import NO, YES, Choice, Question, Topic
from .queue_after import offer

_FACTS_SHOWN = 10
KEEP, REMOVE, STOP = "keep", "remove", "stop"


class Answer(StrEnum):
    PROCEED = "proceed"
    REPLAN = "replan"
    POSTPONE = "postpone"
    DIFFERENT = "different"


class Remedy(StrEnum):
    """What the staleness question offers besides its four answers."""

    REWRITE = "rewrite"
    EDIT = "edit"
    CLOSE = "close"


_REMEDIES = {
    Remedy.REWRITE: Choice(Remedy.REWRITE, "Rewrite it to follow what moved", "you see the change first"),
    Remedy.EDIT: Choice(Remedy.EDIT, "Edit the task", "it is then checked again"),
    Remedy.CLOSE: Choice(Remedy.CLOSE, "Close it as obsolete", "undo takes that back"),
}


def which_child(backlog: Backlog, parent: Task) -> Question:
    def state(child: Task) -> str:
        waits = backlog.waits_on(child)
        return f"waits on t{waits[0]}" if waits else child.priority if child.status is Status.READY else child.status

    children = backlog.open_children(parent.id)
    children.sort(key=lambda child: (child.status is not Status.READY, bool(backlog.waits_on(child)), child.pick_order))
    choices = [Choice(child.id, f"t{child.id} {child.title}", state(child)) for child in children]
    flag = f"one of its children instead: {', '.join(child.id for child in children)}"
    title = f"Picking a child of t{parent.id}"
    return Question(Topic.CHILD, title, [muted(parent.title)], [*choices, Choice(NO, "None of them")], flag=flag)


def blocked(backlog: Backlog, task: Task) -> Question:
    others = [(id, backlog.tasks.get(id)) for id in backlog.waits_on(task)]
    lines = [
        line(f"It waits on t{id} ", (f"{t.title} ({t.status})" if t else "(unreadable)", Tone.MUTED))
        for id, t in others
    ]
    choices = [Choice(YES, "Pick anyway"), Choice(NO, "Pick a different task")]
    return Question(Topic.BLOCKED, f"Picking t{task.id} while it is blocked", lines, choices, headless=YES)


def restart(task: Task) -> Question:
    lines = [line("It is still claimed here, but its agent has ended. Its plan and its work are as it left them.")]
    choices = [Choice(YES, "Start the agent again"), Choice(NO, "Leave it")]
    return Question(Topic.RESTART, f"Picking t{task.id}, which is already Implementing", lines, choices, unattended=YES)


def overlapping(assessment: Assessment) -> list[str]:
    return [each.task for each in assessment.grades if each.grade is Grade.OVERLAPS]


def assessed(task: Task, assessment: Assessment) -> Question:
    choices = [Choice(YES, "Pick anyway"), Choice(NO, "Pick a different task"), Choice(STOP, "Stop")]
    choices += offer(overlapping(assessment))
    return Question(Topic.ASSESSMENT, f"Pre-claim assessment of t{task.id}", assessment_lines(assessment), choices)


def _facts(result: Premise, staleness: Staleness) -> list[list[Line]]:
    """Findings lead, since they say what has changed and not only where. A row that one of them covers is left out."""
    told = {finding.path.rstrip("/") for finding in staleness.against}
    rows = (row for row in result.evidence if row.path not in told or row.kind is EvidenceKind.UNCHECKED)
    tone = grade_label(staleness)[1]
    return [*([*finding_lines(finding, tone), BLANK] for finding in staleness.against), *map(row_lines, rows)]


def premise(task: Task, result: Premise, staleness: Staleness, remedies: Sequence[Remedy] = ()) -> Question:
    """Return the staleness question: the four answers, and after them the ways to mend the task."""
    facts, is_broken = _facts(result, staleness), staleness.grade is StaleGrade.BROKEN
    first, rest = facts[:_FACTS_SHOWN], facts[_FACTS_SHOWN:]
    state = (
        (f" · {staleness.grade}", grade_label(staleness)[1])
        if staleness.is_stale
        else (f" · {result.reason}", Tone.WARN)
    )
    lines = [line((task.title, Tone.STRONG), state), range_line(result) if result.baseline else BLANK]
    lines += [text for fact in first for text in fact]
    lines += [line((f"and {count(len(rest), 'more row')}", Tone.WARN))] if rest else []
    stays = bool(result.rows(EvidenceKind.UNCHECKED))
    moves = "baseline stays: evidence is missing" if stays else ""
    choices = [
        Choice(
            Answer.PROCEED, "Proceed — premise still valid", moves or f"baseline moves to {(result.checked or '')[:7]}"
        ),
        Choice(Answer.REPLAN, "Review & replan with this evidence", moves or "baseline moves on approval"),
        Choice(Answer.POSTPONE, "Postpone task", "no agent starts"),
        Choice(Answer.DIFFERENT, "Pick a different task", "nothing is written"),
    ]
    choices += [_REMEDIES[remedy] for remedy in remedies]
    more, flag = [text for fact in rest for text in fact], "--answer proceed, replan or postpone"
    title, start = premise_title(task, result), Answer.REPLAN if is_broken else ""
    return Question(Topic.PREMISE, title, lines, choices, Answer.DIFFERENT, more, first=start, flag=flag)


def premise_title(task: Task, result: Premise) -> str:
    state = "not checked" if len(result.rows(EvidenceKind.UNCHECKED)) == len(result.evidence) else "stale"
    return f"Picking t{task.id} while it is {state}"


def unknown_files(task: Task, rows: Sequence[Evidence]) -> Question:
    lines = [line("No commit ever had these. Each is a file still to be created, or a typo:")]
    choices = [
        Choice(KEEP, "Keep them", "they go on being reported"),
        Choice(REMOVE, "Remove them from file_references"),
    ]
    lines += [line((row.path, Tone.STRONG), indent=2) for row in rows]
    return Question(
        Topic.UNKNOWN_FILES, f"Files of t{task.id} that never existed", lines, choices, KEEP, unattended=KEEP
    )
