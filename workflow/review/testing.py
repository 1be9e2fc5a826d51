"""The tests that run by themselves once an agent is done, and whether their result still counts."""

import os
import time
from dataclasses import dataclass, replace
from enum import StrEnum

from ...store.errors import Refused, explain
from ...store.snapshot import Snapshot
from ...store.state import trust
from ...store.state.processes import Liveness, Process
from ...store.state.reviews import CheckState, Reviews, WorkCheck
from ...store.state.runs import Phase
from ...store.styled_text import Span, Tone
from ...store.task_work import landing_branch
from ...store.text import listed
from ..background import start_detached
from ..context import Context
from ..lifecycle.changes import task_changes
from ..lifecycle.land_errors import failure_advice
from ..lifecycle.merged_tests import SuiteOutcome, run_merged_tests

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
    stale: bool = False  # The work or the command has changed since.

    @property
    def state(self) -> CheckState | None:
        """The result, if there is one that still counts."""
        return None if self.check is None or self.stale else self.check.state

    @property
    def failed(self) -> bool:
        return self.state in (CheckState.FAILED, CheckState.CONFLICT)

    @property
    def label(self) -> Span:
        if self.stale:
            return "tests stale", Tone.WARN
        if self.check is None or (self.check.state is CheckState.PASSED and not self.check.command):
            return CheckState.ERROR.value, Tone.MUTED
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


def run_tests(context: Context, snapshot: Snapshot, task: str) -> WorkCheck:
    """Test the task's work merged with its base. The result is kept unless a later run has started."""
    reviews, me = Reviews(context.project), Process.of(os.getpid())
    running = WorkCheck(CheckState.RUNNING, command=snapshot.settings.test_command, at=time.time(), process=me)
    reviews.change(task, lambda old: old if old.check and old.check.process == me else replace(old, check=running))
    try:
        check = _tested(context, snapshot, task, running)
    except (Refused, OSError) as error:
        check = replace(running, state=CheckState.ERROR, cause=explain(error))
    check = replace(check, at=time.time(), process=Process())
    reviews.change(task, lambda old: replace(old, check=check) if old.check and old.check.process == me else old)
    return check


def _tested(context: Context, snapshot: Snapshot, task: str, running: WorkCheck) -> WorkCheck:
    tree, base = task_changes(context, snapshot, task).tree, landing_branch(snapshot, task)
    result = run_merged_tests(context, [task])
    check = replace(running, tree=result.trees.get(task, tree), output=tuple(result.lines))
    match result.outcome:
        case SuiteOutcome.PASSED | SuiteOutcome.NO_COMMAND:
            return replace(check, state=CheckState.PASSED)
        case SuiteOutcome.UNTRUSTED:
            return replace(check, state=CheckState.ERROR, cause="test_command is not confirmed in this clone")
        case SuiteOutcome.CONFLICT:
            state, cause = CheckState.CONFLICT, f"it conflicts with {base} in {listed(result.conflicts, 5)}"
        case SuiteOutcome.FAILED:
            state, cause = CheckState.FAILED, f"test_command {result.ending}"
    return replace(check, state=state, cause=cause, advice=failure_advice(task, base, result))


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
    return CheckStatus(check, (check.tree, check.command) != (tree, snapshot.settings.test_command))


def start_missing_tests(snapshot: Snapshot, task: str) -> None:
    """Start the tests of finished work if they never started, or were cut off, as an agent's sandbox may do."""
    check = _last_check(snapshot, task)
    if check is None:
        start_tests(snapshot, task)
    elif _was_cut_off(check) and check.attempt < _MOST_ATTEMPTS:
        start_tests(snapshot, task, check.attempt + 1)


def follow_tests(context: Context, snapshot: Snapshot) -> dict[str, Span]:
    """Return what the card of each task to review says of its tests, and start those that are missing."""
    labels: dict[str, Span] = {}
    for task, run in snapshot.runs.items():
        if run.phase is not Phase.TO_REVIEW or run.step or task not in snapshot.in_flight:
            continue
        try:
            if may_test(snapshot) is SuiteStart.STARTS:
                start_missing_tests(snapshot, task)
            labels[task] = check_status(context, snapshot, task).label
        except (Refused, OSError):
            labels[task] = CheckState.ERROR.value, Tone.WARN
    return labels
