"""The radar compares the tasks in flight with each other and with their base branch, as their files change."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...store.layout import is_code
from ...store.styled_text import Line, Tone, line, muted
from ...store.text import listed
from ...store.vcs.merging.merges import Trial
from .broken_names import BrokenName, RemovedName, means_it, new_uses, removed_names
from .decide import compare, is_compared, is_old, is_parent_and_child
from .gather import Survey
from .readings import WorkReading, edits_of, trials_with_base
from .report import overlap_lines
from .result import Flight, Overlap, Rival


@dataclass(frozen=True, slots=True)
class Collision:
    one: str
    other: str
    overlaps: tuple[Overlap, ...]  # As `one` sees them.
    trial: Trial | None = None  # None until both have changes.

    @property
    def paths(self) -> list[str]:
        return [overlap.path for overlap in self.overlaps]

    @property
    def likely_clash(self) -> bool:
        return any(overlap.likely_clash for overlap in self.overlaps)

    def seen_from(self, task: str) -> "Collision":
        if task == self.one:
            return self
        turned = tuple(replace(o, task=self.one, mine=o.theirs, theirs=o.mine) for o in self.overlaps)
        return Collision(self.other, self.one, turned, self.trial)

    def __str__(self) -> str:
        return f"t{self.one} and t{self.other} both edit {listed(self.paths)}"


@dataclass(frozen=True, slots=True)
class BaseTrial:
    """The trial merge of a task's work with a base branch that has gained code since the task began."""

    task: str
    base: str
    trial: Trial


@dataclass(frozen=True, slots=True)
class RadarSweep:
    collisions: tuple[Collision, ...] = ()
    base_trials: Mapping[str, BaseTrial] = field(default_factory=dict[str, BaseTrial])
    broken_names: tuple[BrokenName, ...] = ()


class Radar:
    """Between sweeps it keeps its results for each pair of tasks of which neither has changed."""

    def __init__(self) -> None:
        self._versions: dict[str, object] = {}
        self._collisions: dict[tuple[str, str], Collision | None] = {}
        self._removed_on_base: dict[tuple[str, str], list[RemovedName]] = {}
        self._namesakes: dict[tuple[str | None, str, str], bool] = {}

    def sweep(self, survey: Survey) -> RadarSweep:
        rivals = active_rivals(survey.flight)
        working = [each for rival in rivals if (each := survey.readings.get(rival.task)) and each.work.files]
        behind = [reading for reading in working if _base_gained_code(survey, reading)]
        trials = trials_with_base(survey.snapshot.project, behind)
        base_trials = {each.task: BaseTrial(each.task, each.base, trials[each.task]) for each in behind}
        return RadarSweep(
            self._collide(survey, rivals), base_trials, tuple(self._broken_names(survey, working, behind))
        )

    def _collide(self, survey: Survey, rivals: Sequence[Rival]) -> tuple[Collision, ...]:
        outlines = survey.checker.outlines(survey.snapshot)
        versions = {rival.task: (rival.surface, survey.readings.get(rival.task), outlines) for rival in rivals}
        unchanged = {task for task, version in versions.items() if self._versions.get(task) == version}
        known = {pair: found for pair, found in self._collisions.items() if unchanged.issuperset(pair)}
        pairs = {(one.task, other.task): (one, other) for one, other in itertools.combinations(rivals, 2)}
        shared = {ids: _shared(*pair) for ids, pair in pairs.items() if ids not in known}
        colliding = {ids: overlaps for ids, overlaps in shared.items() if any(o.conflict for o in overlaps)}
        trials = survey.trials(colliding)
        graded = survey.graded([(one, overlaps) for (one, _), overlaps in colliding.items()])
        known |= dict.fromkeys(shared)
        for ids, overlaps in zip(colliding, graded, strict=True):
            known[ids] = Collision(*ids, tuple(o for o in overlaps if o.conflict), trials.get(ids))
        self._versions, self._collisions = dict(versions), known
        return tuple(found for ids in pairs if (found := known[ids]))

    def _broken_names(
        self, survey: Survey, working: Sequence[WorkReading], behind: Sequence[WorkReading]
    ) -> Iterator[BrokenName]:
        edits = edits_of(survey.checker.code, working if len(working) > 1 else behind)
        removed = [gone for task in edits for gone in removed_names(task, edits[task])]
        ends = {each.task: (each.work.fork, each.base_tip or "") for each in behind}
        needed = {ends[task] for task in ends if any(edit.gained for edit in edits[task].values())}
        known = self._removed_on_base
        self._removed_on_base = {
            each: known[each] if each in known else _removed_between(survey, *each) for each in needed
        }
        for task in edits:
            on_base = self._removed_on_base.get(ends[task], []) if task in ends else []
            for gone in (*(each for each in removed if each.task != task), *on_base):
                uses = (
                    edit
                    for edit in new_uses(gone, edits[task])
                    if means_it(gone, edit, self._has_namesakes(survey, gone))
                )
                if use := next(uses, None):
                    yield BrokenName(gone, task, use.path)

    def _has_namesakes(self, survey: Survey, gone: RemovedName) -> bool:
        """Say whether the base branch defines anything else under the removed name."""
        name, own = gone.definition.name, (gone.path, gone.definition.qualified)
        key = survey.snapshot.code_head, *own
        if key not in self._namesakes:
            files = survey.checker.outlines(survey.snapshot).using([name])
            found = {
                (path, d.qualified) for path, file in (files or {}).items() for d in file.definitions if d.name == name
            }
            self._namesakes[key] = files is None or bool(found - {own})
        return self._namesakes[key]


def active_rivals(flight: Flight) -> list[Rival]:
    """Return the tasks in flight, without old claims and without dead holders that left no work."""
    return [rival for rival in flight.rivals if is_compared(rival) and not is_old(rival, flight.now)]


def _shared(one: Rival, other: Rival) -> list[Overlap]:
    return [] if is_parent_and_child(one.task, other.task) else compare(one.surface, other.task, other.surface)


def _base_gained_code(survey: Survey, reading: WorkReading) -> bool:
    """Say whether the base may have gained code since the fork. Most of its commits only claim or archive a task."""
    if reading.base_tip in (None, reading.work.fork):
        return False
    history = survey.checker.code.history(survey.snapshot.code_head)
    fork = history.numbers.get(reading.work.fork)
    if fork is None or reading.base_tip != history.head or not history.trunk[fork]:
        return True
    return any(is_code(path) for paths in history.changes[fork + 1 :] for path in paths)


def _removed_between(survey: Survey, fork: str, tip: str) -> list[RemovedName]:
    changes = survey.checker.code.symbols.name_changes(fork, tip)
    return [
        RemovedName("", each.path, each.definition, moved_to=each.moved_to or "") for each in changes if each.removed
    ]


def collisions(flight: Flight) -> list[Collision]:
    """Return the pairs in flight that edit a common file, with no grade and no trial merge. This runs no git."""
    pairs = ((one, other, _shared(one, other)) for one, other in itertools.combinations(active_rivals(flight), 2))
    found = (Collision(one.task, other.task, tuple(o for o in shared if o.conflict)) for one, other, shared in pairs)
    return [collision for collision in found if collision.overlaps]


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
