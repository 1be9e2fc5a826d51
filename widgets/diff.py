"""One file's diff: highlighted code on a tint for each side, a cursor, and comments under their lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise, takewhile

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.color import Color
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ..store.state.reviews import Comment
from ..store.styled_text import Tone
from ..store.text import visible
from ..styles.themes import DARK, THEMES
from ..workflow.review.diff_rows import DiffRow, RowKind, place_comments
from ..workflow.review.wording import ROW_TONES
from .paint import Spans, paint_of, wrap
from .source import highlighted

_LONGEST_ROW = 2000  # A minified line would otherwise fill screen after screen.
_MARGIN = 3
_TINT, _STRONG_TINT = 0.12, 0.3


@dataclass(frozen=True, slots=True)
class ColouredDiff:
    """The rows of a diff, each with its highlighted text and the part in which it differs from its counterpart."""

    rows: Sequence[DiffRow] = ()
    texts: Sequence[Text] = ()
    changed: Sequence[tuple[int, int]] = ()


def coloured(path: str, rows: Sequence[DiffRow], versions: tuple[str, str], *, dark: bool) -> ColouredDiff:
    """Highlight the rows as parts of the file's old and new text. It is slow, so it belongs off the event loop."""
    shown = (row.text if len(row.text) <= _LONGEST_ROW else f"{row.text[:_LONGEST_ROW]}…" for row in rows)
    texts = [Text(visible(text.expandtabs(4))) for text in shown]
    for is_old, version in zip((True, False), versions, strict=True):
        side = {row.number: i for i, row in enumerate(rows) if row.number and (row.kind is RowKind.REMOVED) == is_old}
        for number, text in enumerate(highlighted(path, version, dark=dark) if side else (), 1):
            if number in side and text.plain == texts[side[number]].plain:
                texts[side[number]] = text
    return ColouredDiff(rows, texts, _changed_parts(rows, [text.plain for text in texts]))


def _common_length(*texts: str) -> int:
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))))


def _changed_parts(rows: Sequence[DiffRow], texts: Sequence[str]) -> list[tuple[int, int]]:
    """Where as many lines are added as were removed, find what is left of each pair without its common ends."""
    parts = [(0, 0)] * len(rows)
    runs = [(kind, list(run)) for kind, run in groupby(range(len(rows)), lambda index: rows[index].kind)]
    for (first, removed), (second, added) in pairwise(runs):
        if (first, second) == (RowKind.REMOVED, RowKind.ADDED) and len(removed) == len(added):
            for pair in zip(removed, added, strict=True):
                start = _common_length(*(texts[index] for index in pair))
                end = _common_length(*(texts[index][start:][::-1] for index in pair))
                if texts[pair[0]][:start].strip() or end > 1:
                    for index in pair:
                        parts[index] = start, len(texts[index]) - end
    return parts


@lru_cache
def _tint(theme_name: str, kind: RowKind, strength: float) -> Style:
    theme = THEMES.get(theme_name, DARK)
    colour = {RowKind.ADDED: theme.success, RowKind.REMOVED: theme.error}.get(kind)
    if not (colour and theme.background):
        return Style()
    return Style(bgcolor=Color.parse(theme.background).blend(Color.parse(colour), strength).hex)


@dataclass(frozen=True, slots=True)
class _ScreenRow:
    index: int  # Of the diff's row that it shows or follows; -1 above the first.
    offset: int = 0  # The cells of a long line that earlier screen rows show.
    words: Spans = ()  # A part of a comment or a notice, in place of code.


class DiffView(ScrollView, can_focus=True, inherit_bindings=False):
    ALLOW_SELECT = False

    class Chosen(Message):
        """The user wants to comment on the row under the cursor."""

    class Moved(Message):
        """The cursor is on another row."""

    def __init__(self, *, id: str, classes: str) -> None:
        super().__init__(id=id, classes=classes)
        self._diff, self._notice = ColouredDiff(), ""
        self._comments: Mapping[int, Sequence[Comment]] = {}
        self._screen_rows: list[_ScreenRow] = []
        self._starts: list[int] = []  # The first screen row of each row of the diff.
        self._cursor = self._laid_out_for = self._digits = 0

    @property
    def row(self) -> DiffRow | None:
        return self._diff.rows[self._cursor] if self._diff.rows else None

    @property
    def comment(self) -> Comment | None:
        """The comment under the cursor. On a row that is no code, that is the first one above the diff."""
        return next(iter(self._comments.get(self._cursor if self.row and self.row.number else -1, ())), None)

    def show(self, diff: ColouredDiff, comments: Sequence[Comment], notice: str = "") -> None:
        """Show a diff, or the notice that stands for one. In a new diff the cursor goes to the first change."""
        placed, is_new = place_comments(diff.rows, comments), diff is not self._diff
        if not is_new and (placed, notice) == (self._comments, self._notice):
            return
        self._diff, self._comments, self._notice = diff, placed, notice
        self._digits = len(str(max((row.number for row in diff.rows), default=0)))
        self._lay_out()
        if is_new:
            self._cursor = next(iter(self._change_starts()), 0)
            self.scroll_to(y=0, animate=False, immediate=True, force=True)
        self._go(self._cursor)

    def _change_starts(self) -> list[int]:
        changed = [row.kind in (RowKind.ADDED, RowKind.REMOVED) for row in self._diff.rows]
        steps = enumerate(pairwise([False, *changed]))
        # An earlier comment on a line that was left as it was needs a look too.
        return [index for index, (before, now) in steps if (not before if now else self._diff.rows[index].earlier)]

    def step_to_change(self, step: int) -> bool:
        """Move to the next block of changed lines, or with -1 the one before. Return False if there is none."""
        ahead = [index for index in self._change_starts()[::step] if (index - self._cursor) * step > 0]
        if ahead:
            self._go(ahead[0], margin=self.size.height // 3)
        return bool(ahead)

    @property
    def _gutter(self) -> int:
        return self._digits + 4

    def _lay_out(self) -> None:
        self._laid_out_for = self.scrollable_content_region.width
        room = max(10, (self._laid_out_for or 80) - self._gutter)
        rows = [_ScreenRow(-1, words=words) for words in wrap([(self._notice, Tone.MUTED)], room) if self._notice]
        rows += self._comment_rows(-1, room)
        self._starts = []
        for index, (row, text) in enumerate(zip(self._diff.rows, self._diff.texts, strict=True)):
            self._starts.append(len(rows))
            cells = cell_len(text.plain) if row.number else 0
            rows += [_ScreenRow(index, offset) for offset in range(0, max(1, cells), room)]
            rows += self._comment_rows(index, room)
        self._screen_rows = rows
        self.virtual_size = Size(0, len(rows))
        self.refresh()

    def _comment_rows(self, index: int, room: int) -> list[_ScreenRow]:
        earlier = (part for text in self._diff.rows[index].earlier for part in text.split("\n")) if index >= 0 else ()
        texts: list[str] = []
        for comment in self._comments.get(index, ()):
            texts += [f"On line {comment.line}, which has changed since:"] if index < 0 < comment.line else []
            texts += comment.text.split("\n")
        return [
            _ScreenRow(index, words=((mark, tone), *words))
            for mark, tone, group in (("┊ ", Tone.ACCENT, earlier), ("┃ ", Tone.WARN, texts))
            for text in group
            for words in wrap([(text.expandtabs(4), tone)], room - 2)
        ]

    def render_line(self, y: int) -> Strip:
        width, place = self.scrollable_content_region.width, y + self.scroll_offset.y
        if width != self._laid_out_for:  # A paint can come before its resize event.
            self._lay_out()
        if place >= len(self._screen_rows):
            return Strip.blank(width, paint_of(self).base)
        shown = self._screen_rows[place]
        if shown.words:
            return paint_of(self).strip([(" " * (self._gutter - 2), Tone.PLAIN), *shown.words], width)
        row, chosen = self._diff.rows[shown.index], self.has_focus and shown.index == self._cursor
        paint, cursor = paint_of(self, "chosen" if chosen else "background"), "▌" if chosen else " "
        if not row.number:
            return paint.strip([(cursor, Tone.ACCENT), (row.text.expandtabs(4), ROW_TONES[row.kind])], width)
        theme = self.app.theme  # pyright: ignore[reportUnknownMemberType]
        base = paint.base if chosen else paint.base + _tint(theme, row.kind, _TINT)
        number = f"{'' if shown.offset else row.number:>{self._digits}} "
        gutter = [
            *paint.segments([(cursor, Tone.ACCENT), (number, Tone.MUTED)]),
            Segment(f"{row.kind} ", base + Style(color=paint.tones[ROW_TONES[row.kind]].color)),
        ]
        code = Strip(self._code(shown.index, base, base + _tint(theme, row.kind, _STRONG_TINT)))
        return Strip.join([Strip(gutter), code.crop_extend(shown.offset, shown.offset + width - self._gutter, base)])

    def _code(self, index: int, base: Style, changed: Style) -> list[Segment]:
        console = self.app.console  # pyright: ignore[reportUnknownMemberType]
        parts = self._diff.texts[index].divide(self._diff.changed[index])
        return [
            Segment(
                text,
                ground + Style(color=style.color if style and style.color and not style.color.is_default else None),
            )
            for part, ground in zip(parts, (base, changed, base), strict=True)
            for text, style, _ in part.render(console)
        ]

    def _go(self, index: int, margin: int = _MARGIN) -> None:
        if not self._starts:
            return
        self._cursor = max(0, min(index, len(self._starts) - 1))
        start, end = [*self._starts[self._cursor : self._cursor + 2], len(self._screen_rows)][:2]
        height, margin = self.size.height or 20, min(margin, self.size.height // 3)
        top = min(start - margin, max(self.scroll_offset.y, end + margin - height)) if self._cursor else 0
        self.scroll_to(y=max(0, top), animate=False, immediate=True, force=True)
        self.refresh()
        self.post_message(self.Moved())

    def _go_by_screen_rows(self, rows: int) -> None:
        if self._starts:
            place = max(0, min(self._starts[self._cursor] + rows, len(self._screen_rows) - 1))
            index = self._screen_rows[place].index
            self._go(index if index != self._cursor else index + (1 if rows > 0 else -1))

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (place := offset.y + self.scroll_offset.y) < len(self._screen_rows):
            self._go(self._screen_rows[place].index, margin=0)
            if event.chain == 2:
                self.action_open()

    def action_open(self) -> None:
        self.post_message(self.Chosen())

    def action_go_up(self) -> None:
        self._go(self._cursor - 1)

    def action_go_down(self) -> None:
        self._go(self._cursor + 1)

    def action_go_page_up(self) -> None:
        self._go_by_screen_rows(2 - self.size.height)

    def action_go_page_down(self) -> None:
        self._go_by_screen_rows(self.size.height - 2)

    def action_go_first(self) -> None:
        self._go(0)

    def action_go_last(self) -> None:
        self._go(len(self._starts))
