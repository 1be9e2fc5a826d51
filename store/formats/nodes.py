"""This module reads YAML as nodes that keep their text, quoting and position, and writes values on one line."""

import json
import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import Any

from ..errors import FormatError

MAX_DEPTH = 20

# Characters that a YAML parser rejects or takes for line ends are hidden in a private plane while it reads.
_AWKWARD = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
# So is the colon in `[a.py:12]`, which the C parser rejects. Every task that cites lines has one.
_LINES_COLON = re.compile(r"(?<=\w):(?=[0-9][0-9^-]*+[,\]])")
_HIDDEN = re.compile("[\U00100000-\U0010ffff]")
# Tabs that YAML allows and the Python parser does not: around punctuation, at a line's end, and inside text.
_STRAY_TABS = re.compile(r"(?<=[:,\-\[])[ \t]++|(?<![ \t])[ \t]++(?=[\r\n#\],:]|\Z)")
_TEXT_WITH_TAB = re.compile(r"(?<![^\r\n])( *+[^\t\r\n]++)(\t[^\r\n]*+)")
_NOT_TEXT = re.compile(
    r"~|null|Null|NULL|y|Y|yes|Yes|YES|n|N|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF"
    r"|[-+]?(?:0b[01_]+|0x[0-9a-fA-F_]+|[0-9][0-9_]*(?::[0-5]?[0-9])*(?:\.[0-9_]*(?:[eE][-+][0-9]+)?)?"
    r"|\.[0-9][0-9_]*(?:[eE][-+][0-9]+)?|\.(?:inf|Inf|INF))|\.(?:nan|NaN|NAN)"
)
_PLAIN = re.compile(r"[\w./~$(+](?:[\w./@+^()~$=-]|:(?=[\w/])| (?=[\w./@(+]))*")
# Text to this reader, and a YAML 1.2 number or a date to others.
_TYPED_ELSEWHERE = re.compile(
    r"\+?(?:0o[0-7_]+|[0-9._]++[eE][-+]?[0-9]+|[._][0-9_]+)|\d{4}-\d\d?-\d\d?(?:[Tt ]\d\d?:\d\d:\d\d.*)?"
)
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[][{}]|\r\n?|\n|[^][{}\s,:"]+')
# U+DC80 to U+DCFF stand for bytes that are not UTF-8, and go back as those bytes.
_MUST_ESCAPE = re.compile('["\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udc7f\udd00-\udfff\ufeff\ufffe\uffff]')


class NodeKind(Enum):
    SCALAR = "scalar"
    LIST = "list"
    MAPPING = "mapping"


@dataclass(slots=True)
class Node:
    kind: NodeKind
    text: str = ""
    plain: bool = True
    start: tuple[int, int] = (0, 0)
    end: tuple[int, int] = (0, 0)
    children: list["Node"] = field(default_factory=list["Node"])

    @property
    def null(self) -> bool:
        return self.kind is NodeKind.SCALAR and self.plain and self.text in ("", "~", "null", "Null", "NULL")

    @property
    def typed(self) -> bool:
        """This is true if YAML 1.1, which other tools read, takes this for a number, a boolean or null."""
        return self.kind is NodeKind.SCALAR and self.plain and bool(_NOT_TEXT.fullmatch(self.text))

    @property
    def line(self) -> int:
        """The line on which it starts, where the first line of the parsed text is 1."""
        return self.start[0] + 1

    @property
    def value(self) -> str:
        return "" if self.null else self.text.strip()

    def pairs(self) -> Iterator[tuple["Node", "Node"]]:
        if self.kind is NodeKind.MAPPING:
            yield from zip(self.children[::2], self.children[1::2], strict=True)

    def get(self, *keys: str) -> "Node":
        """Return the value under these nested keys, in any letter case, or null if there is none."""
        node = self
        for wanted in keys:
            node = next((value for key, value in node.pairs() if key.text.lower() == wanted), NULL)
        return node

    def items(self, *, split_quoted: bool = True) -> list["Node"]:
        """Return the entries of a list, also when it is written as a lone value or as `a, b`."""
        if self.kind is NodeKind.LIST:
            return self.children
        if self.null:
            return []
        if self.kind is NodeKind.MAPPING or not (self.plain or split_quoted):
            return [self]
        parts = [part.strip() for part in self.text.split(",") if part.strip()]
        return [Node(NodeKind.SCALAR, part, self.plain, self.start, self.end) for part in parts]

    def scalars(self) -> Iterator["Node"]:
        if self.kind is NodeKind.SCALAR:
            yield self
        for child in self.children:
            yield from child.scalars()


NULL = Node(NodeKind.SCALAR)
Value = str | int | Node | list[str | Node]


def bare(text: str) -> Node:
    """Return a value that stays unquoted although it looks like a number."""
    return Node(NodeKind.SCALAR, text)


# While `remembering` is in force, this holds the trees from an earlier run, and those that have been asked for.
_memo: ContextVar[tuple[Mapping[str, Any], dict[str, Any]] | None] = ContextVar("parsed texts", default=None)


@contextmanager
def remembering(earlier: Mapping[str, Any]) -> Generator[dict[str, Any]]:
    """Take the trees of these texts as parsed, and yield all that the block asks for, as plain values to cache.

    Loading the parser would cost the board's first frame more than all its reading.
    """
    asked: dict[str, Any] = {}
    token = _memo.set((earlier, asked))
    try:
        yield asked
    finally:
        _memo.reset(token)


def _to_row(node: Node) -> tuple[Any, ...]:
    return node.kind.value, node.text, node.plain, node.start, node.end, list(map(_to_row, node.children))


def _from_row(row: tuple[Any, ...]) -> Node:
    return Node(NodeKind(row[0]), row[1], row[2], row[3], row[4], list(map(_from_row, row[5])))


def parse(text: str, first_line: int = 1) -> Node:
    """Return the top-level mapping of `text`. Errors count lines from `first_line`."""
    if (memo := _memo.get()) is None:
        return _parse(text, first_line)
    earlier, asked = memo
    asked[text] = earlier.get(text) or _to_row(_parse(text, first_line))
    return _from_row(asked[text])


def _parse(text: str, first_line: int) -> Node:
    from ruamel.yaml.error import YAMLError  # Not needed while every file is in the cache.

    text, hidden = _AWKWARD.subn(lambda match: chr(0x100000 + ord(match[0])), text)
    text, colons = _LINES_COLON.subn("\U0010003a", text)
    hidden += colons
    try:
        try:
            root = _build(_fast_events(text), first_line)
        except YAMLError:
            # The C parser is five times faster, but rejects some valid YAML, such as `[http://a]`.
            root = _build(_exact_events(text), first_line)
            hidden = hidden or "\t" in text
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        mark: Any = getattr(error, "problem_mark", None)
        line = min(mark.line, max(0, len(text.splitlines()) - 1)) if mark else 0
        raise FormatError(f"broken YAML: {getattr(error, 'problem', None) or error}", first_line + line) from None
    if hidden:
        for node in root.scalars():
            node.text = _HIDDEN.sub(_unhidden, node.text)
    if root.null:
        return Node(NodeKind.MAPPING)
    if root.kind is not NodeKind.MAPPING:
        raise FormatError("expected `key: value` lines", first_line + root.start[0])
    return root


@lru_cache(maxsize=8)
def parse_json(text: str) -> Node:
    """Return the top-level object of JSON `text` as nodes, so that a wrong value in it has a line."""
    try:
        json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"broken JSON: {getattr(error, 'msg', error)}", getattr(error, "lineno", 1)) from None
    stack, line = [Node(NodeKind.LIST)], 0
    for token in _JSON_TOKEN.findall(text):
        if token.isspace():
            line += 1
        elif token in "]}":
            stack.pop()
        elif token in "[{":
            stack.append(Node(NodeKind.LIST if token == "[" else NodeKind.MAPPING, plain=False, start=(line, 0)))
            stack[-2].children.append(stack[-1])
            if len(stack) > MAX_DEPTH + 1:
                raise FormatError(f"nested over the limit of {MAX_DEPTH} deep", line + 1)
        else:
            quoted = token.startswith('"')
            stack[-1].children.append(
                Node(NodeKind.SCALAR, json.loads(token) if quoted else token, not quoted, (line, 0))
            )
    if stack[0].children[0].kind is not NodeKind.MAPPING:
        raise FormatError("expected a JSON object", 1)
    return stack[0].children[0]


def _unhidden(match: re.Match[str]) -> str:
    char = chr(ord(match[0]) - 0x100000)
    return char if char in "\t:" or _AWKWARD.match(char) else match[0]


def _fast_events(text: str) -> Iterator[Any]:
    from ruamel.yaml import cyaml

    parser: Any = vars(cyaml)["CParser"](text)
    return iter(parser.get_event, None)


def _exact_events(text: str) -> Iterator[Any]:
    from ruamel.yaml import YAML

    yaml: Any = YAML(typ="safe", pure=True)
    text = _STRAY_TABS.sub(lambda match: " " * len(match[0]), text)
    return yaml.parse(_TEXT_WITH_TAB.sub(lambda match: match[1] + match[2].replace("\t", "\U00100009"), text))


def _build(events: Iterator[Any], first_line: int) -> Node:
    stack = [Node(NodeKind.LIST)]
    for event in events:
        name = type(event).__name__
        if name.startswith(("Stream", "Document")):
            continue
        start, end = (event.start_mark.line, event.start_mark.column), (event.end_mark.line, event.end_mark.column)
        if name == "ScalarEvent":
            stack[-1].children.append(Node(NodeKind.SCALAR, _with_its_tag(event), not event.style, start, end))
        elif name == "AliasEvent":
            raise FormatError("YAML aliases are not supported: write the value out", first_line + start[0])
        elif name.endswith("StartEvent"):
            kind = NodeKind.MAPPING if name.startswith("Mapping") else NodeKind.LIST
            stack.append(Node(kind, plain=not event.flow_style, start=start))
            stack[-2].children.append(stack[-1])
            if len(stack) > MAX_DEPTH + 1:
                raise FormatError(f"nested over the limit of {MAX_DEPTH} deep", first_line + start[0])
        else:
            node = stack.pop()
            # A block ends where the next token starts, which would take in the comments between.
            node.end = node.children[-1].end if node.plain and node.children else end
            _refuse_duplicates(node, first_line, any_case=len(stack) == 1)
    documents = [node for node in stack[0].children if not node.null]
    if len(documents) > 1:
        raise FormatError("more than one YAML document", first_line + documents[1].start[0])
    return documents[0] if documents else NULL


def _with_its_tag(event: Any) -> str:
    """YAML takes the `!urgent` of `!urgent fix` for a tag and drops it. Nobody means one here, so it stays text."""
    tag = str(event.tag or "")
    return f"{tag} {event.value}".strip() if tag.startswith("!") else event.value


def _refuse_duplicates(node: Node, first_line: int, *, any_case: bool) -> None:
    seen: set[str] = set()
    for key, _ in node.pairs():
        name = key.text.lower() if any_case else key.text
        if name in seen:
            raise FormatError(f"duplicate key {key.text}", first_line + key.start[0])
        seen.add(name)


def one_line(value: Value) -> str:
    """Return `value` as flow-style YAML, quoted only where it must be."""
    if isinstance(value, int):
        return str(value)
    if isinstance(value, str):
        typed = _NOT_TEXT.fullmatch(value) or _TYPED_ELSEWHERE.fullmatch(value)
        return value if _PLAIN.fullmatch(value) and not typed else _quoted(value)
    if isinstance(value, list):
        return f"[{', '.join(one_line(item) for item in value)}]"
    if value.kind is NodeKind.LIST:
        return one_line([*value.children])
    if value.kind is NodeKind.MAPPING:
        return "{" + ", ".join(f"{one_line(key)}: {one_line(item)}" for key, item in value.pairs()) + "}"
    if value.typed or (value.plain and _PLAIN.fullmatch(value.text)):
        return value.text
    return "null" if value.null else _quoted(value.text)


def _quoted(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return {'"': '\\"', "\\": "\\\\", "\n": "\\n"}.get(match[0]) or f"\\u{ord(match[0]):04x}"

    return f'"{_MUST_ESCAPE.sub(escape, text)}"'
