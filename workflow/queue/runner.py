"""The runner: a loop that watches the started tasks, and starts those that the scheduler chooses.

Whatever may take long runs beside the loop: a task's steps in worker processes, and talk with the remote in a thread.
"""

import os
import threading
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from ...checks.admission.readings import WorkReading
from ...store.errors import Refused, explain
from ...store.formats.profiles import UNDER_TERMS
from ...store.git import one_step
from ...store.processes import Liveness, Process
from ...store.snapshot import Snapshot, SnapshotReader
from ...store.state.queue_entries import QueueEntry
from ...store.state.queue_ledger import Ending, Ledger, LedgerFile, QueueJob, QueueStep
from ...store.state.runs import Phase
from ...store.styled_text import task_names
from ..agent.choosing import choose_agent
from ..agent.notify import Need, NeedKind, notify, notify_waiting
from ..agent.panes import Claim, ClaimReader
from ..context import Context
from .blame import retest_when_due
from .control import RunRequest, taken_over
from .finished import finished_row, finished_tasks
from .outlook import job_row, queue_entries, read_outlook
from .remote_watch import RemoteWatch
from .rows import SETTLED, Outlook, QueueRow, QueueState
from .setbacks import MOST_ERRORS, RETRY_SECONDS, Setbacks
from .steps import start_worker, step_went_wrong
from .supervisor import JobSupervisor
from .unattended import Log, Unattended
from .wording import RUNNING, WAITS_FOR_YOU, notices, reason, terms_text

TICK_SECONDS = 1.0
_RESCHEDULE_SECONDS = 10
_TROUBLE_SECONDS = 30  # With `until_empty`, how long the runner waits for a trouble of its own to pass.
_HOLDS = (QueueState.PARKED, QueueState.REFUSED)
# The notices say once what holds many tasks alike, so those states get no line for each task.
_UNLOGGED = {QueueState.LIMITED, QueueState.RED_BASE, QueueState.NOT_READY}
_LOGGED = {*RUNNING, *WAITS_FOR_YOU, *SETTLED, *_HOLDS, QueueState.COST_LIMIT} - _UNLOGGED


class QueueRunner:
    def __init__(self, context: Context, log: Log, tick_seconds: float = TICK_SECONDS) -> None:
        self._profile = context.reader.read_tasks_only().profile.name.removesuffix(UNDER_TERMS)
        self._context = context = Context(SnapshotReader(context.project, self._profile + UNDER_TERMS))
        self._log, self._tick_seconds = log, tick_seconds
        self._ledger, self._entries, self._claims = LedgerFile(context.project), queue_entries(context), ClaimReader()
        self._supervisor, self._setbacks = JobSupervisor(context, self._claims, log), Setbacks(context, log)
        self._remote = RemoteWatch(context, log)
        self._holds: Counter[str] = Counter()  # How often in a row each task was parked or refused.
        self._held_until: dict[str, float] = {}
        self._unmerged_seen: dict[str, float] = {}
        self._logged: dict[str, QueueState] = {}
        self._notices: set[str] = set()
        self._sound_at = time.monotonic()
        self.outlook = Outlook((), Ledger(), running=False)  # The queue as the last tick saw it.
        self._outlook_facts: object = None
        self._settled: dict[str, WorkReading] = {}
        self._last_change: tuple[object, float] = None, 0

    def run(self, request: RunRequest, stop: threading.Event) -> None:
        """Work until `stop` is set or, with `until_empty`, until only a person can move anything on."""
        with self._ledger.only_runner():
            snapshot = SnapshotReader(self._context.project, self._profile).read()
            self._ledger.change(lambda old: replace(taken_over(old, snapshot, request), runner=Process.of(os.getpid())))
            self._log(terms_text(snapshot))
            while not stop.is_set():
                if not self.tick(stop) and request.until_empty:
                    self._remote.catch_up(stop)  # Another clone or the forge may have more for this one to do.
                    if not self.tick(stop):
                        break
                # A worker's end frees a place or a dependency, so it is looked for more often.
                stop.wait(self._tick_seconds / 2 if self.outlook.ledger.workers else self._tick_seconds)
            self._remote.close()
            self._commit_what_is_in_flight()
            self._ledger.set(runner=Process())

    def _commit_what_is_in_flight(self) -> None:
        """The claims and approvals that waited for a landing are not left uncommitted when the runner ends."""
        context, ledger = self._context, self._ledger.read()
        if context.leaves_progress_uncommitted() and context.project.git.branch() == ledger.terms.tasks_branch:
            snapshot = context.reader.read()
            tasks = [
                task for id in snapshot.in_flight if id in ledger.jobs and (task := snapshot.backlog.tasks.get(id))
            ]
            plans = [
                snapshot.plans[task.id].path for task in tasks if task.plan_approved_at and task.id in snapshot.plans
            ]
            subject = f"Record the work in flight on {task_names([task.id for task in tasks])}"
            context.commit(Unattended(self._log), [*(task.path for task in tasks), *plans], subject)

    @one_step()
    def tick(self, stop: threading.Event) -> bool:
        """Start the steps that are due, and return whether anything is left to wait for."""
        trouble = ""
        try:
            self._collect_workers()
            snapshot, entries = self._read_project(), self._entries.read()
            claims = {claim.task: claim for claim in self._claims.read(snapshot)}
            notify_waiting(snapshot, claims.values())
            retest_when_due(self._context, snapshot)
            self._advance_jobs(snapshot, claims)
            self._release_holds()
            outlook = self._read_outlook(snapshot, entries, claims)
            self._announce(snapshot, outlook)
            self._remote.poll(_settled_entries(snapshot, outlook, entries))
            for row in outlook.rows:
                if row.state is QueueState.NEXT and not stop.is_set():
                    self._give_a_place(row, entries)
            self._sound_at = time.monotonic()
            return self._is_moving(snapshot, outlook)
        except (Refused, OSError) as error:
            trouble = explain(error)
            return time.monotonic() - self._sound_at < _TROUBLE_SECONDS
        finally:
            self._note_trouble(trouble or self._remote.trouble)

    def _read_project(self) -> Snapshot:
        snapshot, ledger = self._context.reader.read(), self._ledger.read()
        snapshot.sound_profile()
        # The claims and the archives are commits, which must not end up on whatever the user has checked out since.
        if (branch := snapshot.project.data_git.branch()) != ledger.terms.tasks_branch:
            wanted = ledger.terms.tasks_branch or "a detached HEAD"
            raise Refused(
                f"The queue waits, since its tasks are on {wanted} and {branch or 'no branch'} is checked out"
            )
        if (program := choose_agent(snapshot.settings, snapshot.project.root).name) != ledger.program:
            self._ledger.set(program=program)
        return snapshot

    def _note_trouble(self, text: str) -> None:
        if self._ledger.read().trouble != text:
            self._ledger.set(trouble=text)
            if text:
                self._log(text)

    def _collect_workers(self) -> None:
        """Forget the workers that have ended, and pass on what they printed."""
        ended = [task for task, each in self._ledger.read().workers.items() if each.process.liveness() is Liveness.DEAD]
        for task in ended:
            worker, log = self._ledger.read().workers[task], self._ledger.step_log(task)
            said = log.read_text(errors="replace").splitlines() if log.exists() else []
            log.unlink(missing_ok=True)
            for text in said:
                self._log(text)
            if not worker.finished and not ((run := self._context.runs.get(task)) and run.step):
                cause = ": ".join([f"the queue's step {worker.step.value!r} was cut off", *said[-1:]])
                step_went_wrong(self._context, self._log, worker.step, task, cause)
            self._ledger.change(
                lambda old, task=task: replace(old, workers={id: w for id, w in old.workers.items() if id != task})
            )
            self._remote.hurry()  # Other clones should learn of a claim at once.

    def _advance_jobs(self, snapshot: Snapshot, claims: Mapping[str, Claim]) -> None:
        ledger, now = self._ledger.read(), time.time()
        jobs = [job for job in ledger.jobs.values() if job.ending is not Ending.LANDED and job.retry_at <= now]
        finished = finished_tasks(snapshot, {job.task for job in jobs})
        # Work that is to land is tested in turn, since each landing changes what the next must be tested with.
        finishers = 1 if snapshot.profile.queue_lands else ledger.agents
        finishers -= sum(worker.step is QueueStep.FINISH for worker in ledger.workers.values())
        for job in jobs:
            self._supervisor.note_cost(job, claim := claims.get(job.task))
            if job.task in ledger.workers or now < self._unmerged_seen.get(job.task, 0) + RETRY_SECONDS:
                continue
            if job.task in finished:
                row = finished_row(self._context, snapshot, job)
                self._unmerged_seen[job.task] = now  # Its work may yet be merged by hand, and looking takes git.
            else:
                row = job_row(snapshot, job, claim)
            try:
                step = self._supervisor.advance(snapshot, row, job, claim)
            except (Refused, OSError) as error:
                self._setbacks.step_failed(snapshot, job, explain(error))
                continue
            if step and (step is not QueueStep.FINISH or finishers > 0):
                finishers -= step is QueueStep.FINISH
                start_worker(self._context.project, step, job.task)

    def _read_outlook(
        self, snapshot: Snapshot, entries: Mapping[str, QueueEntry], claims: Mapping[str, Claim]
    ) -> Outlook:
        """The scheduler reads every worktree, so while nothing else changes it is asked only now and then."""
        ledger, now = self._ledger.read(), time.time()
        started = [job_row(snapshot, job, claims.get(id)) for id, job in ledger.jobs.items()]
        gates = ledger.wait_of(ledger.program, now), ledger.streak.halts(now)
        facts = snapshot, entries, ledger, started, gates, now // _RESCHEDULE_SECONDS
        if facts != self._outlook_facts:
            self.outlook = read_outlook(self._context, snapshot, entries, claims, self._settled)
            self._outlook_facts = facts
        return self.outlook

    def _give_a_place(self, row: QueueRow, entries: Mapping[str, QueueEntry]) -> None:
        if row.job:
            run = self._context.runs.get(row.task)
            again = f"The user has queued t{row.task} again. See what is already done, and go on."
            advice = row.job.advice or ("" if run and run.phase is Phase.TO_REVIEW else again)
            self._ledger.change_job(row.task, resuming=False, advice=advice, ended_at=0)
        elif not self._ledger.read().paused:
            self._ledger.add_job(QueueJob(row.task, row.title, time.time()))
            start_worker(self._context.project, QueueStep.START, row.task)

    def _release_holds(self) -> None:
        """Let the scheduler choose a parked or refused task again, after a wait that grows with each time."""
        ledger, now = self._ledger.read(), time.monotonic()
        for task in self._holds.keys() & {id for id, job in ledger.jobs.items() if job.claimed}:
            del self._holds[task]
        for task in {*ledger.parked, *ledger.refused} - self._held_until.keys():
            self._holds[task] += 1
            self._held_until[task] = now + 2 * RETRY_SECONDS * min(self._holds[task], MOST_ERRORS)
        if over := [task for task, until in self._held_until.items() if until <= now]:

            def still(holds: Mapping[str, str]) -> dict[str, str]:
                return {task: why for task, why in holds.items() if task not in over}

            self._ledger.change(lambda old: replace(old, parked=still(old.parked), refused=still(old.refused)))
            self._held_until = {task: until for task, until in self._held_until.items() if task not in over}

    def _announce(self, snapshot: Snapshot, outlook: Outlook) -> None:
        for row in outlook.rows:
            if row.state in _LOGGED and self._logged.get(row.task) is not row.state:
                self._logged[row.task] = row.state
                self._log(f"t{row.task} {row.title}: {'failed: ' * (row.state is QueueState.FAILED)}{reason(row)}")
                if row.state is QueueState.BROKEN:
                    notify(snapshot, Need(row.task, NeedKind.QUEUE, reason(row)))
        standing = notices(outlook).keys()
        for text in sorted(standing - self._notices):
            self._log(text)
            if not text.startswith(tuple(f"{program}: " for program in outlook.ledger.waits)):  # A limit needs nobody.
                notify(snapshot, Need("", NeedKind.QUEUE, text))
        # A red base is tested again now and then, and is no news when it is still red.
        self._notices = {*standing, *(self._notices if outlook.ledger.red_base and not outlook.halt else ())}

    def _is_moving(self, snapshot: Snapshot, outlook: Outlook) -> bool:
        ledger = outlook.ledger
        if ledger.workers or any(row.has_place for row in outlook.rows):
            return True
        if outlook.tasks(*RUNNING, QueueState.NEXT, QueueState.PAUSED, QueueState.PROGRAM_LIMIT):
            return True
        if not outlook.halt and any(self._holds[task] < MOST_ERRORS for task in {*ledger.parked, *ledger.refused}):
            return True
        if ledger.unpushed:
            return self._remote.may_yet_push
        # What waits for a task that another clone's runner has taken is worth waiting for while that runner gets on.
        taken, state = set(outlook.tasks(QueueState.TAKEN)), (snapshot.head, snapshot.locks.held)
        if state != self._last_change[0]:
            self._last_change = state, time.monotonic()
        awaited = any(taken.intersection(row.waits_on) for row in outlook.rows)
        limit = snapshot.profile.queue_stall
        return awaited and (not limit or time.monotonic() - self._last_change[1] < limit)


def _settled_entries(snapshot: Snapshot, outlook: Outlook, entries: Mapping[str, QueueEntry]) -> list[str]:
    """Return the queued tasks that no runner has more to do for, so that other clones need not wait for them."""
    over = finished_tasks(snapshot, set(entries)) | set(outlook.tasks(*SETTLED))
    return [] if outlook.ledger.unpushed else sorted(over & entries.keys())
