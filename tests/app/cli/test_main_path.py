import pytest

from support.scripts import use_agent
from support.shops import AUTH, Shop
from support.waiting import wait_for

WORKER = """
plan=$(sed -n 's/.*write a plan to `\\(.*\\)`\\. Change.*/\\1/p' "$AITBOARD_BRIEF")
printf -- '---\\nedits: [lib/auth.py]\\n---\\nRetry twice.\\n' > "$plan"
aitboard plan submit "$AITBOARD_TASK"
read -r answer
echo retry >> lib/auth.py
git commit -qam "Retry the login (t$AITBOARD_TASK)"
echo "$answer" >> "$LOG/heard"
exec cat
"""


@pytest.mark.parametrize(
    ("folder", "layout", "options"),
    [("shop", "plain", ()), ("my shop.v2 #(x) $(y);", "linked", ()), ("shop", "plain", ("--object-format=sha256",))],
    ids=["plain", "linked in an odd folder", "sha256"],
)
def test_a_task_goes_from_pick_to_archive(tmp_path, monkeypatch, tmux, folder, layout, options):
    shop = Shop.open(tmp_path / folder, layout, *options)
    agent = use_agent(monkeypatch, tmp_path, WORKER)
    shown = shop.go_stale()
    shop.cli("pick", "t1", "--answer", "proceed")
    assert (tmux.windows(), shop.status(), shop.baseline()) == (["agent-pick-1"], "Implementing", shown)
    wait_for(lambda: shop.row().phase == "plan to approve", lambda: tmux.run("capture-pane", "-p"))
    assert "Its agent was told" in shop.cli("plan", "approve", 1).stdout
    assert wait_for(lambda: agent.heard) == ["The plan for t1 is approved. Implement it now."]
    assert shop.cli_json("flight", 1)["changed"] == [AUTH]
    assert "+retry" in shop.cli("land", 1).stdout
    assert shop.read(AUTH).endswith("retry\n")
    assert shop.status("aitasks/archived/t1_task.md") == "Done"
    assert (shop.root / "aiplans/archived/p1_task.md").exists()
    assert (shop.locks, shop.dirt, tmux.windows(), shop.git("branch", "--list", "aitask/*")) == ({}, "", [], "")
    assert not (shop.root / "aiwork").exists()


def test_an_agent_is_started_again_and_the_task_aborted(any_shop, agent, tmux):
    any_shop.cli("pick", 1)
    assert "still running" in any_shop.refusal("restart", 1)
    tmux.run("send-keys", "C-d")
    wait_for(lambda: any_shop.row().state_text == "exited 0")
    any_shop.cli("restart", 1)
    assert any_shop.locks["1"].process.pid == agent.started(2).pids[1]
    assert tmux.windows() == ["agent-pick-1"]
    any_shop.cli("abort", 1)
    assert (any_shop.status(), any_shop.locks, tmux.windows(), any_shop.dirt) == ("Ready", {}, [], "")
    assert "assigned_to" not in any_shop.fields()
    assert not any_shop.worktree().root.exists()


def test_a_task_lands_from_inside_the_worktree_that_goes(any_shop):
    any_shop.claim()
    any_shop.worktree().commit("Retry (t1)", {AUTH: "retry\n"})
    assert any_shop.run("land", 1, cwd=any_shop.worktree().root / "lib").stderr == ""
    assert (any_shop.read(AUTH), any_shop.worktree().root.exists()) == ("retry\n", False)


def test_under_a_headless_profile_the_agent_carries_the_task_through_itself(shop, monkeypatch, tmp_path):
    steps = WORKER.replace("read -r answer", "answer=$(aitboard plan approve 1)")
    agent = use_agent(monkeypatch, tmp_path, steps.replace('echo "$answer"', 'aitboard land 1; echo "$answer"'))
    shop.cli("--profile", "remote", "pick", 1)
    assert wait_for(lambda: agent.heard) == ["The plan of t1 is approved."]
    assert (shop.status("aitasks/archived/t1_task.md"), shop.locks, shop.dirt) == ("Done", {}, "")
