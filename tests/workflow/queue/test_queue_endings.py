"""How a started task stands once someone other than the runner has ended it, and who is needed meanwhile."""

import os
import time

import pytest

from aitboard.store.processes import Process
from aitboard.store.state.queue_ledger import Ending, LedgerFile, QueueJob
from aitboard.store.state.reviews import ReviewRecord, Reviews, WorkCheck
from aitboard.store.state.runs import Phase
from aitboard.store.state.test_runs import RunOutcome, TestRun
from support.queues import Running, rows, run_until_empty, states, use_tests


def started(shop, phase=Phase.TO_REVIEW):
    """Leave t1 as a runner that has since stopped would: claimed, with a commit in its worktree."""
    shop.cli("queue", "add", 1)
    LedgerFile(shop.project).add_job(QueueJob("1", "task", time.time(), claimed=True))
    shop.claim(queued=True)
    shop.worktree(1).commit("Work", {"one": "1\n"})
    shop.context().runs.change("1", phase=phase)


def report(shop):
    groups = shop.cli_json("queue", "report").items()
    return {name: [row["state"] for row in rows] for name, rows in groups if isinstance(rows, list) and rows}


def test_a_task_that_was_archived_without_being_merged_has_not_landed(shop, worker):
    started(shop)
    with Running(shop, until_empty=False) as running:
        running.reaches(t1="to_review")
        shop.cli("archive", 1)
        running.reaches(t1="not_landed")
    assert report(shop) == {"failed": ["not_landed"]}
    assert "aitask/t1_task has commits that were not merged" in shop.cli("queue", "report").stdout


@pytest.mark.parametrize("ending", [("archive", 1), ("update", 1, "--status", "Done")])
def test_a_task_that_was_closed_after_its_work_was_discarded_has_not_landed(shop, ending):
    started(shop)
    shop.cli("abort", 1, "--yes", "--discard")
    shop.cli(*ending)
    assert report(shop) == {"failed": ["not_landed"]}


def test_a_task_that_was_archived_with_its_work_uncommitted_has_not_landed(shop):
    started(shop)
    shop.worktree(1).git("reset", "-q", "HEAD^")
    shop.cli("archive", 1)
    assert rows(shop)["1"].detail == "nothing shows that its work was merged"


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.parametrize("worktree_stays", [False, True])
def test_a_task_that_was_landed_by_hand_has_landed(shop, method, worktree_stays):
    shop.use_profile(land_by=method)
    started(shop)
    if worktree_stays:
        shop.git("worktree", "lock", shop.worktree(1).root)
    shop.cli("land", 1, "--yes")
    assert (report(shop), shop.worktree(1).root.exists()) == ({"landed": ["landed"]}, worktree_stays)


def test_a_task_that_was_merged_with_git_and_then_archived_has_landed(shop):
    started(shop)
    shop.git("merge", "--no-ff", "-m", "Merge the work (t1)", "aitask/t1_task")
    shop.cli("archive", 1)
    assert report(shop) == {"landed": ["landed"]}


@pytest.mark.parametrize("resuming", [False, True])
def test_a_task_that_was_aborted_with_no_runner_has_failed_and_can_be_queued_again(shop, resuming):
    started(shop, Phase.IMPLEMENTING)
    LedgerFile(shop.project).change_job("1", resuming=resuming)
    shop.cli("abort", 1, "--yes")
    assert (report(shop), rows(shop)["1"].detail) == ({"failed": ["failed"]}, "its claim was ended outside the queue")
    assert shop.cli("queue", "add", 1).stdout.startswith("Queued t1.")
    assert states(shop) == {"1": "next"}


def test_a_new_run_does_not_report_what_landed_before_it(shop, worker):
    shop.task(2, body="write two 2")
    use_tests(shop)
    shop.use_profile(headless="true", queue_lands="true")
    shop.cli("queue", "add", 2)
    run_until_empty(shop)
    assert report(shop) == {"landed": ["landed"]}
    assert ("t2" in run_until_empty(shop), report(shop)) == (False, {})


def test_a_new_run_does_not_report_what_was_landed_by_hand_between_runs(shop, worker):
    started(shop)
    shop.cli("land", 1, "--yes")
    assert ("t1" in run_until_empty(shop), report(shop)) == (False, {})


@pytest.mark.parametrize(("phase", "key"), [(Phase.TO_REVIEW, "queue_lands"), (Phase.SUBMITTED, "headless")])
def test_what_a_running_queue_does_by_itself_does_not_need_the_user(shop, phase, key):
    shop.use_profile(name="lunch", **{key: "true"})
    started(shop, phase)
    ledger = LedgerFile(shop.project)

    def needed(**values):
        ledger.set(**values)
        return shop.cli_json("status")["needs_you"]

    assert needed(profile="lunch") == ["1"]
    assert needed(runner=Process.of(os.getpid())) == []
    assert needed(profile="default") == ["1"]
    ledger.change_job("1", ending=Ending.FAILED)
    assert needed(profile="lunch") == ["1"]
    assert needed(jobs={}) == ["1"]


def test_the_listing_goes_by_the_profile_of_the_runner(shop):
    shop.use_profile(name="lunch", queue_lands="true")
    started(shop)
    Reviews(shop.project).change("1", lambda old: ReviewRecord(check=WorkCheck(TestRun(RunOutcome.PASSED))))
    LedgerFile(shop.project).set(runner=Process.of(os.getpid()), profile="lunch")
    assert states(shop) == {"1": "landing"}


def test_a_runner_records_its_profile(shop, worker):
    shop.use_profile(name="lunch", queue_lands="true")
    shop.run("--profile", "lunch", "run", "--until-empty")
    assert LedgerFile(shop.project).read().profile == "lunch"
