"""A case holds one task beside the code, and collects what is observed about the things that the task names."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...store.formats.ids import parent_of
from ...store.vcs.history import Commit
from .present import PresentCode, Versions
from .reading import Mention, Reliance
from .result import FindingKind, StaleFinding
from .timeline import FileEvent, Period, Trail


@dataclass(frozen=True, slots=True)
class Observation:
    """An observation is a finding that has not been weighed yet."""

    finding: StaleFinding
    mention: Mention
    extent: float = 1.0  # From 0 to 1, how much of the thing changed, or how sure the match is.


@dataclass(frozen=True)
class Case:
    task: str
    reliance: Reliance
    prerequisites: frozenset[str]
    under_way: bool  # Its own commits are then no surprise.
    period: Period
    present: PresentCode
    versions: Versions
    files: dict[str, tuple[Trail, Mention]] = field(default_factory=dict[str, tuple[Trail, Mention]])  # By last path.
    homes: dict[str, Trail] = field(default_factory=dict[str, Trail])  # The files that define its names.
    checked: list[Mention] = field(default_factory=list[Mention])  # All that was found in the code, changed or not.
    observations: list[Observation] = field(default_factory=list[Observation])

    def trail(self, path: str) -> Trail:
        """Return the trail from this path. That of a file that nothing happened to has no events."""
        blob = self.present.blobs.get(path, "")
        return self.period.trail_from(path) or Trail(path, path, (), blob, blob)

    def trail_to(self, path: str) -> Trail:
        """Return the trail of the file that is at this path now."""
        events = self.period.events(path)
        return self.period.trail_through(events[-1]) if events else self.trail(path)

    def is_expected(self, event: FileEvent) -> bool:
        """Say whether a prerequisite made this change. A merge counts if it is one's, or brings in only theirs."""
        *merged, commit = self.period.commits_behind(event)
        return self.of_prerequisite(commit) or (bool(merged) and all(map(self.of_prerequisite, merged)))

    def of_prerequisite(self, commit: Commit) -> bool:
        return any(
            self.under_way if id == self.task else not self.prerequisites.isdisjoint((id, parent_of(id)))
            for id in commit.tasks
        )

    def observe(
        self,
        kind: FindingKind,
        mention: Mention,
        events: Sequence[FileEvent],
        path: str,
        name: str = "",
        now: str = "",
        extent: float = 1.0,
    ) -> None:
        """Record a change. It is put down to the last of `events` that is not the work of a prerequisite."""
        unexpected = next((event for event in reversed(events) if not self.is_expected(event)), None)
        commit = self.period.commits_behind(unexpected or events[-1])[0] if events else None
        finding = StaleFinding(kind, path, name, commit, mention.line, now, bool(events) and not unexpected)
        self.observations.append(Observation(finding, mention, extent))
