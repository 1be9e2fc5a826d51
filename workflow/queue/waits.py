"""Which tasks a queued task waits for, and the cycles that would make it wait for ever."""

import contextlib
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from ...store.formats.ids import id_order
from ...store.snapshot import Snapshot
from ..backlog.dependencies import Cycle


def waits_of(snapshot: Snapshot, id: str) -> tuple[str, ...]:
    """Return the tasks that must land before this one starts. One that has started waits for none."""
    backlog, in_flight = snapshot.backlog, snapshot.in_flight
    task = backlog.tasks.get(id)
    if task is None or id in in_flight:
        return ()
    # A dependency in flight may have stopped blocking by its gates, but a new worktree would still lack its code.
    unlanded = (other for other in task.depends if other in in_flight and other in backlog.tasks)
    children = (child.id for child in backlog.open_children(id))
    return tuple(dict.fromkeys((*backlog.waits_on(task), *unlanded, *children)))


def cycles_ahead(snapshot: Snapshot, ids: Iterable[str]) -> dict[str, Cycle]:
    """Return a cycle for each of these tasks that is in one, or that waits for a task which is."""
    graph: dict[str, tuple[str, ...]] = {}
    pending = list(ids)
    while pending:
        if (id := pending.pop()) not in graph:
            graph[id] = waits_of(snapshot, id)
            pending += graph[id]
    sorter, stuck = TopologicalSorter(graph), set(graph)
    with contextlib.suppress(CycleError):  # The sorter still gives every task that no cycle holds back.
        sorter.prepare()
    while ready := sorter.get_ready():
        sorter.done(*ready)
        stuck.difference_update(ready)
    following = {id: next(other for other in graph[id] if other in stuck) for id in stuck}
    return {id: _cycle_from(id, following) for id in stuck}


def _cycle_from(id: str, following: dict[str, str]) -> Cycle:
    places: dict[str, int] = {}
    while id not in places:
        places[id] = len(places)
        id = following[id]
    ids = list(places)[places[id] :]
    first = ids.index(min(ids, key=id_order))
    return Cycle((*ids[first:], *ids[:first]))
