"""Moving a card among columns changes only the layout. Among status lanes it changes the status, or the priority."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...store.errors import Refused
from ...store.formats.task import Level, Status, Task
from ...store.snapshot import Snapshot
from ...store.text import count
from ..asking import Asker
from ..backlog.editing import Edit, edit_task, edit_tasks, place_card
from ..context import Context
from .lanes import by_column, column_of, families

# Only a pick puts a task in flight.
BY_HAND = (Status.READY, Status.EDITING, Status.POSTPONED, Status.DONE)


def _name(task: Task) -> str:
    return f"t{task.id} {task.title}" if task.id else task.title


def called(tasks: Sequence[Task]) -> str:
    """Return what a message calls these tasks: "t4", "the draft" or "3 tasks"."""
    if len(tasks) > 1:
        return count(len(tasks), "task")
    return f"t{tasks[0].id}" if tasks[0].id else "the draft"


@dataclass(frozen=True, slots=True)
class StatusSet:
    tasks: tuple[Task, ...]  # It is empty if the card was already in the outermost lane.
    status: Status

    def __str__(self) -> str:
        if len(self.tasks) > 1:
            return f"{called(self.tasks)} are now {self.status}."
        return f"{_name(self.tasks[0])} is now {self.status}." if self.tasks else ""


@dataclass(frozen=True, slots=True)
class PrioritySet:
    task: Task  # This is the task as it was.
    priority: Level

    def __str__(self) -> str:
        if self.priority is self.task.priority:
            hint = "To order cards freely, switch to the columns."
            return f"{_name(self.task)} already has {self.priority} priority. {hint}"
        return f"{_name(self.task)} now has {self.priority} priority."


def set_statuses(context: Context, asker: Asker, tasks: Sequence[Task], status: Status) -> StatusSet:
    """Give all these tasks the status, or none of them if one is in flight."""
    in_flight = context.reader.read().in_flight
    if flying := next((task for task in tasks if task.id in in_flight), None):
        raise Refused(f"t{flying.id} is in flight: land it or abort it, which also releases its lock")
    edit_tasks(context, asker, [task.key for task in tasks], Edit(status=status), commit=True)
    return StatusSet(tuple(tasks), status)


def set_status(context: Context, asker: Asker, task: Task, status: Status) -> StatusSet:
    return set_statuses(context, asker, [task], status)


def step_status(context: Context, asker: Asker, task: Task, step: int) -> StatusSet:
    place = (BY_HAND.index(task.status) if task.status in BY_HAND else len(BY_HAND) - 1) + step
    within = 0 <= place < len(BY_HAND) or task.status is Status.IMPLEMENTING
    return set_status(context, asker, task, BY_HAND[place % len(BY_HAND)]) if within else StatusSet((), task.status)


def step_priority(context: Context, asker: Asker, task: Task, step: int) -> PrioritySet:
    levels = list(Level)
    place = levels.index(task.priority) + step
    if not 0 <= place < len(levels):
        return PrioritySet(task, task.priority)
    edit_task(context, asker, task.key, Edit(priority=levels[place]), commit=True)
    return PrioritySet(task, levels[place])


def step_column(context: Context, snapshot: Snapshot, task: Task, step: int) -> None:
    columns = by_column(snapshot, snapshot.backlog.tasks.values())
    ids = list(columns)
    place = ids.index(column_of(snapshot, task)) + step
    if 0 <= place < len(ids):
        # Without a name for the unsorted lane, a child would fall back into its parent's column.
        name = ids[place] or ("unordered" if task.parent else "")
        place_card(context, families(columns[ids[place]])[None], task, 0, name)


def step_position(context: Context, snapshot: Snapshot, task: Task, step: int, shown: Callable[[Task], bool]) -> None:
    """Move past the next card that the filter shows."""
    column = by_column(snapshot, snapshot.backlog.tasks.values())[column_of(snapshot, task)]
    peers = next(group for group in families(column).values() if task in group)
    here = peers.index(task)
    ahead = range(here + step, len(peers) if step > 0 else -1, step)
    place = next((index for index in ahead if shown(peers[index])), None)
    if place is not None:
        place_card(context, [peer for peer in peers if peer is not task], task, place, None)
