"""The lanes follow the work, and one key takes it on."""

from dataclasses import replace

import pytest

from aitboard.store.clock import stamp
from aitboard.store.state.questions import Questions
from support.boards import open_board
from support.shops import Shop


@pytest.fixture(autouse=True)
def agent(monkeypatch):
    monkeypatch.setenv("AITBOARD_AGENT", "cat")


async def test_one_key_approves_each_plan_in_turn_and_a_small_screen_shows_the_plan(repo):
    for id in (1, 2, 3):
        repo.task(id)
    repo.commit()
    for id in (1, 2):
        repo.run("pick", id)
        repo.plan(id, "\n".join(f"- Step {step} of t{id}." for step in range(40)), edits=["README.md"])
        repo.run("plan", "submit", id)
    async with open_board(repo, (80, 24)) as board:
        await board.shows("2 need you", "Needs you 2")
        await board.press("/", *"t3", "enter", "w")
        for id in "12":
            await board.until(lambda id=id: board.lanes.selected == id)
            await board.shows("space approve")
            await board.press("space")
            await board.shows(f"Step 0 of t{id}.", f"Step 10 of t{id}.", "1 Approve")
            await board.press("1")
        await board.shows("2 in flight", "In flight 2", "Needs you 0")
        await board.hides("need you")


async def test_the_next_card_is_the_one_that_followed_when_the_step_began(tmp_path):
    shop = Shop.open(tmp_path / "shop")
    for id in (1, 2, 3):
        shop.task(id)
        shop.claim(id=id)
        shop.plan(id, "Do it.", edits=[f"{id}.txt"])
        shop.cli("plan", "submit", id)
    async with open_board(shop) as board:
        await board.shows("Needs you 3")
        board.lanes.select("2")
        await board.press("space")
        await board.shows("1 Approve")
        shop.cli("update", 2, "--priority", "low")
        await board.until(lambda: board.layout()["Needs you"] == ["1", "3", "2"])
        await board.press("1")
        await board.until(lambda: board.lanes.selected != "2")
        assert board.lanes.selected == "3"


async def test_a_question_shows_on_its_card_and_is_answered_by_a_choice_or_in_words(repo):
    repo.task(1)
    repo.commit()
    repo.run("pick", 1)
    repo.run("ask", 1, "Round [up]?", "--choice", "Up", "--choice", "To even")
    repo.run("ask", 1, "In which unit?")
    async with open_board(repo, (80, 24)) as board:
        await board.shows("Needs you 1", "asks: Round [up]?")
        await board.press("w", "space")
        await board.shows("2 To even", "3 Answer in your own words")
        await board.press("2")
        await board.until(lambda: board.card("1")[0] == "● asks: In which unit?")
        await board.settled()
        await board.press("space", *"Cents", "enter")
        await board.shows("Needs you 0")
    assert [each.answer for each in Questions(repo.project, "1").all()] == ["To even", "Cents"]


async def test_a_pick_takes_every_marked_card(repo):
    for id in (1, 2, 3):
        repo.task(id)
    repo.commit()
    async with open_board(repo) as board:
        await board.press("z", "z")
        await board.shows("p pick 2")
        await board.press("p")
        await board.until(lambda: board.layout() == {"Ready": ["3"], "In flight": ["1", "2"]})
        assert not board.app.screen.marked


async def test_four_lanes_show_beside_the_panel_and_the_last_has_this_weeks_work(repo):
    for id, when in ((1, "2020-01-01 10:00"), (2, stamp())):
        repo.write(f"aitasks/archived/t{id}_done.md", f"---\nstatus: Done\ncompleted_at: {when}\n---\nIt was this.\n")
    repo.task(3)
    repo.task(4, status="Postponed")
    async with open_board(repo) as board:
        await board.shows("Ready 1", "In flight 0", "Needs you 0", "Landed 1", "Set aside 1 ›", "Description")
        assert board.lanes.on_screen == ["3", "2"]
        await board.press("right", "p")
        await board.shows("It was this.", "t2 has landed")
        await board.press("enter")
        await board.shows("aitasks/archived/t2_done.md")
        await board.press("escape", "right")
        await board.shows("t4 task", "postponed", "‹ Ready 1")


async def test_a_card_that_arrives_at_the_top_of_another_lane_is_in_sight(repo):
    repo.task(1)
    repo.write("aitasks/t30_damaged.md", "")
    async with open_board(repo, (80, 24)) as board:
        for id in range(10, 22):
            repo.write(f"aitasks/t{id}_damaged.md", "")
        await board.shows("Needs you 13", "t10_damaged.md")


async def test_the_selection_starts_on_the_first_ready_task_whichever_file_was_read_first(repo):
    repo.task(1)
    repo.task(2, status="Postponed")
    async with open_board(repo) as board:
        ready, *others = board.lanes.lanes
        board.lanes.show([replace(ready, keys=()), *others])
        assert board.lanes.selected == "2" and board.lanes.at_start
        board.lanes.show([ready, *others], keep_place=not board.lanes.at_start)
        assert board.lanes.selected == "1"
