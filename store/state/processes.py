"""Child processes that cannot prompt or outlive their time, and whether a recorded process still runs."""

import atexit
import contextlib
import os
import signal
import subprocess
from collections.abc import Generator
from dataclasses import dataclass
from enum import StrEnum

_running: set["subprocess.Popen[bytes]"] = set()


def finish(process: "subprocess.Popen[bytes]", data: bytes | None, timeout: float) -> tuple[bytes, bytes]:
    """The output of a process that leads its own session. Past `timeout` it is ended, and TimeoutExpired raised."""
    _running.add(process)
    try:
        output, errors = process.communicate(data, timeout)
    except BaseException:
        _end(process)
        raise
    finally:
        _running.discard(process)
    return output or b"", errors or b""


def _end(process: "subprocess.Popen[bytes]") -> None:
    # SIGTERM comes first, since git removes its lock files on it.
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(2)


@atexit.register
def end_children() -> None:
    for process in list(_running):
        _end(process)


@contextlib.contextmanager
def foreground_is_anothers() -> Generator[None]:
    """While another program has the terminal, Ctrl+C is meant for it. Only the main thread may enter this."""
    # A handler, since a child would inherit SIG_IGN.
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


class Liveness(StrEnum):
    ALIVE = "alive"
    DEAD = "dead"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Process:
    """A process id with its start time, which tells it from a later process with the same id."""

    pid: int | None = None
    started: str = ""
    kind: str = ""

    @classmethod
    def of(cls, pid: int | None) -> "Process":
        if pid is None:
            return cls()
        if os.path.exists("/proc/self/stat"):
            fields = _proc_fields(pid)
            return cls(pid, fields[19], "proc") if fields else cls(pid)
        run = subprocess.run(["ps", "-o", "lstart=", "-p", str(pid)], capture_output=True, text=True, timeout=5)
        return cls(pid, run.stdout.strip().replace(" ", "_"), "ps") if run.stdout.strip() else cls(pid)

    def liveness(self) -> Liveness:
        if self.pid is None:
            return Liveness.UNKNOWN
        try:
            os.kill(self.pid, 0)
        except ProcessLookupError:
            return Liveness.DEAD
        except PermissionError:
            pass
        fields = _proc_fields(self.pid)
        if fields and fields[0] == "Z":
            return Liveness.DEAD
        if fields and self.started.isdigit() and self.kind == "proc":
            return Liveness.ALIVE if fields[19] == self.started else Liveness.DEAD
        # A `ps` time changes with the locale and the time zone, so it proves nothing either way.
        return Liveness.UNKNOWN


def _proc_fields(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the third on; the second is a name that may hold spaces."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].decode().split()
    except OSError:
        return []
