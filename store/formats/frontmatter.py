"""This module reads Markdown with YAML front matter, and changes single keys without touching any other line."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import FormatError
from ..fences import Fenced, FenceTracker
from . import nodes
from .nodes import Node, NodeKind, Value

MAX_FRONT_MATTER = 64 * 1024

_BREAK = re.compile(r"\r\n|\r|\n")
_BLANK_LINES = re.compile(r"\A(?:[ \t]*+[\r\n])++")
_OPENING = re.compile(r"\s*+---[ \t]*(?:\r\n|\r|\n)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|\Z)")


@dataclass(frozen=True, slots=True)
class Verbatim:
    """This holds a key's lines exactly as they once stood, so that they can be put back."""

    text: str


# None removes the key.
Changes = Mapping[str, Value | Verbatim | None]


@dataclass(frozen=True, slots=True)
class Parts:
    opening: str
    yaml: str
    closing: str
    body: str

    @property
    def first_line(self) -> int:
        return len(_BREAK.findall(self.opening)) + 1

    @property
    def newline(self) -> str:
        match = _BREAK.search(self.yaml) or _BREAK.search(self.opening) or _BREAK.search(self.body)
        return match[0] if match else "\n"

    def parse(self) -> Node:
        return nodes.parse(self.yaml, self.first_line)


def refuse_damage(text: str) -> None:
    """Raise for a file that is no text, or that git left with a conflict. Markers quoted in a code fence are none."""
    if "\0" in text[:8]:
        raise FormatError("not text: it holds NUL bytes (UTF-16 needs a byte order mark)", 1)
    if "<<<<<<<" not in text or ">>>>>>>" not in text:
        return
    fences, opened = FenceTracker(), 0
    for number, line in enumerate(_BREAK.split(text), 1):
        if fences.read(line) is Fenced.OUTSIDE and line.startswith("<<<<<<<"):
            opened = opened or number
        elif line.startswith(">>>>>>>") and opened:
            raise FormatError("merge markers: resolve the conflict", opened)


def split(text: str, *, may_be_unclosed: bool = False) -> Parts:
    opening = _OPENING.match(text)
    if not opening:
        return Parts("", "", "", text)
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        if may_be_unclosed:
            return Parts("", "", "", text)
        raise FormatError("the front matter is never closed with ---", len(_BREAK.findall(opening[0])))
    yaml = text[opening.end() : closing.start()]
    if len(yaml.encode(errors="replace")) > MAX_FRONT_MATTER:
        raise FormatError("the front matter is over the limit of 64 KB", 1)
    return Parts(opening[0], yaml, closing[0], text[closing.end() :])


def render(fields: Mapping[str, Value], body: str) -> str:
    lines = "".join(f"{key}: {nodes.one_line(value)}\n" for key, value in fields.items())
    return f"---\n{lines}---\n{_framed(body)}"


def _framed(body: str) -> str:
    """Return the body with one blank line above it. Its first line keeps its indent, which may make it code."""
    return f"\n{_BLANK_LINES.sub('', body).rstrip()}\n"


def edit(text: str, changes: Changes, body: str | None = None) -> str:
    parts = split(text)
    newline = parts.newline
    yaml = parts.yaml
    before = parts.parse()
    if changes and not before.plain:
        raise FormatError("front matter written as {…} cannot be changed key by key: put each key on its own line")
    try:
        for key, value in changes.items():
            yaml = _set(yaml, key, value, newline)
        sound = _only_these_changed(before, nodes.parse(yaml), changes)
    except FormatError:
        sound = False
    if not sound:
        raise FormatError("the front matter is laid out so that one key cannot be changed alone: edit it by hand")
    opening, closing = parts.opening, parts.closing
    if yaml and not opening:
        opening = closing = f"---{newline}"
    if body is None:
        return opening + yaml + closing + parts.body
    closing += "" if closing.endswith(("\r", "\n")) or not closing else newline
    return opening + yaml + closing + _BREAK.sub(newline, _framed(body))


def verbatim(text: str, key: str) -> Verbatim | None:
    yaml = split(text).yaml
    place = _locate(yaml, nodes.parse(yaml), key)
    return Verbatim(yaml[place.line_start : place.line_end]) if place else None


def _only_these_changed(before: Node, after: Node, changes: Changes) -> bool:
    def entries(root: Node) -> dict[str, str]:
        return {key.text.lower(): nodes.one_line(value) for key, value in root.pairs()}

    expected, found = entries(before), entries(after)
    for key, value in changes.items():
        expected.pop(key, None)
        if value is not None:
            expected |= entries(
                nodes.parse(value.text if isinstance(value, Verbatim) else f"{key}: {nodes.one_line(value)}")
            )
    return found == expected


@dataclass(frozen=True, slots=True)
class _Place:
    """This holds the offsets of one key's entry, and the comments inside its value."""

    line_start: int
    value_start: int
    value_end: int
    line_end: int
    comments: list[str]


def _locate(yaml: str, root: Node, name: str) -> _Place | None:
    pair = next((pair for pair in root.pairs() if pair[0].text.lower() == name), None)
    if pair is None:
        return None
    key, value = pair
    lines = [0, *(match.end() for match in _BREAK.finditer(yaml)), len(yaml)]

    def offset(position: tuple[int, int]) -> int:
        return lines[position[0]] + position[1]

    start = yaml.find(":", offset(key.end)) + 1
    empty = value.kind is NodeKind.SCALAR and value.start == value.end
    end = start if empty else len(yaml[: offset(value.end)].rstrip(" \t\r\n"))
    edges = [start, *(offset(edge) for node in value.scalars() for edge in (node.start, node.end)), end]
    gaps = [] if empty else [yaml[a:b] for a, b in itertools.islice(itertools.pairwise(edges), 0, None, 2)]
    line_end = _BREAK.search(yaml, end)
    comments = [comment for gap in gaps for comment in re.findall(r"#[^\r\n]*", gap)]
    return _Place(lines[key.start[0]], start, end, line_end.end() if line_end else len(yaml), comments)


def _set(yaml: str, key: str, value: Value | Verbatim | None, newline: str) -> str:
    root = nodes.parse(yaml)
    indent = " " * root.start[1]
    place = _locate(yaml, root, key)
    if place is None:
        if value is None:
            return yaml
        return yaml + (
            value.text if isinstance(value, Verbatim) else f"{indent}{key}: {nodes.one_line(value)}{newline}"
        )
    before, after = yaml[: place.line_start], yaml[place.line_end :]
    if isinstance(value, Verbatim):
        return before + value.text + after
    comments = "".join(indent + comment + newline for comment in place.comments)
    tail = yaml[place.value_end : place.line_end]
    if value is None:
        return before + comments + (indent + tail.lstrip(" \t") if "#" in tail else "") + after
    return f"{before}{yaml[place.line_start : place.value_start]} {nodes.one_line(value)}{tail}{comments}{after}"
