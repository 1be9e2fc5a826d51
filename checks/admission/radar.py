"""The radar: collisions between tasks that are already in flight."""

import itertools
from dataclasses import dataclass, replace

from ...store.project import Project
from ...store.styled_text import Line, Tone, line, muted
from ...store.text import listed
from ...store.vcs.merges import Trial, trial_merge
from .decide import compare, is_compared, is_old, is_parent_and_child
from .report import overlap_lines
from .result import Flight, Overlap


@dataclass(frozen=True, slots=True)
class Collision:
    one: str
    other: str
    overlaps: tuple[Overlap, ...]  # As `one` sees them.
    trial: Trial | None = None  # None until both have changes.

    @property
    def paths(self) -> list[str]:
        return [overlap.path for overlap in self.overlaps]

    def seen_from(self, task: str) -> "Collision":
        if task == self.one:
            return self
        turned = tuple(replace(o, task=self.one, mine=o.theirs, theirs=o.mine) for o in self.overlaps)
        return Collision(self.other, self.one, turned, self.trial)

    def __str__(self) -> str:
        return f"t{self.one} and t{self.other} both edit {listed(self.paths)}"


def collisions(flight: Flight) -> list[Collision]:
    rivals = [rival for rival in flight.rivals if is_compared(rival) and not is_old(rival, flight.now)]
    found: list[Collision] = []
    for one, other in itertools.combinations(rivals, 2):
        if is_parent_and_child(one.task, other.task):
            continue
        if overlaps := tuple(o for o in compare(one.surface, other.task, other.surface) if o.conflict):
            found.append(Collision(one.task, other.task, overlaps))
    return found


def with_trial(project: Project, flight: Flight, collision: Collision) -> Collision:
    pair = [rival for rival in flight.rivals if rival.task in (collision.one, collision.other)]
    ends = [rival.workspace for rival in pair if rival.workspace and rival.surface.observed]
    return replace(collision, trial=trial_merge(project, *ends)) if len(ends) == 2 else collision


def trial_line(trial: Trial | None) -> Line:
    if trial is None:
        return muted("No trial merge until both have changes on a branch.")
    if trial.untried:
        return line((f"No trial merge: {trial.untried}.", Tone.WARN))
    if trial.conflicts:
        return line((f"Trial merge: git would conflict in {listed(trial.conflicts)}.", Tone.BAD))
    return line(("Trial merge: git would merge them as they stand.", Tone.GOOD))


def collision_lines(collision: Collision) -> list[Line]:
    overlaps = (text for overlap in collision.overlaps[:20] for text in overlap_lines(overlap, f"t{collision.one}"))
    return [*overlaps, trial_line(collision.trial)]
