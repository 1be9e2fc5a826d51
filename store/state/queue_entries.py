"""The queue's files on the lock branch, which every clone sees: one for each queued task, and the turn to land."""

import socket
import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from ..formats.ids import read_id
from ..processes import Liveness, Process
from ..records import RecordKind, UnreadableRecord
from ..vcs.shared.branch import BranchEdit, SharedBranch

_ENTRY = "_queued.json"
_TURN = "landing_turn.json"


@dataclass(frozen=True, slots=True)
class QueueEntry:
    task: str
    queued_by: str = ""
    queued_at: float = 0
    after: tuple[str, ...] = ()  # It does not start while any of these is in flight.


@dataclass(frozen=True, slots=True)
class LandingTurn:
    """The right of one runner, among those of all clones, to land and push."""

    task: str = ""
    host: str = ""
    expires_at: float = 0
    process: Process = field(default_factory=Process)

    def is_over(self) -> bool:
        dead = self.host == socket.gethostname() and self.process.liveness() is Liveness.DEAD
        return dead or self.expires_at < time.time()


_ENTRY_KIND = RecordKind(
    QueueEntry, "a queue entry", remedy="Take it off with `aitboard queue remove`, and queue it again"
)
_TURN_KIND = RecordKind(LandingTurn, "the turn to land", remedy="Remove that file from the branch")


def _read_turn(files: dict[str, bytes]) -> LandingTurn:
    return _TURN_KIND.decode(files[_TURN], f"{_TURN} on the lock branch") if _TURN in files else LandingTurn()


class QueueEntries:
    def __init__(self, branch: SharedBranch) -> None:
        self._branch = branch
        self._parsed: tuple[str | None, dict[str, QueueEntry]] = None, {}
        self.unreadable: dict[str, str] = {}  # By task, what is wrong with each entry that `read` left out.

    def read(self) -> dict[str, QueueEntry]:
        """Return the entries as the lock branch was last seen, oldest first."""
        commit = self._branch.last_known().commit
        if commit != self._parsed[0]:
            found: list[QueueEntry] = []
            self.unreadable = {}
            for name, data in self._branch.files(commit, _ENTRY).items():
                if task := read_id(name.removesuffix(_ENTRY)):
                    try:
                        found.append(replace(_ENTRY_KIND.decode(data, f"{name} on the lock branch"), task=task))
                    except UnreadableRecord as error:
                        self.unreadable[task] = str(error)
            self._parsed = commit, {entry.task: entry for entry in sorted(found, key=lambda entry: entry.queued_at)}
        return self._parsed[1]

    def add(self, tasks: Collection[str], email: str, after: Collection[str] = ()) -> None:
        """Queue the tasks in one commit. One that is queued already stays as it is, unless it is to wait for others."""
        now = time.time()
        wanted = {f"t{task}{_ENTRY}": _ENTRY_KIND.encode(QueueEntry(task, email, now, tuple(after))) for task in tasks}
        self._branch.change(
            _ENTRY,
            lambda files: {name: wanted[name] for name in wanted if after or name not in files},
            _subject("Queue", tasks),
        )

    def remove(self, tasks: Collection[str]) -> None:
        names = {f"t{task}{_ENTRY}" for task in tasks}
        self._branch.change(_ENTRY, lambda files: dict.fromkeys(names & files.keys()), _subject("Unqueue", tasks))

    def take_turn(self, turn: LandingTurn) -> bool:
        """Take the turn to land, and return False if another runner has it."""
        holders: list[LandingTurn] = []

        def decide(files: dict[str, bytes]) -> BranchEdit:
            held = _read_turn(files)
            holders.append(turn if held.is_over() or (held.host, held.process) == (turn.host, turn.process) else held)
            return {_TURN: _TURN_KIND.encode(turn)} if holders[-1] is turn else {}

        self._branch.change(_TURN, decide, f"ait: Take the turn to land t{turn.task}")
        return holders[-1] is turn

    def end_turn(self, turn: LandingTurn) -> None:
        self._branch.change(
            _TURN,
            lambda files: {_TURN: None} if _read_turn(files) == turn else {},
            f"ait: End the turn to land t{turn.task}",
        )


def _subject(verb: str, tasks: Collection[str]) -> str:
    return f"ait: {verb} {' '.join(f't{task}' for task in tasks)}"[:200]
