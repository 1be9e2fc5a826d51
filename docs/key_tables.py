"""Rewrites the tables of docs/keys.md from the table of keys. They run from the first section's heading to the end."""

from pathlib import Path

from aitboard.app.keymap import KeyNames
from aitboard.app.keys import BOARD, MARKED, PROJECT, SECTIONS, TASK

PAGE = Path(__file__).with_name("keys.md")
NAMES = KeyNames({})


def written(key):
    return " ".join(f"`{name}`" for name in NAMES.keys(key.id, 2).split())


def page():
    rows = ["## The board", "", "| Key | Id | Does |", "| --- | --- | --- |"]
    on_the_board = [key for section in (TASK, MARKED, PROJECT, BOARD) for key in section.keys]
    rows += [f"| {written(key)} | `{key.id}` | {key.does} |" for key in on_the_board if key.keys]
    rows += ["", "## In the palette", "", "The name in brackets is what the palette calls an id.", ""]
    for section in (TASK, MARKED, PROJECT, BOARD):
        ids = (f"`{key.id}`" + f" ({key.name})" * (key.name != key.id) for key in section.keys if not key.keys)
        rows.append(f"- **{section.title}:** {', '.join(ids)}.")
    rows += ["", "## Other screens", "", "Each key is followed by its id.", ""]
    for section in SECTIONS:
        if section not in (TASK, MARKED, PROJECT, BOARD):
            keys = (f"{written(key) or 'palette'} `{key.id}`" for key in section.keys)
            rows.append(f"- **{section.title}:** {', '.join(keys)}.")
    return PAGE.read_text("utf-8").partition("## The board\n")[0] + "\n".join(rows) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
