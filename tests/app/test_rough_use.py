"""Keys and clicks that come too early, too fast, or at random."""

import asyncio
import gc
import os
import random
import shutil

import pytest
from textual import events
from textual._styles_cache import StylesCache
from textual.dom import DOMNode

from aitboard.app.board import BoardApp
from aitboard.app.keys import BY_ID, TAKES
from aitboard.store.errors import Refused
from aitboard.store.snapshot import SnapshotReader
from aitboard.workflow.live import grading
from aitboard.workflow.queue import control
from support.boards import Board, in_this_process, open_board, post_keys, stale_task

LEFT_OUT = {"quit", "leave"}
KEYS = sorted(
    {key for row in BY_ID.values() for key in (row.keys or f"unbound_{row.id}").split(",")}
    - {key for id in LEFT_OUT for key in BY_ID[id].keys.split(",")}
    | {"1", "2", "3", "backspace", "shift+tab"}
)
PROMPT_SECONDS = 60


async def caught_up(app):
    """The app's queue moves, and so it is not frozen."""
    reached = asyncio.Event()
    assert app.call_later(reached.set)
    await asyncio.wait_for(reached.wait(), PROMPT_SECONDS)


class TypedAtStart(BoardApp):
    """An app whose first keys are queued ahead of its own start-up events."""

    CSS_PATH = BoardApp.CSS_PATH
    early = ()

    def on_mount(self):
        post_keys(self, *self.early)


@pytest.fixture
def busy_repo(repo, monkeypatch, tmp_path):
    """A project with a card of each kind, in which no key reaches the network or starts a process that outlives it."""

    def refuse(*_):
        raise Refused("no runner starts in this test")

    monkeypatch.setattr(control, "start_detached", refuse)
    for program in ("gh", "glab"):
        (tmp_path / program).symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("AITBOARD_AGENT", "true")
    monkeypatch.setenv("EDITOR", "true")
    monkeypatch.setattr(grading, "in_child", in_this_process)
    stale_task(repo)
    repo.task(1)
    repo.task(2, depends="[1]")
    repo.task(3, status="Implementing")
    repo.write("aitasks/t4_broken.md", "---\nstatus: [\n---\n")
    repo.commit("Add tasks")
    return repo


async def test_a_key_before_the_first_frame_takes_effect(busy_repo):
    app = TypedAtStart(SnapshotReader(busy_repo.project))
    app.early = ["question_mark"]
    async with asyncio.timeout(PROMPT_SECONDS), app.run_test() as pilot:
        await Board(app, pilot).shows("Help")


@pytest.mark.parametrize("seed", range(int(os.environ.get("KEY_SEEDS", 3))))
async def test_random_keys_from_the_first_instant_neither_crash_nor_freeze_any_screen(busy_repo, seed):
    chance = random.Random(seed)
    app = TypedAtStart(SnapshotReader(busy_repo.project))
    app.early = chance.choices(KEYS, k=5)
    openers = [BY_ID[id] for id in TAKES][seed % 3 :: 3]
    async with app.run_test(size=[(80, 24), (120, 40), (30, 8)][seed % 3]) as pilot:
        for action in openers:
            post_keys(app, *["escape"] * 6)
            await caught_up(app)
            app.screen_stack[0].lanes.select(chance.choice(["1", "2", "3", "3", "42"]))
            post_keys(app, action.keys.split(",")[0] or f"unbound_{action.id}")
            await caught_up(app)
            await pilot.pause()
            own = [key for key, live in app.screen.active_bindings.items() if live.binding.id not in TAKES]
            own = [key for key in own if key in KEYS]
            post_keys(app, *chance.choices(own or KEYS, k=3), *chance.choices(KEYS, k=4))
            await caught_up(app)
        assert app.is_running


async def test_the_palette_survives_a_double_click_outside_and_a_page_key_at_once(busy_repo):
    async with open_board(busy_repo) as board:
        post_keys(board.app, "ctrl+p", "pageup", "pagedown", "up")
        await board.shows("Commands")
        palette = board.app.screen
        for _ in range(2):
            palette.post_message(events.Click(palette, 0, 0, 0, 0, 1, False, False, False))
        await board.hides("Commands")
        await board.shows("Ready")
        assert len(board.app.screen_stack) == 1


async def test_closing_a_screen_twice_closes_nothing_else(busy_repo):
    async with open_board(busy_repo) as board:
        await board.press(":messages", "question_mark")
        page = board.app.screen
        page.action_back()
        page.action_back()
        await board.shows("Messages")


async def test_closed_screens_are_not_kept_in_memory(busy_repo):
    def alive():
        gc.collect()
        return sum(isinstance(each, DOMNode | StylesCache) for each in gc.get_objects())

    async with open_board(busy_repo, (80, 24)) as board:
        counts = []
        for _ in range(3):
            await board.press(*["question_mark", "escape"] * 7, "n", "escape")
            await board.pilot.pause()
            counts.append(alive())
        assert counts[2] <= counts[1] + 5
