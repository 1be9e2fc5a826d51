"""What this clone's queue runner has done so far. It is written after every step, so a killed runner loses nothing."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from ..files import exclusive
from ..processes import Liveness, Process
from ..project import Project
from ..records import RecordKind


class Ending(StrEnum):
    NONE = ""
    LANDED = "landed"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class QueueJob:
    """A task that the runner has started."""

    task: str
    title: str = ""
    started_at: float = 0
    claimed: bool = False  # False until the pick has gone through.
    plan_approved: bool = False
    asking: bool = False  # Its agent was last seen showing a question.
    resuming: bool = False  # It failed, was queued again, and waits for a free agent.
    retries: int = 0
    progress: str = ""  # A digest of the phase, the plan and the work, which changes when the agent gets on.
    progress_at: float = 0
    cost: float | None = None  # In dollars, where the agent reports it.
    ending: Ending = Ending.NONE
    ended_at: float = 0
    reason: str = ""  # Why it failed.
    output: tuple[str, ...] = ()  # The last lines of the failing tests.


@dataclass(frozen=True, slots=True)
class Ledger:
    runner: Process = field(default_factory=Process)  # It stays set if the runner is killed.
    profile: str = ""  # The name of the profile that the runner works by.
    agents: int = 2
    started_at: float = 0
    paused: bool = False
    spent: float = 0
    unpushed: bool = False  # A landing has begun whose result the remote may not have yet.
    trouble: str = ""  # What last kept the runner from working, if it still does.
    jobs: Mapping[str, QueueJob] = field(default_factory=dict[str, QueueJob])
    overtaken: Mapping[str, int] = field(default_factory=dict[str, int])
    parked: Mapping[str, str] = field(default_factory=dict[str, str])  # The resource hook's reason for each task.
    refused: Mapping[str, str] = field(default_factory=dict[str, str])  # Why each of these could not be picked.

    @property
    def running(self) -> bool:
        return self.runner.pid is not None and self.runner.liveness() is not Liveness.DEAD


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
        """Change the task's job, unless the user has taken the task off the queue in the meantime."""
        self.change(
            lambda old: (
                replace(old, jobs={**old.jobs, task: replace(old.jobs[task], **values)}) if task in old.jobs else old
            )
        )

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
