"""The pre-claim assessment: how near each task in flight is to the one about to be picked."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from ...store.snapshot import Snapshot
from ...store.task import Task
from ...store.text import count, listed
from ..deadline import within_limit
from ..wording import BLANK, Line, Tone, line, muted
from . import report
from .decide import is_compared, is_old
from .gather import AdmissionChecker, Survey, failure
from .result import Admission, Rival, Source, Surface

_MOST_FILES = 60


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
    history = survey.checker.code.history(snapshot.head)

    @cache
    def commits(path: str) -> frozenset[int]:
        return frozenset(history.touching(path))

    rivals = [rival for rival in survey.flight.rivals if rival.task != task.id]
    grades = [grade(task, mine, snapshot.backlog.tasks.get(rival.task), rival, admission, commits) for rival in rivals]
    # The checker passes over an old claim with no surface; for an assessment it is still something unread.
    unread = [r for r in rivals if is_compared(r) and r.surface.gap and is_old(r, survey.flight.now)]
    gaps = [
        *(cause.what for cause in admission.causes),
        *(f"the files of t{rival.task} are unknown" for rival in unread),
        *(caveat.detail for caveat in admission.caveats if caveat.scope == "locks"),
    ]
    order = list(Grade)
    return Assessment(admission, tuple(sorted(grades, key=lambda graded: order.index(graded.grade))), tuple(gaps))


def grade(
    task: Task,
    mine: Surface,
    other: Task | None,
    rival: Rival,
    admission: Admission,
    commits: Callable[[str], frozenset[int]],
) -> Graded:
    if not is_compared(rival):
        return Graded(rival.task, Grade.NOT_ASSESSED, "its holder is dead, and it has no unlanded changes")
    shared = [overlap for overlap in admission.overlaps if overlap.task == rival.task]
    if both := [o.path for o in shared if Source.MENTIONED not in (o.mine.source, o.theirs.source)]:
        return Graded(rival.task, Grade.OVERLAPS, f"both concern {listed(both)}")
    ours, theirs = mine.intended[:_MOST_FILES], rival.surface.intended[:_MOST_FILES]
    reason = (
        (f"both name {listed([o.path for o in shared])}, but not both as an edit" if shared else "")
        or _near_files(ours, theirs, commits)
        or (other and _same_topic(task, other))
    )
    if reason:
        return Graded(rival.task, Grade.ADJACENT, reason)
    if mine.gap or rival.surface.gap or not ours or not theirs:
        whose = "this task" if mine.gap or not ours else f"t{rival.task}"
        return Graded(rival.task, Grade.NOT_ASSESSED, f"the files that {whose} will edit are unknown")
    return Graded(rival.task, Grade.UNRELATED, f"it concerns {listed(theirs, 2)}; no shared file, folder or topic")


def _subject(path: str) -> tuple[str, bool]:
    """A file's name less any test affix, and whether it had one."""
    stem = posixpath.basename(path).rpartition(".")[0] or posixpath.basename(path)
    bare = re.sub(r"^(?:test|spec)[_-]|[._-](?:test|spec)s?$|(?<=[a-z])(?:Test|Spec)s?$", "", stem)
    return bare.lower(), bare != stem


def _near_files(ours: list[str], theirs: list[str], commits: Callable[[str], frozenset[int]]) -> str:
    pairs = [(a, b) for a in ours for b in theirs]
    for a, b in pairs:
        (one, one_tests), (two, two_tests) = _subject(a), _subject(b)
        if one == two and one_tests != two_tests:
            return f"{a} and {b} are a file and its test"
    for a, b in pairs:
        together = len(commits(a) & commits(b))
        if together >= 3 and 2 * together >= min(len(commits(a)), len(commits(b))):
            return f"{count(together, 'commit')} changed {a} and {b} together"
    for a, b in pairs:
        if (folder := posixpath.dirname(a)) and folder == posixpath.dirname(b):
            return f"both work in {folder}/"
    for a, b in pairs:
        # One shared level, such as src/, says nothing; two name a subsystem.
        if "/" in (subsystem := posixpath.commonpath([a, b])):
            return f"both work under {subsystem}/"
    return ""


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
