"""Watching one started task, and deciding what it needs next. Nothing here takes long."""

import hashlib
import time

from ...store.clock import span
from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import Ending, LedgerFile, QueueJob, QueueStep
from ...store.state.runs import Phase, Run
from ...store.state.test_runs import RunOutcome
from .. import recovery
from ..agent.busy import BusyWatch
from ..agent.news import pass_on
from ..agent.panes import Claim, ClaimReader, own_rows
from ..agent.states import State
from ..context import Context
from ..review.testing import check_status
from ..worktree.diffs import task_changes
from .outlook import over_cost_limit
from .rows import QueueRow, QueueState
from .setbacks import Setbacks
from .unattended import Log

_LOOKS_PER_STALL = 30  # How often the work is read within the time that it may stand still.
_LONGEST_BUSY = 6 * 3600  # A command that has run this long with nothing to show is taken for an endless loop.
_LAST_WORDS = 3


class JobSupervisor:
    """Each call decides from what is on disk, so a runner may be killed at any time."""

    def __init__(self, context: Context, claims: ClaimReader, log: Log) -> None:
        self._context, self._claims = context, claims
        self._ledger, self._setbacks, self._busy = LedgerFile(context.project), Setbacks(context, log), BusyWatch()
        self._looked_at: dict[str, float] = {}
        self._active_at: dict[str, float] = {}

    def advance(self, snapshot: Snapshot, row: QueueRow, job: QueueJob, claim: Claim | None) -> QueueStep | None:
        """Write down what has happened to the task, and return the step that a worker should now take for it."""
        run = snapshot.runs.get(job.task)
        if run != self._context.runs.get(job.task):
            return None  # The task has moved on since the snapshot, and what its pane shows may be from after that.
        if row.state not in (QueueState.PLANNING, QueueState.WORKING) or job.advice:
            self._looked_at.pop(job.task, None)
        if run and run.step and not job.ending:
            return QueueStep.RECOVER if run in recovery.interrupted(self._context) else None
        if row.state is QueueState.LANDED:
            self._ledger.change_job(job.task, ending=Ending.LANDED, ended_at=job.ended_at or time.time())
        elif job.ending in (Ending.HELD, Ending.FLAKY) and run and run.phase is not Phase.TO_REVIEW:
            self._ledger.change_job(job.task, ending=Ending.NONE, reason="", output=())  # The user has moved it on.
        elif job.ending or row.resuming or row.state is QueueState.NOT_LANDED:
            return None
        elif run is None or claim is None:
            self._claim_is_gone(snapshot, row, job)
        else:
            self._note_facts(job, run, claim)
            return self._next_step(snapshot, row.state, job, run, claim)
        return None

    def _claim_is_gone(self, snapshot: Snapshot, row: QueueRow, job: QueueJob) -> None:
        task = self._context.reader.read_tasks_only().backlog.tasks.get(job.task)
        if task != snapshot.backlog.tasks.get(job.task):
            return
        if row.state is QueueState.LOOKS_DONE:
            self._setbacks.end(snapshot, job, Ending.LOOKS_DONE, row.detail)
        elif row.state is QueueState.FAILED:
            self._ledger.change_job(
                job.task, ending=Ending.FAILED, ended_at=time.time(), reason=row.detail, resuming=False, advice=""
            )
        elif not job.claimed or row.state is QueueState.PARKED:
            self._ledger.drop_job(job.task)

    def _note_facts(self, job: QueueJob, run: Run, claim: Claim) -> None:
        approved = job.plan_approved or run.phase not in (Phase.PLANNING, Phase.SUBMITTED)
        # The user may have got the agent going again, or sent it back to work, without the queue.
        going = claim.state is State.WORKING or run.phase not in (Phase.PLANNING, Phase.IMPLEMENTING)
        noted = {
            "claimed": True,
            "plan_approved": approved,
            "limited_by": "" if going else job.limited_by,
            "waits_for_base": job.waits_for_base and run.phase is Phase.TO_REVIEW,
        }
        if any(getattr(job, name) != value for name, value in noted.items()):
            self._ledger.change_job(job.task, **noted)

    def note_cost(self, job: QueueJob, claim: Claim | None) -> None:
        """A program reports a turn's cost as the turn ends, which is after its done, and so while a worker is busy."""
        if claim and claim.usage and claim.usage.cost is not None and claim.usage.cost != job.cost:
            self._ledger.note_cost(job.task, claim.usage.cost)

    def _next_step(
        self, snapshot: Snapshot, state: QueueState, job: QueueJob, run: Run, claim: Claim
    ) -> QueueStep | None:
        if job.advice:
            return QueueStep.TELL
        if run.phase is Phase.SUBMITTED:
            approves_itself = claim.headless and not claim.has_ended
            return QueueStep.APPROVE if snapshot.profile.headless and not approves_itself else None
        match state:
            case QueueState.PLANNING | QueueState.WORKING:
                return self._watch_agent(snapshot, job, run, claim)
            case QueueState.LIMITED:
                self._wait_out(snapshot, job, claim)
            case QueueState.TESTING | QueueState.LANDING:
                tested_elsewhere = check_status(self._context, snapshot, job.task, "any").check
                return (
                    None
                    if tested_elsewhere and tested_elsewhere.run.outcome is RunOutcome.RUNNING
                    else QueueStep.FINISH
                )
            case _:
                pass
        return None

    def _wait_out(self, snapshot: Snapshot, job: QueueJob, claim: Claim) -> None:
        ledger = self._ledger.read()
        if not job.limited_by and claim.limit:
            self._setbacks.wait_out(job, claim.agent, claim.limit)
        elif not ledger.wait_of(job.limited_by, time.time()):
            # With the cost limit reached it gives up its place, and waits for a run that may spend more.
            advice = f"Your work on t{job.task} was held up by a limit or an outage. Go on from where you were."
            self._ledger.change_job(job.task, limited_by="", advice=advice, resuming=over_cost_limit(snapshot, ledger))

    def _watch_agent(self, snapshot: Snapshot, job: QueueJob, run: Run, claim: Claim) -> QueueStep | None:
        if over_cost_limit(snapshot, self._ledger.read()):
            limit = f"${snapshot.profile.queue_cost_limit:.2f}"
            reason = f"its agent was stopped, since the run reached its cost limit of {limit}"
            self._setbacks.end(snapshot, job, Ending.FAILED, reason)
        elif self._has_stalled(snapshot, job, run):
            limit = span(snapshot.profile.queue_stall)
            self._setbacks.give_up(
                snapshot, job, f"its agent was stopped after {limit} without progress", self._last_words(job)
            )
        elif run.undelivered and claim.has_ended:
            return QueueStep.TELL
        elif run.undelivered:
            pass_on(self._context, snapshot, claim, self._claims.panes.get(job.task))
        elif claim.has_ended or claim.state is State.FAILED:
            how = ": ".join(filter(None, [claim.state_text, claim.reason]))
            advice = f"Your work on t{job.task} stopped before it was finished. See what is already done, and go on."
            last_words = [] if claim.reason else self._last_words(job)
            self._setbacks.send_back(snapshot, job, f"its agent ended without saying done ({how})", advice, last_words)
        return None

    def _last_words(self, job: QueueJob) -> list[str]:
        return own_rows(self._claims.tail(job.task))[-_LAST_WORDS:]

    def _has_stalled(self, snapshot: Snapshot, job: QueueJob, run: Run) -> bool:
        """Progress is a change to the phase, the plan or the work. Output is none, since a looping agent prints too."""
        now, limit, looked_at = time.time(), snapshot.profile.queue_stall, self._looked_at.get(job.task)
        if not limit or (looked_at and now - looked_at < limit / _LOOKS_PER_STALL):
            return False
        self._looked_at[job.task] = now
        if self._busy.is_busy(job.task, self._claims.panes.get(job.task)) and now - job.progress_at < _LONGEST_BUSY:
            self._active_at[job.task] = now
        plan, tree = snapshot.plan(job.task), task_changes(self._context, snapshot, job.task).tree
        digest = hashlib.sha256(repr((run.phase.value, job.retries, plan and plan.digest, tree)).encode()).hexdigest()
        # The clock starts afresh when the agent gets the task back after any wait, and when a runner takes over.
        if digest != job.progress or looked_at is None:
            self._ledger.change_job(job.task, progress=digest, progress_at=now)
            return False
        return now - max(job.progress_at, self._active_at.get(job.task, 0)) > limit
