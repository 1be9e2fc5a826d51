import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from aitboard.store.errors import Refused
from aitboard.store.processes import Process
from aitboard.workflow.agent import launch
from aitboard.workflow.pick.pick import PickOutcome
from support.repos import AITBOARD
from support.scripts import ScriptAgent, path_with_only, script, use_agent
from support.shops import AUTH, CART, Shop, unchanged
from support.waiting import wait_for


@pytest.fixture
def patient(monkeypatch):
    """However loaded the machine is, an agent that fails at once is seen to."""
    monkeypatch.setattr(launch, "_GRACE_SECONDS", 60)


def test_the_agent_runs_in_its_own_window_and_worktree_and_the_lock_names_it(shop, agent, tmux, monkeypatch):
    monkeypatch.setenv("FROM_THE_CALLER", "it's $(kept); #(too)")
    assert shop.pick().outcome is PickOutcome.LAUNCHED
    panes = tmux.run("list-panes", "-a", "-F", "#{session_name} #{window_name} #{pane_pid}").split()
    assert panes == ["shop", "agent-pick-1", str(agent.started().pids[0])]
    assert shop.locks["1"].process == Process.of(agent.pids[0])
    assert (agent.cwd, shop.worktree().git("branch", "--show-current")) == (shop.worktree().root, "aitask/t1_task")
    prompt, brief = agent.words
    assert brief in prompt and "\n" not in prompt
    assert (agent.env["AITBOARD_TASK"], agent.env["AITBOARD_BRIEF"]) == ("1", brief)
    assert agent.env["FROM_THE_CALLER"] == "it's $(kept); #(too)"
    assert (os.listdir(Path(brief).parent), shop.dirt) == (["brief.md"], "")


def test_projects_of_one_name_share_neither_a_session_nor_an_environment(shop, agent, tmux, monkeypatch, tmp_path):
    monkeypatch.setenv("SHOP_KEY", "secret")
    shop.pick()
    assert agent.env["SHOP_KEY"] == "secret" and "SHOP_KEY" not in tmux.run("show-environment", "-g")
    monkeypatch.delenv("SHOP_KEY")
    tmux.run("set-environment", "-g", "THE_SERVERS", "secret")
    Shop.open(tmp_path / "client/shop").pick()
    assert not {"SHOP_KEY", "THE_SERVERS"} & agent.started(2).env.keys() and agent.env["TMUX_PANE"]
    assert tmux.run("list-sessions", "-F", "#{session_windows}").split() == ["1", "1"]


@pytest.mark.parametrize("setting", ["set -g destroy-unattached on", "set -s exit-unattached on"])
def test_an_agent_outlives_a_tmux_that_ends_what_is_unattached(shop, agent, monkeypatch, tmp_path, setting):
    (tmp_path / ".tmux.conf").write_text(f"{setting}\n")
    shutil.copy(Path.home() / ".gitconfig", tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    shop.pick()
    shop.cli("send", 1, "Still there?")
    assert wait_for(lambda: agent.heard) == ["Still there?"]


def test_a_claim_stays_ones_own_when_the_host_is_renamed_but_not_on_another_machine(shop, agent, monkeypatch):
    shop.pick()
    monkeypatch.setattr("socket.gethostname", lambda: "cafe-wifi")
    assert shop.row().has_pane
    with monkeypatch.context() as container:
        container.setenv("AITBOARD_PID_NAMESPACE", "another")
        assert shop.row().state == "elsewhere"
    os.kill(agent.started().pids[0], 9)
    wait_for(lambda: shop.row().state == "crashed")
    shop.cli("restart", 1)
    assert shop.locks["1"].process.pid == agent.started(2).pids[1]


def test_the_agent_keeps_aitboard_on_its_path_when_run_state_is_deleted(shop, agent):
    shop.pick()
    path = agent.env["PATH"]
    assert shutil.which("aitboard", path=path).startswith(str(shop.project.state))
    shutil.rmtree(shop.project.state)
    assert shutil.which("aitboard", path=path)


def test_without_create_worktree_the_agent_works_in_the_checkout(shop, agent):
    shop.use_profile(create_worktree="false")
    shop.pick()
    assert (agent.cwd, shop.git("branch", "--list", "aitask/*")) == (shop.root, "")


def test_a_worktree_is_cut_from_the_base_branch(shop):
    shop.git("branch", "release", shop.first)
    shop.use_profile(create_worktree="true", base_branch="release")
    shop.claim()
    assert shop.worktree().head == shop.first


def test_inside_tmux_the_window_opens_in_the_current_session(shop, agent, tmux):
    shop.settings(tmux={"default_session": "unused"})
    terminal = tmux.open([*AITBOARD, "pick", "1"], shop.root)
    tmux.run("new-session", "-d", "-s", "newer", "cat", "-")
    terminal.wait_for("ENDED 0")
    assert "agent-pick-1" in tmux.run("list-windows", "-t", terminal.pane, "-F", "#{window_name}")


def test_outside_tmux_agents_share_the_session_of_exactly_that_name(shop, agent, tmux, tmp_path):
    shop.settings(tmux={"default_session": f"#(touch {tmp_path}/ran).x;"})
    shop.task(2)
    shop.pick()
    name = tmux.run("list-sessions", "-F", "#{session_name}").strip()
    shop.pick(id=2)
    tmux.run("rename-session", f"{name}-longer")
    shop.task(3)
    shop.pick(id=3)
    sessions = tmux.run("list-sessions", "-F", "#{session_windows}:#{session_name}").splitlines()
    assert sessions == [f"1:{name}", f"2:{name}-longer"]
    assert not (tmp_path / "ran").exists()


def test_picking_a_task_whose_agent_runs_here_starts_no_second_one(shop, agent, tmux):
    shop.pick()
    with unchanged(shop):
        assert shop.pick().outcome is PickOutcome.RUNNING
    assert tmux.windows() == ["agent-pick-1"]


def agent_that_fails(shop, monkeypatch):
    use_agent(monkeypatch, shop.root.parent, "echo please log in; exit 7")
    return "exited with 7: please log in"


def tmux_that_fails(shop, monkeypatch):
    monkeypatch.setenv("PATH", str(script(shop.root.parent / "x/tmux", "echo broken >&2; exit 1").parent), prepend=":")
    return "broken"


def server_that_dies(shop, monkeypatch):
    use_agent(monkeypatch, shop.root.parent, 'tmux -S "$AITBOARD_TMUX_SOCKET" kill-server')
    return "did not start"


def worktree_that_fails(shop, monkeypatch):
    shop.write(".git/worktrees", "a file where git needs a folder")
    return "worktree"


def folder_in_the_way(shop, monkeypatch):
    shop.write(".git/info/exclude", "/aiwork/\n")
    shop.write("aiwork/t1_task/mine.txt", "mine")
    return "already exists"


@pytest.mark.parametrize(
    "fault", [agent_that_fails, tmux_that_fails, server_that_dies, worktree_that_fails, folder_in_the_way]
)
def test_a_failed_launch_undoes_the_claim(shop, agent, tmux, monkeypatch, patient, fault):
    shop.go_stale()
    before = shop.read("aitasks/t1_task.md")
    with (
        monkeypatch.context() as broken,
        pytest.raises(Refused, match=f"{fault(shop, broken)}.*claim on t1 was undone"),
    ):
        shop.pick("proceed")
    assert (shop.read("aitasks/t1_task.md"), shop.locks, shop.dirt, tmux.windows()) == (before, {}, "", [])
    assert (shop.git("branch", "--list", "aitask/*"), shop.snapshot().runs) == ("", {})


@pytest.mark.parametrize(
    ("command", "wanted", "cause"),
    [
        ("", "", "no agent is installed"),
        ("", "codex", "codex is not installed"),
        ("", "hal", "no agent preset"),
        ("missing {prompt}", "", "not an installed program"),
        ("cat 'open", "", "not a command line"),
    ],
)
def test_with_no_agent_the_pick_says_so_before_it_asks_or_claims(shop, monkeypatch, tmp_path, command, wanted, cause):
    shop.go_stale()
    monkeypatch.setenv("PATH", path_with_only(tmp_path, "tmux"))
    monkeypatch.setenv("AITBOARD_AGENT", command)
    with unchanged(shop), pytest.raises(Refused, match=cause):
        shop.pick(agent=wanted)


def test_with_no_tmux_the_agent_runs_in_the_foreground_and_the_task_is_free_to_it(shop, monkeypatch, tmp_path):
    agent = use_agent(monkeypatch, tmp_path, 'aitboard plan submit 1 --file "$2" > "$LOG/heard"; exit 3')
    monkeypatch.setenv("PATH", path_with_only(tmp_path))
    assert "in this terminal" in shop.pick().message
    assert "handed in" in agent.heard[0]
    assert (shop.locks["1"].process.pid, shop.row().state_text) == (agent.pids[0], "exited 3")


def test_with_no_tmux_a_failed_launch_undoes_the_claim_too(shop, monkeypatch, tmp_path, patient):
    agent_that_fails(shop, monkeypatch)
    monkeypatch.setenv("PATH", path_with_only(tmp_path))
    with pytest.raises(Refused, match="exited with 7"):
        shop.pick()
    assert (shop.status(), shop.locks) == ("Ready", {})


def install(monkeypatch, folder, *names):
    agents = [ScriptAgent(folder, name=name) for name in names]
    monkeypatch.setenv("PATH", f"{folder / 'bin'}:{path_with_only(folder, 'tmux')}")
    return agents


@pytest.mark.parametrize(
    ("name", "model_flag", "before_the_prompt"),
    [
        ("claude", "--model", "hooks.json"),
        ("codex", "-m", '"]'),
        ("opencode", "--model", "--prompt"),
    ],
)
def test_a_preset_gets_its_model_and_prompt_as_arguments(
    shop, monkeypatch, tmp_path, name, model_flag, before_the_prompt
):
    (agent,) = install(monkeypatch, tmp_path, name)
    shop.write("aitasks/metadata/codeagent_config.json", json.dumps({"defaults": {"pick": f"{name}/big"}}))
    shop.write(f"aitasks/metadata/models_{name}.json", json.dumps({"models": [{"name": "big", "cli_id": "big-5"}]}))
    shop.pick()
    assert agent.words[:2] == [model_flag, "big-5"]
    assert agent.words[-2].endswith(before_the_prompt) and agent.words[-1].startswith("Work on task t1.")
    flags = " ".join(word for word in agent.words if word.startswith("-"))
    assert not any(word in flags for word in ("danger", "yolo", "permission", "approval", "auto"))


def test_an_agent_that_is_started_again_keeps_its_preset_and_model(shop, monkeypatch, tmp_path):
    claude, opencode = install(monkeypatch, tmp_path, "claude", "opencode")
    shop.cli("pick", 1, "--agent", "opencode/maker/big-5")
    shop.cli("restart", 1, "--force")
    wait_for(lambda: len(opencode.pids) == 2)
    assert (opencode.words[:2], claude.pids) == (["--model", "maker/big-5"], [])


def test_the_first_agent_installed_is_the_default_and_its_hooks_report_its_state(shop, monkeypatch, tmp_path):
    gemini, claude = install(monkeypatch, tmp_path, "gemini", "claude")
    shop.pick()
    hooks = json.loads(Path(claude.words[claude.words.index("--settings") + 1]).read_text())["hooks"]
    assert (list(hooks), gemini.pids) == (
        ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "Stop", "StopFailure"],
        [],
    )
    wait_for(lambda: shop.cli_json("flight", 1)["tail"] == ["ready"])
    for event, state in {"PermissionRequest": "needs you", "Stop": "idle"}.items():
        subprocess.run(hooks[event][0]["hooks"][0]["command"], shell=True, check=True)
        wait_for(lambda state=state: shop.row().state == state)
    assert not (Path.home() / ".claude").exists()


@pytest.mark.parametrize("rest", ["{brief} \"at {brief}\" 'at {brief}'; cat", "$AITBOARD_TASK", "'a;' \\; {brief}"])
def test_a_command_line_may_use_the_shell_and_its_placeholders_stay_text(tmp_path, monkeypatch, rest):
    shop = Shop.open(tmp_path / 'it\'s $(touch ran) "here"')
    agent = ScriptAgent(tmp_path)
    monkeypatch.setenv("AITBOARD_AGENT", f"{shlex.quote(str(agent.path))} {rest}")
    shop.pick()
    brief = agent.env["AITBOARD_BRIEF"]
    assert agent.words == {"{": [brief, f"at {brief}", f"at {brief}"], "$": ["1"], "'": ["a;", ";", brief]}[rest[0]]
    assert not list(tmp_path.rglob("ran"))


def test_an_agent_from_the_projects_settings_is_confirmed_first(shop, tmp_path):
    agent = ScriptAgent(tmp_path)
    shop.settings(agent=agent.command)
    with unchanged(shop), pytest.raises(Refused, match="was not run"):
        shop.pick("no")
    assert agent.pids == []
    shop.pick("yes")
    agent.started()


def test_the_brief_has_the_task_the_evidence_the_conclusions_and_what_others_edit(shop):
    shop.watching(1, AUTH, CART)
    shop.cli("conclusion", "record", "--subject", "Backoff", "--decision", "Linear", "--evidence", AUTH)
    shop.cli("conclusion", "record", "--subject", "Prices", "--decision", "In cents", "--evidence", CART)
    shop.cli("conclusion", "record", "--subject", "Logo", "--decision", "Blue")
    shop.task(2, status="Implementing")
    shop.plan(2, "Edit it.", edits=[CART])
    shop.commit("Clear \x1b[2J the login (t9)", {AUTH: "new\n"})
    brief = shop.claim("proceed").brief.read_text()
    wanted = [
        "Retry the login.",
        f"changed `{AUTH}`: 1 commit: t9",
        "Clear ␛[2J the login",
        "**Prices**: In cents\n  Stands",
        f"**Backoff**: Linear\n  Lapsed; check it before you rely on it (changed since: {AUTH})",
        f"- t2: `{CART}`",
        f"`{shop.root}/aiplans/p1_task.md`",
        "edits:",
        "aitboard plan submit 1",
        "`(t1)`",
    ]
    assert [text for text in wanted if text not in brief] == []
    assert "Logo" not in brief


def test_the_brief_names_the_tests_and_how_to_finish_and_no_file_beyond_the_agents_reach(shop):
    shop.settings(test_command="make check")
    brief = shop.claim().brief.read_text()
    assert "`make check`" in brief and "aitboard done 1 --summary" in brief and f"- Files: `{AUTH}`" in brief
    assert "t1_task.md" not in brief
