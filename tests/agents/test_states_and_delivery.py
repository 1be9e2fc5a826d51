import time

from agents.model_server import NO_CREDIT
from agents.sessions import AUTO_MODE, OPENING, only
from agents.steps import Ask, Fail, Hold, Outage, Say, Shell, UsageLimit
from agents.wires import INPUT_TOKENS

from aitboard.workflow.agent.news import Delivery, post, resume, tell
from support.askers import Scripted

COMMENTS = "Review comments:\n\n" + "\n".join(f"lib/auth.py:{line}: rename @this" for line in range(1, 120))


def told(real, text):
    post(real.shop.context(), "1", text)
    return tell(real.shop.context(), Scripted(), "1").delivery


def test_the_state_follows_the_program_and_not_the_words_of_its_replies(real):
    real.start_idle("Permission required: allow once, then press enter to confirm.")

    hold = Hold()
    real.send("Take your time", hold)
    real.until(lambda: real.model.was_told("Take your time"))
    assert real.shop.row().state == "working"
    assert told(real, "Some news") is Delivery.WAITING
    hold.released.set()
    real.until_told("Some news")
    real.until_state("idle")

    real.send("Spend it all", Fail())
    real.until_state("failed")
    row = real.shop.cli_json("flight", 1)
    assert NO_CREDIT.lower().removeprefix("your ") in row["reason"].lower() and real.shop.row().needs_you


def test_the_conversation_and_its_usage_outlast_a_limit_an_outage_a_question_and_a_power_cut(real):
    shop, model, until = real.shop, real.model, int(time.time()) + 7200

    def resumed(text, *steps):
        model.on(text, *steps)
        resume(shop.context(), Scripted(), "1", text)
        real.until_told(text)
        assert model.was_told(OPENING) and "swordfish" in str(model.conversations[-1].request)

    real.start_idle("The password is swordfish.")
    real.send("Spend it all", UsageLimit(until))
    real.until_state("waiting")
    assert shop.row().limit.kind in ("usage limit", "rate limit") and 0 <= shop.row().limit.until - until <= 90

    resumed("The limit is over", Outage())
    real.until(lambda: (limit := shop.row().limit) and limit.kind == "outage")

    resumed("The outage is over", Shell("aitboard ask 'Round up?' --choice Up --choice Down"), Say("Asked."))
    real.until(lambda: "Asked." in real.screen(), allow=True)
    real.until(lambda: (question := shop.row().question) and question.text == "Round up?")
    real.until(lambda: shop.row().usage.input_tokens == 3 * INPUT_TOKENS)
    model.on("The user answers")
    real.kill_everything()
    assert (shop.row().state, shop.row().has_ended) == ("needs you", True)
    assert "conversation is resumed" in shop.cli("answer", 1, 2).stdout
    real.until(lambda: model.was_told("The user answers: Down") and "That is all." in real.screen())
    assert model.was_told(OPENING) and "Asked." in str(model.conversations[-1].request)
    real.until_state("idle")

    real.press("-l", "/new" if real.name == "opencode" else "/clear")
    real.until(lambda: "/new" in real.screen() or "/clear" in real.screen())
    real.press_until_it_changes("Enter", lambda: "That is all." not in real.screen())
    real.until_state("idle")
    real.send("Start afresh", Say("Cleared."))
    real.until(lambda: "Cleared." in real.screen() and shop.row().usage.input_tokens == 5 * INPUT_TOKENS)
    assert not model.was_told(OPENING)


def test_text_goes_only_to_an_empty_prompt_and_arrives_whole(real):
    shop, model = real.shop, real.model
    real.start_idle()
    real.press("-l", "half a thought")
    real.until(lambda: "half a thought" in real.screen())
    assert "half-typed" in shop.refusal("send", 1, "Hello")
    assert told(real, COMMENTS) is Delivery.WAITING
    assert told(real, "A test fails too.") is Delivery.WAITING

    real.press("C-u")
    real.until_told("A test fails too.")
    assert f"{COMMENTS}\n\nA test fails too." in "".join(model.messages[1:])
    assert not model.has_seen("half a thought") and not shop.row().has_news
    real.until_state("idle")

    # Codex offers its question dialog only in plan mode.
    asking = Shell("touch asked", escalate=True) if real.name == "codex" else Ask()
    real.send("Ask me", asking)
    real.until(lambda: "Where shall" in real.screen() or "May I?" in real.screen())
    real.until_state("needs you")
    results = model.results
    assert "dialog" in shop.refusal("send", 1, "Hello")
    assert told(real, "More news") is Delivery.WAITING
    assert (model.results, shop.row().state) == (results, "needs you")

    question, number = shop.row().question, 1 if real.name == "codex" else 2
    assert question.dialog and question.text.startswith(("Where shall", "Would you like to run"))
    shop.cli("answer", 1, number)
    real.until(lambda: model.results != results)
    assert (real.work / "asked").exists() if real.name == "codex" else "Disk" in model.results[-1]


@only("claude")
def test_claudes_unnumbered_dialogs_need_you_and_take_no_text(real):
    real.pick(Shell("touch asked"), Say("Touched."))
    for title in ("Trust this", AUTO_MODE):
        real.until(lambda title=title: title in real.screen(), allow=True, answer=title == AUTO_MODE)
        assert real.shop.row().state == "needs you"
        assert "dialog" in real.shop.refusal("send", 1, "Hello")


@only("claude")
def test_the_prompt_that_esc_puts_back_is_a_draft(real):
    real.start_idle()
    real.send("Take your time", Hold())
    real.until(lambda: real.model.was_told("Take your time"))
    real.press("Escape")
    real.until_state("idle")
    assert told(real, "Some news") is Delivery.WAITING
    assert not real.model.has_seen("Some news")
