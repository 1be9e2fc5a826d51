"""The logs of test runs, and a note of each pass, so that the same code is not tested twice."""

import contextlib
import hashlib
import json
import time
from contextlib import AbstractContextManager
from pathlib import Path

from ..files import exclusive, read_state, write_state
from ..project import Project

_FORMAT = 1
# Installed tools and services change too, and nothing here would notice.
_PASS_HOLDS_SECONDS = 24 * 3600
_KEPT_SECONDS = 7 * 24 * 3600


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
        match read_state(self._file):
            case {"format": 1, "passed_at": float(moment), "seconds": float(seconds)}:
                return seconds if 0 <= time.time() - moment < _PASS_HOLDS_SECONDS else None
            case _:
                return None

    def start(self) -> None:
        self.log.unlink(missing_ok=True)
        for file in self._folder.glob("*"):
            with contextlib.suppress(OSError):
                if file.stem != self.log.stem and time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                    file.unlink()

    def note_pass(self, seconds: float) -> None:
        write_state(self._file, {"format": _FORMAT, "passed_at": time.time(), "seconds": seconds})
