"""Which tasks a queued task waits for, how many wait for it, and the cycles that would make it wait for ever."""

import contextlib
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from ...store.formats.backlog import Backlog
from ...store.formats.ids import id_order
from ...store.snapshot import Snapshot
from ..backlog.dependencies import Cycle

_Graph = Mapping[str, Iterable[str]]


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


def unblocked_counts(backlog: Backlog) -> dict[str, int]:
    """Count, for each task, the live tasks that wait on it directly or through others. None in a cycle is counted."""
    graph = {task.id: backlog.waits_on(task) for task in backlog.tasks.values()}
    behind = dict.fromkeys(graph, 0)  # Each set of tasks is the bits of an integer, which makes a union cheap.
    for place, id in enumerate(reversed(_in_order(graph))):
        for other in graph.get(id, ()):
            behind[other] = behind.get(other, 0) | behind[id] | 1 << place
    return {id: tasks.bit_count() for id, tasks in behind.items()}


def cycles_ahead(snapshot: Snapshot, ids: Iterable[str]) -> dict[str, Cycle]:
    """Return a cycle for each of these tasks that is in one, or that waits for a task which is."""
    graph: dict[str, tuple[str, ...]] = {}
    pending = list(ids)
    while pending:
        if (id := pending.pop()) not in graph:
            graph[id] = waits_of(snapshot, id)
            pending += graph[id]
    stuck = graph.keys() - _in_order(graph)
    cycles: dict[str, Cycle] = {}
    for id in stuck:
        path: dict[str, int] = {}
        while id not in path and id not in cycles:
            path[id] = len(path)
            id = next(other for other in graph[id] if other in stuck)
        cycles |= dict.fromkeys(path, cycles.get(id) or _from_lowest_id(list(path)[path[id] :]))
    return cycles


def _in_order(graph: _Graph) -> list[str]:
    """Return the tasks that no cycle holds back, each after those that it waits for."""
    sorter, order = TopologicalSorter(graph), list[str]()
    with contextlib.suppress(CycleError):  # The sorter still gives every other task.
        sorter.prepare()
    while ready := sorter.get_ready():
        sorter.done(*ready)
        order += ready
    return order


def _from_lowest_id(ids: list[str]) -> Cycle:
    first = ids.index(min(ids, key=id_order))
    return Cycle((*ids[first:], *ids[:first]))
