"""The runner: a loop that tends the started tasks, and starts those that the scheduler chooses."""

import os
import threading
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from ...store.errors import Refused, explain
from ...store.processes import Process
from ...store.snapshot import Snapshot
from ...store.state.queue_entries import QueueEntry
from ...store.state.queue_ledger import Ending, Ledger, LedgerFile, QueueJob
from ..agent.notify import Need, NeedKind, notify, notify_waiting
from ..agent.panes import ClaimReader
from ..context import Context
from ..land.pull_request import archive_merged
from ..pick.pick import PickOptions, PickOutcome, pick
from ..pick.preflight import resource_refusal
from .finished import finished_row, finished_tasks
from .outlook import job_row, queue_entries, read_outlook
from .rows import HOLDS_AN_AGENT, SETTLED, Outlook, QueueRow, QueueState
from .sharing import Sharing
from .tending import Tender
from .unattended import Log, Unattended
from .wording import reason

TICK_SECONDS = 1.0
_EXCHANGE_TICKS = 10
_PULL_REQUEST_TICKS = 60
_RESCHEDULE_TICKS = 10
_RETRY_TICKS = 10
_MOST_ATTEMPTS = 3  # After this many failures in a row, a step is no longer worth waiting for.
_LOGGED = HOLDS_AN_AGENT | SETTLED | {QueueState.BROKEN, QueueState.PARKED, QueueState.REFUSED, QueueState.COST_LIMIT}


class QueueRunner:
    def __init__(self, context: Context, log: Log, tick_seconds: float = TICK_SECONDS) -> None:
        self._context, self._log, self._tick_seconds = context, log, tick_seconds
        self._ledger, self._entries = LedgerFile(context.project), queue_entries(context)
        self._asker, self._claims = Unattended(log), ClaimReader()
        self._sharing = Sharing(context, log)
        self._tender = Tender(context, self._sharing, log)
        self._ticks = self._exchange_at = 0
        self._attempts: Counter[str] = Counter()  # Failures in a row, for each task. The remote's are under "".
        self._retry_at: dict[str, int] = {}
        self._logged: dict[str, QueueState] = {}
        self.outlook = Outlook((), Ledger(), running=False)  # The queue as the last tick saw it.
        self._outlook_facts: object = None
        self._last_change: tuple[object, float] = None, 0

    def run(self, agents: int, stop: threading.Event, *, until_empty: bool = False) -> None:
        """Work until `stop` is set or, with `until_empty`, until only a person can move anything on."""
        with self._ledger.only_runner():
            snapshot = self._context.reader.read()
            self._ledger.change(lambda old: _taken_over(old, snapshot, agents))
            while not stop.is_set() and (self.tick(stop) or not until_empty):
                stop.wait(self._tick_seconds)
            self._ledger.set(runner=Process())

    def tick(self, stop: threading.Event) -> bool:
        """Take the steps that are due, and return whether anything is left to wait for."""
        self._ticks += 1
        try:
            self._ledger.set(profile=self._context.reader.read_tasks_only().sound_profile().name)
            self._tend(stop)
            if self._ticks % _PULL_REQUEST_TICKS == 1:
                archive_merged(self._context, self._asker)
            if self._ticks >= self._exchange_at:
                self._exchange()
            snapshot, entries = self._context.reader.read(), self._entries.read()
            outlook = self._read_outlook(snapshot, entries)
            self._announce(snapshot, outlook)
            self._prune(snapshot, outlook, entries)
            for row in outlook.rows:
                if row.state is QueueState.NEXT and not stop.is_set() and not self._ledger.read().paused:
                    self._start(snapshot, row, entries)
            self._release_holds()
        except (Refused, OSError) as error:
            self._trouble(explain(error))
            return self._attempts[""] < _MOST_ATTEMPTS * _RETRY_TICKS
        return self._is_moving(snapshot, outlook)

    def _read_outlook(self, snapshot: Snapshot, entries: Mapping[str, QueueEntry]) -> Outlook:
        """The scheduler reads every worktree, so while nothing else changes it is asked only now and then."""
        ledger = self._ledger.read()
        states = [job_row(snapshot, job).state for job in ledger.jobs.values()]
        facts = snapshot, entries, ledger, states, self._ticks // _RESCHEDULE_TICKS
        if facts != self._outlook_facts:
            self.outlook, self._outlook_facts = read_outlook(self._context, snapshot, entries), facts
        return self.outlook

    def _trouble(self, text: str) -> None:
        self._attempts[""] += 1
        if self._ledger.read().trouble != text:
            self._log(text)
            self._ledger.set(trouble=text)

    def _exchange(self) -> None:
        """A remote that fails does not stop the work here, since each pick and each landing asks it again."""
        self._exchange_at = self._ticks + _EXCHANGE_TICKS
        try:
            self._sharing.exchange(self._context.reader.read())
        except Refused as error:
            self._trouble(f"The exchange with the remote failed: {explain(error)}")
        else:
            self._attempts[""] = 0
            self._ledger.set(trouble="")

    def _tend(self, stop: threading.Event) -> None:
        jobs = [job for job in self._ledger.read().jobs.values() if job.ending is not Ending.LANDED]
        if not jobs:
            return
        snapshot = self._context.reader.read()
        claims = {claim.task: claim for claim in self._claims.read(snapshot)}
        notify_waiting(snapshot, claims.values())
        finished = finished_tasks(snapshot, {job.task for job in jobs})
        for job in jobs:
            if stop.is_set() or self._ticks < self._retry_at.get(job.task, 0):
                continue
            row = finished_row(self._context, snapshot, job) if job.task in finished else job_row(snapshot, job)
            if row.state is QueueState.NOT_LANDED:  # Its work may yet be merged by hand, and looking takes git.
                self._retry_at[job.task] = self._ticks + _RETRY_TICKS
            try:
                self._tender.tend(snapshot, row, job, claims.get(job.task), self._claims.panes.get(job.task))
            except (Refused, OSError) as error:
                self._log(f"t{job.task}: {explain(error)}")
                if self._fails_for_good(job.task):
                    self._tender.give_up(snapshot, job, explain(error))
            else:
                del self._attempts[job.task]

    def _fails_for_good(self, task: str) -> bool:
        """Count a failure, and put the next try off for longer each time."""
        self._attempts[task] += 1
        self._retry_at[task] = self._ticks + _RETRY_TICKS * min(self._attempts[task], _MOST_ATTEMPTS)
        return self._attempts[task] >= _MOST_ATTEMPTS

    def _start(self, snapshot: Snapshot, row: QueueRow, entries: Mapping[str, QueueEntry]) -> None:
        if row.job:
            try:
                self._tender.resume(snapshot, row.job)
            except Refused as error:
                self._tender.give_up(snapshot, row.job, explain(error))
            return
        parked = refused = ""
        try:
            parked = resource_refusal(self._asker, snapshot, snapshot.backlog.require(row.task))
            if not parked:
                # The job is written first, so that a runner that is killed during the pick finds it again.
                self._ledger.add_job(QueueJob(row.task, row.title, time.time()))
                picked = pick(self._context, self._asker, row.task, PickOptions(queued=True))
                if picked.outcome is not PickOutcome.LAUNCHED:
                    parked, refused = picked.parked, "" if picked.parked else picked.message
        except Refused as error:
            refused = explain(error)
        self._exchange_at = 0  # Others should learn of a claim at once, and a refusal may mean that they were faster.
        if parked or refused:
            self._hold(row.task, parked, refused)
            return
        del self._attempts[row.task]
        self._ledger.change_job(row.task, claimed=True)
        self._ledger.change(lambda old: _overtaken_by(old, entries[row.task], entries))

    def _hold(self, task: str, parked: str, refused: str) -> None:
        """Keep the task out of the scheduler's choice for a while, so that others get its place."""
        if not ((run := self._context.runs.get(task)) and run.step):
            self._ledger.drop_job(task)
        self._fails_for_good(task)
        self._ledger.change(
            lambda old: (
                replace(old, parked={**old.parked, task: parked})
                if parked
                else replace(old, refused={**old.refused, task: refused})
            )
        )

    def _release_holds(self) -> None:
        def still(holds: Mapping[str, str]) -> dict[str, str]:
            return {task: why for task, why in holds.items() if self._ticks < self._retry_at.get(task, 0)}

        self._ledger.change(lambda old: replace(old, parked=still(old.parked), refused=still(old.refused)))

    def _prune(self, snapshot: Snapshot, outlook: Outlook, entries: Mapping[str, QueueEntry]) -> None:
        """Take off the shared queue what no runner has more to do for, so that other clones do not wait for it."""
        over = (finished_tasks(snapshot, set(entries)) | set(outlook.tasks(*SETTLED))) & entries.keys()
        if over and not outlook.ledger.unpushed:
            self._entries.remove(sorted(over))

    def _announce(self, snapshot: Snapshot, outlook: Outlook) -> None:
        for row in outlook.rows:
            if row.state in _LOGGED and self._logged.get(row.task) is not row.state:
                self._logged[row.task] = row.state
                self._log(f"t{row.task} {row.title}: {'failed: ' * (row.state is QueueState.FAILED)}{reason(row)}")
                if row.state is QueueState.BROKEN:
                    notify(snapshot, Need(row.task, NeedKind.QUEUE, reason(row)))

    def _is_moving(self, snapshot: Snapshot, outlook: Outlook) -> bool:
        if outlook.tasks(*HOLDS_AN_AGENT, QueueState.NEXT, QueueState.PAUSED):
            return True
        if any(self._attempts[task] < _MOST_ATTEMPTS for task in outlook.tasks(QueueState.PARKED, QueueState.REFUSED)):
            return True
        if outlook.ledger.unpushed:
            return self._attempts[""] < _MOST_ATTEMPTS
        # What waits for a task that another clone's runner has taken is worth waiting for while that runner gets on.
        taken, state = set(outlook.tasks(QueueState.TAKEN)), (snapshot.head, snapshot.locks.held)
        if state != self._last_change[0]:
            self._last_change = state, time.monotonic()
        awaited = any(taken.intersection(row.waits_on) for row in outlook.rows)
        limit = snapshot.profile.queue_stall
        return awaited and (not limit or time.monotonic() - self._last_change[1] < limit)


def _taken_over(ledger: Ledger, snapshot: Snapshot, agents: int) -> Ledger:
    """Return the ledger as a new runner finds it. After a kill the same run goes on, with what it has spent."""
    if ledger.runner.pid is None:
        # A task may have been finished while no runner looked. If a step of that was cut off, it is still to do.
        over = finished_tasks(snapshot, set(ledger.jobs)) - {id for id, run in snapshot.runs.items() if run.step}
        kept = {id: job for id, job in ledger.jobs.items() if job.ending is not Ending.LANDED and id not in over}
        ledger = replace(ledger, started_at=time.time(), spent=0, jobs=kept)
    return replace(ledger, runner=Process.of(os.getpid()), agents=agents, parked={}, refused={}, trouble="")


def _overtaken_by(ledger: Ledger, started: QueueEntry, entries: Mapping[str, QueueEntry]) -> Ledger:
    """Count a start against each task that was queued earlier and still waits."""
    counts = {
        task: ledger.overtaken.get(task, 0) + (entry.queued_at < started.queued_at)
        for task, entry in entries.items()
        if task not in ledger.jobs
    }
    return replace(ledger, overtaken={task: times for task, times in counts.items() if times})
