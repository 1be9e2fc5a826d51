"""The result of testing some code, the log of each run, and a note of each pass so that no code is tested twice."""

import contextlib
import hashlib
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ..files import exclusive
from ..project import Project
from ..records import RecordKind

# Installed tools and services change too, and nothing here would notice.
_PASS_HOLDS_SECONDS = 24 * 3600
_KEPT_SECONDS = 7 * 24 * 3600


class RunOutcome(StrEnum):
    PASSED = "passed"  # The set-up and the whole of test_command ran on exactly that code, and neither failed.
    FAILED = "failed"
    CONFLICT = "conflict"  # The work does not merge, so there was nothing to test.
    NO_COMMAND = "no_command"
    UNTRUSTED = "untrusted"  # Nobody has agreed to run one of the commands in this clone.
    RUNNING = "running"
    ERROR = "error"  # The run broke off, through no fault of the code.


@dataclass(frozen=True, slots=True)
class TestRun:
    __test__ = False  # Otherwise pytest would take it for a class of tests.

    outcome: RunOutcome
    cause: str = ""  # Why it did not pass, such as "setup_command exited with 1".
    lines: tuple[str, ...] = ()  # The end of the output.
    log: str = ""  # The path of the whole output.
    seconds: float = 0
    remembered: bool = False  # The same code had already passed, so nothing ran.
    conflicts: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.outcome is RunOutcome.PASSED


_PASS = RecordKind(TestRun, "the note of a pass", is_cache=True)


class RunsOnCode:
    """What is known of running the tests on one input, which is the code and the commands."""

    def __init__(self, project: Project, *inputs: str) -> None:
        name = hashlib.sha256(ascii(inputs).encode()).hexdigest()[:20]
        self._folder = project.state / "tests"
        self._pass = self._folder / f"{name}.json"

    def taking_turns(self, timeout: float) -> AbstractContextManager[None]:
        """Make a second run on the same input wait, so that it can use the first one's pass."""
        return exclusive(self._pass.with_suffix(".lock"), timeout=timeout, busy="the same tests are still running")

    def recent_pass(self) -> TestRun | None:
        run = _PASS.read(self._pass)
        return run if run and 0 <= time.time() - self._pass.stat().st_mtime < _PASS_HOLDS_SECONDS else None

    def start(self) -> Path:
        """Forget any pass, and return the log for a new run. A run that is repeated keeps the log of its failure."""
        self._pass.unlink(missing_ok=True)
        for file in self._folder.glob("*"):
            with contextlib.suppress(OSError):
                if file.stem != self._pass.stem and time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                    file.unlink()
        return self._folder / f"{self._pass.stem}-{time.time_ns() // 1_000_000:x}.log"

    def note(self, run: TestRun) -> None:
        if run.passed:
            _PASS.write(self._pass, run)
