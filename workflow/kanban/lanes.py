"""Which lane each card is in, and in what order."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum

from ...store.formats.backlog import Entry
from ...store.formats.ids import id_order
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot


class View(StrEnum):
    STATUS = "status"
    COLUMNS = "columns"


class Stage(StrEnum):
    """These are the lanes of the status view, in order."""

    READY = "Ready"
    BLOCKED = "Blocked"
    IN_FLIGHT = "In flight"
    EDITING = "Editing"
    POSTPONED = "Postponed"
    DONE = "Done"
    DRAFTS = "Drafts"
    PROBLEMS = "Problems"


UNSORTED = ""
_STAGES = {
    Status.READY: Stage.READY,
    Status.EDITING: Stage.EDITING,
    Status.POSTPONED: Stage.POSTPONED,
    Status.DONE: Stage.DONE,
    Status.FOLDED: Stage.DONE,
}


@dataclass(frozen=True, slots=True)
class Lane:
    id: str
    title: str
    keys: tuple[str, ...]
    size: int  # Folded children count too.
    nested: frozenset[str] = frozenset()
    color: str = ""


def arrange(snapshot: Snapshot, view: View, keep: Callable[[Entry], bool], folded: Collection[str] = ()) -> list[Lane]:
    """Return the lanes. An empty status lane is left out, but an empty column stays as a place to move a card to."""
    backlog = snapshot.backlog
    lanes: list[Lane] = []
    if view is View.STATUS:
        for stage, tasks in _by_stage(snapshot, filter(keep, backlog.tasks.values())).items():
            lanes += [_lane(stage, stage, tasks, folded)] if tasks else []
    else:
        own = {column.id: column for column in snapshot.settings.columns}
        for id, tasks in by_column(snapshot, filter(keep, backlog.tasks.values())).items():
            if id in own:
                lanes.append(_lane(f"column {id}", own[id].title, tasks, folded, own[id].color))
            elif tasks:
                lanes.append(_lane("unsorted", "Unsorted", tasks, folded))
    for stage, entries in ((Stage.DRAFTS, backlog.drafts), (Stage.PROBLEMS, backlog.problems)):
        if keys := tuple(entry.key for entry in entries if keep(entry)):
            lanes.append(Lane(stage, stage, keys, len(keys)))
    return lanes


def in_viewing_order(lanes: list[Lane]) -> list[Lane]:
    """Put the work in flight next to what is ready, since most terminals have room for only two lanes."""
    return sorted(lanes, key=lambda lane: lane.id not in (Stage.READY, Stage.IN_FLIGHT))


def _by_stage(snapshot: Snapshot, tasks: Iterable[Task]) -> dict[Stage, list[Task]]:
    stages: dict[Stage, list[Task]] = {stage: [] for stage in Stage}
    flying, waits_on = set(snapshot.in_flight), snapshot.backlog.waits_on
    for task in sorted(tasks, key=lambda task: task.pick_order):
        stage = Stage.IN_FLIGHT if task.id in flying else _STAGES[task.status]
        stages[Stage.BLOCKED if stage is Stage.READY and waits_on(task) else stage].append(task)
    return stages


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
