"""All that the board shows, as one value that is replaced whenever a part of it changes."""

import pickle
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING

from ...store.formats.backlog import Entry
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot
from ...store.styled_text import Span, Tone

if TYPE_CHECKING:  # The first frame does not wait for these to load.
    from ...checks.admission.radar import Collision
    from ...checks.admission.result import Admission
    from ...checks.redundancy.result import Redundancy
    from ...checks.staleness.premise_result import Premise
    from ...checks.staleness.result import Staleness
    from ...store.formats.finished import FinishedTask
    from ...store.state.pull_requests import PullRequest
    from ...store.state.reviews import ReviewRecord
    from ..agent.panes import Claim
    from ..flight.progress import Progress

ALERTS = (Tone.BAD, Tone.WARN)  # The tones of a fact that needs attention.
LANDED_DAYS = 7  # Finished work stays on the board this long.
NOT_CHECKED: Span = "not checked", Tone.MUTED  # The check is still to come, or it had too little to go on.


class Mark(StrEnum):
    """A mark is something that the checks found, by the name that the filter's `is:` gives it."""

    STALE = "stale"
    BROKEN = "broken"
    DRIFTED = "drifted"
    FRESH = "fresh"
    MOVED = "moved"  # It has not opted in, and files that it names have changed.
    LOOKS_DONE = "done"
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"
    CLASH = "clash"  # A conflict that is likely to be in the same lines.
    UNCHECKABLE = "uncheckable"
    CAVEATED = "caveated"
    CLEAR = "clear"


@dataclass(frozen=True, slots=True)
class Badge:
    """A badge gives both checks in a few words each, for a card. The text is empty if there is nothing to say."""

    checksum: int
    premise: Span
    admission: Span
    marks: tuple[Mark, ...]


@dataclass(frozen=True, slots=True)
class Checks:
    """These are the whole results of both checks, which are kept only for the cards near the selection."""

    checksum: int
    premise: "Premise"
    admission: "Admission"


@dataclass(frozen=True, slots=True)
class CardGrade:
    """A grade is a task's staleness, with the few words for its card."""

    checksum: int
    fact: Span
    marks: tuple[Mark, ...]
    packed: bytes  # The whole results of a few tasks, compressed together, since few are ever shown.

    def result(self, task: str) -> "Staleness":
        return _unpacked(self.packed)[task]


def pack(results: "Mapping[str, Staleness]") -> bytes:
    return zlib.compress(pickle.dumps(results))


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> "Mapping[str, Staleness]":
    return pickle.loads(zlib.decompress(packed))


def is_graded(task: Task) -> bool:
    """Return whether work on the task is still to begin, so that it matters whether it has gone stale."""
    return task.status not in (Status.IMPLEMENTING, Status.DONE, Status.FOLDED)


@dataclass(frozen=True, slots=True)
class LiveState:
    snapshot: Snapshot
    badges: Mapping[str, Badge] = field(default_factory=dict[str, Badge])
    unchecked: int = 0  # Tasks whose badges are still to come.
    grades: Mapping[str, CardGrade] = field(default_factory=dict[str, CardGrade])
    ungraded: int = 0  # Tasks whose grades are still to come.
    # The tasks that look done or repeat another, each with its checksum then. It is None until the first search ends.
    redundant: "Mapping[str, tuple[int, Redundancy]] | None" = None
    indexing: str = ""  # How far the search index has come.
    reports: Mapping[str, Checks] = field(default_factory=dict[str, Checks])
    claims: "Mapping[str, Claim]" = field(default_factory=dict[str, "Claim"])
    tail: tuple[str, Sequence[str]] = ("", ())  # A task, and the end of its pane.
    progress: "Mapping[str, Progress]" = field(default_factory=dict[str, "Progress"])
    collisions: "Sequence[Collision]" = ()
    reviews: Mapping[str, "ReviewRecord"] = field(default_factory=dict[str, "ReviewRecord"])  # Of work handed in.
    requests: Mapping[str, "PullRequest"] = field(default_factory=dict[str, "PullRequest"])  # Of tasks in review.
    notes: Mapping[str, Span] = field(default_factory=dict[str, Span])  # For cards: queued, or how its tests went.
    note_reasons: Mapping[str, str] = field(default_factory=dict[str, str])  # Why the queue left a task to the user.
    queue_status: Span = ("", Tone.MUTED)
    old_claims: tuple[str, ...] = ()  # The tasks that were claimed so long ago that they only give caveats.
    landed: "Mapping[str, FinishedTask]" = field(default_factory=dict[str, "FinishedTask"])  # The newest first.
    troubles: Mapping[str, str] = field(default_factory=dict[str, str])  # Which part is not being followed, and why.

    def entry(self, key: str) -> Entry | None:
        """Return what the card with this key stands for, which may be a task that has landed."""
        return self.snapshot.backlog.entry(key) or (self.landed[key].task if key in self.landed else None)

    def badge(self, task: Task) -> Badge | None:
        """Return what the checks say on a task's card. No result from before the task's last edit is used."""
        badge = self.badges.get(task.id)
        if badge is None or badge.checksum != task.checksum:
            return None
        if not is_graded(task) or task.id in self.snapshot.in_flight:
            return badge
        grade, premise, marks = self.grade(task), badge.premise, badge.marks
        if found := self.redundancy(task):
            marks += (Mark.LOOKS_DONE,) * found.looks_done + (Mark.DUPLICATE,) * bool(found.duplicates)
        if grade is None:
            return Badge(badge.checksum, premise if premise[0] else NOT_CHECKED, badge.admission, marks)
        fact = premise if premise[1] in ALERTS and grade.fact[1] not in ALERTS else grade.fact
        return Badge(badge.checksum, fact, badge.admission, (*marks, *grade.marks))

    def grade(self, task: Task) -> CardGrade | None:
        grade = self.grades.get(task.id)
        return grade if grade and grade.checksum == task.checksum else None

    def redundancy(self, task: Task) -> "Redundancy | None":
        """Return what makes a waiting task look done, or like another."""
        checksum, found = (self.redundant or {}).get(task.id, (None, None))
        return (
            found if checksum == task.checksum and is_graded(task) and task.id not in self.snapshot.in_flight else None
        )

    def all_redundant(self) -> "dict[str, Redundancy]":
        tasks = filter(None, map(self.snapshot.backlog.tasks.get, self.redundant or ()))
        return {task.id: found for task in tasks if (found := self.redundancy(task))}

    def report(self, task: Task) -> Checks | None:
        report = self.reports.get(task.id)
        return report if report and report.checksum == task.checksum else None
