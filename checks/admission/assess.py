"""The pre-claim assessment: how near each task in flight is to the one about to be picked."""

import itertools
import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from ...store.file_kinds import is_test, subject_of
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Line, Tone, line, muted
from ...store.text import count, listed
from ..deadline import within_limit
from . import report
from .decide import is_compared, is_parent_and_child
from .gather import AdmissionChecker, Survey, failure
from .result import Admission, Rival, Source, Surface

_MOST_FILES = 60  # Of each side, to compare by their history; every pair costs a set operation.


class Grade(StrEnum):
    OVERLAPS = "overlaps"
    ADJACENT = "adjacent"
    UNRELATED = "unrelated"
    NOT_ASSESSED = "not assessed"


class Recommendation(StrEnum):
    GO_AHEAD = "go ahead"
    RECONSIDER = "pick a different task"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True, slots=True)
class Graded:
    task: str
    grade: Grade
    reason: str


@dataclass(frozen=True, slots=True)
class Assessment:
    admission: Admission
    grades: tuple[Graded, ...]
    gaps: tuple[str, ...]

    @property
    def overlaps(self) -> bool:
        return any(graded.grade is Grade.OVERLAPS for graded in self.grades)

    @property
    def recommendation(self) -> Recommendation:
        if self.gaps:
            return Recommendation.INCOMPLETE
        return Recommendation.RECONSIDER if self.overlaps else Recommendation.GO_AHEAD


def assess(checker: AdmissionChecker, snapshot: Snapshot, task: Task) -> Assessment:
    try:
        return within_limit(lambda: _assess(Survey(checker, snapshot), task))
    except Exception as error:
        admission = failure(task.id, error)
        what = admission.causes[0].what
        grades = tuple(Graded(id, Grade.NOT_ASSESSED, what) for id in snapshot.in_flight if id != task.id)
        return Assessment(admission, grades, (what,))


def _assess(survey: Survey, task: Task) -> Assessment:
    snapshot = survey.snapshot
    admission, mine = survey.admission(task.id), survey.surface(task.id)
    history = survey.checker.code.history(snapshot.code_head)

    @cache
    def commits(path: str) -> frozenset[int]:
        return frozenset(history.touching(path))

    rivals = [rival for rival in survey.flight.rivals if rival.task != task.id]
    grades = [grade(task, mine, snapshot.backlog.tasks.get(rival.task), rival, admission, commits) for rival in rivals]
    # The checker only notes an old claim with no surface, or a plan with no clear edit. Here they are unread.
    named = {cause.scope for cause in admission.causes}
    compared = [rival for rival in rivals if rival.task in admission.compared]
    sides = [("candidate", "this task", mine)] if compared else []
    sides += [(f"inflight:{rival.task}", f"t{rival.task}", rival.surface) for rival in compared]
    unread = [name for scope, name, surface in sides if scope not in named and not _known(surface)]
    gaps = [
        *(cause.what for cause in admission.causes),
        *(f"the files that {name} will edit are unknown" for name in unread),
        *(caveat.detail for caveat in admission.caveats if caveat.scope == "locks"),
    ]
    order = list(Grade)
    return Assessment(admission, tuple(sorted(grades, key=lambda graded: order.index(graded.grade))), tuple(gaps))


def _known(surface: Surface) -> bool:
    return not surface.gap and bool(surface.intended)


def grade(
    task: Task,
    mine: Surface,
    other: Task | None,
    rival: Rival,
    admission: Admission,
    commits: Callable[[str], frozenset[int]],
) -> Graded:
    if is_parent_and_child(task.id, rival.task):
        return Graded(rival.task, Grade.ADJACENT, f"both belong to t{task.parent or task.id}")
    if not is_compared(rival):
        return Graded(rival.task, Grade.NOT_ASSESSED, "its holder is dead, and it has no unlanded changes")
    shared = [overlap for overlap in admission.overlaps if overlap.task == rival.task]
    if both := [o.path for o in shared if Source.MENTIONED not in (o.mine.source, o.theirs.source)]:
        return Graded(rival.task, Grade.OVERLAPS, f"both concern {listed(both)}")
    ours, theirs = mine.intended, rival.surface.intended
    reason = (
        (f"both name {listed([o.path for o in shared])}, but not both as an edit" if shared else "")
        or _near_files(ours, theirs, commits)
        or (other and _same_topic(task, other))
    )
    if reason:
        return Graded(rival.task, Grade.ADJACENT, reason)
    if not _known(mine) or not _known(rival.surface):
        whose = f"t{rival.task}" if _known(mine) else "this task"
        return Graded(rival.task, Grade.NOT_ASSESSED, f"the files that {whose} will edit are unknown")
    return Graded(rival.task, Grade.UNRELATED, f"it concerns {listed(theirs, 2)}; no shared file, folder or topic")


def _near_files(ours: list[str], theirs: list[str], commits: Callable[[str], frozenset[int]]) -> str:
    subjects = {(subject_of(path), is_test(path)): path for path in theirs}
    for path in ours:
        if other := subjects.get((subject_of(path), not is_test(path))):
            return f"{path} and {other} are a file and its test"
    for a, b in itertools.product(ours[:_MOST_FILES], theirs[:_MOST_FILES]):
        together = len(commits(a) & commits(b))
        if together >= 3 and 2 * together >= min(len(commits(a)), len(commits(b))):
            return f"{count(together, 'commit')} changed {a} and {b} together"
    our_folders, their_folders = ({posixpath.dirname(path) for path in side} - {""} for side in (ours, theirs))
    if folders := our_folders & their_folders:
        return f"both work in {min(folders)}/"
    if subsystems := _subsystems(our_folders) & _subsystems(their_folders):
        return f"both work under {max(sorted(subsystems), key=len)}/"
    return ""


def _subsystems(folders: set[str]) -> set[str]:
    """Return the folders and their ancestors from the second level down, since a shared src/ says nothing."""
    split = (folder.split("/") for folder in folders)
    return {"/".join(parts[:depth]) for parts in split for depth in range(2, len(parts) + 1)}


def _same_topic(task: Task, other: Task) -> str:
    if (family := task.parent or task.id) == (other.parent or other.id):
        return f"both belong to t{family}"
    topics = {task.anchor, family} & {other.anchor, other.parent or other.id} - {""}
    return f"both are on the topic of t{min(topics)}" if topics else ""


_TONES = {Grade.OVERLAPS: Tone.BAD, Grade.ADJACENT: Tone.ACCENT, Grade.UNRELATED: Tone.GOOD}


def assessment_lines(assessment: Assessment) -> list[Line]:
    admission = assessment.admission
    grades = [
        line((f"{g.grade} ", _TONES.get(g.grade, Tone.WARN)), (f"t{g.task}: ", Tone.STRONG), g.reason)
        for g in assessment.grades
    ]
    return [
        *(grades or [muted("No other task is known to be in flight.")]),
        BLANK,
        line("Recommendation: ", (assessment.recommendation.value, Tone.STRONG)),
        *(muted(f"gap: {gap}", 2) for gap in assessment.gaps),
        BLANK,
        line("The checker's verdict: ", (admission.verdict.value, report.TONES[admission.verdict])),
        muted(report.display(admission), 2),
    ]
