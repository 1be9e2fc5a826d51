import gc
import re
from contextlib import asynccontextmanager
from unittest import mock

from textual import events
from textual.keys import _character_to_key, key_to_character

from aitboard.app.board import BoardApp
from aitboard.checks.code import Code
from aitboard.store.snapshot import SnapshotReader
from aitboard.workflow.live import grading
from support.waiting import until

# As in the program itself, no collection walks through the modules again.
gc.collect()
gc.freeze()
gc.set_threshold(50_000, 20, 100)


def post_keys(app, *keys):
    """Unlike `Board.press`, this does not wait between keys."""
    for key in keys:
        name = _character_to_key(key) if len(key) == 1 else key
        app.post_message(events.Key(name, key if len(key) == 1 else key_to_character(key)))


class Board:
    """The app under Pilot, looked at as its user would."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def press(self, *keys):
        """A key such as ":sync" stands for choosing the command with that id in the palette."""
        for key in keys:
            post_keys(self.app, f"unbound_{key[1:]}" if key[0] == ":" and key[1:] else key)
            # Pilot's own press waits until the process is idle, which the monitor's threads put off for long.
            # Esc and Enter take longer, since they wait their turn behind typed text.
            for _ in range(6 if key in ("escape", "enter") else 2):
                await self.pilot._wait_for_screen()

    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def lanes(self):
        return self.app.screen_stack[0].lanes

    def layout(self):
        return {lane.title: list(lane.keys) for lane in self.lanes.lanes if lane.keys}

    def card(self, key):
        return [text for row in self.app.screen_stack[0]._card(key).rows for text, _ in row]

    async def until(self, condition):
        return await until(condition, self.text)

    async def shows(self, *texts):
        def seen():
            # Where a dialog wraps a line may depend on the length of the temporary folder's name.
            screen = self.text()
            unwrapped = re.sub(r"[ │]*\n[ │]*", " ", screen)
            return all(text in screen or text in unwrapped for text in texts)

        await self.until(seen)

    async def hides(self, text):
        await self.until(lambda: text not in self.text())

    async def type(self, text):
        post_keys(self.app, *text[:-1])
        await self.press(text[-1])

    async def settled(self):
        """Every job has ended, and every card is checked."""

        def done():
            state = self.app.state
            checked = all(map(state.badge, state.snapshot.backlog.in_pick_order()[:40]))
            return self.app.controller and state.snapshot.complete and checked and not self.app.controller.jobs.doing

        await self.until(done)


def in_this_process(check, snapshot, batches):
    return (check(Code(snapshot.project), snapshot, [snapshot.backlog.tasks[id] for id in ids]) for ids in batches)


@asynccontextmanager
async def open_board(repo, size=(160, 45), *, first_run=False):
    if not first_run:
        (repo.root / "aitasks").mkdir(exist_ok=True)
    app = BoardApp(SnapshotReader(repo.project))
    # Staleness is checked in the board's own process here. The monitor's tests cover the child that otherwise does it.
    with mock.patch.object(grading, "in_child", in_this_process):
        async with app.run_test(size=size) as pilot:
            board = Board(app, pilot)
            await board.settled()
            yield board


def stale_task(repo, id=42, files=("lib/auth.py",), **fields):
    """A committed task whose files were changed by t7 after its baseline."""
    baseline = repo.commit("Add code", dict.fromkeys(files, "one\n"))
    cites = f"[{', '.join(files)}]"
    path = repo.task(
        id, "retry_login", premise_baseline=f"{baseline} @ 2026-01-01 10:00", file_references=cites, **fields
    )
    repo.commit("Rework it (t7)", dict.fromkeys(files, "two\n"))
    return path
