"""The tests that run by themselves once an agent is done, and whether their result still counts."""

import os
import time
from dataclasses import dataclass, replace
from functools import lru_cache

from ...store.errors import Refused, explain
from ...store.processes import Liveness, Process
from ...store.snapshot import Snapshot
from ...store.state.reviews import ReviewRecord, Reviews, WorkCheck
from ...store.state.runs import Phase
from ...store.state.test_runs import RunOutcome, TestRun
from ...store.styled_text import Span, Tone
from ...store.task_work import landing_branch, read_work
from ...store.vcs.history.diffs import tree_of_code
from ..agent.queue_terms import left_to_the_queue, watched_by_the_queue
from ..background import start_detached
from ..context import Context
from ..land.errors import failure_advice
from ..worktree import trial
from ..worktree.diffs import task_changes

# Tests that take their process down with them must not be started for ever.
_MOST_ATTEMPTS = 2
_RUNNING = TestRun(RunOutcome.RUNNING)
_NOT_TESTED = "not tested"
_LABELS: dict[RunOutcome, Span] = {
    RunOutcome.RUNNING: ("testing", Tone.ACCENT),
    RunOutcome.PASSED: ("tests pass", Tone.GOOD),
    RunOutcome.FAILED: ("tests fail", Tone.BAD),
    RunOutcome.CONFLICT: ("merge conflict", Tone.BAD),
    RunOutcome.ERROR: (_NOT_TESTED, Tone.WARN),
}


@dataclass(frozen=True, slots=True)
class CheckStatus:
    """The last test run of a task, as it bears on the work now."""

    check: WorkCheck | None
    work_changed: bool = False  # The work or the command has changed since.
    base_changed: bool = False

    @property
    def stale(self) -> bool:
        return self.work_changed or self.base_changed

    @property
    def outcome(self) -> RunOutcome | None:
        """The result, if there is one that still counts."""
        return None if self.check is None or self.stale else self.check.run.outcome

    @property
    def failed(self) -> bool:
        return self.outcome in (RunOutcome.FAILED, RunOutcome.CONFLICT)

    @property
    def label(self) -> Span:
        if self.check is None or self.check.run.outcome not in _LABELS:
            return _NOT_TESTED, Tone.MUTED
        return ("tests stale", Tone.WARN) if self.stale else _LABELS[self.check.run.outcome]


def start_tests(snapshot: Snapshot, task: str, attempt: int = 1) -> WorkCheck:
    """Test the task's work in a process of its own. The result of any earlier run is dropped."""
    running = WorkCheck(_RUNNING, command=snapshot.settings.test_command, at=time.time(), attempt=attempt)

    def started() -> WorkCheck:
        return replace(running, process=start_detached(snapshot, ["review", task, "--test", "--quiet"]))

    # The process starts while the record is locked, so that its result cannot come before this entry.
    return Reviews(snapshot.project).change(task, lambda old: replace(old, check=started())).check or running


def run_tests(context: Context, snapshot: Snapshot, task: str, commit: str = "") -> WorkCheck:
    """Test the task's work merged with its base, which `commit` is if given. A later run's result wins."""
    reviews, me = Reviews(context.project), Process.of(os.getpid())
    running = WorkCheck(_RUNNING, command=snapshot.settings.test_command, at=time.time(), process=me)
    reviews.change(task, lambda old: old if old.check and old.check.process == me else replace(old, check=running))
    try:
        check = _tested(context, snapshot, task, replace(running, commit=commit))
    except (Refused, OSError) as error:
        check = replace(running, run=TestRun(RunOutcome.ERROR, explain(error)))
    check = replace(check, at=time.time(), process=Process())

    def with_result(old: ReviewRecord) -> ReviewRecord:
        is_mine = old.check is not None and old.check.process == me
        return replace(old, check=replace(check, attempt=old.check.attempt)) if old.check and is_mine else old

    reviews.change(task, with_result)
    return check


def _tested(context: Context, snapshot: Snapshot, task: str, check: WorkCheck) -> WorkCheck:
    base, work = landing_branch(snapshot, task), read_work(snapshot, task)
    check = replace(check, base=base_code(snapshot, task), tree=(work or task_changes(context, snapshot, task)).tree)
    if work is None:
        run = trial.run_tests_in_checkout(snapshot, task)
    elif check.commit:
        run = trial.run_tests(snapshot, check.commit, [task])
    else:
        commit, run = trial.run_tests_on_merge(snapshot, base, [work])
        check = replace(check, commit=commit)
    failed = run.outcome in (RunOutcome.FAILED, RunOutcome.CONFLICT)
    return replace(check, run=run, advice=failure_advice(task, base, run) if failed else "")


_code_of = lru_cache(maxsize=16)(tree_of_code)


def base_code(snapshot: Snapshot, task: str) -> str:
    """Return the tree of the code that the task lands on. Commits to task files do not change it."""
    git = snapshot.project.git
    tip = git.branch_tip(branch) if (branch := landing_branch(snapshot, task)) else None
    return _code_of(git, tip) if tip else ""


def _was_cut_off(check: WorkCheck) -> bool:
    return check.run.outcome is RunOutcome.RUNNING and check.process.liveness() is Liveness.DEAD


def _last_check(snapshot: Snapshot, task: str) -> WorkCheck | None:
    reviews = Reviews(snapshot.project)
    check = reviews.get(task).check
    # Its process may have written its result and ended just after the first reading.
    return reviews.get(task).check if check and _was_cut_off(check) else check


def check_status(context: Context, snapshot: Snapshot, task: str, tree: str = "") -> CheckStatus:
    """Compare the task's last test run with `tree`, or else with its work as it is now."""
    check = _last_check(snapshot, task)
    if check and _was_cut_off(check):
        return CheckStatus(replace(check, run=TestRun(RunOutcome.ERROR, "the test run was cut off")))
    if check is None or not check.tree:
        return CheckStatus(check)
    tree = tree or task_changes(context, snapshot, task).tree
    work_changed = (check.tree, check.command) != (tree, snapshot.settings.test_command)
    return CheckStatus(check, work_changed, check.base != base_code(snapshot, task))


def start_missing_tests(snapshot: Snapshot, task: str) -> None:
    """Start the tests of finished work if they never started, or broke off, as they may in an agent's sandbox."""
    check = _last_check(snapshot, task)
    if check is None:
        start_tests(snapshot, task)
    elif (_was_cut_off(check) or check.run.outcome is RunOutcome.ERROR) and check.attempt < _MOST_ATTEMPTS:
        start_tests(snapshot, task, check.attempt + 1)


def follow_tests(context: Context, snapshot: Snapshot) -> dict[str, Span]:
    """Return what the card of each task to review says of its tests, and start the runs that are due.

    A landing changes the base of all those tasks at once, so they are tested again one at a time.
    """
    starts = trial.why_untested(snapshot) is None
    watched, landed_by_queue = watched_by_the_queue(snapshot), left_to_the_queue(snapshot)  # The queue tests these.
    statuses: dict[str, CheckStatus] = {}
    for task, run in snapshot.runs.items():
        if run.phase is Phase.TO_REVIEW and not run.step and task in snapshot.in_flight:
            try:
                if starts and task not in watched:
                    start_missing_tests(snapshot, task)
                statuses[task] = check_status(context, snapshot, task)
            except (Refused, OSError) as error:
                statuses[task] = CheckStatus(WorkCheck(TestRun(RunOutcome.ERROR, explain(error))))
    due = [task for task, status in statuses.items() if status.base_changed and not status.work_changed]
    due = [task for task in due if task not in landed_by_queue]
    if starts and due and all(status.outcome is not RunOutcome.RUNNING for status in statuses.values()):
        statuses[due[0]] = CheckStatus(start_tests(snapshot, due[0]))
    return {task: status.label for task, status in statuses.items()}
