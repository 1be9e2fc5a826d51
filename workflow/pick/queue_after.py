"""The answer to a clash that loses nothing: queue the task, to start once the tasks that it clashes with have ended."""

from collections.abc import Sequence

from ...store.snapshot import Snapshot
from ...store.state.queue_entries import QueueEntries
from ...store.state.queue_ledger import LedgerFile
from ...store.styled_text import task_names
from ..asking import Choice
from ..context import Context

QUEUE = "queue"


def offer(rivals: Sequence[str]) -> list[Choice]:
    """Return the choice to add to a question about these tasks in flight, or none if there is no such task."""
    return [Choice(QUEUE, f"Queue it for after {task_names([*rivals])}", "the queue starts it then")] if rivals else []


def queue_after(context: Context, snapshot: Snapshot, task: str, rivals: Sequence[str]) -> str:
    """Queue the task, and say so."""
    ledger = LedgerFile(context.project)
    QueueEntries(context.locks.branch).add([task], context.email(snapshot), rivals)
    ledger.drop_job(task)  # If the queue had started it, it is now to start it again.
    idle = "" if ledger.read().running else " The queue is not running yet."
    return f"t{task} is queued for after {task_names([*rivals])}.{idle}"
