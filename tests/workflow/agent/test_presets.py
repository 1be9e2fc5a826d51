import json
import os
import subprocess
import time
import tomllib
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from aitboard.store.errors import Refused
from aitboard.store.state.agent_records import AgentRecord, Usage
from aitboard.workflow.agent.choosing import shell_script
from aitboard.workflow.agent.headless import Turn
from aitboard.workflow.agent.presets.interface import AgentReport, Connections, HookState, Launch
from aitboard.workflow.agent.presets.registry import PROGRAMS
from aitboard.workflow.agent.states import State, preset_state
from aitboard.workflow.agent.usage import begin_record, observe

RULE = "─" * 30
FOOT = "  ╹" + "▀" * 20


@pytest.fixture
def launch(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "OPENCODE_CONFIG_CONTENT"):
        monkeypatch.delenv(name, raising=False)
    brief = write(tmp_path / "it's state/brief.md", "The brief.")
    connections = Connections("aitboard", ["python", "mcp"], ["python", "hook"], [tmp_path / "busy"])
    return Launch(f"Read {brief}.", brief, tmp_path / "plans", tmp_path / "work", "big", "", True, connections)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a") as file:
        file.write(text)
    return path


def log(path, *entries):
    now = datetime.fromtimestamp(time.time() + 1, UTC).isoformat()
    return write(path, "".join(json.dumps({"timestamp": now, **entry}) + "\n" for entry in entries))


@pytest.mark.parametrize(
    ("name", "rows", "draft"),
    [
        ("claude", ["❯ earlier", RULE, "❯\xa0", RULE, "  help"], ""),
        ("claude", [RULE, "❯ one", "  two", RULE], "one\n  two"),
        ("claude", [RULE, "! ", RULE], "!"),
        ("claude", ["❯ earlier", RULE, " Go on?", " ❯ 1. Yes"], None),
        ("codex", ["› earlier", "", RULE, "›", RULE, "  model"], ""),
        ("codex", ["  ⠈  ", "›⠁    ⠂", "     ⢀", "  model"], ""),
        ("codex", ["› one", "  two", "", "  model"], "one\n  two"),
        ("codex", ["› earlier", "", "› 1. Yes", "  2. No"], None),
        ("opencode", ["  ┃ earlier", "", "  ┃", "  ┃" + " " * 25 + "sidebar", "  ┃ Build", FOOT], ""),
        ("opencode", ["  ┃", "  ┃  one", "  ┃", "  ┃ Build", FOOT], "one"),
        ("opencode", ["  ┃ Which?", "  ┃ 1. This", "  ┃"], None),
        ("gemini", [" > earlier", "", " >   Type your message or a path", "", " workspace"], ""),
        ("gemini", [" > one", "   two", "", " workspace"], "one\n   two"),
        ("gemini", [" > earlier", "", "╭──╮", "│ ● 1. Allow │", "╰──╯"], None),
    ],
)
def test_a_preset_tells_an_empty_prompt_from_a_draft_and_from_a_dialog(name, rows, draft):
    box = PROGRAMS[name].prompt_box(rows)
    assert (box and box.draft) == draft


@pytest.mark.parametrize(
    ("reported", "tail", "activity", "state"),
    [
        (HookState.IDLE, ["esc to interrupt; enter to confirm", RULE, "❯ typing", RULE], 100, State.IDLE),
        (HookState.IDLE, ["Keep it?", "❯ No, stop", "  Yes, go on"], 50, State.NEEDS_YOU),
        (HookState.ASKING, ["An unknown dialog"], 100, State.NEEDS_YOU),
        (HookState.ASKING, [RULE, "❯", RULE], 50, State.IDLE),
        (HookState.WORKING, [RULE, "❯", RULE, "esc to interrupt"], 50, State.WORKING),
        (HookState.WORKING, [RULE, "❯ put back", RULE], 50, State.IDLE),
        (HookState.FAILED, [RULE, "❯", RULE], 100, State.FAILED),
    ],
)
def test_events_decide_the_state_and_the_pane_adds_what_fires_none(reported, tail, activity, state):
    assert preset_state(PROGRAMS["claude"], AgentReport(reported, 50), tail, activity, now=100) is state


@pytest.mark.parametrize("name", PROGRAMS)
def test_no_preset_turns_a_check_off_or_writes_to_the_users_home(name, launch, tmp_path):
    calls = [PROGRAMS[name].interactive(launch), PROGRAMS[name].headless(replace(launch, session="earlier"))]
    text = " ".join([*(word for call in calls for word in call.arguments), *map(str, launch.folder.iterdir())])
    unwanted = ("danger", "yolo", "bypass", "--auto", "skip-trust", "--trust", "approval", "allowed", "notify=")
    assert [word for word in unwanted if word in text] == [] and "earlier" in calls[1].arguments
    assert list(tmp_path.iterdir()) == [launch.folder]


def test_claudes_status_line_reports_the_cost_and_still_shows_the_users_own(launch, tmp_path):
    write(tmp_path / ".claude/settings.json", json.dumps({"statusLine": {"command": "wc -c # mine", "padding": 1}}))
    PROGRAMS["claude"].interactive(launch)
    status = json.loads((launch.folder / "hooks.json").read_text())["statusLine"]
    event = b'{"session_id": "a-1", "cost": {"total_cost_usd": 0.5}}\n'
    shown = subprocess.run(status["command"], shell=True, input=event, capture_output=True).stdout
    kept = (launch.folder / "conversation-a-1.usage.json").read_bytes()
    assert (int(shown), status["padding"], kept) == (len(event), 1, event)


def test_a_resumed_conversation_is_not_counted_twice_and_a_fresh_one_adds_up(launch, tmp_path):
    def spend(transcript, id):
        message = {"id": id, "usage": {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5}}
        log(transcript, *[{"type": "assistant", "message": message}] * 2, {"type": "assistant", "message": "odd"})
        prompt = {"session_id": transcript.stem, "transcript_path": str(transcript)}
        (launch.folder / "prompt.json").write_text(json.dumps(prompt))

    record = AgentRecord("claude", "work")
    assert begin_record(launch.folder, record, resume=True).session == ""
    spend(tmp_path / "one.jsonl", "a")
    (launch.folder / "usage.json").write_text('{"cost": {"total_cost_usd": 0.25}}')
    assert begin_record(launch.folder, record, resume=True).session == "one"
    spend(tmp_path / "one.jsonl", "b")
    assert observe(launch.folder).usage == Usage(200, 10, 0.25)
    (tmp_path / "one.jsonl").unlink()
    assert begin_record(launch.folder, record, resume=True).session == ""
    spend(tmp_path / "two.jsonl", "c")
    assert begin_record(launch.folder, AgentRecord("codex", "work"), resume=True).session == ""
    assert str(observe(launch.folder).usage) == "315 tokens, $0.25"


def codex_settings(launch):
    words = PROGRAMS["codex"].interactive(launch).arguments
    return tomllib.loads("\n".join(words[at + 1] for at, word in enumerate(words) if word == "-c"))


def test_codex_keeps_the_users_writable_folders_and_its_hooks_are_the_same_for_every_task(launch, tmp_path):
    write(tmp_path / ".codex/config.toml", 'sandbox_workspace_write.writable_roots = ["/mine"]')
    settings = codex_settings(launch)
    assert settings["sandbox_workspace_write"]["writable_roots"] == ["/mine", str(launch.plans), f"{tmp_path}/busy"]
    assert settings["hooks"] == codex_settings(replace(launch, brief=tmp_path / "other/brief.md"))["hooks"]
    command = settings["hooks"]["PermissionRequest"][0]["hooks"][0]["command"]
    subprocess.run(command, shell=True, input=b"{}", env={**os.environ, "AITBOARD_BRIEF": str(launch.brief)})
    assert observe(launch.folder).state is HookState.ASKING


def test_without_hooks_codexs_transcript_gives_its_conversation_usage_and_failure(launch, tmp_path):
    begin_record(launch.folder, AgentRecord("codex", "work", "Work on task t1."), resume=False)
    day = tmp_path / ".codex/sessions" / time.strftime("%Y/%m/%d")
    total = {"total_token_usage": {"input_tokens": 70, "output_tokens": 7}}
    for id in ("1", "12"):
        events = [
            {"type": "message", "text": f"Work on task t{id}."},
            {"type": "token_count", "info": total},
            {"type": "task_complete", "error": {"message": '{"error": {"message": "No credit"}}'}},
        ]
        entries = [{"type": "event_msg", "payload": event} for event in events]
        path = log(day / f"{id}.jsonl", {"type": "session_meta", "payload": {"id": id, "cwd": "work"}}, *entries)
        os.utime(path, (time.time() + 1,) * 2)
    seen = observe(launch.folder)
    assert (seen.session, seen.state, seen.reason, seen.usage) == ("1", HookState.FAILED, "No credit", Usage(70, 7))


def test_opencode_adds_to_settings_that_the_user_passes_in_the_environment(launch, monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"plugin": ["mine"], "theme": "dark"}')
    settings = json.loads(PROGRAMS["opencode"].interactive(launch).environment["OPENCODE_CONFIG_CONTENT"])
    assert (settings["theme"], settings["plugin"][0], len(settings["plugin"])) == ("dark", "mine", 2)
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", "{broken")
    with pytest.raises(Refused, match="OPENCODE_CONFIG_CONTENT is not a plain JSON object"):
        PROGRAMS["opencode"].interactive(launch)


def test_geminis_prompt_holds_the_brief_and_is_typed_wherever_it_can_be(launch):
    typed, passed = (PROGRAMS["gemini"].interactive(replace(launch, can_type=can)) for can in (True, False))
    assert typed.arguments == ["-m", "big", "--include-directories", str(launch.plans)]
    assert typed.opening.endswith("The brief.") and passed.arguments[-2:] == ["-i", typed.opening]


def test_the_answer_of_a_headless_turn_is_what_follows_its_last_tool_call():
    def said(text):
        return {"type": "message", "role": "assistant", "content": text}

    turn, result = Turn(PROGRAMS["gemini"]), {"type": "result", "stats": {"input_tokens": 9, "output_tokens": 1}}
    for event in (said("Let me look."), {"type": "tool_use", "tool_name": "read"}, said("It "), said("holds."), result):
        turn.read(json.dumps(event).encode())
    for noise in (b"Warning: not JSON", b"[]", b'{"type": "result"}'):
        turn.read(noise)
    assert (turn.answer, turn.usage, turn.error) == ("It holds.", Usage(9, 1), "")


@pytest.mark.parametrize(
    "word",
    [
        '"$(cat {brief})"',
        '"$(cat "{brief}")"',
        "\"$(cat '{brief}')\"",
        '"`cat {brief}`"',
        '"$( (cat) < {brief})"',
        '"$(echo ")" > /dev/null)$(cat {brief})"',
    ],
)
def test_a_placeholder_inside_a_substitution_stays_one_word(word, tmp_path):
    brief = write(tmp_path / 'my $(touch ran) "own" */brief.md', "two  words")
    script = shell_script(f'printf "%s|" {word} "{{prompt}}"')
    ran = subprocess.run(["sh", "-c", script, "sh", "a  b", brief], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("two  words|a  b|", "")


def keep_event(launch, command, **event):
    subprocess.run(
        command, shell=True, input=json.dumps(event).encode(), env={**os.environ, "AITBOARD_BRIEF": str(launch.brief)}
    )


def test_claudes_usage_adds_up_across_a_cleared_conversation_and_its_subagents(launch, tmp_path):
    begin_record(launch.folder, AgentRecord("claude", "work"), resume=False)
    PROGRAMS["claude"].interactive(launch)
    settings = json.loads((launch.folder / "hooks.json").read_text())
    for session, cost in (("one", 0.5), ("two", 0.25)):
        facts = {"session_id": session, "transcript_path": str(tmp_path / f"{session}.jsonl")}
        keep_event(launch, settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"], **facts)
        keep_event(launch, settings["statusLine"]["command"], **facts, cost={"total_cost_usd": cost})
        for name in (session, f"{session}/subagents/team/a"):
            message = {"id": name, "usage": {"input_tokens": 10, "output_tokens": 1}}
            log(tmp_path / f"{name}.jsonl", {"type": "assistant", "message": message})
    assert (observe(launch.folder).session, observe(launch.folder).usage) == ("two", Usage(40, 4, 0.75))


def test_codexs_usage_counts_its_subagents_and_no_conversation_of_another_folder(launch, tmp_path):
    begin_record(launch.folder, AgentRecord("codex", "work", own_worktree=True), resume=False)
    spent = {"type": "token_count", "info": {"total_token_usage": {"input_tokens": 10, "output_tokens": 1}}}
    origins = {"first": ("work", None), "cleared": ("work", None), "theirs": ("other", None), "helper": ("x", "first")}
    for later, (id, (folder, parent)) in enumerate(origins.items(), 1):
        meta = {"id": id, "cwd": folder, "source": parent and {"subagent": {"parent_thread_id": parent}}}
        day = tmp_path / ".codex/sessions" / time.strftime("%Y/%m/%d")
        path = log(
            day / f"{id}.jsonl", {"type": "session_meta", "payload": meta}, {"type": "event_msg", "payload": spent}
        )
        os.utime(path, (time.time() + later,) * 2)
    assert (observe(launch.folder).session, observe(launch.folder).usage) == ("cleared", Usage(30, 3))


def test_beside_an_admin_policy_geminis_audit_is_held_by_a_users_policy_or_refused(launch, tmp_path, monkeypatch):
    monkeypatch.setattr("aitboard.workflow.agent.presets.gemini._ADMIN_FOLDER", tmp_path / "etc")
    assert "--policy" not in PROGRAMS["gemini"].read_only("", tmp_path).arguments
    policy = write(tmp_path / "etc/policies/a.toml", '[[rule]]\ntoolName = "glob"\ndecision = "allow"\n')
    ours_then_theirs = ["--policy", str(tmp_path / "read-only.toml"), "--policy", str(tmp_path / ".gemini/policies")]
    assert PROGRAMS["gemini"].read_only("", tmp_path).arguments[-4:] == ours_then_theirs
    write(policy, '[[rule]]\ntoolName = ["run_shell_command"]\ncommandPrefix = "git"\ndecision = "allow"\n')
    with pytest.raises(Refused, match="allows run_shell_command"):
        PROGRAMS["gemini"].read_only("", tmp_path)
