import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import support.scripts
from aitboard.store.processes import Process
from aitboard.store.state.edit_log import EditLog
from aitboard.workflow.agent import prompts
from aitboard.workflow.agent.inbox import mark_delivered, waiting_news
from aitboard.workflow.agent.news import Delivery, pass_on, post, tell
from aitboard.workflow.agent.pane_input import close_agent
from aitboard.workflow.agent.panes import ClaimReader, find_panes
from support.askers import Scripted
from support.repos import EMAIL
from support.scripts import ScriptAgent
from support.terminals import TmuxServer
from support.waiting import wait_for

COMMENTS = "Review comments:\n\nlib/auth.py:1: rename it\n    indented"


@pytest.fixture
def boxed(shop, tmp_path, monkeypatch):
    """Picks t1 with a program that looks like Claude Code, and returns what it has heard so far."""
    program = Path(support.scripts.__file__).with_name("boxed_agent.py")
    agent = ScriptAgent(tmp_path, f"export LOG; exec {shlex.join([sys.executable, '-I', str(program)])}", "claude")
    monkeypatch.setenv("PATH", str(agent.path.parent), prepend=os.pathsep)
    monkeypatch.setattr(prompts, "_ENTER_AGAIN_SECONDS", 1)

    def start():
        shop.pick(agent="claude")
        shows(shop, "ry something")
        return lambda: list(map(json.loads, agent.heard))

    return start


def shows(shop, text):
    pane = find_panes(shop.snapshot())["1"]
    wait_for(lambda: text in "\n".join(pane.server.tail(pane.id)))


def told(shop, text):
    post(shop.context(), "1", text)
    return tell(shop.context(), Scripted(), "1").delivery


def passed_on(shop):
    reader, snapshot = ClaimReader(), shop.snapshot()
    return pass_on(shop.context(), snapshot, reader.read(snapshot)[0], reader.panes["1"])


def test_news_waits_behind_a_draft_and_then_arrives_whole_and_in_order(shop, boxed, tmux):
    heard = boxed()
    tmux.run("send-keys", "-l", "half")
    shows(shop, "❯ half")
    assert (told(shop, COMMENTS), told(shop, "A test fails.")) == (Delivery.WAITING, Delivery.WAITING)
    assert "half-typed" in shop.refusal("send", 1, "hello") and shop.row().has_news
    tmux.run("send-keys", "C-u")
    wait_for(lambda: passed_on(shop))
    assert heard() == [f"Act on this message: {COMMENTS}\n\nA test fails."] and not shop.row().has_news


def test_an_unnumbered_dialog_needs_you_and_is_never_answered_by_news(shop, boxed, tmux):
    heard = boxed()
    assert shop.row().state != "needs you"
    tmux.run("send-keys", "C-d")
    wait_for(lambda: shop.row().state == "needs you")
    assert told(shop, "News") is Delivery.WAITING and "dialog" in shop.refusal("send", 1, "hello")
    assert heard() == []


def test_a_colourless_hint_is_no_draft_and_enter_is_pressed_until_the_text_is_submitted(shop, boxed, monkeypatch):
    monkeypatch.setenv("DEAF_TO", "1")
    monkeypatch.setenv("NO_COLOR", "1")
    heard = boxed()
    assert (told(shop, "News"), heard()) == (Delivery.SUBMITTED, ["News"])


def test_text_that_was_typed_but_not_submitted_does_not_count_as_told(shop, boxed, monkeypatch):
    monkeypatch.setenv("DEAF_TO", "99")
    monkeypatch.setattr(prompts, "_ANSWER_SECONDS", 1)
    heard = boxed()
    assert (told(shop, "News"), heard(), shop.row().has_news) == (Delivery.WAITING, [], True)


def test_a_long_message_reaches_a_program_that_reads_lines_as_a_file(shop, agent):
    shop.pick()
    agent.started()
    message = "The tests fail:\n" + "a line of output\n" * 500
    shop.cli("send", 1, message)
    (line,) = wait_for(lambda: agent.heard)
    assert line.startswith("The tests fail:") and Path(line.partition(" is in ")[2]).read_text() == message


def test_the_inbox_keeps_what_is_posted_during_a_delivery_and_repeats_nothing(shop):
    shop.claim()
    context = shop.context()
    EditLog.of_task(str(shop.project.state), "1").leave_note("t2 landed.")
    assert waiting_news(context, "1") == ""
    for text in ("First.", "First."):
        post(context, "1", text)
    typed = waiting_news(context, "1")
    post(context, "1", "Second.")
    mark_delivered(context, "1", typed)
    assert (typed, waiting_news(context, "1")) == ("First.\n\nt2 landed.", "Second.")


@pytest.mark.parametrize(("window", "closed"), [("agent-pick-1", True), ("mine", False)])
def test_an_agent_on_the_tmux_server_of_ait_is_found(shop, window, closed):
    ait = TmuxServer(Path(os.environ["TMUX_TMPDIR"], f"tmux-{os.getuid()}", "ait"))
    start = ["tmux", "-f", os.devnull, "-L", "ait", "new-session", "-d", "-P", "-F", "#{pane_pid}", "-n", window]
    try:
        pid = int(subprocess.run([*start, "cat", "-"], capture_output=True, check=True).stdout)
        shop.task(1, status="Implementing")
        shop.lock(email=EMAIL, process=Process.of(pid))
        assert shop.row().has_pane and shop.row().state in ("working", "idle")
        close_agent(shop.snapshot(), "1")
        assert ait.windows() == ([] if closed else [window])
    finally:
        ait.stop()
