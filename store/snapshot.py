"""The project at one moment. Everything that is shown or checked comes from one of these."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from . import cache
from .errors import FormatError, Refused, explain
from .formats import nodes
from .formats.backlog import Backlog, BacklogReader
from .formats.conclusions import Conclusions, read_conclusions
from .formats.ids import id_order
from .formats.plans import Plan, PlanFile, find_plans, read_plan_file
from .formats.profiles import UNDER_TERMS, Profile, profile_names
from .formats.settings import Settings, read_profile, read_settings
from .formats.task import Status, Task
from .git import one_step
from .project import Project
from .state.locks import Locks, LockStore
from .state.runs import Phase, Run, Runs
from .text import fold

_PARSER_VERSION = "nodes-1"


@dataclass(frozen=True)
class Snapshot:
    project: Project
    backlog: Backlog
    settings: Settings
    profile: Profile
    profile_problem: str = ""
    complete: bool = False  # False in the board's first frame, which does not wait for git.
    head: str | None = None
    branch: str = ""
    locks: Locks = field(default_factory=Locks)
    plans: Mapping[str, PlanFile] = field(default_factory=dict[str, PlanFile])
    runs: Mapping[str, Run] = field(default_factory=dict[str, Run])
    conclusions: Conclusions = field(default_factory=Conclusions)
    run_problems: tuple[str, ...] = ()  # The run records that cannot be read.
    base_tip: str | None = None  # Where new worktrees start, if the profile names a base branch.

    @property
    def code_head(self) -> str | None:
        """The commit whose code a newly started agent gets. The checks look at this one."""
        return self.base_tip or self.head

    @cached_property
    def in_flight(self) -> tuple[str, ...]:
        implementing = (id for id, task in self.backlog.tasks.items() if task.status is Status.IMPLEMENTING)
        return tuple(sorted({*implementing, *self.locks.held}, key=id_order))

    @property
    def problems(self) -> tuple[str, ...]:
        """What is wrong with the settings and the run records."""
        return (*self.settings.problems, *filter(None, [self.profile_problem]), *self.run_problems)

    def sound_profile(self) -> Profile:
        """The profile, for a step that must not run on defaults."""
        self.settings.require_sound()
        if self.profile_problem:
            raise Refused(self.profile_problem)
        return self.profile

    def plan(self, task: str) -> Plan | None:
        file = self.plans.get(task)
        return read_plan_file(self.project, file.path) if file else None


def base_branch(snapshot: Snapshot, task: str) -> str:
    """Return the branch that the task starts from: the one recorded at its claim, the profile's, or the current one."""
    run = snapshot.runs.get(task)
    return (run.base if run else "") or snapshot.profile.base_branch or snapshot.branch


def run_of(snapshot: Snapshot, task: Task) -> Run:
    """Return the task's run. If that was deleted, or the claim was made elsewhere, it is rebuilt from the task file."""
    phase = Phase.IMPLEMENTING if task.plan_approved_at and task.id in snapshot.plans else Phase.PLANNING
    return snapshot.runs.get(task.id) or Run(task.id, phase, base=base_branch(snapshot, task.id))


def profile_named(project: Project, name: str) -> Profile:
    """Read a profile, under the terms of the queue's run if its name asks for that."""
    profile = read_profile(project, name.removesuffix(UNDER_TERMS))
    if not name.endswith(UNDER_TERMS):
        return profile
    from .state.queue_ledger import LedgerFile  # The board's first frame does not wait for it.

    return LedgerFile(project).read().terms.applied_to(profile)


class SnapshotReader:
    def __init__(self, project: Project, profile: str | None = None) -> None:
        self.project = project
        self.locks = LockStore(project)
        self._profile = profile
        self._backlog = BacklogReader(project)
        self._mutex = threading.Lock()

    @property
    def is_the_queues(self) -> bool:
        """Whether it reads for the queue's runner, or for an agent that the runner started."""
        return (self._profile or "").endswith(UNDER_TERMS)

    def require_profile(self, name: str) -> None:
        """A profile that is broken is reported in the snapshot; one that does not exist is a mistake in the call."""
        if fold(name.removesuffix(UNDER_TERMS)) not in map(fold, profile_names(self.project)):
            profile_named(self.project, name)

    def read_tasks_only(self, budget: float | None = None, touched: tuple[str, ...] = ()) -> Snapshot:
        """Read the tasks and the settings alone, without running git."""
        with self._mutex:
            backlog = self._backlog.read(budget, touched)
        settings = read_settings(self.project)
        name = self._profile or settings.profile or "default"
        try:
            return Snapshot(self.project, backlog, settings, profile_named(self.project, name))
        except (Refused, OSError) as error:
            named_at = "" if self._profile or isinstance(error, FormatError) else settings.places.get("profile", "")
            problem = FormatError(explain(error)).at(named_at)
            return Snapshot(self.project, backlog, settings, Profile(name), str(problem))

    def read_opening(self, budget: float) -> tuple[Snapshot, Callable[[], None]]:
        """Read what the board's first frame needs. The function that comes with it makes the next start quicker."""
        path = self.project.state / "cache" / "opening-texts"
        earlier: dict[str, object] = cache.load(path, _PARSER_VERSION) or {}
        with nodes.remembering(earlier) as asked:
            snapshot = self.read_tasks_only(budget)
        return snapshot, lambda: None if asked.keys() <= earlier.keys() else cache.save(path, _PARSER_VERSION, asked)

    def read(self, locks: Locks | None = None, budget: float | None = None) -> Snapshot:
        """Everything, with these locks or else the last known ones."""
        return self.complete(self.read_tasks_only(budget), locks)

    @one_step()
    def complete(self, glance: Snapshot, locks: Locks | None = None) -> Snapshot:
        runs, run_problems = Runs(self.project).read_all()
        base = glance.profile.base_branch if glance.profile.create_worktree else ""
        snapshot = replace(
            glance,
            complete=True,
            head=self.project.git.commit_id("HEAD"),
            branch=self.project.git.branch(),
            locks=locks or self.locks.read(ask_origin=False),
            plans=find_plans(self.project),
            runs=runs,
            run_problems=run_problems,
            base_tip=self.project.git.branch_tip(base) if base else None,
            conclusions=read_conclusions(self.project),
        )
        if not snapshot.backlog.unread:
            self.keep()
        return snapshot

    @one_step()
    def read_with_origin(self) -> Snapshot:
        return self.read(self.locks.read(ask_origin=True))

    def keep(self) -> None:
        with self._mutex:
            self._backlog.save()
