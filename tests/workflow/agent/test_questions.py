import os
import signal

import pytest

from aitboard.store.errors import Refused
from aitboard.store.state import trust
from aitboard.store.state.questions import AgentQuestion, Questions
from aitboard.workflow.agent.dialogs import read_dialog
from aitboard.workflow.agent.presets.reports import report_rest
from aitboard.workflow.agent.questions import answer
from aitboard.workflow.finish.abort import abort
from aitboard.workflow.review.done import reported_reason
from support.askers import Scripted
from support.scripts import LISTEN, use_agent
from support.shops import AUTH
from support.waiting import wait_for

DROP = "printf 'Drop the old table? [y/N] '; " + LISTEN.removeprefix("echo ready; ")


def test_a_question_needs_you_and_its_answer_is_typed_to_the_agent(shop, agent):
    shop.pick()
    shop.cli("ask", 1, "Round up?", "--choice", "Up", "--choice", "To even")
    row = shop.cli_json("flight", 1)
    assert (row["state"], row["question"]["text"], row["question"]["choices"]) == (
        "needs you",
        "Round up?",
        ["Up", "To even"],
    )
    assert "asks: Round up?" in shop.cli("flight").stdout
    shop.cli("answer", 1, 2)
    assert "The user answers: To even" in wait_for(lambda: agent.heard)[0]
    assert shop.row().question is None and "no open question" in shop.refusal("answer", 1, "Up")


def test_an_answer_resumes_an_agent_that_has_ended(shop, monkeypatch, tmp_path):
    agent = use_agent(monkeypatch, tmp_path, f'mkdir "$LOG/once" && aitboard ask "Which port?" && exit\n{LISTEN}')
    shop.pick()
    wait_for(lambda: shop.row().has_ended)
    assert (shop.row().state, shop.row().question.text) == ("needs you", "Which port?")
    assert "started again" in shop.cli("answer", 1, "--8080, please").stdout
    assert "Question: Which port?\nAnswer: --8080, please" in agent.started(2).brief


def test_two_questions_are_answered_in_order_and_the_agent_gets_both_answers_at_once(shop, agent):
    shop.pick()
    shop.cli("ask", 1, "How many tries?", "--choice", "2", "--choice", "3")
    shop.cli("ask", 1, "Log them?")
    assert "another question" in shop.cli("answer", 1, 2).stdout and shop.row().question.text == "Log them?"
    shop.cli("answer", 1, "No")
    (heard,) = wait_for(lambda: agent.heard)
    assert "answers: 2" in heard and "answers: No" in heard


def test_answers_outlast_the_claim_and_an_open_question_does_not_haunt_the_next(shop, agent):
    shop.pick()
    shop.cli("ask", 1, "Round up?")
    shop.cli("send", 1, "Yes")
    shop.cli("ask", 1, "In cents?")
    shop.do(abort, "keep")
    shop.pick()
    assert "Round up?\nAnswer: Yes" in agent.started(2).brief and shop.row().question is None


@pytest.mark.parametrize(
    ("reply", "asked"),
    [
        ("I read it.\n\n**Which table?**\n\n- Old\n- New", "**Which table?**\n\n- Old\n- New"),
        ("Why did it fail? A typo.\n\nI go on later.", None),
    ],
)
def test_a_turn_that_ends_with_a_question_in_mid_work_asks_it(shop, monkeypatch, tmp_path, reply, asked):
    use_agent(monkeypatch, tmp_path, "exit")
    shop.pick()
    wait_for(lambda: shop.row().has_ended)
    report_rest(shop.context().runs.agent_folder("1"), reply)
    assert (shop.row().question and shop.row().question.text) == asked


def test_a_question_notifies_once_with_its_words(shop, agent, tmp_path):
    command = f'echo "$AITBOARD_REASON|$AITBOARD_MESSAGE" >> {tmp_path}/told'
    shop.settings(notify_command=command)
    trust.trust(shop.project, "notify_command", command)
    shop.pick()
    shop.cli("ask", 1, "Round\nup?")
    wait_for(lambda: (tmp_path / "told").exists() and (tmp_path / "told").read_text())
    assert (tmp_path / "told").read_text() == "question|The agent of t1 asks: Round up?\n"


def test_a_question_that_cannot_be_used_is_refused(shop):
    assert "not in flight" in shop.refusal("ask", 1, "Why?")
    shop.claim()
    assert "empty" in shop.refusal("ask", 1, " ")
    assert "too many" in shop.refusal("ask", 1, "Which?", *(f"--choice={n}" for n in range(10)))
    shop.cli("ask", 1, code=2)
    assert not Questions(shop.project, "1").all()


def test_an_open_dialog_is_answered_in_its_pane_unless_another_has_replaced_it(shop, monkeypatch, tmp_path):
    agent = use_agent(monkeypatch, tmp_path, DROP)
    shop.pick()
    assert wait_for(lambda: shop.row().question).choices == ("y", "n")
    with pytest.raises(Refused, match="asks something else"):
        answer(shop.context(), Scripted(), "1", "y", AgentQuestion("Keep it? [y/N]", ("y", "n"), dialog=True))
    shop.cli("answer", 1, 2)
    assert wait_for(lambda: agent.heard) == ["n"]


@pytest.mark.parametrize("death", ["killed", "its tmux server died"])
def test_a_dialog_that_nobody_answered_is_kept_and_is_no_crash(shop, monkeypatch, tmp_path, tmux, death):
    agent = use_agent(monkeypatch, tmp_path, f'mkdir "$LOG/once" && {DROP}\n{LISTEN}')
    shop.pick()
    wait_for(lambda: shop.row().question)
    os.kill(agent.pids[0], signal.SIGKILL) if death == "killed" else tmux.stop()
    wait_for(lambda: shop.row().has_ended)
    assert (shop.row().state, shop.row().question.text) == ("needs you", "Drop the old table? [y/N]")
    shop.cli("answer", 1, "Keep it")
    assert "The user answers: Keep it" in agent.started(2).brief and shop.row().question is None


@pytest.mark.parametrize(
    ("rows", "text", "keys"),
    [
        (
            ["1. An old list", "─" * 20, " Bash: rm x", " Go on?", " ❯ 1. Yes", "   2. No", " Esc to cancel"],
            "Go on?",
            {"Yes": ("1",), "No": ("2",)},
        ),
        (
            ["╭" + "─" * 20, "│ Allow it?  │", "│ ● 1. Once │", "│   2. No   │"],
            "Allow it?",
            {"Once": ("1",), "No": ("2",)},
        ),
        (
            ["Keep it?", "  No, stop", "❯ Yes, go on"],
            "Keep it?",
            {"No, stop": ("Up", "Enter"), "Yes, go on": ("Enter",)},
        ),
        (["┃ Permission required", "┃ Allow once   Allow always   Reject"], "Permission required", {}),
    ],
)
def test_a_dialog_gives_its_question_and_the_keys_for_each_choice(rows, text, keys):
    dialog = read_dialog(rows, 0)
    assert (dialog.question.text, dict(zip(dialog.question.choices, dialog.keys, strict=True))) == (text, keys)


def test_nothing_to_change_frees_the_task_for_triage_and_lands_nothing(shop, monkeypatch, tmp_path):
    use_agent(monkeypatch, tmp_path, f"aitboard done 1 --nothing-to-change --summary 'It retries already.'; {LISTEN}")
    shop.pick()
    wait_for(lambda: shop.status() == "Ready" and not shop.locks and not shop.worktree().root.exists())
    assert reported_reason(shop.snapshot(), "1", 0) == "It retries already."
    assert "looks done" in shop.cli("triage").stdout
    assert shop.git("diff", "--name-only", shop.first, "HEAD", "--", "lib") == ""


def test_nothing_to_change_is_refused_without_a_reason_or_with_changes(shop):
    shop.claim()
    assert "say why" in shop.refusal("done", 1, "--nothing-to-change")
    shop.worktree().write(AUTH, "changed\n")
    assert AUTH in shop.refusal("done", 1, "--nothing-to-change", "--summary", "Fine.")
    assert shop.status() == "Implementing"
