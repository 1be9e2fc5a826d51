import os

from aitboard.store.state.agent_records import AgentRecord, Usage, write_agent_record
from aitboard.workflow.agent.presets.reports import report_failure
from aitboard.workflow.flight.claim_text import pane_lines
from support.boards import open_board
from support.scripts import ScriptAgent, use_agent
from support.shops import Shop


def install(monkeypatch, folder, name):
    agent = ScriptAgent(folder, name=name)
    monkeypatch.setenv("PATH", str(agent.path.parent), prepend=os.pathsep)
    return agent


async def test_a_pick_can_choose_the_agent_and_its_model(tmp_path, monkeypatch):
    shop, claude, codex = (
        Shop.open(tmp_path / "shop"),
        *(install(monkeypatch, tmp_path, n) for n in ("claude", "codex")),
    )
    async with open_board(shop) as board:
        await board.press(":pick_with")
        await board.shows("Which agent works on t1?", "1 claude", "2 codex")
        await board.press("2")
        await board.shows("The model for t1")
        await board.type("big")
        await board.press("enter")
        await board.shows("codex started")
    assert (codex.words[:2], claude.pids) == (["-m", "big"], [])


async def test_no_agent_is_offered_while_the_environment_decides(tmp_path, monkeypatch):
    use_agent(monkeypatch, tmp_path)
    async with open_board(Shop.open(tmp_path / "shop")) as board:
        await board.press(":pick_with")
        await board.shows("AITBOARD_AGENT is set")


async def test_a_small_screen_shows_why_an_agent_failed_what_it_cost_and_how_to_restart_it(tmp_path, monkeypatch):
    shop, claude = Shop.open(tmp_path / "shop"), install(monkeypatch, tmp_path, "claude")
    shop.pick(agent="claude")
    folder = shop.context().runs.agent_folder("1")
    write_agent_record(folder, AgentRecord("claude", "", spent=Usage(12_000, 300, 0.314)))
    report_failure(folder, "No [/] credit")
    async with open_board(shop, (80, 24)) as board:
        await board.press("i")
        await board.shows("● Agent failed", "No [/] credit", "space restart", "12k tokens, $0.31", "1 needs you")
        await board.press("space")
        await board.shows("is still running")
        await board.press("2")
        await board.shows("started again")
        await board.hides("Agent failed")
    claude.started(2)


def test_a_wide_panes_rules_and_padding_shrink_to_the_view_and_its_words_stay():
    rows = ["─" * 160, "╭" + "─" * 158 + "╮", "│ Go on?" + " " * 150 + "│", "left" + " " * 150 + "right", "  a    b"]
    shown = [line.text for line in pane_lines(rows, 20)]
    assert shown == ["─" * 20, "╭" + "─" * 18 + "╮", "│ Go on?", "left   right", "  a    b"]
