"""Body notes are comment lines such as `<!-- title: Fix C++ -->` at the top of a task's body.

They hold what must outlive `ait update`, which keeps the body but drops every front matter key that it does not know.
"""

import re
from collections.abc import Mapping
from enum import StrEnum

from . import frontmatter


class BodyNote(StrEnum):
    TITLE = "title"
    ORIGIN = "imported from"


_NOTE = rf"<!--[ \t]*({'|'.join(BodyNote)}):([^\r\n]*)-->[ \t]*(?:\r\n|\r|\n|\Z)"
# The groups are the blank lines above the notes, and the notes. One blank line below belongs to them.
_TOP = re.compile(rf"(?P<above>(?:[ \t]*+[\r\n])*+)(?:(?P<notes>(?:{_NOTE})++)(?:[ \t]*(?:\r\n|\r|\n))?)?")


def read_notes(body: str) -> dict[BodyNote, str]:
    top = _TOP.match(body)
    found = re.findall(_NOTE, top["notes"]) if top and top["notes"] else []
    return {BodyNote(name): one_line_of(value) for name, value in found if value.strip()}


def without_notes(body: str) -> str:
    top = _TOP.match(body)
    return top["above"] + body[top.end() :] if top else body


def with_notes(text: str, changes: Mapping[BodyNote, str]) -> str:
    """Return the task file `text` with these notes set, and every other line as it was. An empty value removes one."""
    parts = frontmatter.split(text)
    old, newline = read_notes(parts.body), parts.newline
    notes = {name: one_line_of(value) for name, value in {**old, **changes}.items() if value.strip()}
    if notes == old:
        return text
    rest = without_notes(parts.body)
    above = rest[: len(rest) - len(rest.lstrip("\r\n"))]
    head = text.removesuffix(parts.body)
    head += newline if head and not head.endswith(("\r", "\n")) else ""
    lines = "".join(f"<!-- {name}: {value} -->{newline}" for name, value in notes.items())
    if below := rest.removeprefix(above):
        return head + above + lines + (newline if lines else "") + below
    return head + (above and newline) + lines


def one_line_of(text: str) -> str:
    """Return `text` as a note can hold it: trimmed, and with a space in place of each line break."""
    return " ".join(filter(None, map(str.strip, text.splitlines())))
