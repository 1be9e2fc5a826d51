from dataclasses import replace

import pytest

from aitboard.store.state import trust
from aitboard.store.state.runs import Phase, Run
from aitboard.workflow.agent import notify
from aitboard.workflow.agent.notify import NeedKind, notify_now, notify_waiting
from aitboard.workflow.agent.panes import Claim, ClaimReader, State
from support.flights import flying
from support.hooks import call_hook, keep_facts_fresh, use_tool
from support.waiting import wait_for

COMMAND = 'echo "$AITBOARD_PROJECT|$AITBOARD_TASK|$AITBOARD_TITLE|$AITBOARD_REASON|$AITBOARD_MESSAGE" >> ../told'


@pytest.fixture
def told(repo):
    """The file that the command writes to."""
    repo.write("aitasks/metadata/project_config.yaml", f"notify_command: '{COMMAND}'\n")
    flying(repo, 1, "README.md")
    trust.trust(repo.project, "notify_command", COMMAND)
    return repo.root.parent / "told"


@pytest.fixture
def see(repo, told, monkeypatch):
    """Shows the notifier one state of t1, and returns the needs that it then told of."""
    needs = []
    monkeypatch.setattr(notify, "notify", lambda snapshot, need: needs.append(need.kind))

    def look(state, phase=Phase.IMPLEMENTING, stored=None, **run):
        needs.clear()
        repo.context().runs.save(replace(Run("1", stored or phase), **run))
        notify_waiting(repo.snapshot(), [Claim("1", "task", state, phase)])
        return list(needs)

    return look


def test_each_need_is_told_once_and_again_only_after_it_cleared(see):
    states = [State.WORKING, State.NEEDS_YOU, State.NEEDS_YOU, State.WORKING, State.NEEDS_YOU, State.CRASHED]
    assert list(map(see, states)) == [[], [NeedKind.QUESTION], [], [], [NeedKind.QUESTION], [NeedKind.FAILED]]


def test_a_second_need_is_told_although_nobody_saw_the_agent_work_in_between(repo, see):
    assert see(State.IDLE, Phase.TO_REVIEW) == [NeedKind.REVIEW]
    assert see(State.IDLE, Phase.TO_REVIEW, news="Two comments.") == [NeedKind.REVIEW]
    assert see(State.NEEDS_YOU) == [NeedKind.QUESTION]
    keep_facts_fresh(repo)
    use_tool(repo.root, "1", "Bash", command="ls")
    assert see(State.NEEDS_YOU) == [NeedKind.QUESTION]


def test_a_board_that_lags_does_not_make_a_need_new_again(see):
    assert see(State.NEEDS_YOU, Phase.SUBMITTED) == [NeedKind.PLAN]
    assert see(State.WORKING, Phase.PLANNING, stored=Phase.SUBMITTED) == []
    assert see(State.NEEDS_YOU, Phase.SUBMITTED) == []


def test_a_step_needs_nobody_only_if_something_will_take_it(repo, see):
    repo.profile(headless="true", queue_lands="true")
    assert see(State.NEEDS_YOU, Phase.SUBMITTED) == []
    assert see(State.IDLE, Phase.TO_REVIEW) == [NeedKind.REVIEW], "no runner is there to land it"


def test_a_changed_command_does_not_run_until_it_is_confirmed(repo, see, told):
    repo.write("aitasks/metadata/project_config.yaml", "notify_command: touch ../told\n")
    assert see(State.NEEDS_YOU) == []
    assert "--trust" in repo.run("status", "--try-notify", code=1).stderr
    assert not told.exists()
    repo.run("status", "--try-notify", "--trust")
    assert told.exists()
    assert see(State.NEEDS_YOU) == [NeedKind.QUESTION]


def test_a_trial_says_why_the_command_failed(repo):
    repo.write("aitasks/metadata/project_config.yaml", "notify_command: echo no display; exit 3\n")
    assert "exited with 3: no display" in repo.run("status", "--try-notify", "--trust", code=1).stderr


def test_an_agent_s_own_event_notifies_with_no_board_open(repo, told):
    repo.context().runs.save(Run("1", Phase.SUBMITTED))
    keep_facts_fresh(repo)
    assert call_hook({"hook_event_name": "Stop", "cwd": str(repo.root)}) == ""
    wait_for(lambda: told.exists() and told.read_text())
    assert told.read_text() == "shop|1|task|plan|t1 has a plan to approve.\n"


def test_an_idle_agent_needs_the_user_only_when_it_has_just_ended_a_turn_in_mid_work(repo, see, monkeypatch):
    assert see(State.IDLE) == []
    monkeypatch.setattr(ClaimReader, "read", lambda self, snapshot: [Claim("1", "", State.IDLE, Phase.IMPLEMENTING)])
    needs = []
    monkeypatch.setattr(notify, "notify", lambda snapshot, need: needs.append(need.kind))
    notify_now(repo.context())
    notify_now(repo.context(), turn_ended="1")
    repo.context().runs.change("1", news="Go on.", undelivered=True)
    notify_now(repo.context(), turn_ended="1")
    assert needs == [NeedKind.IDLE]


def test_status_is_one_line_and_asks_no_remote(repo, told):
    repo.git("remote", "add", "origin", "ext::false")
    flying(repo, 2, "README.md")
    repo.context().runs.save(Run("1", Phase.SUBMITTED))
    run = repo.run("status", env={"GIT_TRACE": str(told)})
    assert run.stdout == "2 in flight · 1 needs you: t1\n"
    assert "ls-remote" not in told.read_text() and "fetch" not in told.read_text()
    assert repo.json("status")["needs_you"] == ["1"]


def test_handing_in_a_plan_and_saying_done_notify_with_no_board_open(shop, holder):
    told = shop.root.parent / "told"
    shop.settings(notify_command="echo $AITBOARD_REASON >> ../told")
    shop.cli("status", "--try-notify", "--trust")
    shop.claim()
    shop.plan(1, "Retry.", edits=["lib/auth.py"])
    shop.cli("plan", "submit", 1)
    wait_for(lambda: "plan" in told.read_text())
    shop.cli("plan", "submit", 1)
    shop.cli("plan", "approve", 1)
    shop.cli("done", 1)
    wait_for(lambda: "review" in told.read_text())
    assert told.read_text().split() == ["trial", "plan", "review"]
