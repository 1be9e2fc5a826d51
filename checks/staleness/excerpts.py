"""Many tasks look at many old versions of a few large files, and parsing all of those would take most of the time.

So the old lines of one definition are parsed alone, inside the heads of the definitions around it.
"""

import re

from ...store.symbols.definition import Definition, members
from ...store.symbols.grammars import language_of
from ...store.symbols.index import parse
from .present import Versions
from .timeline import Trail

_LARGE_FILE = 6_000
_HUGE_FILE = 25_000
_LOOK_AHEAD = 200
_TOP_LEVEL = re.compile(rb"(?<=\n\n)(?=@|def |class )")


def predecessor(versions: Versions, trail: Trail, now: Definition) -> Definition | None:
    """Return the definition as it was, or None if an excerpt cannot tell and the whole file must be parsed."""
    old_text = versions.text(trail.before)
    first, last = trail.origin_of((now.first_line, now.last_line))
    if len(old_text) < _LARGE_FILE:
        return None
    head, tail = _frame(versions, trail, now)
    *before, rest = old_text.split(b"\n", last)
    lines = before[first - 1 :]
    # Where the lines that follow are indented further, the definition went on beyond the excerpt.
    if len(before) < last or _indent(rest[:_LOOK_AHEAD]) > _indent(b"\n".join(lines)):
        return None
    found = [each for each in parse(trail.path, b"\n".join([*head, *lines, *tail])) if each.name == now.name]
    if len(found) != 1:
        return None
    shift = first - 1 - len(head)
    old = found[0]
    return old._replace(qualified=now.qualified, first_line=old.first_line + shift, last_line=old.last_line + shift)


def old_definitions(versions: Versions, trail: Trail, name: str) -> list[Definition]:
    """Return the old definitions of a name. In a huge Python file, only statements that may hold one are read."""
    text, path = versions.text(trail.before), trail.first_path
    if len(text) < _HUGE_FILE or language_of(path) != "python" or trail.before == trail.after:
        return versions.named(trail.before, path, name)
    if not (lines := versions.defining_lines(trail.before, path, name)):
        return []
    statements = [b""]
    for piece in _TOP_LEVEL.split(text):
        if any(statements[-1].count(mark) % 2 for mark in (b'"""', b"'''")):  # The cut fell inside a string.
            statements[-1] += piece
        else:
            statements.append(piece)
    kept = (each if any(map(each.__contains__, lines)) else b"\n" * each.count(b"\n") for each in statements)
    return [each for each in versions.symbols.of_bytes(path, b"".join(kept)) if each.name == name]


def _indent(text: bytes) -> int:
    """Return the indentation of the first line that is not blank."""
    return len(text[: len(text) - len(text.lstrip())].rpartition(b"\n")[2])


def _frame(versions: Versions, trail: Trail, inner: Definition) -> tuple[list[bytes], list[bytes]]:
    """Return the lines that open the definitions around this one, and the lines that close them."""
    head: list[bytes] = []
    tail: list[bytes] = []
    defined = versions.definitions(trail.after, trail.path)
    for name in inner.qualified.split(".")[:-1]:
        for outer in (each for each in defined.get(name, ()) if members(each, [inner])):
            lines = versions.lines(trail.after, outer)
            head += lines[: members(outer, versions.outline(trail.after, trail.path))[0].first_line - outer.first_line]
            tail[:0] = [b"}"] if lines[-1].lstrip().startswith(b"}") else []
    return head, tail
