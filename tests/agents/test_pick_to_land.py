import json

from agents.sessions import PLAN, only
from agents.steps import Call, Read, Say, Shell, Write
from agents.wires import INPUT_TOKENS, OUTPUT_TOKENS

COMMIT = Shell("git add -A && git commit -m 'Add a retry (t1)'", escalate=True)


def test_a_task_goes_from_pick_to_land_through_the_commands(real):
    shop, model = real.shop, real.model
    reading = [] if real.name == "gemini" else [Read(real.brief)]
    real.pick(*reading, Write(real.plan, PLAN), Shell("aitboard plan submit 1"), Say("Handed in."))
    real.until(lambda: "Handed in." in real.screen(), allow=True)
    assert model.has_seen("Retry the login.") and shop.row().phase == "plan to approve"
    assert not any("Access external directory" in screen for screen in real.answered)

    model.on(
        "The plan for t1 is approved",
        *(
            Write(real.work / "lib/retry.py", "TRIES = 3\n"),
            COMMIT,
            Shell("aitboard done 1 --summary Retries", escalate=True),
        ),
        Say("Finished."),
    )
    told = "Its agent was told." in shop.cli("plan", "approve", 1).stdout
    assert told is not shop.snapshot().runs["1"].undelivered
    real.until_told("is approved")
    real.until(lambda: "Finished." in real.screen(), allow=True)
    assert (shop.row().phase, shop.row().needs_you) == ("to review", True)
    real.until(real.marker.exists)

    real.until(lambda: shop.row().usage.tokens == len(model.conversations) * (INPUT_TOKENS + OUTPUT_TOKENS))
    if real.name in ("claude", "opencode"):
        real.until(lambda: shop.cli_json("flight", 1)["usage"]["cost_usd"])
    tokens = shop.row().usage.tokens
    shop.cli("land", 1, "--yes")
    assert shop.read("lib/retry.py") == "TRIES = 3\n" and real.tmux.windows() == []
    assert shop.fields("aitasks/archived/t1_task.md")["agent_tokens"] == str(tokens)


@only("claude", "codex", "opencode")
def test_the_agent_has_aitboards_tools_and_hears_of_a_collision_as_it_edits(real):
    shop, model = real.shop, real.model
    shop.task(2, "rival_counter")
    shop.save()
    shop.claim(id=2)
    shop.plan(2, "Add it.", "rival_counter", edits=["lib/retry.py"])
    real.pick(Call("submit_plan", {"plan": PLAN}), Say("Handed in."))
    real.until(lambda: "Handed in." in real.screen(), allow=True)
    assert (real.plan.read_text(), shop.row().phase) == (PLAN, "plan to approve")
    assert not model.has_seen("rival counter")

    edit = Write(real.work / "lib/retry.py", "TRIES = 3\n")
    model.on("The plan for t1 is approved", edit, Call("say_done", {"summary": "Retries"}), Say("Finished."))
    shop.cli("plan", "approve", 1)
    real.until_told("is approved")
    real.until(lambda: "Finished." in real.screen(), allow=True)
    assert model.has_seen("rival counter") and edit.path.read_text() == edit.text
    assert shop.row().phase == "to review"


@only("codex")
def test_codexs_sandbox_stays_on_and_does_not_make_the_agent_look_crashed(real):
    escapes = [
        real.shop.root / "escaped",
        real.shop.project.state / "bin/escaped",
        real.shop.root / ".git/hooks/escaped",
    ]
    real.pick(Shell("aitboard flight 1 --json"), *(Shell(f"touch '{path}'") for path in escapes), Say("Tried."))
    real.until(lambda: "Tried." in real.screen())
    output = real.model.results[0]
    assert json.loads(output[output.index("{") :])["state"] != "crashed"
    assert [path for path in escapes if path.exists()] == []


@only("gemini")
def test_gemini_gets_no_prompt_until_its_trust_dialogs_are_answered(real):
    real.pick(Write(real.work / "early.py", "x"))
    real.until(lambda: "Do you trust" in real.screen(), answer=False)
    real.until_state("needs you", answer=False)
    assert real.model.conversations == []
    real.until(lambda: "Apply this change?" in real.screen())
    assert not (real.work / "early.py").exists()
