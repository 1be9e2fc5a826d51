"""The settings that docs/agents.md tells a user to add are read from that page, and tried on the real programs."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from agents.sessions import PLAN, only
from agents.steps import Ask, Call, Say, Write

PAGE = (Path(__file__).parents[2] / "docs/agents.md").read_text("utf-8")
HEADS = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "opencode": "OpenCode"}
# Started by these lines, a program gets nothing from its preset. Gemini's preset connects nothing anyway.
PLAIN_STARTS = {"claude": "claude {prompt}", "codex": "codex {prompt}", "opencode": "opencode --prompt {prompt}"}


def follow_the_manual(real):
    section = re.split(r"\n\*\*|\n## ", PAGE.partition(f"**{HEADS[real.name]}.**")[2])[0]
    hook = json.dumps(real.shop.cli("mcp", "--print-hook").stdout.strip())
    for command in re.findall(r"Run `(.+?)`", section):
        subprocess.run(shlex.split(command), cwd=real.home, check=True, timeout=60)
    blocks = re.findall(r"```(\w+)\n(.*?)```", section, re.S)
    for name, (language, block) in zip(re.findall(r"`~/(.+?)`", section), blocks, strict=True):
        file, block = real.home / name, block.replace('"HOOK"', hook)
        file.parent.mkdir(exist_ok=True)
        before = file.read_text() if file.exists() else ""
        file.write_text(json.dumps(json.loads(before) | json.loads(block)) if language == "json" else before + block)


def test_an_agent_that_was_set_up_by_hand_has_the_tools_and_the_warnings(real, monkeypatch):
    shop = real.shop
    shop.task(2)
    shop.save()
    shop.claim(id=2)
    shop.plan(2, "Count the tries in lib/retry.py.", edits=["lib/retry.py"])
    follow_the_manual(real)
    if real.name in PLAIN_STARTS:
        monkeypatch.setenv("AITBOARD_AGENT", PLAIN_STARTS[real.name])
    edit = Write(real.work / "lib/retry.py", "TRIES = 3\n")
    real.pick(edit, Call("submit_plan", {"plan": PLAN}), Say("Handed in."))
    real.until(lambda: "Handed in." in real.screen(), allow=True)
    assert real.model.has_seen("plans to change lib/retry.py. Why: its plan says: Count the tries")
    assert (edit.path.read_text(), real.plan.read_text()) == (edit.text, PLAN)


@only("claude", "codex", "opencode")
def test_with_no_board_open_the_user_hears_of_a_turn_that_ends_in_mid_work_and_of_a_question(real):
    told = real.home / "told"
    real.shop.write("aitasks/metadata/userconfig.yaml", f"notify_command: echo $AITBOARD_REASON >> '{told}'\n")
    real.shop.cli("status", "--try-notify", "--trust")
    real.start_idle()  # A program may show a notice of its own after its first turn, which counts as a question.
    real.until(lambda: len(told.read_text().split()) > 1)
    steps = [("idle", Say("I have paused.")), ("question", Say("Which retry do you mean?"))]
    for number, (reason, step) in enumerate(steps + [("question", Ask())] * (real.name != "codex")):
        told.write_text("")
        real.send(f"Go on, to step {number}.", step)
        real.until(told.read_text)
        assert told.read_text() == f"{reason}\n"
