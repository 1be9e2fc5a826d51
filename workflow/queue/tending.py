"""Seeing one started task through: its plan, its tests, sending it back, landing it, or giving it up."""

import hashlib
import time

from ...store.clock import span
from ...store.errors import Refused, explain
from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import Ending, LedgerFile, QueueJob
from ...store.state.reviews import CheckState
from ...store.state.runs import Phase, Run, Step
from ...store.text import count, listed
from .. import recovery
from ..agent.news import pass_on, tell
from ..agent.notify import Need, NeedKind, notify
from ..agent.pane_input import close_agent
from ..agent.panes import Claim
from ..agent.states import State
from ..asking import UNASKED, YES, Topic
from ..context import Context
from ..land.errors import FailedTests, LandingConflict, WorkChanged
from ..land.land import land
from ..land.result import LandingOutcome
from ..pick.approve import approve
from ..review import feedback
from ..review.testing import check_status, start_missing_tests, start_tests
from ..tmux import Pane
from ..worktree.diffs import task_changes
from .outlook import over_cost_limit
from .rows import AGENT_AT_WORK, QueueRow, QueueState
from .sharing import Sharing, TurnTaken
from .unattended import Log, Unattended

_AT_WORK = (Phase.PLANNING, Phase.IMPLEMENTING)
_ENDED = (State.EXITED, State.CRASHED)
_LANDING_ANSWERS = {Topic.LAND: YES, Topic.UNCOMMITTED: YES, Topic.CONFLICT: UNASKED}
_LOOKS_PER_STALL = 30  # How often the work is read within the time that it may stand still.
_OUTPUT_KEPT = 20


class Tender:
    """Each call takes at most one step, and decides it from what is on disk. So a runner may be killed at any time."""

    def __init__(self, context: Context, sharing: Sharing, log: Log) -> None:
        self._context, self._sharing, self._log = context, sharing, log
        self._ledger, self._asker = LedgerFile(context.project), Unattended(log)
        self._looked_at: dict[str, float] = {}

    def tend(self, snapshot: Snapshot, row: QueueRow, job: QueueJob, claim: Claim | None, pane: Pane | None) -> None:
        run = snapshot.runs.get(job.task)
        if run != self._context.runs.get(job.task):
            return  # The task has moved on since the snapshot, and what its pane shows may be from after that.
        if run and run.step and not job.ending:
            self._recover(run, pane)
        elif row.state is QueueState.LANDED:
            self._ledger.change_job(job.task, ending=Ending.LANDED, ended_at=job.ended_at or time.time())
        elif job.ending or row.resuming or row.state is QueueState.NOT_LANDED:
            return
        elif run is None or claim is None:
            self._claim_is_gone(snapshot, row, job)
        else:
            self._note_facts(job, run, claim)
            self._take_step(snapshot, row.state, job, run, claim, pane)

    def _recover(self, run: Run, pane: Pane | None) -> None:
        if run not in recovery.interrupted(self._context):
            return
        # A claim whose agent never started is undone, and then made again like any other.
        undo = run.step is Step.CLAIM and (pane is None or pane.dead)
        asker = Unattended(self._log, {Topic.RECOVERY: recovery.UNDO if undo else recovery.FINISH})
        self._log(str(recovery.recover(self._context, asker, run)))

    def _claim_is_gone(self, snapshot: Snapshot, row: QueueRow, job: QueueJob) -> None:
        task = self._context.reader.read_tasks_only().backlog.tasks.get(job.task)
        if task != snapshot.backlog.tasks.get(job.task):
            return
        if row.state is QueueState.FAILED:
            self._ledger.change_job(
                job.task, ending=Ending.FAILED, ended_at=time.time(), reason=row.detail, resuming=False
            )
        elif not job.claimed or row.state is QueueState.PARKED:
            self._ledger.drop_job(job.task)

    def _note_facts(self, job: QueueJob, run: Run, claim: Claim) -> None:
        approved = job.plan_approved or run.phase not in (Phase.PLANNING, Phase.SUBMITTED)
        asking = claim.state is State.NEEDS_YOU and run.phase in _AT_WORK
        self._ledger.change_job(job.task, claimed=True, plan_approved=approved, asking=asking)
        if claim.usage and claim.usage.cost is not None:
            self._ledger.note_cost(job.task, claim.usage.cost)

    def _take_step(
        self, snapshot: Snapshot, state: QueueState, job: QueueJob, run: Run, claim: Claim, pane: Pane | None
    ) -> None:
        if state in AGENT_AT_WORK:
            self._watch_agent(snapshot, job, run, claim, pane)
            return
        self._looked_at.pop(job.task, None)
        approves_itself = claim.headless and not claim.has_ended
        if state is QueueState.PLAN_TO_APPROVE and snapshot.profile.headless and not approves_itself:
            self._approve(job)
        elif state in (QueueState.TESTING, QueueState.LANDING):
            self._follow_tests(snapshot, job)

    def _watch_agent(self, snapshot: Snapshot, job: QueueJob, run: Run, claim: Claim, pane: Pane | None) -> None:
        if over_cost_limit(snapshot, self._ledger.read()):
            limit = f"${snapshot.profile.queue_cost_limit:.2f}"
            self.give_up(snapshot, job, f"its agent was stopped, since the run reached its cost limit of {limit}")
        elif self._has_stalled(snapshot, job, run):
            asking = ", while it waited for an answer" if claim.state is State.NEEDS_YOU else ""
            limit = span(snapshot.profile.queue_stall)
            self.give_up(snapshot, job, f"its agent was stopped after {limit} without progress{asking}")
        elif run.undelivered and claim.state in _ENDED:
            tell(self._context, self._asker, job.task)
        elif run.undelivered:
            pass_on(self._context, snapshot, claim, pane)
        elif claim.state in (*_ENDED, State.FAILED):
            how = ": ".join(filter(None, [claim.state_text, claim.reason]))
            advice = f"Your work on t{job.task} stopped before it was finished. See what is already done, and go on."
            self._send_back(snapshot, job, f"its agent ended without saying done ({how})", advice)

    def _has_stalled(self, snapshot: Snapshot, job: QueueJob, run: Run) -> bool:
        """Progress is a change to the phase, the plan or the work. Output is none, since a looping agent prints too."""
        now, limit, looked_at = time.time(), snapshot.profile.queue_stall, self._looked_at.get(job.task)
        if not limit or (looked_at and now - looked_at < limit / _LOOKS_PER_STALL):
            return False
        self._looked_at[job.task] = now
        plan, tree = snapshot.plan(job.task), task_changes(self._context, snapshot, job.task).tree
        digest = hashlib.sha256(repr((run.phase.value, job.retries, plan and plan.digest, tree)).encode()).hexdigest()
        # The clock starts afresh when the agent gets the task back, and when a runner takes over.
        if digest != job.progress or looked_at is None:
            self._ledger.change_job(job.task, progress=digest, progress_at=now)
            return False
        return now - job.progress_at > limit

    def _approve(self, job: QueueJob) -> None:
        # The agent may be approving its plan itself, as its brief says, so the phase is read again under the lock.
        with self._context.working_on(job.task):
            if (run := self._context.runs.get(job.task)) and run.phase is Phase.SUBMITTED:
                approve(self._context, self._asker, job.task)

    def _follow_tests(self, snapshot: Snapshot, job: QueueJob) -> None:
        start_missing_tests(snapshot, job.task)
        status = check_status(self._context, snapshot, job.task)
        check = status.check
        if check is None or check.state is CheckState.RUNNING:
            return
        # A result on an older base still counts. A busy queue moves the base all the time, and a landing tests again.
        if status.work_changed:
            start_tests(snapshot, job.task)
        elif check.state is CheckState.ERROR:
            self.give_up(snapshot, job, f"its work could not be tested: {check.cause}")
        elif check.state is not CheckState.PASSED:
            self._send_back(snapshot, job, check.cause, check.advice, check.output)
        elif snapshot.profile.queue_lands:
            self._land(snapshot, job, check.tree)

    def _land(self, snapshot: Snapshot, job: QueueJob, tree: str) -> None:
        if not task_changes(self._context, snapshot, job.task).files:
            self.give_up(snapshot, job, "its agent said done, but changed no file")
            return
        failure: Refused | None = None
        try:
            with self._sharing.landing(snapshot, job.task):
                try:
                    landing = land(self._context, Unattended(self._log, _LANDING_ANSWERS), job.task, tree=tree)
                except Refused as error:
                    failure = error
                else:
                    if landing.outcome is LandingOutcome.LANDED:
                        self._ledger.change_job(job.task, ending=Ending.LANDED, ended_at=time.time())
        except TurnTaken:
            return
        match failure:
            case FailedTests():
                cause = f"test_command {failure.result.ending} when it was about to land"
                self._send_back(snapshot, job, cause, failure.advice, tuple(failure.result.lines))
            case LandingConflict():
                cause = f"it conflicts with {failure.base} in {listed(failure.paths, 5)}"
                self._send_back(snapshot, job, cause, failure.advice)
            case WorkChanged():
                start_tests(snapshot, job.task)
            case Refused():
                self.give_up(snapshot, job, f"it passed, but could not land: {explain(failure)}")
            case None:
                pass

    def _send_back(
        self, snapshot: Snapshot, job: QueueJob, cause: str, advice: str, output: tuple[str, ...] = ()
    ) -> None:
        most = snapshot.profile.queue_retries
        if job.retries >= most:
            self.give_up(snapshot, job, cause, output)
            return
        self._log(f"t{job.task} goes back to its agent ({job.retries + 1} of {count(most, 'time')}): {cause}")
        self._ledger.change_job(job.task, retries=job.retries + 1)
        feedback.send_advice(self._context, self._asker, job.task, advice)

    def resume(self, snapshot: Snapshot, job: QueueJob) -> None:
        """Give a task that failed and was queued again back to its agent, or to its tests if it had said done."""
        run = snapshot.runs.get(job.task)
        self._looked_at.pop(job.task, None)
        if run and run.phase is Phase.TO_REVIEW:
            start_tests(snapshot, job.task)
        elif run:
            advice = f"The user has queued t{job.task} again. See what is already done, and go on."
            feedback.send_advice(self._context, self._asker, job.task, advice)
        self._ledger.change_job(job.task, resuming=False, ended_at=0)

    def give_up(self, snapshot: Snapshot, job: QueueJob, reason: str, output: tuple[str, ...] = ()) -> None:
        """Leave the task to the user, with its claim and its work. An agent that is still at work is stopped."""
        self._ledger.change_job(
            job.task,
            ending=Ending.FAILED,
            ended_at=time.time(),
            reason=reason,
            output=output[-_OUTPUT_KEPT:],
            resuming=False,
        )
        if (run := self._context.runs.get(job.task)) and run.phase in _AT_WORK:
            close_agent(snapshot, job.task)
        notify(snapshot, Need(job.task, NeedKind.QUEUE, reason))
