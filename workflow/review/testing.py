"""The tests that run by themselves once an agent is done, and whether their result still counts."""

import os
import time
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from ...store.errors import Refused, explain
from ...store.processes import Liveness, Process
from ...store.snapshot import Snapshot
from ...store.state import trust
from ...store.state.reviews import CheckState, Reviews, WorkCheck
from ...store.state.runs import Phase
from ...store.state.test_runs import Outcome
from ...store.styled_text import Span, Tone
from ...store.task_work import landing_branch, read_work
from ...store.text import listed
from ...store.vcs.history.diffs import tree_of_code
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.merging.merges import MergeConflict, merged_privately
from ..agent.queue_terms import left_to_the_queue, watched_by_the_queue
from ..background import start_detached
from ..context import Context
from ..land.errors import conflict_advice, failure_advice
from ..worktree import trial
from ..worktree.diffs import task_changes

# Tests that take their process down with them must not be started for ever.
_MOST_ATTEMPTS = 2
_TONES = {
    CheckState.RUNNING: Tone.ACCENT,
    CheckState.PASSED: Tone.GOOD,
    CheckState.FAILED: Tone.BAD,
    CheckState.CONFLICT: Tone.BAD,
    CheckState.ERROR: Tone.WARN,
}


class SuiteStart(StrEnum):
    STARTS = "started"
    NO_COMMAND = "no_command"
    UNTRUSTED = "untrusted"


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
    def state(self) -> CheckState | None:
        """The result, if there is one that still counts."""
        return None if self.check is None or self.stale else self.check.state

    @property
    def failed(self) -> bool:
        return self.state in (CheckState.FAILED, CheckState.CONFLICT)

    @property
    def label(self) -> Span:
        if self.check is None or (self.check.state is CheckState.PASSED and not self.check.command):
            return CheckState.ERROR.value, Tone.MUTED
        if self.stale:
            return "tests stale", Tone.WARN
        return self.check.state.value, _TONES[self.check.state]


def may_test(snapshot: Snapshot) -> SuiteStart:
    """Say whether tests may start with nobody asked."""
    command = snapshot.settings.test_command
    if not command:
        return SuiteStart.NO_COMMAND
    return SuiteStart.STARTS if trust.is_trusted(snapshot.project, "test_command", command) else SuiteStart.UNTRUSTED


def start_tests(snapshot: Snapshot, task: str, attempt: int = 1) -> WorkCheck:
    """Test the task's work in a process of its own. The result of any earlier run is dropped."""
    running = WorkCheck(CheckState.RUNNING, command=snapshot.settings.test_command, at=time.time(), attempt=attempt)

    def started() -> WorkCheck:
        return replace(running, process=start_detached(snapshot, ["review", task, "--test", "--quiet"]))

    # The process starts while the record is locked, so that its result cannot come before this entry.
    return Reviews(snapshot.project).change(task, lambda old: replace(old, check=started())).check or running


def run_tests(context: Context, snapshot: Snapshot, task: str, commit: str = "") -> WorkCheck:
    """Test the task's work merged with its base, which `commit` is if given. A later run's result wins."""
    reviews, me = Reviews(context.project), Process.of(os.getpid())
    running = WorkCheck(CheckState.RUNNING, command=snapshot.settings.test_command, at=time.time(), process=me)
    reviews.change(task, lambda old: old if old.check and old.check.process == me else replace(old, check=running))
    try:
        check = _tested(context, snapshot, task, replace(running, commit=commit))
    except (Refused, OSError) as error:
        check = replace(running, state=CheckState.ERROR, cause=explain(error))
    check = replace(check, at=time.time(), process=Process())
    reviews.change(task, lambda old: replace(old, check=check) if old.check and old.check.process == me else old)
    return check


def _tested(context: Context, snapshot: Snapshot, task: str, running: WorkCheck) -> WorkCheck:
    git, base, work = context.project.git, landing_branch(snapshot, task), read_work(snapshot, task)
    check = replace(running, base=base_code(snapshot, task), tree=(work or task_changes(context, snapshot, task)).tree)
    if work and not check.commit:
        if (tip := git.branch_tip(base) if base else snapshot.head) is None:
            raise Refused(f"there is no base branch {base!r} to test against")
        try:
            check = replace(
                check, commit=merged_privately(git, tip, [] if holds_work(git, tip, work.commit) else [work.commit])
            )
        except MergeConflict as conflict:
            cause = f"it conflicts with {base} in {listed(conflict.paths, 5)}"
            return replace(
                check, state=CheckState.CONFLICT, cause=cause, advice=conflict_advice(task, base, conflict.paths)
            )
    run = (
        trial.run_tests(snapshot, check.commit, [task]) if check.commit else trial.run_tests_in_checkout(snapshot, task)
    )
    check = replace(check, output=run.lines)
    if run.outcome in (Outcome.PASSED, Outcome.NO_COMMAND):
        return replace(check, state=CheckState.PASSED)
    if run.outcome is not Outcome.FAILED:
        return replace(check, state=CheckState.ERROR, cause=run.cause)
    return replace(check, state=CheckState.FAILED, cause=run.cause, advice=failure_advice(task, base, run))


_code_of = lru_cache(maxsize=16)(tree_of_code)


def base_code(snapshot: Snapshot, task: str) -> str:
    """Return the tree of the code that the task lands on. Commits to task files do not change it."""
    git = snapshot.project.git
    tip = git.branch_tip(branch) if (branch := landing_branch(snapshot, task)) else None
    return _code_of(git, tip) if tip else ""


def _was_cut_off(check: WorkCheck) -> bool:
    return check.state is CheckState.RUNNING and check.process.liveness() is Liveness.DEAD


def _last_check(snapshot: Snapshot, task: str) -> WorkCheck | None:
    reviews = Reviews(snapshot.project)
    check = reviews.get(task).check
    # Its process may have written its result and ended just after the first reading.
    return reviews.get(task).check if check and _was_cut_off(check) else check


def check_status(context: Context, snapshot: Snapshot, task: str, tree: str = "") -> CheckStatus:
    """Compare the task's last test run with `tree`, or else with its work as it is now."""
    check = _last_check(snapshot, task)
    if check and _was_cut_off(check):
        return CheckStatus(replace(check, state=CheckState.ERROR, cause="the test run was cut off"))
    if check is None or not check.tree:
        return CheckStatus(check)
    tree = tree or task_changes(context, snapshot, task).tree
    work_changed = (check.tree, check.command) != (tree, snapshot.settings.test_command)
    return CheckStatus(check, work_changed, check.base != base_code(snapshot, task))


def start_missing_tests(snapshot: Snapshot, task: str) -> None:
    """Start the tests of finished work if they never started, or were cut off, as an agent's sandbox may do."""
    check = _last_check(snapshot, task)
    if check is None:
        start_tests(snapshot, task)
    elif _was_cut_off(check) and check.attempt < _MOST_ATTEMPTS:
        start_tests(snapshot, task, check.attempt + 1)


def follow_tests(context: Context, snapshot: Snapshot) -> dict[str, Span]:
    """Return what the card of each task to review says of its tests, and start the runs that are due.

    A landing changes the base of all those tasks at once, so they are tested again one at a time.
    """
    starts = may_test(snapshot) is SuiteStart.STARTS
    watched, landed_by_queue = watched_by_the_queue(snapshot), left_to_the_queue(snapshot)  # The queue tests these.
    statuses: dict[str, CheckStatus] = {}
    for task, run in snapshot.runs.items():
        if run.phase is Phase.TO_REVIEW and not run.step and task in snapshot.in_flight:
            try:
                if starts and task not in watched:
                    start_missing_tests(snapshot, task)
                statuses[task] = check_status(context, snapshot, task)
            except (Refused, OSError) as error:
                statuses[task] = CheckStatus(WorkCheck(CheckState.ERROR, cause=explain(error)))
    due = [task for task, status in statuses.items() if status.base_changed and not status.work_changed]
    due = [task for task in due if task not in landed_by_queue]
    if starts and due and all(status.state is not CheckState.RUNNING for status in statuses.values()):
        statuses[due[0]] = CheckStatus(start_tests(snapshot, due[0]))
    return {task: status.label for task, status in statuses.items()}
