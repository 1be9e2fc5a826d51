"""Whose fault a failing test is: the work's, the base's, or nobody's, as the same code passes when tried again."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from ...store.formats.profiles import LandingMethod
from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import Ledger, LedgerFile, RedBase
from ...store.state.test_runs import TestRun
from ...store.task_work import landing_branch
from ...store.vcs.history.index import merge_base
from ..context import Context
from ..review.testing import base_code
from ..worktree import trial

# A base may be red for want of a service or a tool, which no commit shows, so it is tested again this often.
_RETEST_SECONDS = 10 * 60
_OUTPUT_KEPT = 20


class Fault(Enum):
    WORK = auto()
    BASE = auto()
    FLAKY_WORK = auto()
    FLAKY_BASE = auto()


@dataclass(frozen=True, slots=True)
class Blame:
    fault: Fault
    base_run: TestRun


def whose_fault(test_base: Callable[[], TestRun], test_work: Callable[[], TestRun]) -> Blame:
    """Judge work that has failed once. Neither the work nor the base is blamed for a single failure.

    The base is tested between the work's two runs, so that a service which was down for a while fails it too, or
    lets the second run pass.
    """
    base = test_base()
    if not base.passed:
        return Blame(Fault.FLAKY_BASE if test_base().passed else Fault.BASE, base)
    return Blame(Fault.FLAKY_WORK if test_work().passed else Fault.WORK, base)


def judge_failure(context: Context, snapshot: Snapshot, task: str, commit: str) -> Fault:
    """Find out why this commit, which is the task's work merged with its base, failed. A red base is written down."""
    ledger, code = LedgerFile(context.project), base_code(snapshot, task)
    red = ledger.read().red_base
    if red and red.code == code and time.time() < red.tested_at + _RETEST_SECONDS:
        return Fault.BASE
    branch, tip = _base_of(snapshot, task)
    tip = merge_base(context.project.git, tip, commit) or tip  # A remote's base may have moved on.
    blame = whose_fault(
        lambda: trial.run_tests(snapshot, tip, fresh=True),
        lambda: trial.run_tests(snapshot, commit, [task], fresh=True),
    )
    if blame.fault is Fault.BASE:
        output, now = tuple(blame.base_run.lines[-_OUTPUT_KEPT:]), time.time()
        ledger.set(red_base=RedBase(branch, code, blame.base_run.cause, output, now, now + _RETEST_SECONDS))
    else:
        ledger.change(base_is_green)
    return blame.fault


def look_at_red_base(context: Context, snapshot: Snapshot, task: str) -> None:
    """Call it when a task's work has passed. Either that work mends a red base, or the base is green again."""
    ledger = LedgerFile(context.project)
    if ledger.read().red_base and trial.run_tests(snapshot, _base_of(snapshot, task)[1], fresh=True).passed:
        ledger.change(base_is_green)


def base_is_green(ledger: Ledger) -> Ledger:
    return replace(ledger.not_waiting_for_base(), red_base=None)


def retest_when_due(context: Context, snapshot: Snapshot) -> None:
    """Let all the work that waits be tested again once the base has new code, and one task's now and then."""
    ledger = LedgerFile(context.project)
    now, known = time.time(), ledger.read()
    if (first := next((task for task, job in known.jobs.items() if job.waits_for_base), None)) is None:
        return
    if (red := known.red_base) is None or red.code != base_code(snapshot, first):
        ledger.change(Ledger.not_waiting_for_base)
    elif now >= red.retest_at:
        later = replace(red, retest_at=now + _RETEST_SECONDS)
        ledger.change(lambda old: replace(old.with_job(first, waits_for_base=False), red_base=old.red_base and later))


def _base_of(snapshot: Snapshot, task: str) -> tuple[str, str]:
    """Return the name and the tip of what the task's work was merged with. For a pull request that is the remote's."""
    git, branch = snapshot.project.git, landing_branch(snapshot, task)
    by_request = snapshot.profile.queue_lands and snapshot.profile.land_by is LandingMethod.PULL_REQUEST
    if by_request and (tip := git.commit_id(f"refs/remotes/{git.remote()}/{branch}")):
        return f"{git.remote()}/{branch}", tip
    return branch or "the base", (git.branch_tip(branch) if branch else None) or snapshot.head or ""
