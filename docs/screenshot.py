"""Has the board draw its own picture for the README, on the demo project: `make screenshot`."""

import asyncio
import re
from pathlib import Path

from aitboard.app.board import BoardApp
from aitboard.app.demo.run import demo_project
from aitboard.store.snapshot import SnapshotReader


async def draw(project):
    app = BoardApp(SnapshotReader(project))
    async with app.run_test(size=(172, 34)) as pilot:
        while not (app.state.collisions and app.state.reports and any(c.needs_you for c in app.state.claims.values())):
            await pilot.pause(0.5)
        app.messages.age(60)
        await pilot.press("down", "up")
        await pilot.pause(0.5)
        picture = app.export_screenshot(title="aitboard demo", simplify=True)
    # The export fetches a web font, which a README may not load.
    return re.sub(r"@font-face \{.*?\}", "", picture, flags=re.S).replace("Fira Code", "DejaVu Sans Mono, Menlo")


with demo_project(None, launch=True) as demo:
    Path(__file__).with_name("board.svg").write_text(asyncio.run(draw(demo)), "utf-8")
