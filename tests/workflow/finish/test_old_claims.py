"""Claims that are months old: they stay off the cards, and releasing them loses nothing."""

import time

import pytest

from aitboard.checks.admission import report
from aitboard.checks.admission.result import Verdict
from aitboard.store.clock import stamp
from aitboard.store.state.runs import Phase
from aitboard.workflow.finish.old_claims import old_claims, release_old_claims
from support.askers import Scripted, after
from support.flights import admit, flying, lay_out, planned, worktree
from support.gits import lock_text, put_locks

LONG_AGO = time.time() - 120 * 86400


def far_lock(id, at=LONG_AGO):
    return lock_text(id, at=at, host="far").replace("dev@", "gone@")


@pytest.fixture
def shop(repo):
    lay_out(repo)
    planned(repo, 1, "lib/auth.py")
    flying(repo, 2, "lib/auth.py")
    flying(repo, 3, "lib/cart.py", updated_at=stamp(LONG_AGO))
    repo.task(4, status="Postponed")
    repo.commit()
    put_locks(repo, {id: far_lock(id) for id in "249"})
    return repo


def statuses(repo):
    return {id: task.status for id, task in repo.snapshot().backlog.tasks.items()}


def test_old_claims_stay_in_the_verdict_but_put_no_badge_on_a_card(shop):
    admission = admit(shop)
    assert (admission.verdict, report.label(admission)[0]) == (Verdict.CLEAR_CAVEATED, "clear")
    flying(shop, 5, "Makefile", prose="See lib/auth.py.")
    assert report.label(admit(shop))[0] == "≈t5"


def test_a_release_frees_every_old_claim_and_keeps_plans_and_work(shop):
    work = worktree(shop, 2)
    tip = work.commit("Work", {"lib/auth.py": "committed\n"})
    work.write("notes.txt", "untracked\n")
    assert [row["task"] for row in shop.json("release-old", "--yes") if row["released"]] == ["2", "3", "4", "9"]
    assert statuses(shop) == {"1": "Ready", "2": "Ready", "3": "Ready", "4": "Postponed"}
    assert (shop.snapshot().in_flight, set(shop.snapshot().plans)) == ((), {"1", "2", "3"})
    assert (work.head, work.read("notes.txt")) == (tip, "untracked\n")


def test_nothing_is_released_without_an_answer(shop):
    assert "--yes" in shop.run("release-old", code=1).stderr
    assert "t9 " in shop.run("release-old", "--list").stdout
    assert "no old claim on t1" in shop.run("release-old", 1, "--yes", code=1).stderr
    assert shop.snapshot().in_flight == ("2", "3", "4", "9")


def test_a_claim_that_is_renewed_while_the_question_is_open_is_kept(shop):
    asker = Scripted(after(lambda: put_locks(shop, {"2": far_lock(2, at=time.time())}), "yes"))
    result = release_old_claims(shop.context(), asker, ["2"])
    assert (result.released, statuses(shop)["2"]) == ((), "Implementing")
    assert "changed since it was shown" in result.refused[0][1]


def test_work_that_waits_for_review_is_not_offered_for_release(shop):
    shop.context().runs.change("2", phase=Phase.IN_REVIEW)
    assert [claim.task for claim in old_claims(shop.snapshot())] == ["3", "4", "9"]
