"""Gathers the facts for the admission check, and runs it with a guard against crashes and hangs."""

import itertools
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ...store.errors import Refused, explain
from ...store.formats.backlog import read_description
from ...store.formats.ids import id_order
from ...store.formats.references import COMMIT_ID
from ...store.formats.task import Task
from ...store.layout import is_code
from ...store.processes import Liveness
from ...store.snapshot import Snapshot
from ...store.state.edit_log import edited_files
from ...store.task_work import TaskWork, WorkReader, landing_branch
from ...store.vcs.history.diffs import tree_files
from ...store.vcs.merging.merges import Trial
from ...store.vcs.merging.trials import newest_tip
from ...store.vcs.worktree.work import find_workspaces
from ...store.vcs.worktree.working_tree import uncommitted
from ..code import Code
from ..deadline import TimedOut, within_limit
from ..prose.co_changes import CoChanges
from ..prose.paths import FileIndex
from . import surface as surfaces
from .aims import ClashFacts, ClashSide
from .clash import graded
from .decide import compare, decide, failed, is_parent_and_child
from .file_edits import FileEdit
from .guesses import Guess, Guesses, clash_chance, ids_apart
from .outlines import Outlines
from .reach import with_reached
from .readings import WorkReading, edits_of, trials_between
from .result import Admission, Clash, Flight, Gap, Overlap, Rival, Source, Surface

_BATCH = 25


class Survey:
    """Who is in flight and what each task touches, at one moment.

    Given an `earlier` survey, it reads again only the worktrees that are in `changed` or whose commits have moved.
    The readings in `settled` are taken as they are, even if the base has moved, for as long as their branches stay.
    """

    def __init__(
        self,
        checker: "AdmissionChecker",
        snapshot: Snapshot,
        earlier: "Survey | None" = None,
        changed: Collection[Path] = (),
        known: TaskWork | None = None,  # A work that the caller has just read.
        settled: Mapping[str, WorkReading] | None = None,
    ) -> None:
        self.checker = checker
        self.snapshot = snapshot
        self.readings: dict[str, WorkReading] = {}
        self._earlier, self._changed = earlier.readings.copy() if earlier else {}, changed
        self._settled = settled or {}
        self._same_snapshot = earlier is not None and earlier.snapshot is snapshot
        self._base_tips: dict[str, str | None] = earlier._base_tips if earlier and self._same_snapshot else {}
        self._surfaces: dict[str, Surface] = {}
        self._guesses: dict[str, Guess | None] = {}
        self._works = WorkReader(snapshot, known)
        self._workspaces = find_workspaces(snapshot.project)
        unreadable = (problem.id for problem in snapshot.backlog.problems if problem.id and problem.implementing)
        ids = sorted({*snapshot.in_flight, *unreadable}, key=id_order)
        rivals = (
            replace(claim_of(snapshot, id), surface=self.surface(id), workspace=self._workspaces.get(id)) for id in ids
        )
        self.flight = Flight(tuple(rivals), snapshot.locks, time.time())

    def surface(self, task: str) -> Surface:
        if task not in self._surfaces:
            surface = self.checker.written_surface(self.snapshot, task)
            try:
                self._surfaces[task] = self._with_changes(task, surface)
            except (Refused, OSError) as error:
                self._surfaces[task] = replace(surface, gap=Gap.UNREADABLE, detail=explain(error), work_unread=True)
        return self._surfaces[task]

    def admission(self, task: str) -> Admission:
        try:
            return self._graded_admission(task)
        except Exception as error:
            return failure(task, error)

    def clash(self, task: str, other: str) -> Clash:
        """Compare any two live tasks, whether or not they are in flight, leaving out changelogs and lock files."""
        overlaps = [] if is_parent_and_child(task, other) else compare(self.surface(task), other, self.surface(other))
        overlaps = [overlap for overlap in overlaps if not overlap.is_routine]
        return Clash(other, self.graded([(task, overlaps)])[0] if overlaps else ())

    def guessed_clash(self, task: str, other: str) -> float:
        """Return the chance that two tasks change the same lines, by their words. It is 0 if both have plans."""
        if is_parent_and_child(task, other) or {task, other} <= self.snapshot.plans.keys():
            return 0.0
        if (one := self._guess(task)) and (two := self._guess(other)):
            return clash_chance(one, two, ids_apart(task, other))
        return 0.0

    def _guess(self, task: str) -> Guess | None:
        """Files that the task plans to edit, or has edited, count as much as all the guessed ones together."""
        if task not in self._guesses:
            guess = self.checker.guesses.of(self.snapshot, [task]).get(task)
            known = [path for path, touch in self.surface(task).files.items() if touch.source.strong]
            shares = {path: 1 / len(known) for path in known}
            self._guesses[task] = guess and replace(guess, files={**guess.files, **shares})
        return self._guesses[task]

    def graded(self, pairs: Sequence[tuple[str, Sequence[Overlap]]]) -> list[tuple[Overlap, ...]]:
        """Grade the overlaps of several pairs at once. Each pair is a task, and its overlaps with one other task."""
        ids = [(task, overlaps[0].task) for task, overlaps in pairs]
        outlines = self.checker.outlines(self.snapshot).of({o.path for _, overlaps in pairs for o in overlaps})
        working = [self.readings[task] for task in set(itertools.chain(*ids)) if task in self.readings]
        edits = edits_of(self.checker.code, working)
        sides = {task: self._side(task, edits.get(task, {})) for task in set(itertools.chain(*ids))}
        trials = self.trials(
            [pair for pair, (_, overlaps) in zip(ids, pairs, strict=True) if any(map(_both_changed, overlaps))]
        )
        conflicts = {pair: trial.conflicts for pair, trial in trials.items() if not trial.untried}
        return [
            tuple(graded(overlaps, ClashFacts(sides[one], sides[other], outlines, conflicts.get((one, other)))))
            for (one, other), (_, overlaps) in zip(ids, pairs, strict=True)
        ]

    def trials(self, pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Trial]:
        """Return the trial merge of each of these pairs in which both tasks have changes on a branch."""
        changing = {task: reading for task, reading in self.readings.copy().items() if reading.work.files}
        due = {
            (one, other): (changing[one], changing[other]) for one, other in pairs if {one, other} <= changing.keys()
        }
        return dict(zip(due, trials_between(self.snapshot.project, list(due.values())), strict=True))

    def _graded_admission(self, task: str) -> Admission:
        admission = decide(task, self.surface(task), self.flight)
        pairs = [(task, list(overlaps)) for _, overlaps in itertools.groupby(admission.overlaps, lambda o: o.task)]
        return replace(admission, overlaps=tuple(itertools.chain(*self.graded(pairs)))) if pairs else admission

    def _side(self, task: str, edits: Mapping[str, FileEdit]) -> ClashSide:
        return ClashSide(self.surface(task).words, {path: edit.changed for path, edit in edits.items()})

    def _with_changes(self, task: str, surface: Surface) -> Surface:
        workspace = self._workspaces.get(task)
        if workspace is None:
            return surfaces.with_observed(surface, self._changes_in_checkout(task), self.snapshot.branch or "HEAD")
        reading = self._earlier.get(task)
        base = reading.base if reading and self._same_snapshot else landing_branch(self.snapshot, task, workspace)
        if base not in self._base_tips:
            self._base_tips[base] = newest_tip(self.snapshot.project, base)
        if (settled := self._settled.get(task)) and settled.workspace == workspace:
            reading = settled
        elif reading is None or (reading.workspace, reading.base_tip) != (workspace, self._base_tips[base]):
            reading = WorkReading(task, workspace, self._works.listed(task, workspace), base, self._base_tips[base])
        elif workspace.folder and workspace.folder in self._changed:
            reading = reading.after_save(uncommitted(workspace.folder))
        self.readings[task] = reading
        return surfaces.with_observed(surface, reading.work.files, workspace.branch)

    def _changes_in_checkout(self, task: str) -> dict[str, str]:
        """Return the changes in the shared checkout that the edit hook saw this task's agent make."""
        edited = edited_files(self.snapshot.project, task) if task in self.snapshot.runs else frozenset[str]()
        if not edited:
            return {}
        history = self.checker.code.history(self.snapshot.code_head)
        committed = {path: "committed" for number in history.of_family(task) for path in history.changes[number]}
        changes = committed | dict(uncommitted(self.snapshot.project.root))
        return {path: how for path, how in changes.items() if path in edited and is_code(path)}


def _both_changed(overlap: Overlap) -> bool:
    return overlap.mine.source is overlap.theirs.source is Source.OBSERVED


def claim_of(snapshot: Snapshot, id: str) -> Rival:
    """Return who holds a task in flight and since when. Its files are not read, so its surface is empty."""
    lock, task = snapshot.locks.held.get(id), snapshot.backlog.tasks.get(id)
    claimed_at = lock.locked_at if lock else task.updated_at if task else None
    return Rival(id, Surface(), lock, lock.liveness() if lock else Liveness.UNKNOWN, claimed_at)


def failure(task: str, error: Exception) -> Admission:
    return failed(task, explain(error), timed_out=isinstance(error, TimedOut))


class AdmissionChecker:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.guesses = Guesses(code)
        self._surfaces: dict[tuple[str, bool], tuple[object, Surface]] = {}
        self._outlines: tuple[object, Outlines] = None, Outlines(code, None)

    def survey(
        self,
        snapshot: Snapshot,
        earlier: Survey | None = None,
        changed: Collection[Path] = (),
        known: TaskWork | None = None,
        settled: Mapping[str, WorkReading] | None = None,
    ) -> Survey:
        return within_limit(lambda: Survey(self, snapshot, earlier, changed, known, settled))

    def outlines(self, snapshot: Snapshot) -> Outlines:
        """Return the outlines of the base branch's code. A commit of task files alone keeps those already read."""
        version = self.code.files(snapshot.code_head), self.code.co_changes(snapshot.code_head)
        if self._outlines[0] != version:
            self._outlines = version, Outlines(self.code, snapshot.code_head)
        return self._outlines[1]

    def check(self, snapshot: Snapshot, task: str) -> Admission:
        return next(self.check_many(snapshot, [task]))

    def check_many(self, snapshot: Snapshot, tasks: Sequence[str], survey: Survey | None = None) -> Iterator[Admission]:
        """Yield a verdict for each task in turn. Whatever goes wrong, it is UNCHECKABLE with the cause."""
        done = 0
        try:
            ready = survey or self.survey(snapshot)
            while done < len(tasks):
                batch = tasks[done : done + _BATCH]
                yield from within_limit(lambda batch=batch: [ready.admission(task) for task in batch])
                done += _BATCH
        except Exception as error:
            yield from (failure(task, error) for task in tasks[done:])

    def with_likely_files(self, snapshot: Snapshot, admissions: Sequence[Admission]) -> list[Admission]:
        """Guessing is a step of its own, so that no verdict waits for the search index."""
        likely = self.guesses.likely_files(snapshot, (each.task for each in admissions))
        return [replace(each, likely_files=likely.get(each.task, ())) for each in admissions]

    def written_surface(self, snapshot: Snapshot, id: str) -> Surface:
        """Return the surface that the task's plan gives, or else its description."""
        file, task = snapshot.plans.get(id), snapshot.backlog.tasks.get(id)
        if file is None:
            problem = None if task else next((p for p in snapshot.backlog.problems if p.id == id), None)
            if task:
                return self.described(snapshot, task)
            return Surface(gap=Gap.UNREADABLE, detail=str(problem or "its task file is not in this checkout"))
        index, co_changes = self.code.files(snapshot.code_head), self.code.co_changes(snapshot.code_head)

        def read() -> Surface:
            plan = snapshot.plan(id)
            if plan is None:
                return Surface(gap=Gap.NO_SURFACE)
            surface = surfaces.planned(plan, index, co_changes)
            return with_reached(surface, self.outlines(snapshot), declared=plan.edits is not None)

        return self._remembered((id, True), (file, index, co_changes), read) if file.stamp else read()

    def cited_files(self, snapshot: Snapshot, task: Task) -> list[str]:
        """Return every file that the task's plan names, including those that have gone since its approval."""
        plan = snapshot.plan(task.id)
        if plan is None:
            return []
        then = task.plan_approved_head if COMMIT_ID.fullmatch(task.plan_approved_head) else ""
        old = tree_files(snapshot.project.git, snapshot.project.git.commit_id(then)) if then else []
        index = FileIndex(self.code.files(snapshot.code_head).files.union(filter(is_code, old)))
        files, root = surfaces.planned(plan, index, CoChanges([])).files, snapshot.project.root
        loose = [path for path in files if path not in index.files and os.path.lexists(root / path)]
        # No commit holds a folder's name or an ignored file, so these would always seem new.
        left_out = {path for path in loose if (root / path).is_dir()} | snapshot.project.git.ignored(loose)
        return [path for path in files if path not in left_out]

    def named_ever(self, snapshot: Snapshot, task: Task) -> list[str]:
        """Return the files that the task's description names, including those that are gone by now."""
        description = read_description(snapshot.project, task)
        now, ever = self.code.files(snapshot.code_head), self.code.files_ever(snapshot.code_head)
        # Both, since a short name that is unique now may not be among all files that ever were.
        return list(
            {**surfaces.described(task, description, now).files, **surfaces.described(task, description, ever).files}
        )

    def described(self, snapshot: Snapshot, task: Task) -> Surface:
        index = self.code.files(snapshot.code_head)

        def read() -> Surface:
            return surfaces.described(task, read_description(snapshot.project, task), index)

        try:
            return self._remembered((task.key, False), (task.checksum, index), read)
        except (Refused, OSError) as error:
            return Surface(gap=Gap.UNREADABLE, detail=explain(error))

    def _remembered(self, key: tuple[str, bool], inputs: object, read: Callable[[], Surface]) -> Surface:
        known = self._surfaces.get(key)
        if known is None or known[0] != inputs:
            known = self._surfaces[key] = inputs, read()
        return known[1]
