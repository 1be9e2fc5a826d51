"""Which lane each card is in, and in what order."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from ...store.formats.backlog import Entry
from ...store.formats.ids import id_order
from ...store.formats.task import Problem, Status, Task
from ...store.snapshot import Snapshot
from ..live.state import LiveState
from .needs import needing


class View(StrEnum):
    STATUS = "status"
    COLUMNS = "columns"


class WorkLane(StrEnum):
    """These are the lanes of the status view, in the order in which work goes through them."""

    READY = "Ready"
    IN_FLIGHT = "In flight"
    NEEDS_YOU = "Needs you"
    LANDED = "Landed"
    SET_ASIDE = "Set aside"  # Drafts, and tasks that are being edited or are postponed.


UNSORTED = ""
_STAGES = {
    Status.READY: WorkLane.READY,
    Status.IMPLEMENTING: WorkLane.IN_FLIGHT,
    Status.EDITING: WorkLane.SET_ASIDE,
    Status.POSTPONED: WorkLane.SET_ASIDE,
    Status.DONE: WorkLane.LANDED,
    Status.FOLDED: WorkLane.SET_ASIDE,
}


@dataclass(frozen=True, slots=True)
class Lane:
    id: str
    title: str
    keys: tuple[str, ...]
    size: int  # Folded children count too.
    nested: frozenset[str] = frozenset()
    color: str = ""


def arrange(state: LiveState, view: View, keep: Callable[[Entry], bool], folded: Collection[str] = ()) -> list[Lane]:
    """Return the lanes. The first four stages are there even if empty, and so is each of the project's columns."""
    snapshot = state.snapshot
    backlog = snapshot.backlog
    drafts, problems = ([each.key for each in entries if keep(each)] for entries in (backlog.drafts, backlog.problems))
    if view is View.COLUMNS:
        own = {column.id: column for column in snapshot.settings.columns}
        lanes = [
            _lane(f"column {id}", own[id].title, tasks, folded, own[id].color)
            if id in own
            else _lane("unsorted", "Unsorted", tasks, folded)
            for id, tasks in by_column(snapshot, filter(keep, backlog.tasks.values())).items()
            if id in own or tasks
        ]
        return [*lanes, *([_flat(WorkLane.SET_ASIDE, [*drafts, *problems])] if drafts or problems else [])]
    stages: dict[WorkLane, list[Task]] = {stage: [] for stage in WorkLane}
    claimed = dict.fromkeys(snapshot.in_flight, WorkLane.IN_FLIGHT) | dict.fromkeys(needing(state), WorkLane.NEEDS_YOU)
    for task in filter(keep, backlog.in_pick_order()):
        stages[claimed.get(task.id) or _STAGES[task.status]].append(task)
    # A lock may name a task whose file has not reached this checkout.
    unknown = [id for id in snapshot.in_flight if id not in backlog.tasks and keep(Problem(f"t{id}", 1, ""))]
    landed = [
        id for id, each in state.landed.items() if id not in backlog.tasks and id not in claimed and keep(each.task)
    ]

    def ids(stage: WorkLane) -> list[str]:
        return [*(task.id for task in stages[stage]), *(id for id in unknown if claimed[id] is stage)]

    aside = _lane(WorkLane.SET_ASIDE, WorkLane.SET_ASIDE, stages[WorkLane.SET_ASIDE], folded)
    return [
        _lane(WorkLane.READY, WorkLane.READY, stages[WorkLane.READY], folded),
        _flat(WorkLane.IN_FLIGHT, ids(WorkLane.IN_FLIGHT)),
        _flat(WorkLane.NEEDS_YOU, [*ids(WorkLane.NEEDS_YOU), *problems]),
        _flat(WorkLane.LANDED, [*ids(WorkLane.LANDED), *landed]),
        *([replace(aside, keys=(*drafts, *aside.keys), size=aside.size + len(drafts))] if aside.keys or drafts else []),
    ]


def _flat(stage: WorkLane, keys: list[str]) -> Lane:
    """Return a lane in which no card nests, so that no fold hides one that may need the user."""
    return Lane(stage, stage, tuple(keys), len(keys))


def column_of(snapshot: Snapshot, task: Task) -> str:
    """Return the id of a task's column. A child with no column of its own stands in its parent's."""
    parent = snapshot.backlog.tasks.get(task.parent or "")
    named = task.column or (parent.column if parent else "")
    return next((column.id for column in snapshot.settings.columns if column.id.lower() == named.lower()), UNSORTED)


def by_column(snapshot: Snapshot, tasks: Iterable[Task]) -> dict[str, list[Task]]:
    columns: dict[str, list[Task]] = {UNSORTED: [], **{column.id: [] for column in snapshot.settings.columns}}
    for task in sorted(tasks, key=lambda task: (task.position is None, task.position or 0, id_order(task.id))):
        columns[column_of(snapshot, task)].append(task)
    return columns


def families(tasks: list[Task]) -> dict[str | None, list[Task]]:
    """Group tasks by their parent if that is among them, and else under None."""
    present = {task.id for task in tasks}
    groups: dict[str | None, list[Task]] = {None: []}
    for task in tasks:
        parent = task.parent
        groups.setdefault(parent if parent in present else None, []).append(task)
    return groups


def _lane(id: str, title: str, tasks: list[Task], folded: Collection[str], color: str = "") -> Lane:
    groups = families(tasks)
    keys: list[str] = []
    for task in groups.pop(None):
        keys.append(task.id)
        if task.id in groups and task.id not in folded:
            keys += (child.id for child in groups[task.id])
    nested = frozenset(child.id for group in groups.values() for child in group)
    return Lane(id, title, tuple(keys), len(tasks), nested, color)
