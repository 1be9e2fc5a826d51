"""What the queue does once an agent has said done: test the work, judge a failure, and land what passes."""

import time
from dataclasses import replace

from ...store.errors import Refused
from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import Ending, LedgerFile, QueueJob
from ...store.state.reviews import Reviews, WorkCheck
from ...store.state.runs import Phase
from ...store.state.test_runs import RunOutcome, TestRun
from ...store.text import listed
from ...store.vcs.history.diffs import tree_of_code
from ..context import Context
from ..land.errors import FailedTests, HeldBack, LandingConflict, WorkChanged
from ..land.land import commit_to_test, land_unattended
from ..land.result import LandingOutcome
from ..review.testing import base_code, check_status, run_tests
from .blame import Fault, base_is_green, judge_failure, look_at_red_base
from .setbacks import Setbacks
from .sharing import Sharing, TurnTaken
from .unattended import Log, Unattended

_TURN_POLL_SECONDS = 2


def finish(context: Context, log: Log, snapshot: Snapshot, job: QueueJob) -> None:
    """Take the task as far as its tests allow. If the work or its base changes meanwhile, the runner calls again."""
    finisher = _Finisher(context, log, job)
    if not snapshot.profile.queue_lands:
        if finisher.passing_check(snapshot):
            look_at_red_base(context, snapshot, job.task)
        return
    while finisher.is_wanted():
        try:
            with Sharing(context, log).landing(snapshot, job.task):
                finisher.test_and_land()
        except TurnTaken:
            time.sleep(_TURN_POLL_SECONDS)
        else:
            return


class _Finisher:
    def __init__(self, context: Context, log: Log, job: QueueJob) -> None:
        self._context, self._log, self._job, self._task = context, log, job, job.task
        self._ledger, self._setbacks = LedgerFile(context.project), Setbacks(context, log)

    def is_wanted(self) -> bool:
        """Say whether the task should still land. Tests take long, and the user may have stepped in since."""
        ledger, run = self._ledger.read(), self._context.runs.get(self._task)
        lands = self._context.reader.read_tasks_only().profile.queue_lands and ledger.runner.pid is not None
        in_place = self._context.project.data_git.branch() == ledger.terms.tasks_branch
        return lands and in_place and self._task in ledger.jobs and run is not None and run.phase is Phase.TO_REVIEW

    def test_and_land(self) -> None:
        context, job, snapshot = self._context, self._job, self._context.reader.read()
        base = ""
        try:
            check = self.passing_check(snapshot, commit_to_test(context, self._task))
            base = base_code(snapshot, self._task)
            if check and self.is_wanted():
                landing = land_unattended(context, Unattended(self._log), self._task, tree=check.tree)
                if landing.outcome is LandingOutcome.LANDED:
                    self._ledger.change(
                        lambda old: base_is_green(old.with_job(job.task, ending=Ending.LANDED, ended_at=time.time()))
                    )
                else:  # A pull request leaves the base as it was.
                    look_at_red_base(context, snapshot, self._task)
        except HeldBack as held:
            if held.advice and job.retries < snapshot.profile.queue_retries:
                self._setbacks.send_back(snapshot, job, str(held), held.advice)
            else:
                self._setbacks.end(snapshot, job, Ending.HELD, str(held))
        except LandingConflict as conflict:
            cause = f"it conflicts with {conflict.base} in {listed(conflict.paths, 5)}"
            self._setbacks.send_back(snapshot, job, cause, conflict.advice)
        except FailedTests:
            # The base has moved since the pass. The next step tests the new merge again, and judges the two results.
            failed_on = self._code(commit_to_test(context, self._task))
            if base == base_code(snapshot, self._task):  # Otherwise some other merge failed.
                self._ledger.change_job(self._task, failed_on=failed_on)
        except WorkChanged:
            Reviews(context.project).change(self._task, lambda old: replace(old, check=None))

    def passing_check(self, snapshot: Snapshot, commit: str = "") -> WorkCheck | None:
        """Test the work merged with its base, and return the result if it may go on. Otherwise deal with it."""
        context, job, setbacks = self._context, self._job, self._setbacks
        earlier = check_status(context, snapshot, self._task)
        # A failure that came while no runner looked counts too.
        failed_on = self._code(earlier.check.commit) if earlier.check and earlier.failed else job.failed_on
        check = run_tests(context, snapshot, self._task, commit)
        if check.run.outcome in (RunOutcome.ERROR, RunOutcome.UNTRUSTED):
            raise Refused(f"its work could not be tested: {check.run.cause}")
        if check.run.outcome is RunOutcome.CONFLICT:
            setbacks.send_back(snapshot, job, check.run.cause, check.advice)
        elif check.run.outcome is RunOutcome.FAILED:
            self._deal_with_failure(snapshot, check)
        elif failed_on and failed_on == self._code(check.commit):
            self._hold_as_flaky(snapshot, "its tests failed, and later passed with nothing changed", ())
        else:
            self._ledger.change_job(self._task, failed_on="")
            setbacks.succeeded()
            return check
        return None

    def _deal_with_failure(self, snapshot: Snapshot, check: WorkCheck) -> None:
        if check.base != base_code(snapshot, self._task):
            return  # The base may have been mended meanwhile, so the next step starts afresh.
        match judge_failure(self._context, snapshot, self._task, check.commit):
            case Fault.WORK:
                self._ledger.change_job(self._task, failed_on=self._code(check.commit))
                self._setbacks.send_back(snapshot, self._job, check.run.cause, check.advice, check.run.lines)
            case Fault.BASE:
                # The result says nothing of the work, so neither its card nor a later pass may go by it.
                unknown = replace(check, run=TestRun(RunOutcome.ERROR, "its base fails the tests by itself"), advice="")
                Reviews(self._context.project).change(self._task, lambda old: replace(old, check=unknown))
                self._ledger.change_job(self._task, waits_for_base=True, failed_on="")
            case Fault.FLAKY_WORK:
                self._hold_as_flaky(snapshot, "its tests failed, and passed when tried again", check.run.lines)
            case Fault.FLAKY_BASE:
                self._hold_as_flaky(
                    snapshot, "its tests failed, and its base alone both failed and passed", check.run.lines
                )

    def _hold_as_flaky(self, snapshot: Snapshot, reason: str, output: tuple[str, ...]) -> None:
        self._setbacks.end(snapshot, self._job, Ending.FLAKY, reason, output)

    def _code(self, commit: str) -> str:
        return tree_of_code(self._context.project.git, commit) if commit else ""
