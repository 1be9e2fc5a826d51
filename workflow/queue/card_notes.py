"""What the board's cards and top bar say of the queue and of tests, from facts that are cheap to read."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from ...store.snapshot import Snapshot
from ...store.state.last_look import read_last_look
from ...store.state.queue_entries import QueueEntries, QueueEntry
from ...store.state.queue_ledger import Ending, Ledger, LedgerFile
from ...store.state.runs import Phase
from ...store.styled_text import Span, Tone, task_names
from ..context import Context
from ..review.testing import base_code, follow_tests
from .wording import until_text

_ENDING_NOTES = {Ending.FAILED: "failed in the queue", Ending.HELD: "held back", Ending.FLAKY: "flaky tests"}


@dataclass(frozen=True, slots=True)
class CardNotes:
    notes: dict[str, Span]
    reasons: dict[str, str]  # Why the queue has left each of these tasks to the user.
    queue_status: Span


def card_notes(context: Context, snapshot: Snapshot) -> CardNotes:
    """Return a short note for each task that is queued or under review. The scheduler is not asked."""
    ledger, live, in_flight = LedgerFile(context.project).read(), snapshot.backlog.tasks, snapshot.in_flight
    queued = QueueEntries(context.locks.branch).read()
    entries = [each for id, each in queued.items() if id in live and id not in in_flight]
    jobs = [job for id, job in ledger.jobs.items() if id in in_flight]
    to_review = {id for id, run in snapshot.runs.items() if run.phase is Phase.TO_REVIEW}
    left = [
        job for job in jobs if job.ending is Ending.FAILED or (job.ending in _ENDING_NOTES and job.task in to_review)
    ]
    red = ledger.red_base
    on_red = [job.task for job in jobs if job.waits_for_base and red and red.code == base_code(snapshot, job.task)]
    notes: dict[str, Span] = {entry.task: (_queued_text(entry, in_flight), Tone.ACCENT) for entry in entries}
    notes |= follow_tests(context, snapshot)
    notes |= {job.task: ("goes back to its agent", Tone.MUTED) for job in jobs if job.resuming}
    notes |= dict.fromkeys(on_red, ("waits for a green base", Tone.MUTED))
    notes |= {job.task: (_ENDING_NOTES[job.ending], Tone.BAD) for job in left}
    status = _status(ledger, len(entries), red.branch if red and on_red else "")
    looked_at = read_last_look(context.project).at
    unseen = sum(job.ending is Ending.LANDED and job.ended_at > looked_at for job in ledger.jobs.values())
    if unseen and status[1] is Tone.PLAIN:
        status = " · ".join(filter(None, [status[0], f"{unseen} new in the report"])), Tone.ACCENT
    return CardNotes(notes, {job.task: job.reason for job in left}, status)


def _queued_text(entry: QueueEntry, in_flight: Collection[str]) -> str:
    after = [task for task in entry.after if task in in_flight]
    return f"queued for after {task_names(after, 2)}" if after else "queued"


def _status(ledger: Ledger, queued: int, red_branch: str) -> Span:
    """Say what holds the queue up, or else how it stands."""
    now = time.time()
    if red_branch:
        return f"{red_branch} fails its tests", Tone.BAD
    if ledger.running and ledger.streak.halts(now):
        return f"queue halted: {len(ledger.streak.tasks)} failed alike", Tone.BAD
    if ledger.running and (wait := ledger.wait_of(ledger.program, now)):
        return until_text(wait), Tone.WARN
    if ledger.running and ledger.trouble:
        return "queue in trouble", Tone.WARN
    state = "paused" if ledger.paused else "running" if ledger.running else "not running"
    text = f"queue {state}, {queued} waiting" if queued else f"queue {state}" if ledger.running else ""
    return text, Tone.PLAIN
