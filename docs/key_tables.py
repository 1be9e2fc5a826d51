"""Print the tables of docs/keys.md from the bindings: `python docs/key_tables.py`."""

from aitboard.app.keys import GROUPS, KeyNames

names = KeyNames({})
for title, bindings in GROUPS.items():
    print(f"## {title}\n\n| Key | Id | Does |\n| --- | --- | --- |")
    for binding in bindings:
        keys = " ".join(f"`{key}`" for key in names.written(binding.id, 2).split())
        print(f"| {keys or 'palette'} | `{binding.id}` | {binding.tooltip} |")
    print()
