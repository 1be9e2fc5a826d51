"""What this checkout keeps for the review of a task: the agent's summary, the last test run and the comments."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..files import exclusive
from ..processes import Process
from ..project import Project
from ..records import RecordKind
from .runs import Runs
from .test_runs import RunOutcome, TestRun


@dataclass(frozen=True, slots=True)
class WorkCheck:
    """A test run on a task's work merged with its base, and what it ran on."""

    run: TestRun
    tree: str = ""  # The work that was tested.
    base: str = ""  # The tree of the code that it was merged with.
    command: str = ""
    commit: str = ""  # The merge that was tested, unless the work is in the shared checkout.
    at: float = 0
    advice: str = ""  # The failure as a message for the agent.
    attempt: int = 1
    process: Process = field(default_factory=Process)


@dataclass(frozen=True, slots=True)
class Comment:
    """A remark on one line, on a whole file if `line` is 0, or on all the work if `path` is empty."""

    path: str
    line: int
    text: str
    code: str = ""  # The line as the reviewer saw it.
    removed: bool = False  # The line was removed, so its number counts in the old file.

    @property
    def place(self) -> tuple[str, int, bool]:
        return self.path, self.line, self.removed


@dataclass(frozen=True, slots=True)
class ReviewRound:
    """The work that a reviewer commented on, and the comments that were sent about it."""

    tree: str
    fork: str
    comments: tuple[Comment, ...] = ()


@dataclass(frozen=True, slots=True)
class ReviewRecord:
    summary: str = ""
    check: WorkCheck | None = None
    comments: tuple[Comment, ...] = ()  # Those that are not sent yet.
    seen: ReviewRound | None = None  # The work that was shown when the last of those was written.
    rounds: tuple[ReviewRound, ...] = ()


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It kept a run's result as a card's words, and called a run with no command a pass."""
    match fields.get("check"):
        case {"state": str(state)}:
            check = fields["check"]
            outcomes = {
                "testing": RunOutcome.RUNNING,
                "tests fail": RunOutcome.FAILED,
                "merge conflict": RunOutcome.CONFLICT,
            }
            outcomes["tests pass"] = RunOutcome.PASSED if check.get("command") else RunOutcome.NO_COMMAND
            run = {"outcome": outcomes.get(state, RunOutcome.ERROR).value, "cause": check.get("cause", "")}
            return {**fields, "check": {**check, "run": {**run, "lines": check.get("output", ())}}}
        case _:
            return fields


_REVIEW = RecordKind(
    ReviewRecord,
    "the record of a review",
    "aitboard/agents/*/review.json",
    "Copy out any comments that you need, then move that file away",
    format=2,
    upgrades={1: _from_format_1},
)


class Reviews:
    def __init__(self, project: Project) -> None:
        self._runs = Runs(project)
        self._mutex = project.state / "reviews.lock"

    def _path(self, task: str) -> Path:
        return self._runs.agent_folder(task) / "review.json"

    def get(self, task: str) -> ReviewRecord:
        return _REVIEW.read(self._path(task)) or ReviewRecord()

    def change(self, task: str, edit: Callable[[ReviewRecord], ReviewRecord]) -> ReviewRecord:
        """Apply `edit` to the record as it is now, so that two writers both keep their change."""
        with exclusive(self._mutex):
            old = self.get(task)
            if (record := edit(old)) != old:
                _REVIEW.write(self._path(task), record)
        return record
