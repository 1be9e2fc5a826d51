"""Where each line of a Markdown plan stands: its form, its headings, and the line that introduces it."""

import re
from enum import StrEnum
from typing import NamedTuple

from ...store.fences import Fenced, FenceTracker

# Only the start of a line decides its form, and a bound keeps a huge line cheap.
_HEAD = 300
_WRAPPED_AT = 55
_LONGEST_HEADER = 200

_HEADING = re.compile(r" {0,3}(#{1,6})\s+")
_ITEM = re.compile(r"[\s>]*+(?:[-*+•]|\d{1,3}[a-z]?[.)]|[a-z]\))\s++(?:\[[ xX~-]\](?:\*(?= ))?\s*+)?")
_BOLD_LINE = re.compile(r"\*\*[^*]++\*\*:?\s*$")
_RULE = re.compile(r"(?:={3,}+|-{3,}+)\s*$")
_FIELD = re.compile(r"[\w -]{1,40}:(?:\s|$)")
_DANGLING = re.compile(r"(?:,|\b(?:[Ss]ee|in|to|of|from|and|or|the|like|not|touch|[Rr]un))$")
_OPENING_TAG = re.compile(r"<\w+>")
_DIFF = re.compile(r"(?:diff --git |--- a/|\+\+\+ |\*\*\* (?:Update|Add|Delete) File: )")


class Form(StrEnum):
    HEADER = "header"
    HEADING = "heading"
    ITEM = "item"
    ROW = "row"
    CODE = "code"
    DIFF = "diff"
    PROSE = "prose"


class ProseLine(NamedTuple):
    start: int
    text: str
    form: Form
    block: int  # Where the words of its item or paragraph begin, which is on an earlier line if it was wrapped.
    headings: tuple[str, ...]  # Outermost first; the line itself is not among them.
    # What introduces it: its parent item, a line ending in a colon, an opening tag, a table's header row or a key.
    lead: str = ""
    language: str = ""
    nested: bool = False


def lay_out(text: str) -> list[ProseLine]:
    rows = text.split("\n")
    header = _header_length(rows)
    reader = _Reader()
    lines: list[ProseLine] = []
    start, key = 0, ""
    for number, row in enumerate(rows):
        if number < header:
            key = row[:_HEAD] if _FIELD.match(row) else key
            lines.append(ProseLine(start, row, Form.HEADER, start, (), key))
        else:
            underline = rows[number + 1][:_HEAD] if number + 1 < len(rows) else ""
            lines.append(reader.read(start, row, underline))
        start += len(row) + 1
    return lines


def header_size(text: str) -> int:
    """Return how many characters of front matter the text starts with."""
    rows = text.split("\n", _LONGEST_HEADER)
    return sum(len(row) + 1 for row in rows[: _header_length(rows)])


def _header_length(rows: list[str]) -> int:
    if rows[0].strip("\ufeff \r") != "---" or len(rows) < 2 or not _FIELD.match(rows[1]):
        return 0
    return next((number + 1 for number, row in enumerate(rows[:_LONGEST_HEADER]) if number and row.strip() == "---"), 0)


class _Reader:
    def __init__(self) -> None:
        self._levels: list[int] = []
        self._headings: tuple[str, ...] = ()
        self._items: list[tuple[int, str]] = []
        self._lead = ""
        self._fences = FenceTracker()
        self._previous: ProseLine | None = None
        self._last_words = ""

    def read(self, start: int, row: str, underline: str) -> ProseLine:
        head = row[:_HEAD].rstrip()
        if (fenced := self._fences.read(head)) is not Fenced.OUTSIDE:
            self._lead = "" if fenced is Fenced.CLOSES else self._lead
            self._previous = None
            form = Form.DIFF if _DIFF.match(head.lstrip()) else Form.CODE
            return ProseLine(start, row, form, start, self._headings, self._last_words, self._fences.language)
        if not head:
            self._previous = None
            return ProseLine(start, row, Form.PROSE, start, self._headings)
        self._previous = self._read_words(start, row, head, underline)
        self._last_words = head
        return self._previous

    def _read_words(self, start: int, row: str, head: str, underline: str) -> ProseLine:
        previous = self._previous
        indent = len(head) - len(head.lstrip())
        if _DIFF.match(head):
            return ProseLine(start, row, Form.DIFF, start, self._headings)
        if heading := _HEADING.match(head):
            return self._open_section(start, row, len(heading[1]), heading.end())
        if item := _ITEM.match(head):
            while self._items and self._items[-1][0] >= indent:
                self._items.pop()
            lead = self._items[-1][1] if self._items else self._lead
            nested = bool(self._items)
            self._items.append((indent, head[item.end() :]))
            return ProseLine(start, row, Form.ITEM, start + item.end(), self._headings, lead, nested=nested)
        if head[indent] == "|" or (" | " in head and previous and previous.form is Form.ROW):
            lead = previous.lead if previous and previous.form is Form.ROW else head
            return ProseLine(start, row, Form.ROW, start, self._headings, lead)
        if previous is None and (_RULE.match(underline) or _BOLD_LINE.match(head)):
            return self._open_section(start, row, 7 if head[0] == "*" else 2, 0)
        if previous and previous.form in (Form.ITEM, Form.PROSE) and _runs_on(previous, indent):
            if previous.form is Form.PROSE:
                self._lead = head if head.rstrip("*").endswith((":", "：")) else ""
            return ProseLine(
                start, row, previous.form, previous.block, self._headings, previous.lead, nested=previous.nested
            )
        # Lines straight under "Do not touch:" belong to it even without bullets.
        introduces = head.rstrip("*").endswith((":", "：")) or bool(_OPENING_TAG.fullmatch(head))
        lead = self._lead if previous and previous.form is Form.PROSE and not introduces else ""
        self._lead = head if introduces else lead
        if not indent:
            self._items.clear()
        return ProseLine(start, row, Form.PROSE, start + indent, self._headings, lead)

    def _open_section(self, start: int, row: str, level: int, marks: int) -> ProseLine:
        while self._levels and self._levels[-1] >= level:
            self._levels.pop()
        if self._headings and not self._levels and level > 1:
            # The plan has no title, and this heading must not be taken for one.
            self._levels, self._headings = [1], ("",)
        above = self._headings[: len(self._levels)]
        self._levels.append(level)
        self._headings = (*above, row[marks:_HEAD].strip())
        self._items.clear()
        self._lead = ""
        return ProseLine(start, row, Form.HEADING, start + marks, above)


def _runs_on(previous: ProseLine, indent: int) -> bool:
    """Say whether the previous line was wrapped. A short one is taken to have ended on purpose."""
    if previous.form is Form.ITEM:
        return indent > 0
    return len(previous.text) >= _WRAPPED_AT or bool(_DANGLING.search(previous.text.rstrip()))
