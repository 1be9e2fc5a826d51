"""Suggests what to start next: the best unblocked tasks that are not known to conflict or to be stale."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ...store.formats.task import Level, Status, Task
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Line, Tone, line, muted, task_names
from ...store.text import count, listed
from ..deadline import within_limit
from ..redundancy.report import label as redundancy_label
from ..redundancy.result import Redundancy
from ..staleness.gather import check_staleness
from ..staleness.premise_facts import check_premises
from ..staleness.premise_report import headline
from ..staleness.premise_result import Premise
from ..staleness.report import headline as stale_headline
from ..staleness.result import StaleGrade, Staleness
from . import report
from .decide import compare, is_compared, is_old
from .gather import Survey
from .result import Admission, Overlap, Verdict

_GRADED_AT_ONCE = 20
_LOOK_AHEAD = 8
_WORTH_AVOIDING = 0.25  # A guessed chance of a clash. About one pair in nine clashes, of tasks that land together.


class _Candidate(NamedTuple):
    task: Task
    staleness: Staleness
    doubt: int  # It is 0 for a sound task.

    @property
    def standing(self) -> tuple[int, Level]:
        return self.doubt, self.task.priority


@dataclass(frozen=True, slots=True)
class Suggestion:
    task: Task
    admission: Admission
    reason: str
    gaps: tuple[str, ...]
    staleness: Staleness | None = None


def suggest(survey: Survey, most: int, redundant: Mapping[str, Redundancy]) -> list[Suggestion]:
    """`redundant` holds what the redundancy check found."""
    snapshot = survey.snapshot
    # The first guess builds the search index, which may take longer than a check is allowed.
    survey.checker.guesses.of(snapshot, (task.id for task in itertools.islice(_startable(snapshot), 1)))
    return within_limit(lambda: _suggest(survey, most, redundant))


def _suggest(survey: Survey, most: int, redundant: Mapping[str, Redundancy]) -> list[Suggestion]:
    snapshot, backlog = survey.snapshot, survey.snapshot.backlog
    chosen, guessed = list[tuple[_Candidate, Admission]](), cache(survey.guessed_clash)
    busy = [r.task for r in survey.flight.rivals if is_compared(r) and not is_old(r, survey.flight.now)]
    shared: dict[str, list[tuple[str, list[Overlap]]]] = {}

    def near(task: Task, others: Iterable[str]) -> list[str]:
        return [other for other in others if guessed(*sorted((task.id, other))) >= _WORTH_AVOIDING]

    candidates, window = _candidates(survey, redundant), list[_Candidate]()
    while len(chosen) < most and (window := [*window, *itertools.islice(candidates, _LOOK_AHEAD - len(window))]):
        # Among tasks that are as sound and as urgent as the first, one that keeps clear of the others goes ahead.
        ids = [each.task.id for each, _ in chosen]
        peers = (each for each in window if each.standing == window[0].standing)
        best = next((each for each in peers if not near(each.task, (*busy, *ids))), window[0])
        window.remove(best)
        admission, mine = survey.admission(best.task.id), survey.surface(best.task.id)
        overlaps = {other: compare(mine, other, survey.surface(other)) for other in ids}
        if any(o.conflict and not o.is_routine for o in itertools.chain(admission.overlaps, *overlaps.values())):
            continue
        chosen.append((best, admission))
        for other, found in overlaps.items():
            if found:
                shared.setdefault(best.task.id, []).append((other, found))
                shared.setdefault(other, []).append((best.task.id, found))
    tasks = [each.task for each, _ in chosen]
    premises = check_premises(survey.checker.code, snapshot.code_head, tasks)
    admissions = survey.checker.with_likely_files(snapshot, [admission for _, admission in chosen])
    suggestions: list[Suggestion] = []
    for ((task, staleness, _), _), admission in zip(chosen, admissions, strict=True):
        waiting = len(backlog.waiting_for(task))
        reason = f"{task.priority} priority, {task.effort} effort, unblocked"
        reason += f", and {count(waiting, 'task')} waiting on it" if waiting else ""
        told = {task.id, *(other for other, _ in shared.get(task.id, ())), *(o.task for o in admission.overlaps)}
        alike = near(task, (id for id in (*busy, *(each.id for each in tasks)) if id not in told))
        gaps = [
            *([f"it {label[0]}"] if (label := redundancy_label(redundant.get(task.id))) else []),
            *_doubts(premises[task.id], staleness),
            *(
                f"weak overlap with the suggested t{other} on {listed([o.path for o in found])}"
                for other, found in shared.get(task.id, ())
            ),
            *([f"by its words, it may meet {task_names(alike)}"] if alike else []),
            *([report.display(admission)] if admission.verdict is Verdict.CONFLICT else []),
            *report.gaps(admission),
        ]
        suggestions.append(Suggestion(task, admission, reason, tuple(gaps), staleness))
    return suggestions


def _doubts(premise: Premise, staleness: Staleness) -> list[str]:
    if premise.evidence:
        return [f"its premise is stale: {headline(premise)}"]
    return [f"it is graded {staleness.grade}: {stale_headline(staleness)}"] if staleness.is_stale else []


def _startable(snapshot: Snapshot) -> Iterator[Task]:
    backlog = snapshot.backlog
    unblocked = itertools.takewhile(lambda task: not backlog.waits_on(task), backlog.in_pick_order())
    free = (t for t in unblocked if t.status is Status.READY and t.id not in snapshot.locks.held)
    return (task for task in free if not backlog.open_children(task.id))


def _candidates(survey: Survey, redundant: Mapping[str, Redundancy]) -> Iterator[_Candidate]:
    """Yield the tasks that could be started in pick order, but drifted, broken and done ones after the rest."""
    startable, doubtful = _startable(survey.snapshot), list[_Candidate]()
    while batch := list(itertools.islice(startable, _GRADED_AT_ONCE)):
        grades = check_staleness(survey.checker.code, survey.snapshot, batch)
        for task in batch:
            looks_done = task.id in redundant and redundant[task.id].looks_done
            doubt = 3 if looks_done else {StaleGrade.BROKEN: 2, StaleGrade.DRIFTED: 1}.get(grades[task.id].grade, 0)
            if doubt:
                doubtful.append(_Candidate(task, grades[task.id], doubt))
            else:
                yield _Candidate(task, grades[task.id], doubt)
    yield from sorted(doubtful, key=lambda each: each.doubt)


def suggestion_lines(suggestions: list[Suggestion]) -> list[Line]:
    if not suggestions:
        return [muted("No Ready task is unblocked and free of known conflicts.")]
    common = [gap for gap in suggestions[0].gaps if len(suggestions) > 1 and all(gap in s.gaps for s in suggestions)]
    lines: list[Line] = []
    for suggestion in suggestions:
        task, verdict = suggestion.task, suggestion.admission.verdict
        likely = suggestion.admission.likely_files[:3]
        lines += [
            line((f"t{task.id} ", Tone.ACCENT), (task.title, Tone.STRONG), target=task),
            line(f"{suggestion.reason}; ", (verdict.value, report.TONES[verdict]), indent=2),
            *([muted(f"likely files, a guess: {', '.join(likely)}", 2)] if likely else []),
            *(muted(f"gap: {gap}", 2) for gap in suggestion.gaps if gap not in common),
            BLANK,
        ]
    return [*lines, line("Gaps that all of these share:"), *(muted(gap, 2) for gap in common)] if common else lines[:-1]
