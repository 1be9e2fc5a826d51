"""Chores are the jobs that the monitor repeats in the background for other workflows, each on a thread of its own."""

from collections.abc import Callable
from functools import partial

from .loops import UNTIL_WOKEN, Loop
from .shared_state import SharedState

# A chore runs after each new snapshot, and again after the seconds that it returns.
_Chore = Callable[[SharedState], float]


def chore_loops(shared: SharedState, survey_again: Callable[[], None]) -> list[Loop]:
    chores: dict[str, _Chore] = {}
    return [Loop(name, partial(_once_read, shared, chore), shared.trouble) for name, chore in chores.items()]


def _once_read(shared: SharedState, chore: _Chore) -> float:
    snapshot = shared.state.snapshot
    return chore(shared) if snapshot.complete and not snapshot.backlog.unread else UNTIL_WOKEN
