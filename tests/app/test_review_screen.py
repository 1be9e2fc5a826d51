import pytest
from textual import events

from support.boards import open_board
from support.fixtures import agent, brisk, shop  # noqa: F401
from support.queues import use_tests
from support.shops import AUTH, CART


@pytest.fixture
def work(shop, agent):  # noqa: F811
    use_tests(shop)
    shop.use_profile(create_worktree="true")
    shop.plan(1, "Do it.", edits=[AUTH])
    shop.pick()
    shop.cli("plan", "approve", 1)
    shop.worktree().commit("Retry (t1)", {AUTH: "one\n[/] retry\nthree\n", CART: "basket\n"})
    return shop, shop.worktree(), agent


async def test_a_pasted_comment_on_a_line_reaches_the_agent_whole(work):
    project, _, listener = work
    project.cli("done", 1, "--summary", "It retries now.")
    async with open_board(project, (80, 24)) as board:
        await board.press("d")
        await board.shows("It retries now.", "+ [/] retry", "1 outside the plan", "tests pass")
        await board.press("enter", "j", "c")
        await board.shows(f"On {AUTH}:2")
        board.app.post_message(events.Paste("Back off.\nThen retry."))
        await board.shows("Then retry.")
        await board.press("enter")
        await board.shows("┃ Back off.", "1 comment to send")
        await board.press("escape", "d")
        await board.shows("┃ Then retry.")
        await board.press("s")
        await board.until(lambda: "> [/] retry␊Back off.␊Then retry." in "".join(listener.heard))


async def test_one_key_sends_a_failing_test(work):
    project, worktree, listener = work
    worktree.write(CART, "BAD\n")
    async with open_board(project) as board:
        await board.press(":done")
        await board.shows("to review")
        await board.press("d")
        await board.shows("tests fail", "send failure")
        await board.press("f")
        await board.until(lambda: any(f"{CART}:BAD" in line for line in listener.heard))


async def test_work_that_changed_after_it_was_shown_lands_only_once_it_is_shown(work):
    project, worktree, _ = work
    async with open_board(project) as board:
        await board.press("d")
        await board.shows("+ [/] retry")
        worktree.commit("More (t1)", {AUTH: "slipped in\n"})
        await board.shows("The work has changed")
        await board.press("m")
        await board.shows("not done")
        assert project.read(AUTH) == "one\ntwo\nthree\n"
        await board.press("escape", "r")
        await board.shows("+ slipped in")
        await board.press("m")
        await board.shows("Landing t1", "Not now")
        await board.press("1")
        await board.until(lambda: len(board.app.screen_stack) == 1)
    assert project.read(AUTH) == "slipped in\n"


async def test_a_second_round_shows_what_is_new_and_one_key_shows_it_all(work):
    project, worktree, listener = work
    async with open_board(project, (100, 30)) as board:
        await board.press("d")
        await board.shows("+ [/] retry")
        await board.press("enter", "j", "c")
        await board.type("Wait.")
        await board.press("enter")
        await board.shows("send comments")
        await board.press("space")
        await board.until(lambda: "Wait." in "".join(listener.heard) and len(board.app.screen_stack) == 1)
        worktree.commit("Wait (t1)", {AUTH: "one\nwait, retry\nthree\n"})
        await board.press("d")
        await board.shows("Since round 1: 1 file", "- [/] retry", "┊ Round 1, when the line was `[/] retry`: Wait.")
        assert "cart.py" not in board.text()
        await board.press("a")
        await board.shows("All the work: 2 files", "- two", "┊ Round 1", "cart.py")
