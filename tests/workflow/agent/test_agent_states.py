import os
import shutil
import signal
import sys

import pytest

from aitboard.store.errors import Refused
from aitboard.workflow.agent.panes import ClaimReader, State, live_state
from aitboard.workflow.agent.restart import restart
from aitboard.workflow.finish.abort import abort
from aitboard.workflow.pick.approve import approve, submit
from aitboard.workflow.pick.pick import PickOutcome
from support.repos import AITBOARD
from support.scripts import LISTEN, use_agent
from support.shops import AUTH, unchanged
from support.terminals import Terminal
from support.waiting import wait_for

MENU = ["Do you want to proceed?", "❯ 1. Yes", "  2. No"]


@pytest.mark.parametrize(
    ("tail", "activity", "report", "state"),
    [
        (["compiling"], 99, None, State.WORKING),
        (["> "], 50, None, State.IDLE),
        (["Thinking (esc to interrupt)"], 50, None, State.WORKING),
        (MENU, 99, None, State.NEEDS_YOU),
        (["Overwrite? [y/N] "], 50, None, State.NEEDS_YOU),
        (["Overwrite? [y/N] y", "done"], 50, None, State.IDLE),
        (["Steps:", "1. Read", "2. Write"], 50, None, State.IDLE),
        (["?"], 50, ("asking", 50), State.NEEDS_YOU),
        (["> "], 99, ("idle", 99), State.IDLE),
        (["Interrupted", "> "], 60, ("asking", 50), State.IDLE),
        (["Interrupted", "> "], 50, ("working", 50), State.IDLE),
    ],
)
def test_the_state_comes_from_the_hooks_until_the_pane_says_otherwise(tail, activity, report, state):
    assert live_state(tail, activity, report, now=100) is state


def reaches(shop, text):
    wait_for(lambda: shop.row().state_text == text, shop.row)


def test_a_row_follows_its_agent_from_working_to_its_exit_code(shop, monkeypatch, tmp_path):
    use_agent(monkeypatch, tmp_path, "echo 'esc to interrupt'; read a; echo 'Go on? [y/n]'; read b; exit 5")
    shop.pick()
    reaches(shop, "working")
    shop.cli("send", 1, "next")
    reaches(shop, "needs you")
    assert "--force" in shop.refusal("send", 1, "y")
    shop.cli("send", 1, "y", "--force")
    reaches(shop, "exited 5")
    row = shop.cli_json("flight", 1)
    assert (row["state"], row["exit_code"], row["agent"], row["phase"]) == ("exited", 5, "agent", "planning")
    assert "Go on? [y/n]" in row["tail"] and "has ended" in shop.refusal("send", 1, "hello")


def test_a_submitted_plan_needs_you(shop, agent):
    shop.pick()
    shop.plan(1, "Retry.")
    submit(shop.context(), "1")
    assert shop.row().state is State.NEEDS_YOU


@pytest.mark.parametrize("death", ["killed", "its tmux server died"])
def test_an_agent_that_crashed_is_started_again_by_a_pick(shop, agent, tmux, death):
    shop.pick()
    agent.started()
    os.kill(agent.pids[0], signal.SIGKILL) if death == "killed" else tmux.stop()
    reaches(shop, "crashed")
    with unchanged(shop):
        assert shop.pick("no").outcome is PickOutcome.DECLINED
    shop.pick("yes")
    assert (shop.locks["1"].process.pid, tmux.windows()) == (agent.started(2).pids[1], ["agent-pick-1"])


@pytest.mark.parametrize("lock", [{"host": "laptop"}, {}, None], ids=["another host", "another clone", "no lock"])
def test_a_claim_made_anywhere_else_is_elsewhere(shop, agent, lock):
    shop.task(1, status="Implementing", assigned_to="other@example.com")
    if lock is not None:
        shop.lock(**lock)
    assert shop.row().state is State.ELSEWHERE and shop.row().holder.startswith("other@example.com")
    assert "no agent in tmux here" in shop.refusal("send", 1, "hello")


def test_agents_are_found_again_after_run_state_is_deleted(shop, agent, tmux):
    shop.pick()
    tmux.run("rename-window", "renamed")
    shutil.rmtree(shop.project.state)
    reader = ClaimReader()
    assert [(claim.agent, claim.has_pane) for claim in reader.read(shop.snapshot())] == [("agent", True)]
    shop.plan(1, "Retry.", edits=[AUTH])
    shop.do(approve)
    wait_for(lambda: agent.heard)
    shop.do(abort, "keep")
    assert (tmux.windows(), shop.locks) == ([], {})


def test_the_same_task_of_another_project_is_not_taken_for_this_one(shop, agent, tmux, tmp_path):
    other = type(shop).open(tmp_path / "second/shop")
    other.pick()
    shop.claim()
    assert not shop.row().has_pane
    shop.do(abort, "keep")
    assert tmux.windows() == ["agent-pick-1"]


def test_a_restart_that_fails_leaves_the_claim_to_be_restarted(shop, agent, tmux, monkeypatch):
    shop.pick()
    tmux.stop()
    reaches(shop, "crashed")
    with monkeypatch.context() as broken, pytest.raises(Refused):
        broken.setenv("AITBOARD_TMUX_SOCKET", str(shop.root / AUTH / "socket"))
        shop.do(restart)
    assert (shop.status(), shop.row().state) == ("Implementing", State.CRASHED)
    shop.do(restart)
    agent.started(2)


def test_force_replaces_an_agent_that_runs(shop, agent, tmux):
    shop.pick()
    agent.started()
    shop.do(restart, force=True)
    assert tmux.run("list-panes", "-a", "-F", "#{pane_pid}").split() == [str(agent.started(2).pids[1])]


def test_a_sent_line_arrives_as_typed(shop, agent, tmp_path):
    shop.pick()
    lines = [
        f"$(touch {tmp_path}/ran) #(touch {tmp_path}/ran) #{{pane_id}}",
        "ends;",
        "-help -t",
        "Enter",
        "C-c",
        "日本",
    ]
    for line in [*lines, "a\x1b[2J\x03\nb"]:
        shop.cli("send", 1, line)
    wait_for(lambda: len(agent.heard) > len(lines))
    assert agent.heard == [*lines, "a␛[2J␃␊b"]
    assert not (tmp_path / "ran").exists()


def test_nothing_is_typed_into_the_shell_that_a_task_was_claimed_from(shop, tmux):
    pane = tmux.run("new-session", "-d", "-P", "-F", "#{pane_id}", "-c", shop.root, "sh", "-i").strip()
    terminal = Terminal(tmux, pane)
    terminal.type(f"{sys.executable} -P -m aitboard.app.cli pick 1 --no-launch > /dev/null; echo ENDED $?\n")
    terminal.wait_for("ENDED 0")
    assert str(shop.locks["1"].process.pid) == tmux.run("list-panes", "-F", "#{pane_pid}").strip()
    assert "no agent" in shop.cli("plan", "revise", 1, "$(touch ran)").stdout
    assert "shell" in shop.refusal("send", 1, "touch ran")
    shop.do(abort, "keep")
    assert "touch" not in terminal.screen() and "ENDED 0" in terminal.screen()


def test_jumping_selects_the_agents_window(shop, monkeypatch, tmp_path, tmux):
    agent = use_agent(monkeypatch, tmp_path, LISTEN)
    script = ["sh", "-c", '"$@" pick 1 && "$@" pick 1', "sh", *AITBOARD]
    terminal = tmux.open(script, shop.root)
    terminal.wait_for("ENDED 0")
    assert (tmux.run("display-message", "-p", "#{window_name}").strip(), len(agent.pids)) == ("agent-pick-1", 1)


def test_outside_tmux_jumping_attaches_to_the_agents_session(shop, agent, tmux):
    shop.pick()
    terminal = tmux.open(["env", "-u", "TMUX", "-u", "TMUX_PANE", *AITBOARD, "jump", "1"], shop.root)
    # The outer pane is on the same private server, which tmux allows once TMUX is unset.
    wait_for(lambda: tmux.run("list-clients", "-F", "#{session_name}").strip() == "shop", terminal.screen)
    tmux.run("detach-client", "-s", "=shop")
    terminal.wait_for("ENDED 0")
