import json

import pytest

from support.boards import open_board
from support.stale_projects import WRITTEN, commit_on, written_against


@pytest.fixture
def shop(repo):
    """t1 and t2 name a file that is gone, t3 a function that changed, and t4 a file that nothing happened to."""
    code = {"a.py": "x = 1\n", "b.py": "def add_up():\n    return 1\n", "c.py": "z = 1\n"}
    written_against(repo, code, "First, a.py [/].", name="first")
    for id, name, body in ((2, "second", "Do a.py."), (3, "third", "Fix `add_up` in b.py."), (4, "sound", "Do c.py.")):
        repo.task(id, name, body, created_at=WRITTEN)
    commit_on(repo, "03-01", "Write more")
    commit_on(repo, "04-01", "Rework", {"a.py": None, "b.py": "def add_up():\n    return 2\n"})
    return repo


async def test_each_key_decides_the_next_worst_task_and_undo_brings_it_back(shop):
    async with open_board(shop, (80, 24)) as board:
        await board.press("T")
        await board.shows("2 stale · 1 may be stale", "First, a.py [/].", "a.py was deleted")
        assert "sound" not in board.text()
        await board.press("y", "p", "x")
        await board.shows("Closing t3 as obsolete", "`add_up` in b.py was changed")
        await board.press("enter")
        await board.shows("No waiting task is known to be stale", "t3 was closed as obsolete")
        assert "premise_baseline" in shop.read("aitasks/t1_first.md")
        assert "status: Postponed" in shop.read("aitasks/t2_second.md")
        await board.press("u")
        await board.shows("t3 third")
        await board.press("v")
        await board.shows("sound")


async def test_a_decision_applies_to_all_that_one_commit_made_stale(shop):
    async with open_board(shop, (200, 50)) as board:
        await board.press("T")
        await board.shows("2 stale · 1 may be stale")
        await board.press("Z")
        await board.shows("2 marked")
        await board.press("x")
        await board.type("No more")
        await board.press("enter")
        await board.shows("t1, t2 were closed as obsolete", "t3 third")
        assert shop.read("aitasks/archived/t2_second.md").endswith("No more\n")


async def test_a_task_returns_to_the_list_when_its_decision_is_refused(shop):
    shop.task("1_1", "child")
    shop.commit()
    async with open_board(shop) as board:
        await board.press("T")
        await board.shows("2 stale")
        await board.press("x", "enter")
        await board.shows("still has open children")
        await board.press("escape")
        await board.shows("2 stale")


async def test_an_audit_is_confirmed_first_and_its_rewrite_can_be_accepted(shop, tmp_path, monkeypatch):
    (tmp_path / "answer").write_text(json.dumps({"verdict": "shifted", "why": "It moved.", "rewrite": "Do c.py now."}))
    monkeypatch.setenv("AITBOARD_AGENT", f"sh -c 'cat {tmp_path}/answer'")
    async with open_board(shop) as board:
        await board.press("T")
        await board.shows("2 stale")
        await board.press("a")
        await board.shows("Sending 1 task")
        await board.press("1")
        await board.shows("agent: shifted", "It moved.")
        await board.press("w")
        await board.shows("+Do c.py now.")
        await board.press("1")
        await board.shows("t1 was rewritten", "1 stale")
        assert shop.read("aitasks/t1_first.md").endswith("Do c.py now.\n")


async def test_a_postponed_task_leaves_the_boards_count_of_stale_ones(shop):
    async with open_board(shop, (120, 40)) as board:
        await board.shows("2 stale")
        await board.press("T")
        await board.shows("2 stale")
        await board.press("p", "escape")
        await board.shows("1 stale")
