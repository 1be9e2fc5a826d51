"""All that the board shows, as one value that is replaced whenever a part of it changes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Line, Span, Tone, heading, muted

if TYPE_CHECKING:  # The first frame does not wait for these to load.
    from ...checks.admission.radar import Collision
    from ..agent.panes import Claim
    from ..flight.progress import Progress

ALERTS = (Tone.BAD, Tone.WARN)  # The tones of a fact that needs attention.
NOT_CHECKED: Span = "not checked yet", Tone.MUTED
STALENESS_UNKNOWN: Span = "staleness unknown", Tone.MUTED
CONFLICTS_UNKNOWN: Span = "conflicts unknown", Tone.MUTED


class Mark(StrEnum):
    """A mark is something that the checks found, by the name that the filter's `is:` gives it."""

    STALE = "stale"
    BROKEN = "broken"
    DRIFTED = "drifted"
    FRESH = "fresh"
    MOVED = "moved"  # It has not opted in, and files that it names have changed.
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
class Panel:
    label: Span
    summary: str
    lines: Sequence[Line]


@dataclass(frozen=True, slots=True)
class CheckPanels:
    """This gives both checks in full, for the side panels."""

    checksum: int
    premise: Panel
    admission: Panel
    may_adopt: bool = False


@dataclass(frozen=True, slots=True)
class GradeInWords:
    """This words a task's staleness, for its card and for the head of its Premise panel."""

    checksum: int
    fact: Span
    marks: tuple[Mark, ...]
    label: Span
    summary: str
    lines: Callable[[], Sequence[Line]]  # Few of them are ever shown, so they are made when they are.


def is_graded(task: Task) -> bool:
    """Return whether work on the task is still to begin, so that it matters whether it has gone stale."""
    return task.status not in (Status.IMPLEMENTING, Status.DONE, Status.FOLDED)


@dataclass(frozen=True, slots=True)
class LiveState:
    snapshot: Snapshot
    badges: Mapping[str, Badge] = field(default_factory=dict[str, Badge])
    unchecked: int = 0  # Tasks whose badges are still to come.
    grades: Mapping[str, GradeInWords] = field(default_factory=dict[str, GradeInWords])
    ungraded: int = 0  # Tasks whose grades are still to come.
    broken: int = 0
    reports: Mapping[str, CheckPanels] = field(default_factory=dict[str, CheckPanels])
    claims: "Mapping[str, Claim]" = field(default_factory=dict[str, "Claim"])
    tail: tuple[str, Sequence[str]] = ("", ())  # A task, and the end of its pane.
    progress: "Mapping[str, Progress]" = field(default_factory=dict[str, "Progress"])
    collisions: "Sequence[Collision]" = ()
    notes: Mapping[str, Span] = field(default_factory=dict[str, Span])  # For cards: queued, or how its tests went.
    queue_status: Span = ("", Tone.MUTED)
    old_claims: tuple[str, ...] = ()  # The tasks that were claimed so long ago that they only give caveats.
    troubles: Mapping[str, str] = field(default_factory=dict[str, str])  # Which part is not being followed, and why.

    def badge(self, task: Task) -> Badge | None:
        """Return what the checks say on a task's card. No result from before the task's last edit is used."""
        badge = self.badges.get(task.id)
        if badge is None or badge.checksum != task.checksum:
            return None
        if not self._awaits_a_start(task):
            return badge
        if (grade := self._grade(task)) is None:
            return badge if badge.premise[0] else replace(badge, premise=NOT_CHECKED)
        fact = grade.fact if _leads(grade, badge.premise) else badge.premise
        if badge.premise[1] in ALERTS and fact[1] not in ALERTS:
            fact = f"stale: {fact[0]}", badge.premise[1]  # It has only drifted, but a pick will ask.
        return Badge(badge.checksum, fact, badge.admission, (*badge.marks, *grade.marks))

    def report(self, task: Task) -> CheckPanels | None:
        """Return a task's panels, with its staleness findings or, once it is in flight, its hazards at their head."""
        report = self.reports.get(task.id)
        if report is None or report.checksum != task.checksum:
            return None
        if not self._awaits_a_start(task):
            return replace(report, admission=_with_hazards(report.admission, self.progress.get(task.id)))
        premise, grade = report.premise, self._grade(task)
        head = grade.lines() if grade else [muted("Checking what it relies on…")]
        lines = [*head, *(heading("The files that it watches") if task.baseline else ()), *premise.lines]
        if grade and _leads(grade, premise.label):
            return replace(report, premise=Panel(grade.label, grade.summary, lines))
        label = premise.label if premise.label[1] in ALERTS else NOT_CHECKED
        return replace(report, premise=Panel(label, premise.summary, lines))

    def _awaits_a_start(self, task: Task) -> bool:
        return is_graded(task) and task.id not in self.snapshot.in_flight

    def _grade(self, task: Task) -> GradeInWords | None:
        grade = self.grades.get(task.id)
        return grade if grade and grade.checksum == task.checksum else None


def _with_hazards(panel: Panel, progress: "Progress | None") -> Panel:
    if progress is None or progress.alert is None:
        return panel
    from ..flight.hazards import hazard_lines, hazard_text

    lines = [text for hazard in progress.hazards for text in hazard_lines(hazard)]
    return Panel(progress.alert, hazard_text(progress.hazards[0]), [*lines, BLANK, *panel.lines])


def _leads(grade: GradeInWords, premise: Span) -> bool:
    """Return whether the grade is shown in place of the premise. Only a premise alert beats a sound grade."""
    return Mark.STALE in grade.marks or premise[1] not in ALERTS
