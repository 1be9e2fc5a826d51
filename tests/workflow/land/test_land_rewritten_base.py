"""Commits that the base has lost since the pick are no part of the task's work."""

import time

import pytest

from aitboard.store.errors import Refused
from aitboard.store.task_work import read_work
from aitboard.workflow.finish.restore import restore
from aitboard.workflow.land.land import land
from support.askers import after
from support.landings import BRANCH, Forge, subjects, work_on
from support.shops import AUTH, CART, unchanged


def files(shop):
    return sorted(read_work(shop.snapshot(), "1").files)


def drop(shop, commit):
    shop.git("rebase", "-q", "--onto", f"{commit}^", commit)


def a_minute_passes(monkeypatch):
    """Git dates the entries of a reflog by this variable."""
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"@{int(time.time()) + 60} +0000")


def test_after_a_pull_with_rebase_the_pull_request_holds_only_the_tasks_commits(shop, monkeypatch):
    forge = Forge(shop, monkeypatch)
    shop.commit("Not pushed", {"private.py": "mine\n"})
    work_on(shop)
    forge.commit("Theirs", {CART: "other\n"})
    shop.git("pull", "-q", "--rebase", "origin", "main")
    assert files(shop) == [AUTH]
    shop.do(land, "yes")
    assert subjects(forge.bare, f"main..{BRANCH}") == ["Retry (t1)"]


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_after_a_pull_with_rebase_the_work_lands(shop, method):
    shop.use_profile(create_worktree="true", land_by=method)
    shop.add_origin()
    colleague = shop.clone("colleague")
    colleague.commit("Theirs", {CART: "other\n"})
    colleague.git("push", "-q")
    shop.commit("Not pushed", {"private.py": "mine\n"})
    work_on(shop)
    shop.git("pull", "-q", "--rebase", "origin", "main")
    assert shop.cli_json("land", 1)["files"] == [AUTH]
    assert "* Not pushed" not in shop.git("log", "--format=%b")


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_a_commit_that_was_dropped_from_the_base_does_not_come_back(shop, method):
    shop.use_profile(create_worktree="true", land_by=method)
    secret = shop.commit("Oops", {"secret.txt": "key\n"})
    tree = work_on(shop)
    start = tree.git("rev-parse", "HEAD^")
    drop(shop, secret)
    assert files(shop) == [AUTH]
    with unchanged(shop):
        refusal = shop.refusal("land", 1)
    assert "secret.txt" in refusal and f"`git rebase --onto main {start[:10]}`" in refusal
    tree.git("rebase", "-q", "--onto", "main", start)
    shop.do(land, "yes")
    assert (shop.read(AUTH), shop.git("log", "--format=%s", "--", "secret.txt")) == ("retry\n", "")


def test_a_commit_that_is_dropped_while_the_landing_is_under_way_does_not_come_back(shop):
    secret = shop.commit("Oops", {"secret.txt": "key\n"})
    work_on(shop)
    with pytest.raises(Refused, match=r"bring back .*secret\.txt"):
        shop.do(land, after(lambda: drop(shop, secret), "yes"))
    assert not (shop.root / "secret.txt").exists()


def test_a_dropped_commit_that_the_agent_had_merged_is_not_its_work(shop, monkeypatch):
    tree = work_on(shop)
    secret = shop.commit("Oops", {"secret.txt": "key\n"})
    tree.git("merge", "-q", "--no-edit", "main")
    a_minute_passes(monkeypatch)
    shop.git("reset", "-q", "--hard", f"{secret}^")
    assert files(shop) == [AUTH]
    assert "secret.txt" in shop.refusal("land", 1)


def test_work_that_the_base_took_and_lost_is_still_the_tasks(shop, monkeypatch):
    work_on(shop)
    before = shop.head
    shop.git("merge", "-q", "--ff-only", BRANCH)
    a_minute_passes(monkeypatch)
    shop.git("reset", "-q", "--hard", before)
    assert files(shop) == [AUTH]
    shop.do(land, "yes")
    assert shop.read(AUTH) == "retry\n"


def test_work_that_is_restored_after_the_base_lost_it_is_still_the_tasks(shop):
    work_on(shop)
    before = shop.head
    shop.do(land, "yes")
    shop.git("reset", "-q", "--hard", before)
    shop.do(restore, "yes")
    assert files(shop) == [AUTH]
