"""What the queue writes down when a task does not get on: send it back, wait, hold it for a person, or give it up.

The runner and its workers share these. Each is one change to the ledger, from which the runner takes the next step.
"""

import re
import time
from collections.abc import Sequence
from dataclasses import replace

from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import Ending, FailureStreak, Ledger, LedgerFile, ProgramWait, QueueJob
from ...store.state.runs import Phase
from ...store.text import count
from ..agent.limits import Limit
from ..agent.notify import Need, NeedKind, notify
from ..agent.pane_input import close_agent
from ..context import Context
from .outlook import failure_pattern
from .unattended import Log

MOST_ERRORS = 3  # After this many failures in a row, a step is no longer worth trying.
RETRY_SECONDS = 5
_OUTPUT_KEPT = 20
_FIRST_WAIT, _LONGEST_WAIT = 30, 30 * 60
# A start that was refused uses nothing up, and its cause may pass, so such a halt ends by itself.
_REFUSALS_LAPSE = 5 * 60


class Setbacks:
    def __init__(self, context: Context, log: Log) -> None:
        self._context, self._log, self._ledger = context, log, LedgerFile(context.project)

    def send_back(self, snapshot: Snapshot, job: QueueJob, cause: str, advice: str, output: Sequence[str] = ()) -> bool:
        """Use one of the task's retries, or return False with none left. The advice waits for a free place."""
        most = snapshot.profile.queue_retries
        if job.retries >= most:
            self.give_up(snapshot, job, cause, output)
            return False
        self._log(f"t{job.task} goes back to its agent ({job.retries + 1} of {count(most, 'time')}): {cause}")
        self._ledger.change_job(job.task, retries=job.retries + 1, resuming=True, advice=advice)
        return True

    def give_up(self, snapshot: Snapshot, job: QueueJob, reason: str, output: Sequence[str] = ()) -> None:
        """End the task as failed, and count that against the queue's going on."""
        self.end(snapshot, job, Ending.FAILED, reason, output)
        self._ledger.change(lambda old: _with_failure(old, job.task, reason, output))

    def end(self, snapshot: Snapshot, job: QueueJob, ending: Ending, reason: str, output: Sequence[str] = ()) -> None:
        """Leave the task to the user, with its claim and its work. An agent that is still at work is stopped."""
        self._ledger.change_job(
            job.task,
            ending=ending,
            ended_at=time.time(),
            reason=reason,
            output=tuple(output[-_OUTPUT_KEPT:]),
            resuming=False,
            advice="",
            limited_by="",
        )
        if (run := self._context.runs.get(job.task)) and run.phase in (Phase.PLANNING, Phase.IMPLEMENTING):
            close_agent(snapshot, job.task)
        if ending is not Ending.LOOKS_DONE:  # The agent's own report has told the user.
            notify(snapshot, Need(job.task, NeedKind.QUEUE, reason))

    def step_failed(self, snapshot: Snapshot, job: QueueJob, cause: str) -> None:
        """Try the queue's own step again later, for longer each time. It costs the agent none of its retries."""
        self._log(f"t{job.task}: {cause}")
        errors = job.errors + 1
        self._ledger.change_job(job.task, errors=errors, retry_at=time.time() + RETRY_SECONDS * errors)
        if errors >= MOST_ERRORS:
            self.give_up(snapshot, job, cause)

    def not_started(self, task: str, *, parked: str = "", refused: str = "") -> None:
        """Keep the task out of the scheduler's choice for a while, so that others get its place."""
        # To lose a task to a person or to another clone is no failure.
        lost = task in self._context.reader.read().in_flight

        def edit(old: Ledger) -> Ledger:
            old = replace(old, jobs={id: job for id, job in old.jobs.items() if id != task})
            if parked:
                return replace(old, parked={**old.parked, task: parked})
            old = replace(old, refused={**old.refused, task: refused})
            return old if lost else _with_failure(old, task, refused, (), time.time() + _REFUSALS_LAPSE)

        self._ledger.change(edit)

    def wait_out(self, job: QueueJob, program: str, limit: Limit) -> None:
        """Hold the task, and every start with this program, until the time that it gave, or else for a while."""

        def edit(old: Ledger) -> Ledger:
            waits = {**old.waits, program: next_wait(old.waits.get(program), limit, time.time())}
            return replace(old.with_job(job.task, limited_by=program), waits=waits)

        self._ledger.change(edit)

    def succeeded(self) -> None:
        """Note that some task's work has passed, so the failures before it and after it are not in a row."""
        self._ledger.change(lambda old: old if old.streak.halts(time.time()) else replace(old, streak=FailureStreak()))


def next_wait(last: ProgramWait | None, limit: Limit, now: float) -> ProgramWait:
    """With no time from the program, the wait doubles each time that the limit is met again soon after one."""
    given = limit.until if limit.until and limit.until > now else None
    if last and now < last.until:  # Another agent has met the same limit.
        return replace(last, kind=limit.kind, until=given) if given and given > last.until else last
    tries = last.tries + 1 if last and now < last.until + _LONGEST_WAIT else 0
    return ProgramWait(limit.kind, given or now + min(_FIRST_WAIT * 2 ** min(tries, 10), _LONGEST_WAIT), tries)


def _with_failure(
    ledger: Ledger, task: str, reason: str, output: Sequence[str], lapses_at: float | None = None
) -> Ledger:
    last, pattern = ledger.streak, failure_pattern(task, reason, *output[-_OUTPUT_KEPT:])
    if last.halts(time.time()):
        return ledger
    tasks = tuple(dict.fromkeys((*(last.tasks if last.pattern == pattern else ()), task)))
    last_words = [text.strip() for text in output if re.search(r"\w", text)][-1:]
    return replace(ledger, streak=FailureStreak(pattern, ": ".join([reason, *last_words]), tasks, lapses_at))
