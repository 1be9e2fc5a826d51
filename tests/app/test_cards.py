"""What cards and panels say, on a running board."""

import threading

from aitboard.workflow.live import grading
from support.boards import open_board


def a_sound_and_a_broken_task(repo):
    repo.commit(
        "Add code", {"lib/auth.py": "def sign_in():\n    return 1\n", "lib/cart.py": "def total():\n    pass\n"}
    )
    repo.task(1, body="Make `total` in lib/cart.py round its result.")
    repo.task(2, body="Make `sign_in` in lib/auth.py try twice.")
    repo.task(3, body="Think about it.")
    repo.commit("Add tasks")
    repo.git("rm", "-q", "lib/auth.py")
    repo.commit("Drop the old login")


async def test_a_card_is_quiet_only_when_it_was_checked_and_nothing_is_wrong(repo, monkeypatch):
    a_sound_and_a_broken_task(repo)
    go, check = threading.Event(), grading.check_staleness
    monkeypatch.setattr(grading, "check_staleness", lambda *given: go.wait(60) and check(*given))
    async with open_board(repo) as board:
        assert not board.app.screen._card("1").is_checked
        await board.shows("? Staleness not checked")
        go.set()
        await board.shows("● stale: 1 file gone", "Not stale", "1 stale")
        assert [(board.card(id), board.app.screen._card(id).is_checked) for id in "13"] == [([], True), ([], False)]
        assert board.text().count("not checked") == 1


async def test_findings_lead_the_panel_and_the_filter_finds_them(repo):
    a_sound_and_a_broken_task(repo)
    async with open_board(repo) as board:
        await board.press("/", *"is:broken", "enter")
        await board.until(lambda: board.layout() == {"Ready": ["2"]})
        await board.shows("● Stale", "lib/auth.py was deleted", "Drop the old login")


async def test_the_description_is_shown_beside_the_card_follows_edits_and_is_searched(repo):
    repo.task(1, body="About apples.")
    repo.task(2, body="About pears.")
    async with open_board(repo) as board:
        await board.shows("About apples.")
        repo.task(1, body="About plums.")
        await board.shows("About plums.")
        await board.press("/", *"pears", "enter")
        await board.until(lambda: board.layout() == {"Ready": ["2"]})
        await board.shows("About pears.")
        assert "plums" not in board.text()


async def test_a_marked_card_that_the_filter_hides_is_not_changed(repo):
    repo.task(1, labels="[ui]")
    repo.task(2)
    async with open_board(repo) as board:
        await board.press("z", "z")
        await board.shows("✓ t1", "✓ t2", "clear 2 marks")
        await board.press("/", *"label:ui", "enter")
        assert board.app.screen.marked == ["1"]
        await board.press("escape", "escape")
        await board.hides("✓")


async def test_work_in_flight_is_in_view_on_a_small_terminal(repo):
    repo.task(1)
    repo.task(2, depends="[1]")
    repo.task(3, "under_way", status="Implementing")
    async with open_board(repo, (80, 24)) as board:
        await board.shows("t3 under way")
        assert list(board.layout()) == ["Ready", "In flight"] and board.card("2") == ["waits on t1"]
