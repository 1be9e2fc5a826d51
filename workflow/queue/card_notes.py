"""What the board's cards and top bar say of the queue and of tests, from facts that are cheap to read."""

from dataclasses import dataclass

from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import Ending, LedgerFile
from ...store.styled_text import Span, Tone
from ..context import Context
from ..review.testing import follow_tests
from .outlook import queue_entries


@dataclass(frozen=True, slots=True)
class CardNotes:
    notes: dict[str, Span]
    queue_status: Span


def card_notes(context: Context, snapshot: Snapshot) -> CardNotes:
    """Return a short note for each task that is queued or under review. The scheduler is not asked."""
    ledger, live = LedgerFile(context.project).read(), snapshot.backlog.tasks
    waiting = [id for id in queue_entries(context).read() if id in live and id not in snapshot.in_flight]
    failed = [id for id, job in ledger.jobs.items() if job.ending is Ending.FAILED and id in snapshot.in_flight]
    notes: dict[str, Span] = {
        **dict.fromkeys(waiting, ("queued", Tone.ACCENT)),
        **follow_tests(context, snapshot),
        **dict.fromkeys(failed, ("failed in the queue", Tone.BAD)),
    }
    if not (waiting or failed or ledger.running):
        return CardNotes(notes, ("", Tone.PLAIN))
    state = "paused" if ledger.paused else "running" if ledger.running else "not running"
    counts = [f", {len(tasks)} {word}" for tasks, word in ((waiting, "waiting"), (failed, "failed")) if tasks]
    return CardNotes(notes, (f"queue {state}{''.join(counts)}", Tone.WARN if failed or ledger.trouble else Tone.PLAIN))
