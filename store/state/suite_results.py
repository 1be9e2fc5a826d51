"""The logs of test runs, and a note of each pass, so that the same code is not tested twice."""

import contextlib
import hashlib
import json
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from ..files import exclusive
from ..project import Project
from ..records import RecordKind

# Installed tools and services change too, and nothing here would notice.
_PASS_HOLDS_SECONDS = 24 * 3600
_KEPT_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True, slots=True)
class _Pass:
    passed_at: float
    seconds: float


_PASS = RecordKind(_Pass, "the note of a pass", is_cache=True)


class SuiteRecord:
    """What is known of running the tests on one input, which is the code and the commands."""

    def __init__(self, project: Project, *inputs: str) -> None:
        name = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:20]
        self._folder = project.state / "tests"
        self._file = self._folder / f"{name}.json"
        self.log: Path = self._folder / f"{name}.log"

    def running(self, timeout: float) -> AbstractContextManager[None]:
        """Make a second run on the same input wait, so that it can use the first one's pass."""
        return exclusive(self._file.with_suffix(".lock"), timeout=timeout, busy="the same tests are still running")

    def seconds_of_pass(self) -> float | None:
        """Return how long the tests took, if they passed recently."""
        noted = _PASS.read(self._file)
        return noted.seconds if noted and 0 <= time.time() - noted.passed_at < _PASS_HOLDS_SECONDS else None

    def start(self) -> None:
        self.log.unlink(missing_ok=True)
        for file in self._folder.glob("*"):
            with contextlib.suppress(OSError):
                if file.stem != self.log.stem and time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                    file.unlink()

    def note_pass(self, seconds: float) -> None:
        _PASS.write(self._file, _Pass(time.time(), seconds))
