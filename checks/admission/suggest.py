"""Suggests what to start next: the best unblocked tasks that are not known to conflict or to be stale."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from ...store.formats.task import Status, Task
from ...store.styled_text import BLANK, Line, Tone, line, muted
from ...store.text import count, listed
from ..deadline import within_limit
from ..staleness.gather import check_staleness
from ..staleness.premise_facts import check_premises
from ..staleness.premise_report import headline
from ..staleness.premise_result import Premise
from ..staleness.report import headline as stale_headline
from ..staleness.result import StaleGrade, Staleness
from . import report
from .decide import compare
from .gather import Survey
from .result import Admission, Overlap, Verdict

_GRADED_AT_ONCE = 20


@dataclass(frozen=True, slots=True)
class Suggestion:
    task: Task
    admission: Admission
    reason: str
    gaps: tuple[str, ...]
    staleness: Staleness | None = None


def suggest(survey: Survey, most: int) -> list[Suggestion]:
    return within_limit(lambda: _suggest(survey, most))


def _suggest(survey: Survey, most: int) -> list[Suggestion]:
    snapshot, backlog = survey.snapshot, survey.snapshot.backlog
    chosen: list[tuple[Task, Admission]] = []
    shared: dict[str, list[tuple[str, list[Overlap]]]] = {}
    grades: dict[str, Staleness] = {}
    for task, staleness in _candidates(survey):
        grades[task.id] = staleness
        admission, mine = survey.admission(task.id), survey.surface(task.id)
        overlaps = {other.id: compare(mine, other.id, survey.surface(other.id)) for other, _ in chosen}
        if admission.verdict is Verdict.CONFLICT or any(o.conflict for found in overlaps.values() for o in found):
            continue
        chosen.append((task, admission))
        for other, found in overlaps.items():
            if found:
                shared.setdefault(task.id, []).append((other, found))
                shared.setdefault(other, []).append((task.id, found))
        if len(chosen) == most:
            break
    premises = check_premises(survey.checker.code, snapshot.code_head, [task for task, _ in chosen])
    suggestions: list[Suggestion] = []
    for task, admission in chosen:
        waiting = len(backlog.waiting_for(task))
        reason = f"{task.priority} priority, {task.effort} effort, unblocked"
        reason += f", and {count(waiting, 'task')} waiting on it" if waiting else ""
        staleness = grades[task.id]
        gaps = [
            *_doubts(premises[task.id], staleness),
            *(
                f"weak overlap with the suggested t{other} on {listed([o.path for o in found])}"
                for other, found in shared.get(task.id, ())
            ),
            *report.gaps(admission),
        ]
        suggestions.append(Suggestion(task, admission, reason, tuple(gaps), staleness))
    return suggestions


def _doubts(premise: Premise, staleness: Staleness) -> list[str]:
    if premise.evidence:
        return [f"its premise is stale: {headline(premise)}"]
    return [f"it is graded {staleness.grade}: {stale_headline(staleness)}"] if staleness.is_stale else []


def _candidates(survey: Survey) -> Iterator[tuple[Task, Staleness]]:
    """Yield the tasks that could be started in pick order, but drifted ones after the rest and broken ones last."""
    snapshot, backlog = survey.snapshot, survey.snapshot.backlog
    unblocked = itertools.takewhile(lambda task: not backlog.waits_on(task), backlog.in_pick_order())
    free = (t for t in unblocked if t.status is Status.READY and t.id not in snapshot.locks.held)
    startable = (task for task in free if not backlog.open_children(task.id))
    stale: list[tuple[Task, Staleness]] = []
    while batch := list(itertools.islice(startable, _GRADED_AT_ONCE)):
        grades = check_staleness(survey.checker.code, snapshot, batch)
        stale += ((task, grades[task.id]) for task in batch if grades[task.id].is_stale)
        yield from ((task, grades[task.id]) for task in batch if not grades[task.id].is_stale)
    yield from sorted(stale, key=lambda graded: graded[1].grade is StaleGrade.BROKEN)


def suggestion_lines(suggestions: list[Suggestion]) -> list[Line]:
    if not suggestions:
        return [muted("No Ready task is unblocked and free of known conflicts.")]
    common = [gap for gap in suggestions[0].gaps if len(suggestions) > 1 and all(gap in s.gaps for s in suggestions)]
    lines: list[Line] = []
    for suggestion in suggestions:
        task, verdict = suggestion.task, suggestion.admission.verdict
        lines += [
            line((f"t{task.id} ", Tone.ACCENT), (task.title, Tone.STRONG), target=task),
            line(f"{suggestion.reason}; ", (verdict.value, report.TONES[verdict]), indent=2),
            *(muted(f"gap: {gap}", 2) for gap in suggestion.gaps if gap not in common),
            BLANK,
        ]
    return [*lines, line("Gaps that all of these share:"), *(muted(gap, 2) for gap in common)] if common else lines[:-1]
