from agents.sessions import OPENING
from agents.steps import Say
from agents.wires import INPUT_TOKENS, OUTPUT_TOKENS


def test_a_restart_after_a_power_cut_resumes_the_conversation_and_its_usage(real):
    shop, model = real.shop, real.model
    real.start_idle("The password is swordfish.")
    real.until(lambda: shop.row().usage)
    real.kill_everything()
    assert shop.row().state == "crashed"

    model.on("Carry on with task t1", Say("Back again."))
    assert "conversation is resumed" in shop.cli("restart", 1).stdout
    real.until(lambda: "Back again." in real.screen())
    assert model.was_told(OPENING) and "swordfish" in str(model.conversations[-1].request)
    real.until_state("idle")
    real.until(lambda: shop.row().usage.tokens == 2 * (INPUT_TOKENS + OUTPUT_TOKENS))
