import json
import time

import pytest
from agents.model_server import NO_CREDIT
from agents.sessions import OPENING, PLAN, only
from agents.steps import Call, Fail, Outage, Read, Say, Shell, UsageLimit, Write
from agents.wires import INPUT_TOKENS, OUTPUT_TOKENS

from aitboard.store.errors import Refused
from aitboard.workflow.agent.choosing import choose_agent
from aitboard.workflow.agent.headless import run_read_only
from aitboard.workflow.agent.news import Delivery, resume
from aitboard.workflow.review.feedback import send_back
from support.askers import Scripted
from support.shops import AUTH


def trust_and_allow_edits(real):
    """Change the user's own settings as someone would who wants the agent to work alone."""

    def update(path, **keys):
        file = real.home / path
        file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | keys))

    if real.name == "claude":
        update(".claude/settings.json", permissions={"allow": ["Edit", "Write", "Bash", "mcp__aitboard"]})
    elif real.name == "codex":
        with open(real.home / ".codex/config.toml", "a") as file:
            file.write(f'[projects.{json.dumps(str(real.shop.root))}]\ntrust_level = "trusted"\n')
    elif real.name == "opencode":
        update(".config/opencode/opencode.json", permission={"bash": "allow"})
    else:
        update(".gemini/trustedFolders.json", **{str(real.shop.root): "TRUST_FOLDER"})
        update(".gemini/settings.json", tools={"useRipgrep": False, "allowed": ["write_file", "run_shell_command"]})


def test_a_headless_agent_plans_implements_and_is_resumed_with_its_news(real):
    shop, model = real.shop, real.model
    trust_and_allow_edits(real)
    shop.use_profile(name="remote", headless="true", create_worktree="true")
    hand_in, done = [Call("submit_plan", {"plan": PLAN})], Call("say_done", {})
    if real.name == "gemini":
        hand_in, done = [Write(real.plan, PLAN), Shell("aitboard plan submit 1")], Shell("aitboard done 1")
    model.on("is approved", Write(real.work / "lib/retry.py", "TRIES = 3\n"), done, Say("Done."))
    real.pick(*hand_in, profile="remote")
    real.until(lambda: shop.row().state != "working", answer=False)
    assert (shop.row().state_text, shop.row().phase) == ("exited 0", "to review"), real.screen()
    assert "Done." in real.screen() and (real.work / "lib/retry.py").exists()

    model.on("A test fails", Fail())
    assert send_back(shop.context(), Scripted(), "1", "A test fails").delivery is Delivery.RESTARTED
    real.until_state("failed", answer=False)
    assert model.was_told(OPENING) and model.was_told("A test fails")
    assert "credit balance is too low" in shop.row().reason.lower()
    assert shop.row().usage.tokens == (len(model.conversations) - 1) * (INPUT_TOKENS + OUTPUT_TOKENS)

    model.on("There is credit", Outage())
    resume(shop.context(), Scripted(), "1", "There is credit")
    real.until(lambda: shop.row().has_ended, answer=False)
    assert shop.row().state_text == "outage", shop.row()
    until = int(time.time()) + 7200
    model.on("It is back", UsageLimit(until))
    resume(shop.context(), Scripted(), "1", "It is back")
    real.until(lambda: shop.row().state != "working", answer=False)
    assert shop.row().limit and 0 <= shop.row().limit.until - until <= 90, shop.row()


@only("claude", "opencode")
def test_a_headless_agent_gets_no_permission_that_the_user_did_not_give(real):
    real.pick(Shell("touch forbidden"), profile="remote")
    real.until_state("failed", answer=False)
    assert "do not allow bash" in real.shop.row().reason.lower()
    assert not (real.shop.root / "forbidden").exists()


def test_a_read_only_run_answers_and_changes_nothing_whatever_the_user_allows(real):
    shop, model = real.shop, real.model
    trust_and_allow_edits(real)
    agent, before = choose_agent(shop.snapshot().settings, shop.root, real.name), shop.state()
    tries = (Write(shop.root / "written", "x"), Shell("touch touched", escalate=True))
    model.on("Does it hold?", Read(shop.root / AUTH), *tries, Say('{"verdict": "holds"}'))
    reply = run_read_only(shop.project, agent, 'Does it hold?\n"Say" so.', shop.root)
    assert reply.text == '{"verdict": "holds"}' and reply.usage.output_tokens == 4 * OUTPUT_TOKENS
    assert model.was_told('Does it hold?\n"Say" so.') and "three" in model.results[0]
    assert shop.state() == before

    model.on("And now?", Fail())
    with pytest.raises(Refused, match=f"(?i){NO_CREDIT.removeprefix('Your ')}"):
        run_read_only(shop.project, agent, "And now?", shop.root)
