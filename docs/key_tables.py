"""Rewrites the tables of docs/keys.md from the bindings. They run from the first group's heading to the end."""

from pathlib import Path

from aitboard.app.keys import GROUPS, KeyNames

PAGE = Path(__file__).with_name("keys.md")


def table(title, bindings):
    rows = [f"## {title}", "", "| Key | Id | Does |", "| --- | --- | --- |"]
    for binding in bindings:
        keys = " ".join(f"`{key}`" for key in KeyNames({}).written(binding.id, 2).split())
        rows.append(f"| {keys or 'palette'} | `{binding.id}` | {binding.tooltip} |")
    return "\n".join(rows) + "\n"


introduction = PAGE.read_text("utf-8").partition(f"## {next(iter(GROUPS))}\n")[0]
PAGE.write_text(introduction + "\n".join(table(*group) for group in GROUPS.items()), "utf-8")
