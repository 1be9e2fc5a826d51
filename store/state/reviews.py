"""What this checkout keeps for the review of a task: the agent's summary, the last test run and unsent comments."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from ..files import exclusive
from ..processes import Process
from ..project import Project
from ..records import RecordKind
from .runs import Runs


class CheckState(StrEnum):
    """How far the tests of a task's work have got. The value is what a card says."""

    RUNNING = "testing"
    PASSED = "tests pass"
    FAILED = "tests fail"
    CONFLICT = "merge conflict"
    ERROR = "not tested"


@dataclass(frozen=True, slots=True)
class WorkCheck:
    """One run of `test_command` on a task's work merged with its base."""

    state: CheckState
    tree: str = ""  # The work that was tested.
    base: str = ""  # The tree of the code that it was merged with.
    command: str = ""
    at: float = 0
    cause: str = ""  # One line on why it did not pass.
    output: tuple[str, ...] = ()  # The end of what the command printed.
    advice: str = ""  # The failure as a message for the agent.
    attempt: int = 1
    process: Process = field(default_factory=Process)
    commit: str = ""  # The merge that was tested, unless the work is in the shared checkout.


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
class ReviewRecord:
    summary: str = ""
    check: WorkCheck | None = None
    comments: tuple[Comment, ...] = ()


_REVIEW = RecordKind(
    ReviewRecord,
    "the record of a review",
    "aitboard/agents/*/review.json",
    "Copy out any comments that you need, then move that file away",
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
