"""What this clone's queue runner has done so far. It is written after every step, so a killed runner loses nothing."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from ..files import exclusive
from ..formats.profiles import UNDER_TERMS, Profile
from ..processes import Liveness, Process
from ..project import Project
from ..records import RecordKind

MOST_ALIKE = 3  # This many tasks that fail in one way are unlikely to have failed by their own fault.


class Ending(StrEnum):
    """Why the queue has nothing more to do for a task."""

    NONE = ""
    LANDED = "landed"
    FAILED = "failed"
    HELD = "held"  # Its work may not land unless a person has looked at it.
    FLAKY = "flaky"  # The same code both failed and passed.
    LOOKS_DONE = "looks done"  # Its agent found nothing to change.


@dataclass(frozen=True, slots=True)
class QueueJob:
    """A task that the runner has started."""

    task: str
    title: str = ""
    started_at: float = 0
    claimed: bool = False  # False until the pick has gone through.
    plan_approved: bool = False
    resuming: bool = False  # It was sent back or queued again, and waits for a free agent.
    advice: str = ""  # What its agent is to be told once the task has a place.
    limited_by: str = ""  # The program whose limit or outage its agent is waiting out.
    waits_for_base: bool = False  # Its tests failed, and so did those of the base alone.
    retries: int = 0
    failed_on: str = ""  # The code whose failure was last sent back, so that a pass of the same code shows as flaky.
    errors: int = 0  # How often in a row a step of the queue's own has failed for it.
    retry_at: float = 0
    progress: str = ""  # A digest of the phase, the plan and the work, which changes when the agent gets on.
    progress_at: float = 0
    cost: float | None = None  # In dollars, where the agent reports it.
    ending: Ending = Ending.NONE
    ended_at: float = 0
    reason: str = ""  # Why it ended without landing.
    output: tuple[str, ...] = ()  # The last lines of the failing tests.


class QueueStep(StrEnum):
    """What may take long, and so runs in a process of its own."""

    START = "start"
    APPROVE = "approve"
    TELL = "tell"
    FINISH = "finish"
    RECOVER = "recover"


@dataclass(frozen=True, slots=True)
class Worker:
    """The process that takes a step for one task. One that has ended without `finished` was cut off."""

    step: QueueStep
    process: Process
    finished: bool = False


@dataclass(frozen=True, slots=True)
class RunTerms:
    """What a run does by itself, where the user has said so on starting it. None leaves that to the profile."""

    approves_plans: bool | None = None
    lands: bool | None = None
    cost_limit: float | None = None  # 0 lifts the profile's limit.
    base: str = ""  # The branch that its tasks start from, whatever the user checks out later.
    tasks_branch: str = ""  # The branch that held the task files when it started.

    def applied_to(self, profile: Profile) -> Profile:
        return replace(
            profile,
            name=profile.name.removesuffix(UNDER_TERMS) + UNDER_TERMS,
            create_worktree=True,
            base_branch=self.base or profile.base_branch,
            headless=profile.headless if self.approves_plans is None else self.approves_plans,
            queue_lands=profile.queue_lands if self.lands is None else self.lands,
            queue_cost_limit=profile.queue_cost_limit if self.cost_limit is None else self.cost_limit or None,
        )


@dataclass(frozen=True, slots=True)
class ProgramWait:
    """An agent program's usage limit, rate limit or outage."""

    kind: str
    until: float
    tries: int = 0  # How often in a row it was met again straight after a wait.


@dataclass(frozen=True, slots=True)
class RedBase:
    """The base branch fails its tests with no task's work merged."""

    branch: str
    code: str  # The tree of its code, which commits to task files do not change.
    cause: str
    output: tuple[str, ...]
    tested_at: float
    retest_at: float


@dataclass(frozen=True, slots=True)
class FailureStreak:
    """The latest tasks to fail, if they failed in one way and none succeeded in between."""

    pattern: str = ""
    reason: str = ""
    tasks: tuple[str, ...] = ()
    lapses_at: float | None = None  # With None, only the user ends it.

    def halts(self, now: float) -> bool:
        return len(self.tasks) >= MOST_ALIKE and (self.lapses_at is None or now < self.lapses_at)


@dataclass(frozen=True, slots=True)
class Ledger:
    runner: Process = field(default_factory=Process)  # It stays set if the runner is killed.
    profile: str = ""  # The name of the profile that the runner works by.
    terms: RunTerms = RunTerms()
    program: str = ""  # The agent program that it starts tasks with.
    agents: int = 2
    started_at: float = 0
    paused: bool = False
    spent: float = 0
    unpushed: bool = False  # A landing has begun whose result the remote may not have yet.
    trouble: str = ""  # What last kept the runner from working, if it still does.
    jobs: Mapping[str, QueueJob] = field(default_factory=dict[str, QueueJob])
    workers: Mapping[str, Worker] = field(default_factory=dict[str, Worker])
    overtaken: Mapping[str, int] = field(default_factory=dict[str, int])
    parked: Mapping[str, str] = field(default_factory=dict[str, str])  # The resource hook's reason for each task.
    refused: Mapping[str, str] = field(default_factory=dict[str, str])  # Why each of these could not be picked.
    waits: Mapping[str, ProgramWait] = field(default_factory=dict[str, ProgramWait])  # The latest of each program.
    red_base: RedBase | None = None
    streak: FailureStreak = FailureStreak()

    @property
    def running(self) -> bool:
        return self.runner.pid is not None and self.runner.liveness() is not Liveness.DEAD

    def wait_of(self, program: str, now: float) -> ProgramWait | None:
        """Return the program's limit or outage, unless its time is up."""
        return wait if (wait := self.waits.get(program)) and now < wait.until else None

    def not_waiting_for_base(self) -> "Ledger":
        return replace(self, jobs={task: replace(job, waits_for_base=False) for task, job in self.jobs.items()})

    def with_job(self, task: str, **values: Any) -> "Ledger":
        """Change the task's job, unless the user has taken the task off the queue in the meantime."""
        job = self.jobs.get(task)
        return replace(self, jobs={**self.jobs, task: replace(job, **values)}) if job else self


_LEDGER = RecordKind(
    Ledger,
    "the queue's ledger",
    "aitboard/queue/ledger.json",
    "Move that file away: the tasks stay queued, and only the runner's counts and costs start afresh",
)


class LedgerFile:
    def __init__(self, project: Project) -> None:
        self._folder = project.state / "queue"
        self._path = self._folder / "ledger.json"
        self.log = self._folder / "runner.log"

    def step_log(self, task: str) -> Path:
        """Return the file for what the task's worker prints, which the runner copies to its own log."""
        return self._folder / f"step-{task}.log"

    def read(self) -> Ledger:
        return _LEDGER.read(self._path) or Ledger()

    def log_lines(self) -> list[str]:
        """Return what the last runner in the background has printed."""
        return self.log.read_text(errors="replace").splitlines() if self.log.exists() else []

    def change(self, edit: Callable[[Ledger], Ledger]) -> Ledger:
        with exclusive(self._folder / "ledger.lock"):
            old = self.read()
            if (new := edit(old)) != old:
                _LEDGER.write(self._path, new)
        return new

    def set(self, **values: Any) -> Ledger:
        return self.change(lambda old: replace(old, **values))

    def add_job(self, job: QueueJob) -> None:
        self.change(lambda old: replace(old, jobs={**old.jobs, job.task: job}))

    def change_job(self, task: str, **values: Any) -> None:
        self.change(lambda old: old.with_job(task, **values))

    def note_cost(self, task: str, cost: float) -> None:
        """Record what the task has cost so far, and add what is new of it to what the run has spent."""

        def edit(old: Ledger) -> Ledger:
            if (job := old.jobs.get(task)) is None:
                return old
            spent = old.spent + max(0, cost - (job.cost or 0))
            return replace(old, spent=spent, jobs={**old.jobs, task: replace(job, cost=cost)})

        self.change(edit)

    def drop_job(self, task: str) -> None:
        self.change(lambda old: replace(old, jobs={id: job for id, job in old.jobs.items() if id != task}))

    def only_runner(self) -> AbstractContextManager[None]:
        """Held for as long as a runner runs. The system frees it if the runner is killed."""
        busy = "the queue already has a runner in this clone: `aitboard queue stop` ends it"
        return exclusive(self._folder / "runner.lock", timeout=0, busy=busy)
