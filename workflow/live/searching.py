"""Keeping the search index, and with it "looks done" and the duplicates, in step with the project."""

from collections.abc import Callable

from ...checks.redundancy.background import redundant_in_background
from ...store.errors import Refused
from ...store.snapshot import Snapshot
from .loops import UNTIL_WOKEN, Loop
from .shared_state import SharedState


class Searching:
    """A part of the monitor. It publishes `redundant` and `indexing`, and calls `indexed` when the code was new."""

    def __init__(self, shared: SharedState, indexed: Callable[[], None]) -> None:
        self._shared, self._indexed = shared, indexed
        self._snapshot: Snapshot | None = None
        self._searched: Snapshot | None = None
        self.loop = Loop("search", self._search, shared.trouble)
        shared.context.admission.guesses.extends_index = False

    def follow(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.loop.wake()

    def forget(self) -> None:
        self._searched = None

    def _search(self) -> float:
        snapshot, before, shared = self._snapshot, self._searched, self._shared
        if snapshot is None or (before and _basis(before) == _basis(snapshot)):
            return UNTIL_WOKEN
        shared.pacer.give_way()
        try:
            found = redundant_in_background(shared.context.code, snapshot, self._tell)
        finally:
            shared.publish(indexing="")
        tasks, self._searched = snapshot.backlog.tasks, snapshot
        redundant = {id: (tasks[id].checksum, found[id]) for id in found.keys() & tasks.keys()}
        shared.publish(redundant=redundant)
        if before is None or before.code_head != snapshot.code_head:
            self._indexed()
        return UNTIL_WOKEN

    def _tell(self, what: str, done: int, total: int) -> None:
        if self.loop.is_stopped:  # This ends the other process, and the next one goes on from there.
            raise Refused("the board is closing")
        if done:  # Work that fits in one batch is over before anyone could read of it.
            self._shared.publish(indexing=f"indexing {what}: {done:,} of {total:,}")


def _basis(snapshot: Snapshot) -> object:
    return snapshot.code_head, snapshot.backlog.tasks, snapshot.in_flight, snapshot.conclusions.records
