"""A Markdown text as lines, each with its form, its headings and the line that introduces it."""

import copy
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from .patterns import lazy_pattern

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Span = tuple[int, int]

_NOTHING = (0, 0)
_HEAD = 300  # Only this much of a line decides its form, or counts as a label.
_LONGEST_EXCERPT = 240
_WRAPPED_AT = 55  # A shorter line is taken to have ended on purpose.
_BOLD_LEVEL = 7

_HEADER = lazy_pattern(r"\ufeff?--- *+\r?\n[\w -]{1,40}:\s(?:.*+\n){0,200}?--- *+\r?$", re.M)
_KEY = lazy_pattern(r"[\w -]{1,40}:(?:\s|$)")
_HEADING_MARK = lazy_pattern(r"[\s>]*+#*+\s*+")
# Writers start items with more marks than Markdown knows.
_ITEM = lazy_pattern(r"[\s>]*+(?:[-*+•]|\d{1,9}[a-z]?[.)]|[a-z]\))\s++(\[[ xX~-]\](?:\*(?= ))?\s*+)?")
_BOLD_LINE = lazy_pattern(r"\*\*[^*]++\*\*:?$")
_INTRODUCES = lazy_pattern(r"[:：]\**$|^<\w+>$")
_DANGLING = lazy_pattern(r"(?:,|\b(?:[Ss]ee|in|to|of|from|and|or|the|like|not|touch|[Rr]un))$")
_DIFF = lazy_pattern(r"\s*+(?:diff --git |--- a/|\+\+\+ |\*\*\* (?:Update|Add|Delete) File: )")
# markdown-it gives no offsets within a paragraph, so these are matched here, in one pass, as it would match them.
_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t\r]*\n))"
_INLINE = lazy_pattern(
    rf"(?<!`)(`{{1,2}})(?!`)((?:(?!`){_IN_PARAGRAPH}){{1,400}}+)\1(?!`)"
    rf"|(?<!~)~~(?!~){_IN_PARAGRAPH}{{1,2000}}?~~|<!--(?s:.{{0,2000}}?)-->"
)


class Form(StrEnum):
    HEADER = "header"  # Front matter.
    HEADING = "heading"
    ITEM = "item"
    ROW = "row"
    FENCE = "fence"
    CODE = "code"
    DIFF = "diff"  # A line that names the file of a patch.
    PROSE = "prose"


class TextLine(NamedTuple):
    number: int  # The first line has number 1.
    start: int
    text: str
    form: Form
    block: int  # Where the words of its item or paragraph begin, which is on an earlier line if it was wrapped.
    headings: tuple[str, ...]  # Outermost first; the line itself is not among them.
    lead: str  # Its parent item, a line ending in a colon, an opening tag, a table's header row or a key.
    language: str
    ticked: bool  # It belongs to a checklist item that is done.


class _Place(NamedTuple):
    """A line's layout as offsets, which also hold for a masked copy of the text."""

    form: Form
    block: int
    headings: tuple[Span, ...] = ()
    lead: Span = _NOTHING
    language: str = ""
    ticked: bool = False


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.header_size = header.end() if (header := _HEADER.match(text)) else 0
        self._starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
        self._original = self
        self._lines: dict[int, TextLine] = {}

    @cached_property
    def _places(self) -> list[_Place]:
        return _Layout(self.text, self._starts, self.header_size).places

    def number_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def line_at(self, offset: int) -> TextLine:
        if (number := self.number_at(offset)) not in self._lines:
            text, start, place = self.text, self._starts[number - 1], self._original._places[number - 1]
            lead, *headings = (text[first:last].strip() for first, last in (place.lead, *place.headings))
            row = text[start : self._starts[number] - 1]
            self._lines[number] = TextLine(number, start, row, *place[:2], tuple(headings), lead, *place[4:])
        return self._lines[number]

    def form_at(self, offset: int) -> Form:
        return self._original._places[self.number_at(offset) - 1].form

    def lines(self) -> Iterator[TextLine]:
        return map(self.line_at, self._starts[:-1])

    def block_end(self, line: TextLine) -> int:
        """Return where the line's item or paragraph ends, two lines further at most."""
        later = self._original._places[line.number : line.number + 2]
        return self._starts[line.number + sum(place.block == line.block for place in later)] - 1

    def excerpt(self, offset: int) -> str:
        """Return the line at this offset, cut down to the part around it."""
        number = self.number_at(offset)
        start, end = self._starts[number - 1], self._starts[number] - 1
        if end - start <= _LONGEST_EXCERPT:
            return self.text[start:end].strip()
        room = _LONGEST_EXCERPT - 2
        first = max(min(offset - room // 3, end - room), start)
        return "…" * (first > start) + self.text[first : first + room].strip() + "…" * (first + room < end)

    @cached_property
    def code(self) -> list[Span]:
        """Each line of a code block."""
        rows = zip(self._places, self._starts, self._starts[1:], strict=False)
        return [(start, end - 1) for place, start, end in rows if place.form is Form.CODE]

    @cached_property
    def prose(self) -> str:
        """The text with its code blocks blanked."""
        return blanked(self.text, self.code)

    @cached_property
    def _inline(self) -> list[re.Match[str]]:
        return list(_INLINE.finditer(self.prose))

    @cached_property
    def code_spans(self) -> list[Span]:
        return [match.span(2) for match in self._inline if match[1]]

    @cached_property
    def _withdrawn(self) -> list[int]:
        return [end for match in self._inline if not match[1] for end in match.span()]

    def is_withdrawn(self, offset: int) -> bool:
        """Say whether the text here is struck out, or in a comment."""
        return bisect_right(self._withdrawn, offset) % 2 == 1

    def masked(self, spans: Iterable[Span]) -> "Document":
        """Return a copy in which each span is `§` and padding, so that offsets hold and no name reads as a word."""
        other = copy.copy(self)
        other.text, other._lines = blanked(self.text.replace("§", " "), spans, "§", "\0"), {}
        return other


def blanked(text: str, spans: Iterable[Span], first: str = "", padding: str = " ") -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if end > done:
            pieces += text[done:start], (first if start >= done else "").ljust(end - max(start, done), padding)
            done = end
    return "".join(pieces) + text[done:]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Most commands read no prose, and the import is slow.

    # Planning tools wrap Markdown in tags of their own, which must not hide it.
    return MarkdownIt("js-default").disable("reference")


class _Layout:
    """It gives each line its place, from the parser's block tokens."""

    def __init__(self, text: str, starts: list[int], header_size: int) -> None:
        self._starts, self._rows = starts, [row[:_HEAD].rstrip() for row in text.split("\n")]
        self.places = [_Place(Form.PROSE, start) for start in starts[:-1]]
        self._sections: list[tuple[int, Span]] = []
        self._items: list[int] = []  # The first row of each item that is open.
        self._lead = self._last_words = _NOTHING
        header_rows = bisect_right(starts, header_size) if header_size else 0
        for row in range(header_rows):
            self._lead = self._span(row) if _KEY.match(self._rows[row]) else self._lead
            self._place(row, Form.HEADER, lead=self._lead)
        self._lead = _NOTHING
        tokens: list[Token] = []
        body = "\n" * text.count("\n", 0, header_size) + text[header_size:].replace("\r", " ").replace("\ufeff", "")
        _parser().block.parse(body, _parser(), {}, tokens)
        for token in tokens:
            self._read(token, range(*token.map or _NOTHING))

    def _span(self, row: int, column: int = 0) -> Span:
        return self._starts[row] + column, self._starts[row] + len(self._rows[row])

    def _place(self, row: int, form: Form, column: int = 0, lead: Span = _NOTHING, language: str = "") -> None:
        headings = tuple(span for _, span in self._sections)
        self.places[row] = _Place(form, self._starts[row] + column, headings, lead, language)

    def _read(self, token: "Token", rows: range) -> None:
        match token.type:
            case "list_item_open":
                self._items.append(rows[0])
            case "list_item_close":
                self._items.pop()
            case "heading_open" if len(rows) <= 2:
                self._open_section(rows[0], int(token.tag[1]))
            case "paragraph_open" | "heading_open":  # Dashes under several lines are meant as a rule.
                for row in rows:
                    self._read_words(row, row > rows[0])
                    self._last_words = self._span(row)
            case "table_open":
                for row in rows:
                    self._place(row, Form.ROW, lead=self._span(rows[0]))
            case "fence" | "code_block":
                language = token.info.strip().lower().partition(" ")[0]
                inside = rows[1 : 1 + token.content.count("\n")] if token.markup else rows
                for row in rows:
                    form = Form.FENCE if row not in inside else Form.DIFF if _DIFF.match(self._rows[row]) else Form.CODE
                    self._place(row, form, lead=self._last_words, language=language)
                self._lead = _NOTHING
            case _:
                pass

    def _open_section(self, row: int, level: int) -> None:
        above = [section for section in self._sections if section[0] < level]
        # Where a text has no title, a later heading must not be taken for one.
        self._sections = above or ([(1, _NOTHING)] if self._sections and level > 1 else [])
        mark = _HEADING_MARK.match(self._rows[row])
        self._place(row, Form.HEADING, column := mark.end() if mark else 0)
        self._sections.append((level, self._span(row, column)))
        self._lead = _NOTHING

    def _read_words(self, row: int, continues: bool) -> None:
        text, previous = self._rows[row], self.places[row - 1] if continues else None
        indent, introduces = len(text) - len(text.lstrip()), _INTRODUCES.search(text)
        parent = next((self.places[item] for item in reversed(self._items) if item < row), None)
        if _DIFF.match(text):
            self._place(row, Form.DIFF)
        elif item := _ITEM.match(text):
            lead = (parent.block, self._span(bisect_right(self._starts, parent.block) - 1)[1]) if parent else self._lead
            self._place(row, Form.ITEM, item.end(), lead)
            self.places[row] = self.places[row]._replace(ticked="x" in (item[1] or "").lower())
        elif text.startswith("|"):  # A table that lacks its line of dashes.
            self._place(
                row, Form.ROW, lead=previous.lead if previous and previous.form is Form.ROW else self._span(row)
            )
        elif not previous and _BOLD_LINE.match(text):
            self._open_section(row, _BOLD_LEVEL)
        elif previous and previous.form is Form.ITEM and indent:
            self.places[row] = previous
        elif previous and previous.form is Form.PROSE and _is_wrapped(self._rows[row - 1]):
            self.places[row], self._lead = previous, self._span(row) if introduces else _NOTHING
        else:
            # Lines straight under "Do not touch:" belong to it even without bullets.
            lead = self._lead if previous and previous.form is Form.PROSE and not introduces else _NOTHING
            self._place(row, Form.PROSE, indent, lead)
            self._lead = self._span(row) if introduces else lead


def _is_wrapped(row: str) -> bool:
    return len(row) >= _WRAPPED_AT or bool(_DANGLING.search(row))
