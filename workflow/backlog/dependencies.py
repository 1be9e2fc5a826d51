"""This module follows dependencies, draws the whole chain of a task as a tree, and finds the cycles in a backlog."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter

from ...store.formats.backlog import Backlog
from ...store.formats.finished import FinishedTask, find_finished
from ...store.formats.ids import id_order
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Span, Tone, heading, line

_DEEPEST_DRAWN = 16  # Deeper rows are not indented further, so that a long chain stays on the screen.


@dataclass(frozen=True, slots=True)
class Cycle:
    """Each of these tasks waits on the next, and the last waits on the first."""

    ids: tuple[str, ...]

    def __str__(self) -> str:
        return f"dependency cycle: {' → '.join(f't{id}' for id in (*self.ids, self.ids[0]))}"


class LinkState(StrEnum):
    OPEN = "open"
    SATISFIED = "satisfied"  # It is live, but it is done or its blocking gates have passed.
    ARCHIVED = "archived"
    UNREADABLE = "unreadable"
    MISSING = "missing"


_WITHOUT_A_TASK = {
    LinkState.OPEN: ("is in another project, and is not known to be done", Tone.WARN),
    LinkState.SATISFIED: ("is in another project, and is done", Tone.MUTED),
    LinkState.UNREADABLE: ("cannot be read", Tone.BAD),
    LinkState.MISSING: ("is not a live task, so it does not block", Tone.MUTED),
}


@dataclass(frozen=True, slots=True)
class TreeRow:
    """One task in a dependency tree. Rows come in the order in which they are drawn."""

    id: str
    task: Task | None
    state: LinkState
    via: str  # The task one step nearer to the root.
    depth: int  # It is 1 for a direct neighbour of the root.
    last: bool  # No further row has the same `via`.
    repeated: bool = False  # Its own branch is drawn further up.
    cycle: Cycle | None = None  # The cycle that this row closes.


@dataclass(frozen=True, slots=True)
class DependencyTree:
    task: Task
    waits_on: tuple[TreeRow, ...]
    waiting: tuple[TreeRow, ...]

    @property
    def cycles(self) -> tuple[Cycle, ...]:
        return tuple(dict.fromkeys(row.cycle for row in (*self.waits_on, *self.waiting) if row.cycle))


def _cycle(ids: Sequence[str]) -> Cycle:
    """Start at the lowest id, so that a cycle has one spelling wherever it was entered."""
    start = ids.index(min(ids, key=id_order))
    return Cycle((*ids[start:], *ids[:start]))


def find_cycles(backlog: Backlog) -> list[Cycle]:
    """Return cycles among the live tasks, enough of them that none is left once each is broken at its first step."""
    graph = {id: list(task.depends) for id, task in backlog.tasks.items() if task.depends}
    cycles: list[Cycle] = []
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            # The error lists each task before the one that waits on it, and repeats the first.
            cycles.append(cycle := _cycle(error.args[1][:0:-1]))
            graph[cycle.ids[0]].remove(cycle.ids[1 % len(cycle.ids)])
        else:
            return sorted(cycles, key=lambda cycle: id_order(cycle.ids[0]))


def cycle_through(backlog: Backlog, task_id: str) -> Cycle | None:
    """Return the shortest cycle that this task is part of, if there is one."""
    reached_from: dict[str, str] = {}
    waiting = deque([task_id])
    while waiting and task_id not in reached_from:
        id = waiting.popleft()
        for other in backlog.tasks[id].depends if id in backlog.tasks else ():
            if other not in reached_from:
                reached_from[other] = id
                waiting.append(other)
    if task_id not in reached_from:
        return None
    ids = [reached_from[task_id]]
    while ids[-1] != task_id:
        ids.append(reached_from[ids[-1]])
    return _cycle(ids[::-1])


def dependency_tree(snapshot: Snapshot, task: Task) -> DependencyTree:
    """Return all that `task` waits on and all that waits on it. A branch ends at a task that is not live."""
    tasks = {**snapshot.backlog.tasks, task.id: task}
    dependents: dict[str, list[str]] = {}
    for id in sorted(snapshot.backlog.tasks, key=id_order):
        for other in tasks[id].depends:
            dependents.setdefault(other, []).append(id)

    def dependencies(id: str) -> Sequence[str]:
        return (*tasks[id].depends, *tasks[id].foreign_depends) if id in tasks else ()

    upward = _walk(snapshot, task.id, dependencies, direction=1)
    downward = _walk(snapshot, task.id, lambda id: dependents.get(id, ()), direction=-1)
    return DependencyTree(task, tuple(upward), tuple(downward))


def _walk(snapshot: Snapshot, root: str, step: Callable[[str], Sequence[str]], direction: int) -> Iterator[TreeRow]:
    """Go depth first without recursion, since a chain can be thousands of tasks long."""
    branch, seen = {root: deque(step(root))}, {root}
    while branch:
        via, ahead = next(reversed(branch.items()))
        if not ahead:
            branch.popitem()
            continue
        id = ahead.popleft()
        cycle = _cycle([*branch][[*branch].index(id) :][::direction]) if id in branch else None
        repeated = id in seen and not cycle and bool(step(id))
        yield TreeRow(id, *_look_up(snapshot, id), via, len(branch), not ahead, repeated, cycle)
        if id not in seen:
            seen.add(id)
            branch[id] = deque(step(id))


def _look_up(snapshot: Snapshot, id: str) -> tuple[Task | None, LinkState]:
    backlog = snapshot.backlog
    if id in backlog.tasks or "@" in id:
        return backlog.tasks.get(id), LinkState.OPEN if backlog.blocks(id) else LinkState.SATISFIED
    if backlog.blocks(id):
        return None, LinkState.UNREADABLE
    found = find_finished(snapshot.project.root, id)
    return (found.task, LinkState.ARCHIVED) if isinstance(found, FinishedTask) else (None, LinkState.MISSING)


def tree_lines(tree: DependencyTree) -> list[Line]:
    """Return a heading and a tree for each direction in which the task has neighbours."""
    sides = {"Waits on": tree.waits_on, "Waiting on it": tree.waiting}
    return [each for title, rows in sides.items() if rows for each in (*heading(title), *_drawn(rows))]


def _drawn(rows: Sequence[TreeRow]) -> list[Line]:
    lines: list[Line] = []
    rails: list[str] = []
    for row in rows:
        del rails[row.depth - 1 :]
        depth = f"({row.depth}) " if row.depth > _DEEPEST_DRAWN else ""
        stem = "".join(rails[: _DEEPEST_DRAWN - 1]) + ("└─ " if row.last else "├─ ") + depth
        target = None if row.state is LinkState.ARCHIVED else row.task
        lines.append(line((stem, Tone.MUTED), *_spans(row), indent=2, target=target))
        rails.append("   " if row.last else "│  ")
    return lines


def _spans(row: TreeRow) -> list[Span]:
    is_open = row.state is LinkState.OPEN
    spans: list[Span] = [(f"t{row.id} ", Tone.ACCENT if is_open else Tone.MUTED)]
    if row.task is None:
        return [*spans, _WITHOUT_A_TASK[row.state]]
    status = "archived" if row.state is LinkState.ARCHIVED else row.task.status
    spans += [(row.task.title, Tone.PLAIN if is_open else Tone.MUTED), (f" · {status}", Tone.MUTED)]
    if not is_open:
        spans.append((" ✓", Tone.GOOD))
    if row.cycle:
        spans.append((f" · {row.cycle}", Tone.BAD))
    elif row.repeated:
        spans.append((" · see above", Tone.MUTED))
    return spans
