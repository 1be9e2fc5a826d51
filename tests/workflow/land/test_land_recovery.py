"""A landing by each method is killed before one of its writes, and is then finished or undone."""

import signal
import subprocess
import sys

import pytest

from aitboard.store.state.runs import Step
from support import killer
from support.landings import BRANCH, Forge, work_on
from support.shops import AUTH, CART

both_ways = pytest.mark.parametrize("how", ["finish", "undo"])


def kill_landing(shop, write):
    command = [sys.executable, "-P", killer.__file__, write, "land", "1", "--commit-changes", "--trust"]
    run = subprocess.run(command, cwd=shop.root, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert run.returncode == -signal.SIGKILL, run.stderr


def ready_to_land(shop, method):
    shop.use_profile(create_worktree="true", land_by=method)
    work_on(shop).write("new.py", "new\n")
    shop.commit("Meanwhile", {CART: "other\n"})


@both_ways
@pytest.mark.parametrize(("method", "write"), [("squash", "merge 2"), ("squash", "1.json 2"), ("rebase", "1.json 2")])
def test_the_work_lands_exactly_once(shop, method, write, how):
    ready_to_land(shop, method)
    kill_landing(shop, write)
    shop.cli("recover", f"--{how}")
    if how == "undo":
        assert (shop.read(AUTH) != "retry\n", shop.worktree().git("status", "--porcelain")) == (True, "?? new.py")
        shop.cli("land", 1, "--commit-changes")
    assert (shop.read(AUTH), shop.read("new.py"), shop.locks, shop.dirt) == ("retry\n", "new\n", {}, "")
    assert shop.git("log", "--format=%s").count("(t1)") == (1 if method == "squash" else 2)
    assert len(shop.git("worktree", "list").splitlines()) == 1


def test_finishing_tests_again_if_the_base_has_gained_code(shop):
    shop.settings(test_command="! test -f broken")
    ready_to_land(shop, "merge")
    kill_landing(shop, "merge 2")
    shop.commit("Break", {"broken": "\n"})
    assert "test_command exited with 1" in shop.refusal("recover", "--finish")
    assert shop.read(AUTH) != "retry\n" and "Nothing was interrupted" in shop.cli("recover").stdout


def test_a_kill_during_the_tests_leaves_the_project_as_it_was(shop):
    shop.settings(test_command="kill -9 $PPID")
    ready_to_land(shop, "merge")
    before = shop.state()
    kill_landing(shop, "no write")
    assert shop.state() == before and "Nothing was interrupted" in shop.cli("recover").stdout


@both_ways
@pytest.mark.parametrize("write", ["push 1", "pull_request.json 1", "1.json 2"])
def test_a_pull_request_is_opened_or_its_branch_taken_back(shop, monkeypatch, write, how):
    forge = Forge(shop, monkeypatch)
    work_on(shop)
    kill_landing(shop, write)
    shop.cli("recover", f"--{how}")
    pushed, in_review = bool(forge.bare.git("branch", "--list", BRANCH)), shop.row().phase == "in review"
    assert pushed == in_review == (how == "finish")


@both_ways
@pytest.mark.parametrize("has_moved", [False, True])
def test_a_landing_that_the_first_release_recorded_is_finished_or_undone(shop, has_moved, how):
    tip, before = work_on(shop).head, shop.head
    detail = {"base": "main", "before": before, "tip": tip, "work": tip, "method": "merge", "drop_ignored": True}
    if has_moved:
        shop.git("merge", "-q", detail.setdefault("after", tip))
    shop.context().runs.change("1", step=Step.LAND, detail=detail)
    shop.cli("recover", f"--{how}")
    assert (shop.read(AUTH) == "retry\n", not shop.locks) == (how == "finish", how == "finish")


def test_an_interrupted_archiving_is_not_undone_on_another_branch(shop):
    work_on(shop)
    kill_landing(shop, "forget 1")
    shop.git("switch", "-qc", "release")
    assert "was begun on main" in shop.refusal("recover", "--undo")
