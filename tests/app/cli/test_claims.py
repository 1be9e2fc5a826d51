"""Picks and locks from a script, and questions on a real terminal."""

import os
import socket

import pytest

from aitboard.store.processes import Process
from support.repos import AITBOARD, EMAIL
from support.scripts import path_with_only
from support.shops import AUTH, dead_process, unchanged


def test_a_question_with_no_terminal_and_no_answer_is_refused_with_nothing_written(shop, agent, tmux):
    shop.go_stale()
    with unchanged(shop):
        assert "--answer proceed, replan or postpone" in shop.refusal("pick", 1)
    assert tmux.windows() == []


def test_no_launch_prints_the_brief_and_nothing_else(holder, shop, tmux):
    shown = shop.go_stale()
    result = shop.cli("pick", 1, "--no-launch", "--answer", "proceed")
    assert result.stdout == (shop.project.state / "agents/1/brief.md").read_text()
    assert (shop.baseline(), tmux.windows()) == (shown, [])


def test_postponing_needs_no_agent(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", path_with_only(tmp_path))
    with unchanged(shop):
        assert "no agent is installed" in shop.refusal("pick", 1, "--answer", "postpone")
    shop.go_stale()
    shop.cli("pick", 1, "--answer", "postpone")
    assert shop.status() == "Postponed"


@pytest.mark.parametrize(("flags", "left"), [([], f"[{AUTH}, typo.py]"), (["--remove-unknown"], f"[{AUTH}]")])
def test_files_that_never_existed_are_kept_by_default(shop, flags, left):
    shop.watching(1, AUTH, "typo.py")
    shop.cli("pick", 1, "--no-launch", "--answer", "proceed", *flags)
    assert shop.fields()["file_references"] == left


@pytest.mark.parametrize("answer", ["proceed", "postpone"])
def test_a_headless_pick_takes_no_answer(shop, agent, answer):
    shop.go_stale()
    assert f"changed {AUTH}" in shop.cli("--profile", "remote", "pick", 1, "--answer", answer).stdout
    assert (shop.status(), shop.baseline()) == ("Implementing", shop.first)
    assert "aitboard plan approve 1" in agent.brief and agent.env["AITBOARD_PROFILE"] == "remote"


def test_a_blocked_task_and_a_parent_say_how_to_answer(shop):
    shop.task(2, depends="[1]")
    shop.task("1_1")
    assert "--yes" in shop.refusal("pick", 2, "--no-launch", "--autonomous")
    assert "children instead: 1_1" in shop.refusal("pick", 1, "--no-launch")
    shop.cli("pick", 2, "--no-launch", "--yes")
    assert "dev@example.com" in shop.refusal("pick", 2, "--no-launch", "--yes")


def test_the_preflight_is_answered_by_a_flag(shop):
    shop.use_profile(parallel_admission="warn")
    shop.task(2, status="Implementing")
    shop.claim()
    shop.plan(1, "Retry.")
    assert shop.cli_json("plan", "submit", 1)["plan"] == "aiplans/p1_task.md"
    with unchanged(shop):
        assert "--preflight" in shop.refusal("plan", "approve", 1)
    shop.cli("plan", "approve", 1, "--preflight", "continue")
    shop.cli("plan", "approve", 1, "--stop")
    assert shop.status() == "Ready"


def test_a_lock_is_taken_checked_listed_and_released(shop, holder):
    head, me = shop.head, Process.of(os.getppid())
    shop.cli("lock", "--check", 1, code=1)
    shop.cli("lock", "t1")
    lines = shop.git("show", "aitask-locks:t1_lock.yaml").split("\n")
    assert lines[:2] + lines[3:] == [
        *("task_id: 1", "locked_by: dev@example.com", f"hostname: {socket.gethostname()}"),
        *(f"pid: {me.pid}", f"pid_starttime: {me.started}", f"pid_starttime_kind: {me.kind}"),
    ]
    assert "dev@example.com" in shop.cli("lock", "--check", 1).stdout
    assert [row["task"] for row in shop.cli_json("lock", "--list")] == ["1"]
    shop.cli("lock", "--unlock", 1)
    assert "was not locked" in shop.cli("lock", "--unlock", 1).stdout
    assert (shop.cli_json("lock", "--check", 1, code=1)["locked"], shop.head, shop.status()) == (False, head, "Ready")


@pytest.mark.parametrize("mode", [[], ["--unlock"]])
def test_anyone_elses_lock_needs_force(shop, holder, mode):
    shop.lock(process=Process.of(os.getppid()))
    assert "other@example.com" in shop.refusal("lock", *mode, 1)
    shop.cli("lock", *mode, 1, "--force")
    assert [lock.email for lock in shop.locks.values()] == ([] if mode else ["dev@example.com"])


@pytest.fixture
def asked(shop, tmux):
    shop.watching(1, AUTH, "typo.py")
    shop.go_stale()
    terminal = tmux.open([*AITBOARD, "pick", "1", "--no-launch"], shop.root)
    terminal.wait_for(f"changed {AUTH}", "1 Proceed — premise still valid", "4 Pick a different task", "Answer 1-6")
    return terminal


def test_on_a_terminal_a_wrong_answer_is_asked_again_and_enter_keeps_the_files(shop, asked):
    shown = shop.head
    asked.press("7", "Enter", "Enter", "1", "Enter")
    asked.wait_for("Answer 1-2:")
    asked.press("Enter")
    asked.wait_for("ENDED 0")
    assert (shop.baseline(), shop.fields()["file_references"]) == (shown, f"[{AUTH}, typo.py]")


@pytest.mark.parametrize("keys", [["4", "Enter"], ["Escape"], ["C-d"]])
def test_on_a_terminal_esc_picks_a_different_task(shop, asked, keys):
    with unchanged(shop):
        asked.press(*keys)
        asked.wait_for("nothing was written.", "ENDED 0")


@pytest.mark.parametrize("flags", [[], ["--yes"]])
def test_landing_keeps_a_copy_of_ignored_files_with_or_without_a_yes(shop, flags):
    shop.commit("Ignore", {".gitignore": ".env\n"})
    shop.claim()
    secret = shop.worktree().write(".env", "secret\n")
    shop.worktree().commit("Work (t1)", {"new.py": "new\n"})
    shop.cli("land", 1, *flags)
    assert (shop.read("new.py"), secret.exists()) == ("new\n", False)
    assert [kept.read_text() for kept in (shop.root / ".git/aitboard-saved").rglob(".env")] == ["secret\n"]


@pytest.mark.parametrize("flags", [[], ["--no-launch"]])
def test_a_pick_takes_back_your_own_claim_whose_holder_is_dead(shop, agent, holder, flags):
    shop.task(1, status="Implementing")
    shop.save()
    shop.lock(email=EMAIL, process=dead_process())
    shop.cli("pick", 1, *flags)
    assert shop.locks["1"].liveness() != "dead"


def test_a_pick_says_when_its_answer_cannot_have_its_effect(shop):
    assert "is not postponed" in shop.cli("pick", 1, "--answer", "postpone", "--no-launch").stderr
    shop.cli("abort", 1)
    shop.go_stale()
    assert "AIT_AGENT_PID" in shop.cli("pick", 1, "--answer", "replan", "--no-launch").stderr


def test_a_plan_committed_in_the_worktree_is_handed_in_and_does_not_hinder_landing(shop):
    shop.claim()
    shop.worktree().plan(1, "First.", edits=["new.py"])
    shop.worktree().commit("Plan and work (t1)", {"new.py": "new\n"})
    shop.cli("plan", "submit", 1)
    shop.cli("plan", "approve", 1)
    shop.cli("land", 1)
    assert "First." in shop.read("aiplans/archived/p1_task.md") and shop.dirt == ""


def test_ending_your_claim_from_another_host_says_that_its_agent_is_out_of_reach(shop):
    shop.task(1, status="Implementing")
    shop.save()
    shop.lock(email=EMAIL, host="laptop")
    with unchanged(shop):
        assert "--yes" in shop.refusal("land", 1)
    said = shop.cli("abort", 1).stdout
    assert "held on laptop" in said and "is stopped" not in said


def test_landing_says_when_the_plan_was_never_approved(shop):
    shop.claim()
    shop.plan(1, "First.", edits=["new.py"])
    assert "a plan that nobody approved" in shop.cli("land", 1).stdout
