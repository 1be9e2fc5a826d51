"""What moving a card means. Among columns it is layout; among status lanes it is the status, or the priority."""

from collections.abc import Callable

from ...store.errors import Refused
from ...store.formats.task import Level, Status, Task
from ...store.snapshot import Snapshot
from ..asking import Asker
from ..context import Context
from ..tasks.editing import Edit, edit_task, place_card
from .lanes import by_column, column_of, families

# Only a pick puts a task in flight.
BY_HAND = (Status.READY, Status.EDITING, Status.POSTPONED, Status.DONE)


def _name(task: Task) -> str:
    return f"t{task.id} {task.title}" if task.id else task.title


def set_status(context: Context, asker: Asker, task: Task, status: Status) -> str:
    if task.id in context.reader.read().in_flight:
        raise Refused(f"t{task.id} is in flight: land it or abort it, which also releases its lock")
    edit_task(context, asker, task.key, Edit(status=status), commit=True)
    return f"{_name(task)} is now {status}."


def step_status(context: Context, asker: Asker, task: Task, step: int) -> str:
    place = (BY_HAND.index(task.status) if task.status in BY_HAND else len(BY_HAND) - 1) + step
    within = 0 <= place < len(BY_HAND) or task.status is Status.IMPLEMENTING
    return set_status(context, asker, task, BY_HAND[place % len(BY_HAND)]) if within else ""


def step_priority(context: Context, asker: Asker, task: Task, step: int) -> str:
    levels = list(Level)
    place = levels.index(task.priority) + step
    if not 0 <= place < len(levels):
        return f"{_name(task)} already has {task.priority} priority. To order cards freely, switch to the columns."
    edit_task(context, asker, task.key, Edit(priority=levels[place]), commit=True)
    return f"{_name(task)} now has {levels[place]} priority."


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
