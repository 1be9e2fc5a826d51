"""A case holds one task beside the code, and collects what is observed about the things that the task names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ...store.formats.ids import parent_of
from ...store.formats.task import Status, Task
from ...store.vcs.history.index import Commit
from ..prose.mentions import Mention, TaskMentions
from ..prose.scan import is_spelled_like_code
from .present import PresentCode, Versions
from .result import FindingKind, StaleFinding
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
    mentions: TaskMentions
    wordings: Sequence[tuple[int, str]]  # The time and text of each committed version of it and its plan, oldest first.
    prerequisites: frozenset[str]
    groundwork: Callable[[], Iterable[str]]  # It gives the texts of its finished prerequisites.
    old_owners: Mapping[str, tuple[str, ...]]  # By commit, the imported tasks whose old ids it carries.
    period: Period
    present: PresentCode
    versions: Versions
    files: dict[str, tuple[Trail, Mention]] = field(default_factory=dict[str, tuple[Trail, Mention]])  # By last path.
    homes: dict[str, Trail] = field(default_factory=dict[str, Trail])  # The files that define its names.
    holders: dict[str, list[Trail]] = field(default_factory=dict[str, list[Trail]])  # Unnamed files, by name held.
    busy_folders: list[str] = field(default_factory=list[str])  # Named folders in which some file changed.
    checked: list[Mention] = field(default_factory=list[Mention])  # All that was found in the code, changed or not.
    absent: list[Mention] = field(default_factory=list[Mention])  # Files that did not exist at any time in the period.
    searched_code: dict[str, list[bytes]] = field(default_factory=dict[str, list[bytes]])  # As in `Footprint.code`.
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
            for id in self.owners(commit)
        )

    def owners(self, commit: Commit) -> tuple[str, ...]:
        return (*commit.tasks, *self.old_owners.get(commit.id, ()))

    def foresees(self, commit: Commit) -> bool:
        """Say whether the commit belongs to a task that this one speaks of, or to its parent or its topic."""
        spoken_of = (not self.mentions.tasks.isdisjoint((id, parent_of(id))) for id in self.owners(commit))
        return any(spoken_of) or not {self.task.parent, self.task.anchor}.isdisjoint(self.owners(commit))

    def share_still_to_make(self) -> float:
        """Return how many of the new files and names that the task speaks of are absent even now, from 0 to 1."""
        arrived = {each.mention for each in self.observations if each.finding.kind is FindingKind.ALREADY_EXISTS}
        if not arrived:
            return 1.0
        names = (name for word, name in self.mentions.names.items() if is_spelled_like_code(word))
        unmade = [name for name in names if not self.present.holders(name.text) and not self.period.losses(name.text)]
        unmade += (file for file in self.absent if file.to_create)
        absent = sum(each.central and not each.only_in_code_blocks for each in unmade)
        return absent / (absent + len(arrived))

    def _added_at(self, words: str) -> int:
        """Return when these words were added to the task, or 0 if they were there at first or are not committed."""
        time = next((time for time, text in self.wordings if words in text), 0)
        return time if time and time > self.wordings[0][0] else 0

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
        spelling = mention.text.rpartition("/")[2]
        written = self._added_at(spelling)
        unseen = [event for event in events if self.period.history.times[event.step] >= written]
        unexpected = next((event for event in reversed(unseen or events) if not self.is_expected(event)), None)
        commit = self.period.commits_behind(unexpected or events[-1])[0] if events else None
        expected = bool(events) and not unexpected
        if kind is FindingKind.ALREADY_EXISTS and commit and not self.owners(commit):
            # Many projects put no ids in their commits, so a prerequisite's own words must show what it brought.
            expected = expected or any(spelling in text for text in self.groundwork())
        finding = StaleFinding(kind, path, name, commit, mention.line, now, expected)
        foreseen = commit is not None and self.foresees(commit)
        self.observations.append(Observation(finding, mention, extent, bool(events) and not unseen, foreseen))
