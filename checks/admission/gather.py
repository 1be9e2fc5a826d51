"""The facts for the admission check, and the check itself with its guard against crashes and hangs."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...store.errors import Refused, explain
from ...store.formats.backlog import read_description
from ...store.formats.ids import id_order
from ...store.formats.layout import is_code
from ...store.formats.references import COMMIT_ID
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.state.processes import Liveness
from ...store.vcs.diffs import tree_files
from ...store.vcs.work import Work, Workspace, find_workspaces, read_work, stray_worktrees
from ..code import Code
from ..deadline import TimedOut, within_limit
from ..prose.co_changes import CoChanges
from ..prose.paths import FileIndex
from . import surface as surfaces
from .decide import compare, decide, failed, is_parent_and_child
from .result import Admission, Clash, Flight, Gap, Rival, Surface

_BATCH = 25
_PLACES = ("heads", "remotes/origin")


class Survey:
    """Who is in flight and what each task touches, at one moment."""

    def __init__(self, checker: "AdmissionChecker", snapshot: Snapshot) -> None:
        self.checker = checker
        self.snapshot = snapshot
        self._workspaces = find_workspaces(snapshot.project)
        self._workspaces |= stray_worktrees(snapshot.project, self._workspaces)
        unreadable = (problem.id for problem in snapshot.backlog.problems if problem.id and problem.implementing)
        self._rivals = {id: self._rival(id) for id in sorted({*snapshot.in_flight, *unreadable}, key=id_order)}
        self.flight = Flight(tuple(self._rivals.values()), snapshot.locks, time.time())

    def surface(self, task: str) -> Surface:
        return self._rivals[task].surface if task in self._rivals else self._surface(task)

    def admission(self, task: str) -> Admission:
        try:
            return decide(task, self.surface(task), self.flight)
        except Exception as error:
            return failure(task, error)

    def clash(self, task: str, other: str) -> Clash:
        """Compare any two live tasks, whether or not they are in flight."""
        if is_parent_and_child(task, other):
            return Clash(other)
        return Clash(other, tuple(compare(self.surface(task), other, self.surface(other))))

    def likely_clashes(self, task: str) -> list[Clash]:
        """Return the tasks in flight that this task will probably clash with, the likeliest first."""
        return decide(task, self.surface(task), self.flight).likely_clashes

    def _rival(self, id: str) -> Rival:
        return replace(claim_of(self.snapshot, id), surface=self._surface(id), workspace=self._workspaces.get(id))

    def _surface(self, id: str) -> Surface:
        surface = self.checker.written_surface(self.snapshot, id)
        if workspace := self._workspaces.get(id):
            try:
                changes = work_of(self.snapshot, id, workspace).files
            except (Refused, OSError) as error:
                return replace(surface, gap=Gap.UNREADABLE, detail=explain(error), work_unread=True)
            return surfaces.with_observed(surface, changes, workspace.branch)
        return surface


def claim_of(snapshot: Snapshot, id: str) -> Rival:
    """Return who holds a task in flight and since when. Its files are not read, so its surface is empty."""
    lock, task = snapshot.locks.held.get(id), snapshot.backlog.tasks.get(id)
    claimed_at = lock.locked_at if lock else task.updated_at if task else None
    return Rival(id, Surface(), lock, lock.liveness() if lock else Liveness.UNKNOWN, claimed_at)


def work_of(snapshot: Snapshot, task: str, workspace: Workspace) -> Work:
    run = snapshot.runs.get(task)
    base = (run.base if run else "") or snapshot.profile.base_branch
    # With no base on record, the branch was cut from the checkout or from the trunk.
    branches = {base} if base else {snapshot.branch, "main", "master"}
    names = [f"refs/{place}/{name}" for name in sorted(branches - {"", workspace.branch}) for place in _PLACES]
    head = [snapshot.head] if snapshot.head and snapshot.branch != workspace.branch else []
    return read_work(snapshot.project, workspace, [*head, *names])


def failure(task: str, error: Exception) -> Admission:
    return failed(task, explain(error), timed_out=isinstance(error, TimedOut))


class AdmissionChecker:
    def __init__(self, code: Code) -> None:
        self.code = code
        self._surfaces: dict[tuple[str, bool], tuple[object, Surface]] = {}

    def survey(self, snapshot: Snapshot) -> Survey:
        return within_limit(lambda: Survey(self, snapshot))

    def check(self, snapshot: Snapshot, task: str) -> Admission:
        return next(self.check_many(snapshot, [task]))

    def check_many(self, snapshot: Snapshot, tasks: Sequence[str], survey: Survey | None = None) -> Iterator[Admission]:
        """A verdict for each task in turn. Whatever goes wrong, it is UNCHECKABLE with the cause."""
        done = 0
        try:
            ready = survey or self.survey(snapshot)
            while done < len(tasks):
                batch = tasks[done : done + _BATCH]
                yield from within_limit(lambda batch=batch: [ready.admission(task) for task in batch])
                done += _BATCH
        except Exception as error:
            yield from (failure(task, error) for task in tasks[done:])

    def written_surface(self, snapshot: Snapshot, id: str) -> Surface:
        """What the task's plan says, or else its description."""
        file, task = snapshot.plans.get(id), snapshot.backlog.tasks.get(id)
        if file is None:
            problem = None if task else next((p for p in snapshot.backlog.problems if p.id == id), None)
            if task:
                return self.described(snapshot, task)
            return Surface(gap=Gap.UNREADABLE, detail=str(problem or "its task file is not in this checkout"))
        index, habits = self.code.files(snapshot.code_head), self.code.habits(snapshot.code_head)

        def read() -> Surface:
            plan = snapshot.plan(id)
            return surfaces.planned(plan, index, habits) if plan else Surface(gap=Gap.NO_SURFACE)

        return self._remembered((id, True), (file, index, habits), read) if file.stamp else read()

    def cited_files(self, snapshot: Snapshot, task: Task) -> list[str]:
        """Every file that the task's plan names: also one that is gone by now, as the approval saw it."""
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
        """The files that the task's description names, also those that are gone by now."""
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
