"""What to start next: the best unblocked tasks that are not known to conflict."""

from dataclasses import dataclass

from ...store.formats.task import Status, Task
from ...store.styled_text import BLANK, Line, Tone, line, muted
from ...store.text import count, listed
from ..deadline import within_limit
from ..premise.gather import check_premises
from ..premise.report import headline
from . import report
from .decide import compare
from .gather import Survey
from .result import Admission, Overlap, Verdict


@dataclass(frozen=True, slots=True)
class Suggestion:
    task: Task
    admission: Admission
    reason: str
    gaps: tuple[str, ...]


def suggest(survey: Survey, most: int) -> list[Suggestion]:
    return within_limit(lambda: _suggest(survey, most))


def _suggest(survey: Survey, most: int) -> list[Suggestion]:
    snapshot, backlog = survey.snapshot, survey.snapshot.backlog
    chosen: list[tuple[Task, Admission]] = []
    shared: dict[str, list[tuple[str, list[Overlap]]]] = {}
    for task in backlog.in_pick_order():
        if len(chosen) == most or backlog.waits_on(task):
            break
        if task.status is not Status.READY or task.id in snapshot.locks.held or backlog.open_children(task.id):
            continue
        admission, mine = survey.admission(task.id), survey.surface(task.id)
        overlaps = {other.id: compare(mine, other.id, survey.surface(other.id)) for other, _ in chosen}
        if admission.verdict is Verdict.CONFLICT or any(o.conflict for found in overlaps.values() for o in found):
            continue
        chosen.append((task, admission))
        for other, found in overlaps.items():
            if found:
                shared.setdefault(task.id, []).append((other, found))
                shared.setdefault(other, []).append((task.id, found))
    premises = check_premises(survey.checker.code, snapshot.code_head, [task for task, _ in chosen])
    suggestions: list[Suggestion] = []
    for task, admission in chosen:
        waiting = len(backlog.waiting_for(task))
        reason = f"{task.priority} priority, {task.effort} effort, unblocked"
        reason += f", and {count(waiting, 'task')} waiting on it" if waiting else ""
        gaps = [
            *([f"its premise is stale: {headline(premises[task.id])}"] if premises[task.id].evidence else []),
            *(
                f"weak overlap with the suggested t{other} on {listed([o.path for o in found])}"
                for other, found in shared.get(task.id, ())
            ),
            *report.gaps(admission),
        ]
        suggestions.append(Suggestion(task, admission, reason, tuple(gaps)))
    return suggestions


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
