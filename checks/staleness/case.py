"""A case holds one task beside the code, and collects what is observed about the things that the task names."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...store.formats.ids import parent_of
from ...store.formats.task import Status, Task
from ...store.vcs.history.index import Commit
from .present import PresentCode, Versions
from .reading import Mention, Reliance
from .result import FindingKind, StaleFinding
from .rewording import Rewording
from .timeline import FileEvent, Period, Trail


@dataclass(frozen=True, slots=True)
class Observation:
    """An observation is a finding that has not been weighed yet."""

    finding: StaleFinding
    mention: Mention
    extent: float = 1.0  # From 0 to 1, how much of the thing changed, or how sure the match is.
    written_after: bool = False  # The task's words were added after the change, so their author could see it.
    foreseen: bool = False  # The change is the work of a task that this one speaks of.


@dataclass(frozen=True)
class Case:
    task: Task
    reliance: Reliance
    rewording: Rewording
    prerequisites: frozenset[str]
    period: Period
    present: PresentCode
    versions: Versions
    files: dict[str, tuple[Trail, Mention]] = field(default_factory=dict[str, tuple[Trail, Mention]])  # By last path.
    homes: dict[str, Trail] = field(default_factory=dict[str, Trail])  # The files that define its names.
    holders: dict[str, list[Trail]] = field(default_factory=dict[str, list[Trail]])  # Unnamed files, by name held.
    busy_folders: list[str] = field(default_factory=list[str])  # Named folders in which some file changed.
    checked: list[Mention] = field(default_factory=list[Mention])  # All that was found in the code, changed or not.
    observations: list[Observation] = field(default_factory=list[Observation])

    @property
    def trails(self) -> list[Trail]:
        """The trails of the files that the task names, and of those that define its names."""
        return list(({path: trail for path, (trail, _) in self.files.items()} | self.homes).values())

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
        """Say whether the task counts on this commit. Once it is under way, it counts on its own too."""
        under_way = self.task.status in (Status.IMPLEMENTING, Status.DONE)
        return any(
            under_way if id == self.task.id else not self.prerequisites.isdisjoint((id, parent_of(id)))
            for id in commit.tasks
        )

    def foresees(self, commit: Commit) -> bool:
        """Say whether the commit belongs to a task that this one speaks of, or to its parent or its topic."""
        spoken_of = (not self.reliance.tasks.isdisjoint((id, parent_of(id))) for id in commit.tasks)
        return any(spoken_of) or not {self.task.parent, self.task.anchor}.isdisjoint(commit.tasks)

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
        written = self.rewording.added_at(mention.text.rpartition("/")[2]) or 0
        unseen = [event for event in events if self.period.history.times[event.step] >= written]
        unexpected = next((event for event in reversed(unseen or events) if not self.is_expected(event)), None)
        commit = self.period.commits_behind(unexpected or events[-1])[0] if events else None
        finding = StaleFinding(kind, path, name, commit, mention.line, now, bool(events) and not unexpected)
        foreseen = commit is not None and self.foresees(commit)
        self.observations.append(Observation(finding, mention, extent, bool(events) and not unseen, foreseen))
