"""Locks: one file for each claim on the branch `aitask-locks`."""

import contextlib
import re
import socket
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from ..clock import parse_time, span, stamp
from ..errors import FormatError, Refused, explain
from ..files import decode
from ..formats import nodes
from ..formats.frontmatter import MAX_FRONT_MATTER
from ..formats.ids import read_id
from ..processes import Liveness, Process, this_machine
from ..project import Project
from ..records import RecordKind
from ..vcs.shared.branch import BranchEdit, SharedBranch, Tip
from .runs import Runs

BRANCH = "aitask-locks"
_SUFFIX = "_lock.yaml"
# Each host name under which this clone has taken a lock, with the machine that had it.
_HOST_NAMES = RecordKind(dict[str, str], "the names of this host", is_cache=True)


@dataclass(frozen=True, slots=True)
class Lock:
    task: str
    email: str = ""
    host: str = ""
    locked_at: float | None = None
    process: Process = field(default_factory=Process)
    problem: str = ""  # A lock that cannot be read still locks.

    @property
    def here(self) -> bool:
        return self.host.lower() == socket.gethostname().lower()

    @property
    def holder(self) -> str:
        return f"{self.email or 'someone'} on {self.host or 'an unknown host'}"

    def liveness(self) -> Liveness:
        return self.process.liveness() if self.here else Liveness.UNKNOWN

    def owned_by(self, email: str) -> bool:
        return self.email.lower() == email.lower()

    def __str__(self) -> str:
        return self.holder + (f" since {stamp(self.locked_at)}" if self.locked_at else "")

    def render(self) -> bytes:
        lines = [
            f"task_id: {self.task}",
            f"locked_by: {nodes.one_line(self.email)}",
            f"locked_at: {stamp(self.locked_at)}",
            f"hostname: {nodes.one_line(self.host)}",
            f"pid: {self.process.pid or '-'}",
            f"pid_starttime: {self.process.started or '-'}",
            f"pid_starttime_kind: {self.process.kind or '-'}",
        ]
        return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def parse_lock(task: str, data: bytes) -> Lock:
    try:
        if len(data) > MAX_FRONT_MATTER:
            raise FormatError("the file is over the limit of 64 KB")
        # `pid: -` is how the format says "unknown", but it is not valid YAML.
        root = nodes.parse(re.sub(r":[ \t]++-[ \t]*+(?=[\r\n#]|\Z)", ": ", decode(data)[0]))
    except FormatError as error:
        return Lock(task, problem=str(error.at(f"t{task}{_SUFFIX}")))
    pid = root.get("pid").value
    started = root.get("pid_starttime").value
    started = started if started != "0" and re.fullmatch(r"\w[\w:]*", started) else ""
    kind = root.get("pid_starttime_kind").value.lower() or ("proc" if started.isdigit() else "")
    kind = kind if kind in ("proc", "ps") else ""
    process = Process(int(pid), started, kind) if re.fullmatch(r"[1-9][0-9]{0,8}", pid) else Process()
    locked_at = parse_time(root.get("locked_at").value)
    return Lock(task, root.get("locked_by").value, root.get("hostname").value, locked_at, process)


@dataclass(frozen=True, slots=True)
class Locks:
    held: Mapping[str, Lock] = field(default_factory=dict[str, Lock])
    cached: bool = False  # The last known locks, not confirmed with origin.
    seen_at: float | None = field(default=None, compare=False)
    error: str = ""  # Why origin did not answer, or why the branch could not be read.
    unreadable: bool = False  # Nothing is known about the locks at all.

    def as_last_seen(self, now: float | None = None) -> str:
        age = "" if self.seen_at is None else f" {span((now or time.time()) - self.seen_at)} ago"
        return f"as last seen{age}"


def _names(files: Mapping[str, bytes]) -> dict[str, str]:
    return {task: name for name in files if (task := read_id(name.removesuffix(_SUFFIX)))}


def unlock_subject(task: str, archived: bool) -> str:
    return f"ait: Unlock t{task}" + (", which is archived" if archived else "")


class LockStore:
    def __init__(self, project: Project) -> None:
        self.branch = SharedBranch(project, BRANCH)
        self._runs, self._host_names = Runs(project), project.state / "host_names.json"
        self._parsed: tuple[str | None, dict[str, Lock]] = (None, {})

    def read(self, *, ask_origin: bool) -> Locks:
        try:
            tip = self.branch.current() if ask_origin else self.branch.last_known()
            held = self._held(tip)
        except Refused as error:
            return Locks(error=explain(error), unreadable=True)
        error = tip.error or ("the last known locks are no longer in this clone" if tip.unknown else "")
        return Locks(held, tip.cached, tip.seen_at, error, tip.unknown)

    def _held(self, tip: Tip) -> dict[str, Lock]:
        commit, held = self._parsed
        if commit != tip.commit:
            files = self.branch.files(tip.commit, _SUFFIX)
            held = {task: parse_lock(task, files[name]) for task, name in _names(files).items()}
            self._parsed = tip.commit, held
        return {task: self._after_renaming(lock) for task, lock in held.items()}

    def _after_renaming(self, lock: Lock) -> Lock:
        """A laptop's name may change with its network. A lock that this clone took under an earlier one is here."""
        if not lock.here and (_HOST_NAMES.read(self._host_names) or {}).get(f"@{lock.host}") == this_machine():
            with contextlib.suppress(Refused):
                if (run := self._runs.get(lock.task)) and lock.process in run.holders:
                    return replace(lock, host=socket.gethostname())
        return lock

    def _note_host_name(self) -> None:
        known = _HOST_NAMES.read(self._host_names) or {}
        if (names := known | {f"@{socket.gethostname()}": this_machine()}) != known:
            _HOST_NAMES.write(self._host_names, names)

    def says_archived(self, task: str) -> bool:
        """Say whether the task's last lock, as far as this clone knows, was released by archiving the task."""
        return self.branch.last_subject(f"t{task}{_SUFFIX}") == unlock_subject(task, True)

    def swap(self, task: str, decide: Callable[[Lock | None], Lock | None], subject: str) -> None:
        """Replace the task's lock with what `decide` makes of it. `decide` may run again, and may refuse."""

        def edit(files: dict[str, bytes]) -> BranchEdit:
            name = _names(files).get(task, f"t{task}{_SUFFIX}")
            old = self._after_renaming(parse_lock(task, files[name])) if name in files else None
            if (new := decide(old)) and new is not old:
                self._note_host_name()
            return {} if new is old else {name: new.render() if new else None}

        self.branch.change(_SUFFIX, edit, subject)
