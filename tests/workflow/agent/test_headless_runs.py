import json
import os
import shlex

import pytest

from aitboard.store.errors import Refused
from aitboard.store.state.agent_records import Usage
from aitboard.workflow.agent.choosing import choose_agent
from aitboard.workflow.agent.headless import Reply, run_read_only
from aitboard.workflow.agent.news import pass_on, post
from aitboard.workflow.agent.panes import ClaimReader
from support.scripts import ScriptAgent, use_agent
from support.waiting import wait_for

USAGE = {"input_tokens": 100, "output_tokens": 10}
# The hook of the real program names the conversation in the same way.
NAME_THE_CONVERSATION = """echo '{"session_id": "first"}' > "${AITBOARD_BRIEF%/*}/prompt.json" """


def printing(*events):
    return "\n".join(f"echo {shlex.quote(json.dumps(event))}" for event in events)


def answering(text, **result):
    said = {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}
    return printing(said, {"type": "result", "usage": USAGE, "total_cost_usd": 0.5, "result": text, **result})


def install_claude(monkeypatch, folder, body):
    agent = ScriptAgent(folder, f'cat >> "$LOG/heard"; echo >> "$LOG/heard"\n{body}', "claude")
    monkeypatch.setenv("PATH", str(agent.path.parent), prepend=os.pathsep)
    return agent


def ask(shop, **options):
    return run_read_only(shop.project, choose_agent(shop.snapshot().settings, shop.root), "Why?", shop.root, **options)


def test_a_read_only_run_returns_the_answer_and_its_usage(shop, monkeypatch, tmp_path):
    agent = install_claude(monkeypatch, tmp_path, answering("It holds."))
    assert (ask(shop), agent.heard) == (Reply("It holds.", Usage(100, 10, 0.5)), ["Why?"])
    assert agent.words[agent.words.index("--tools") + 1] == "Read,Grep,Glob"


def test_the_answer_of_a_command_line_is_what_it_prints(shop, monkeypatch, tmp_path):
    use_agent(monkeypatch, tmp_path, 'echo "$1"; cat "$2"')
    assert ask(shop) == Reply("Why?\nWhy?")


@pytest.mark.parametrize(
    ("body", "timeout", "cause"),
    [
        (answering("No credit", is_error=True), 60, "failed: No credit"),
        ("echo please log in >&2; exit 3", 60, "exited with 3: please log in"),
        ("exec sleep 60", 0.2, "did not answer in 0.2 s"),
    ],
    ids=["an error", "an exit code", "no answer"],
)
def test_a_read_only_run_that_fails_says_why(shop, monkeypatch, tmp_path, body, timeout, cause):
    install_claude(monkeypatch, tmp_path, body)
    with pytest.raises(Refused, match=cause):
        ask(shop, timeout=timeout)


def test_a_headless_agent_is_resumed_with_its_approval_and_with_later_news(shop, monkeypatch, tmp_path):
    hand_in = 'case "$*" in *--resume*) ;; *) aitboard plan submit 1 --file "$AITBOARD_BRIEF" >&2 ;; esac'
    agent = install_claude(monkeypatch, tmp_path, f"{NAME_THE_CONVERSATION}\n{hand_in}\n{answering('Done.')}")
    shop.cli("--profile", "remote", "pick", 1)
    wait_for(lambda: shop.row().has_ended)
    assert (shop.row().state_text, shop.row().phase, agent.words[0]) == ("exited 0", "implementing", "-p")
    assert agent.heard[1:] == ["The plan for t1 is approved. Implement it now."] and "first" in agent.words

    post(shop.context(), "1", "A test fails.")
    reader, snapshot = ClaimReader(), shop.snapshot()
    assert pass_on(shop.context(), snapshot, reader.read(snapshot)[0], reader.panes["1"])
    wait_for(lambda: agent.heard[-1] == "A test fails.")
    assert agent.words[0] == "-p" and "first" in agent.words


def test_a_headless_agent_that_is_refused_a_tool_has_failed_with_that_reason(shop, monkeypatch, tmp_path):
    install_claude(monkeypatch, tmp_path, printing({"subtype": "permission_denied", "tool_name": "Edit"}))
    shop.cli("--profile", "remote", "pick", 1)
    wait_for(lambda: shop.row().has_ended)
    row = shop.cli_json("flight", 1)
    assert (row["state"], row["reason"]) == ("failed", "your settings for claude do not allow Edit without asking")
    assert shop.row().needs_you and "do not allow Edit" in shop.cli("flight").stdout
