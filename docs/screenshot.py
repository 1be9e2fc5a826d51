"""Has the board draw the manual's pictures, on the demo project: `make screenshot`."""

import asyncio
import re
import sys
from pathlib import Path

from aitboard.app.board import BoardApp
from aitboard.app.demo.run import demo_project
from aitboard.store.snapshot import SnapshotReader

# For each picture: its size, the card to select, the keys to press, and a text that shows when it is ready.
PICTURES = {
    "board": ((180, 36), "12", [], "· broken"),
    "triage": ((116, 28), "12", ["T"], "Compared with"),
    "question": ((100, 34), "12", ["p"], "Pick a different task"),
    "flight": ((140, 28), "31", ["i"], "Collides with"),
    "review": ((116, 18), "33", ["V"], "@@"),
    "queue": ((116, 18), "12", ["Q"], "t13"),
}
PATIENCE_SECONDS = 180


def is_settled(state):
    """Every card is checked, and the demo's agents have got as far as they go by themselves."""
    checked = state.grades and not (state.unchecked or state.ungraded)
    return checked and state.collisions and sum(claim.needs_you for claim in state.claims.values()) >= 3


def standalone(picture):
    """Drop the web font, which a README may not load, and the clipping of each line, which only adds to the size."""
    picture = re.sub(r'@font-face \{.*?\}|<clipPath id="[^"]*-line-\d+">.*?</clipPath>', "", picture, flags=re.S)
    picture = re.sub(r' clip-path="url\(#[^)]*-line-\d+\)"', "", picture)
    picture = re.sub(r"terminal-\d+", "t", picture).replace("Fira Code", "DejaVu Sans Mono, Menlo")
    picture = picture.replace("font-size: 20px", "font-size: 20.26px")  # At this size a letter fills its cell.
    return re.sub(r"\n\s*", "\n", picture).replace("<svg ", '<svg xml:space="preserve" ', 1)


async def draw(project, size, card, keys, ready):
    app = BoardApp(SnapshotReader(project))
    async with app.run_test(size=size) as pilot, asyncio.timeout(PATIENCE_SECONDS):
        while not is_settled(app.state):
            await pilot.pause(0.5)
        app.screen.lanes.select(card)
        await pilot.press(*keys)
        while ready not in app.export_screenshot(simplify=True).replace("&#160;", " "):
            await pilot.pause(0.5)
        await pilot.pause(2)
        app.messages.age(60)
        app.follow_state()
        await pilot.pause(0.5)
        picture = app.export_screenshot(title="aitboard demo", simplify=True)
        await pilot.press("escape")
    return standalone(picture)


if __name__ == "__main__":
    with demo_project(None, launch=True) as demo:
        for name in sys.argv[1:] or PICTURES:
            Path(__file__).with_name(f"{name}.svg").write_text(asyncio.run(draw(demo, *PICTURES[name])), "utf-8")
