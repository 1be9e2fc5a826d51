"""Whether a recorded process still runs, and which processes are at work in a folder."""

import contextlib
import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from .runner import Command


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
        # The token is the one that the `ait` tools write: English names, and one underscore for a run of spaces.
        token = "_".join(Command(["ps", "-o", "lstart=", "-p", str(pid)], env={"LC_ALL": "C"}).run(5).text.split())
        return cls(pid, token, "ps") if token else cls(pid)

    def liveness(self) -> Liveness:
        if self.pid is None or _in_a_sandbox():
            return Liveness.UNKNOWN
        if not _is_running(self.pid):
            return Liveness.DEAD
        fields = _proc_fields(self.pid)
        if fields and self.started.isdigit() and self.kind == "proc":
            return Liveness.ALIVE if fields[19] == self.started else Liveness.DEAD
        # A `ps` time changes with the locale and the time zone, so it proves nothing either way.
        return Liveness.UNKNOWN


def this_machine() -> str:
    """Name the system whose process ids this one shares. A container that mounts the same clone is another."""
    machine_id = Path("/etc/machine-id")
    space = os.environ.get("AITBOARD_PID_NAMESPACE") or os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]
    return f"{machine_id.read_text().strip() if machine_id.is_file() else ''} {space}"


def _in_a_sandbox() -> bool:
    """An agent's sandbox may have process ids of its own, among which every process outside looks dead."""
    launched_in = os.environ.get("AITBOARD_PID_NAMESPACE")
    return bool(launched_in) and launched_in != os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]


def _is_running(pid: int) -> bool:
    import psutil  # The board's first frame does not wait for it.

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        # Another user's process may be hidden from view, and still answers a signal.
        return psutil.pid_exists(pid)


@dataclass(frozen=True, slots=True)
class LeftRunning:
    pid: int
    command: str


def left_running(folder: Path | None, variable: str, value: str) -> list[LeftRunning]:
    """Return the processes that work inside `folder`, or whose environment gives `variable` this value.

    The caller, the processes that led to it and the ones that it started are not among them.
    """
    import psutil

    me = psutil.Process()
    ours = {me, *me.parents(), *me.children(recursive=True)}
    found: dict[psutil.Process, LeftRunning] = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process in ours or process.status() == psutil.STATUS_ZOMBIE:
                continue
            if (folder and Path(process.cwd()).is_relative_to(folder)) or process.environ().get(variable) == value:
                found[process] = LeftRunning(process.pid, " ".join(process.cmdline()) or process.name())
    # An agent's own helpers end a moment after it does.
    _, alive = psutil.wait_procs(list(found), timeout=1)
    return [each for process, each in found.items() if process in alive and _is_running(each.pid)]


def git_commit_runs_in(folder: Path) -> bool:
    import psutil

    for process in psutil.process_iter(["name"]):
        with contextlib.suppress(psutil.Error):
            if process.info["name"] == "git" and "commit" in process.cmdline() and Path(process.cwd()) == folder:
                return True
    return False


def _proc_fields(pid: int) -> list[str]:
    """Return the fields of /proc/PID/stat from the third on. A lock stores its start time in ticks, unlike psutil."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].decode().split()
    except OSError:
        return []
