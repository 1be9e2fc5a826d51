"""All that the board shows, as one value that is replaced whenever a part of it changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Span

if TYPE_CHECKING:  # The first frame does not wait for these to load.
    from ...checks.admission.radar import Collision
    from ..agent.panes import Claim
    from ..lifecycle.progress import Progress


class Mark(StrEnum):
    """What the checks found, as the filter's `is:` names it."""

    STALE = "stale"
    FRESH = "fresh"
    MOVED = "moved"  # In the inferred view.
    CONFLICT = "conflict"
    UNCHECKABLE = "uncheckable"
    CAVEATED = "caveated"
    CLEAR = "clear"


@dataclass(frozen=True, slots=True)
class Badge:
    """Both checks in a few cells, for a card."""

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
    """Both checks in full, for the side panels."""

    checksum: int
    premise: Panel
    admission: Panel
    may_adopt: bool = False


@dataclass(frozen=True, slots=True)
class LiveState:
    snapshot: Snapshot
    badges: Mapping[str, Badge] = field(default_factory=dict[str, Badge])
    unchecked: int = 0  # Tasks whose badges are still to come.
    reports: Mapping[str, CheckPanels] = field(default_factory=dict[str, CheckPanels])
    claims: "Mapping[str, Claim]" = field(default_factory=dict[str, "Claim"])
    tail: tuple[str, Sequence[str]] = ("", ())  # A task, and the end of its pane.
    progress: "Mapping[str, Progress]" = field(default_factory=dict[str, "Progress"])
    collisions: "Sequence[Collision]" = ()
    old_claims: tuple[str, ...] = ()  # The tasks that were claimed so long ago that they only give caveats.
    troubles: Mapping[str, str] = field(default_factory=dict[str, str])  # Which part is not being followed, and why.

    def badge(self, task: Task) -> Badge | None:
        """Never one from before the task's last edit."""
        badge = self.badges.get(task.id)
        return badge if badge and badge.checksum == task.checksum else None

    def report(self, task: Task) -> CheckPanels | None:
        report = self.reports.get(task.id)
        return report if report and report.checksum == task.checksum else None
