"""Has the board draw the manual's pictures and the README's recording, on the demo project: `make screenshot`."""

import asyncio
import sys
import time
from pathlib import Path

from svg_frames import svg

from aitboard.app.board import BoardApp
from aitboard.app.demo.run import demo_project
from aitboard.store.snapshot import SnapshotReader
from aitboard.store.styled_text import Tone
from aitboard.styles.themes import DARK
from aitboard.widgets.paint import paint

# For each picture: its size, the card to select, the key to press, and a text that shows when it is ready.
PICTURES = {
    "board": ((160, 36), "12", "", "● Stale"),
    "triage": ((116, 28), "12", "T", "Compared with"),
    "question": ((100, 30), "12", "p", "Pick a different task"),
    "flight": ((116, 28), "31", "i", "pretending to test"),
    "review": ((116, 18), "33", "d", "@@"),
    "queue": ((116, 18), "12", "Q", "starts next"),
}
RECORDING_SIZE = 150, 34
# For each frame: the key that leads to it, a text that shows when it is ready, and its caption.
RECORDING = [
    ("", "● Stale", "Each card is checked against the code, and against the work in flight."),
    ("space", "Pick a different task", "A stale task asks before an agent starts on it."),
    ("escape", "space pick", ""),
    ("w", "space review", "Whatever waits for you is in one lane."),
    ("space", "@@", "One key takes the next step: here, a review of tested work."),
    ("space", "1 Land", ""),
    ("1", "space see why", "It has landed, and you are at the next card that needs you."),
    ("space", "@@", "A failure goes back to its agent with the same key."),
    ("space", "space answer", ""),
    ("space", "1 For each item", "Agents' questions wait here too."),
    ("1", "space decide", ""),
    ("w", "space approve", ""),
    ("space", "1 Approve", "So do their plans, with the conflicts that they would cause."),
]
PATIENCE_SECONDS = 120


def rows_of(app):
    return [list(strip.simplify()) for strip in app.screen._compositor.render_strips()]


def is_settled(state):
    """Every card is checked, and the demo's agents have got as far as they go by themselves."""
    checked = state.grades and state.redundant is not None and not (state.unchecked or state.ungraded)
    tested = all(state.notes.get(id, ("",))[0].startswith("tests") for id in ("33", "34"))
    return checked and tested and state.collisions and sum(claim.needs_you for claim in state.claims.values()) >= 4


async def frame(app, pilot, key, ready):
    """Press a key, and return the screen once it has this text and nothing is under way."""
    await pilot.press(*filter(None, [key]))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        await pilot.pause(0.5)
        app.messages.age(60)
        app.follow_state()
        await pilot.pause(0.5)
        rows = rows_of(app)
        text = "\n".join("".join(each.text for each in row) for row in rows)
        if ready in text and "on its way" not in text and not app.controller.jobs.doing:
            return rows
        assert time.monotonic() < deadline, f"{ready!r} did not appear after {key!r} on\n{text}"


def save(name, frames):
    Path(__file__).with_name(f"{name}.svg").write_text(svg(frames, DARK.background), "utf-8")


async def draw(project, names):
    app = BoardApp(SnapshotReader(project))
    async with app.run_test(size=RECORDING_SIZE) as pilot:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not is_settled(app.state):
                await pilot.pause(0.5)
        lanes = app.screen.lanes
        for name in filter(PICTURES.__contains__, names):
            size, card, key, ready = PICTURES[name]
            await pilot.resize_terminal(*size)
            lanes.select(card)
            save(name, [(await frame(app, pilot, key, ready), 1)])
            await frame(app, pilot, "escape", "q quit")
        if "demo" in names:  # It comes last, since it changes the project.
            await pilot.resize_terminal(*RECORDING_SIZE)
            lanes.select("12")
            save("demo", [each async for each in record(app, pilot)])


async def record(app, pilot):
    pen, caption = paint(DARK.name, "background"), ""
    for key, ready, said in RECORDING:
        rows, caption = await frame(app, pilot, key, ready), said or caption
        spans = [(f" {key.replace('escape', 'esc'):<7}", Tone.ACCENT), (caption, Tone.STRONG)]
        below = [list(pen.strip(each, RECORDING_SIZE[0])) for each in ((), spans)]
        yield [*rows, *below], 4 if said else 1.5


if __name__ == "__main__":
    with demo_project(None, launch=True) as demo:
        asyncio.run(draw(demo, sys.argv[1:] or [*PICTURES, "demo"]))
