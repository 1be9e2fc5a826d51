"""A process is killed before one of its writes, and `recover` finishes or undoes the step."""

import signal
import subprocess
import sys

import pytest

from support import killer
from support.shops import AUTH, CART, Shop
from support.waiting import wait_for

TASK, ARCHIVED = "aitasks/t1_task.md", "aitasks/archived/t1_task.md"


def run_until(shop, write, *words):
    command = [sys.executable, "-P", killer.__file__, write, *map(str, words)]
    return subprocess.run(command, cwd=shop.root, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def kill_and_recover(shop, write, how, *words):
    run = run_until(shop, write, *words)
    assert run.returncode == -signal.SIGKILL, run.stderr
    assert not shop.snapshot().backlog.problems
    assert "--finish or --undo" in shop.refusal("recover")
    shop.cli("recover", f"--{how}")
    assert "Nothing was interrupted" in shop.cli("recover").stdout
    assert not list(shop.project.common.rglob("index.lock"))
    assert "merging" not in shop.git("worktree", "list")


def ready(shop):
    return ("pick", 1)


def planned(shop):
    shop.go_stale()
    shop.pick("replan")
    shop.plan(1, f"## Evidence review\n- {AUTH}: harmless", edits=[AUTH])
    shop.save()
    return ("plan", "approve", 1)


def implemented(shop):
    shop.pick()
    shop.plan(1, "Retry.")
    shop.save()
    shop.worktree().commit("Retry (t1)", {AUTH: "retry\n"})
    shop.commit("Meanwhile", {CART: "other\n"})
    return ("land", 1)


both_ways = pytest.mark.parametrize("how", ["finish", "undo"])


@both_ways
@pytest.mark.parametrize(
    "write",
    ["update-ref 1", "t1_task.md 1", "index 1", "update-ref 2", "worktree 1", "brief.md 1", "update-ref 3", "1.json 5"],
)
def test_a_claim_that_was_killed(shop, agent, tmux, write, how):
    before = shop.read(TASK)
    kill_and_recover(shop, write, how, *ready(shop))
    assert shop.dirt == ""
    if how == "finish":
        assert (shop.status(), tmux.windows()) == ("Implementing", ["agent-pick-1"])
        assert [shop.locks["1"].process.pid] == agent.started().pids
    else:
        assert (shop.read(TASK), shop.locks, tmux.windows(), shop.worktree().root.exists()) == (before, {}, [], False)


def test_finishing_a_claim_for_the_caller_starts_no_agent(shop, agent, tmux):
    kill_and_recover(shop, "brief.md 1", "finish", "pick", 1, "--no-launch")
    assert (shop.status(), list(shop.locks), tmux.windows()) == ("Implementing", ["1"], [])


@both_ways
def test_a_postponement_that_was_killed(shop, how):
    shop.go_stale()
    kill_and_recover(shop, "update-ref 3", how, "pick", 1, "--answer", "postpone")
    assert (shop.status(), shop.locks, shop.dirt) == ("Postponed" if how == "finish" else "Ready", {}, "")


@both_ways
@pytest.mark.parametrize("write", ["t1_task.md 1", "update-ref 1", "1.json 2"])
def test_an_approval_that_was_killed(shop, agent, write, how):
    words, before = planned(shop), shop.read(TASK)
    kill_and_recover(shop, write, how, *words)
    assert (shop.dirt, shop.status()) == ("", "Implementing")
    if how == "finish":
        assert shop.baseline() != shop.first and "approved" in wait_for(lambda: agent.heard)[0]
    else:
        assert (shop.read(TASK), shop.row().phase) == (before, "planning")


def test_an_agent_that_was_never_told_of_the_approval_is_told(shop, agent):
    run_until(shop, "paste-buffer 1", *planned(shop))
    assert shop.cli("recover").stdout == "t1: Its agent was told.\n"
    assert wait_for(lambda: agent.heard) == ["The plan for t1 is approved. Implement it now."]


@both_ways
@pytest.mark.parametrize("command", [("plan", "approve", "--stop"), ("abort",)], ids=["approve and stop", "abort"])
def test_a_release_that_was_killed_after_the_lock_went(shop, agent, command, how):
    planned(shop)
    before = shop.read(TASK), shop.locks
    kill_and_recover(shop, "forget 1", how, *command, 1)
    assert (shop.status(), shop.locks) == ("Ready", {}) if how == "finish" else (shop.read(TASK), shop.locks) == before


def test_finishing_never_releases_a_lock_that_was_taken_since(shop):
    shop.claim()
    run_until(shop, "forget 1", "abort", 1)
    shop.lock()
    shop.cli("recover", "--finish")
    assert shop.locks["1"].email == "other@example.com"


@both_ways
@pytest.mark.parametrize(
    ("write", "merged"),
    [
        ("merge 2", False),  # The first merge is made in the trial checkout, and leaves nothing to recover.
        ("1.json 2", False),
        *((write, True) for write in ("t1_task.md 2", "p1_task.md 1", "update-ref 2", "update-ref 3", "forget 1")),
    ],
)
def test_a_landing_that_was_killed(shop, agent, tmux, write, merged, how):
    words, before = implemented(shop), shop.read(TASK)
    kill_and_recover(shop, write, how, *words)
    if how == "undo":
        assert (shop.read(TASK), list(shop.locks), shop.dirt) == (before, ["1"], "")
        assert (shop.read("aiplans/p1_task.md"), shop.read(AUTH) == "retry\n") == ("Retry.\n", merged)
        shop.cli(*words)
    assert (shop.read(AUTH), shop.read(CART), shop.status(ARCHIVED)) == ("retry\n", "other\n", "Done")
    assert (shop.locks, shop.dirt, tmux.windows(), shop.git("branch", "--list", "aitask/*")) == ({}, "", [], "")


def test_until_it_is_recovered_no_other_step_touches_the_task(tmp_path, agent):
    shop = Shop.open(tmp_path / "shop", "linked")
    shop.plan(1, "Retry.")
    run_until(shop, "brief.md 1", "pick", 1)
    for call in ("pick", "plan submit", "plan approve", "land", "archive", "abort", "restart"):
        assert "aitboard recover" in shop.refusal(*call.split(), 1)
    assert "aitboard recover" in shop.cli("doctor").stdout
