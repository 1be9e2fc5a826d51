"""Highlighted source, with a cursor and a selected range of lines."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from rich.syntax import Syntax
from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ..store.styled_text import Tone
from ..store.text import visible_lines
from .paint import paint_of

_MOST_HIGHLIGHTED = 300_000
_SIDEWAYS_CELLS = 16


def highlighted(path: str, text: str, *, dark: bool) -> Sequence[Text]:
    """Return a coloured text for each line. This is slow on a large file, so call it off the event loop."""
    code = "\n".join(visible_lines(text))
    lexer = Syntax.guess_lexer(path, code[:2000]) if len(code) <= _MOST_HIGHLIGHTED else "text"
    syntax = Syntax(code, lexer, theme="github-dark" if dark else "friendly", background_color="default")
    return list(syntax.highlight(code).split("\n", allow_blank=True))[: code.count("\n") + 1]


class SourceView(ScrollView, can_focus=True, inherit_bindings=False):
    """This widget shows numbered lines of code, of which a range can be selected."""

    ALLOW_SELECT = False

    def __init__(self, classes: str) -> None:
        super().__init__(classes=classes)
        self._texts: Sequence[Text] = ()
        self._cursor = self._shift = 0
        self._anchor: int | None = None

    @property
    def selected_lines(self) -> tuple[int, int]:
        """These are the numbers of the first and the last selected line, counted from 1."""
        ends = self._cursor, self._cursor if self._anchor is None else self._anchor
        return min(ends) + 1, max(ends) + 1

    def show(self, texts: Sequence[Text]) -> None:
        self._texts, self._anchor, self._shift = texts, None, 0
        self.virtual_size = Size(0, len(texts))
        self._go(0)

    def render_line(self, y: int) -> Strip:
        row, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if row >= len(self._texts):
            return Strip.blank(width, paint_of(self).base)
        first, last = self.selected_lines
        chosen = self.has_focus and first <= row + 1 <= last
        paint = paint_of(self, "chosen" if chosen else "background")
        number = f"{row + 1:>{len(str(len(self._texts)))}} "
        gutter = paint.segments([("▌" if chosen else " ", Tone.ACCENT), (number, Tone.MUTED)])
        parts = self._texts[row].render(self.app.console)  # pyright: ignore[reportUnknownMemberType]
        code = [Segment(text, paint.base + _colour_only(style)) for text, style, _ in parts]
        room = width - len(number) - 1
        return Strip.join([Strip(gutter), Strip(code).crop_extend(self._shift, self._shift + room, paint.base)])

    def _go(self, row: int) -> None:
        self._cursor = max(0, min(row, len(self._texts) - 1))
        top = max(self._cursor - self.size.height + 3, min(self.scroll_offset.y, self._cursor - 2))
        self.scroll_to(y=max(0, min(top, self._cursor)), animate=False, immediate=True, force=True)
        first, last = self.selected_lines
        self.border_subtitle = f"line {first}" if first == last else f"lines {first}-{last}"
        self.refresh()

    def on_focus(self) -> None:
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self._go(offset.y + self.scroll_offset.y)

    def action_go_up(self) -> None:
        self._go(self._cursor - 1)

    def action_go_down(self) -> None:
        self._go(self._cursor + 1)

    def action_go_page_up(self) -> None:
        self._go(self._cursor - self.size.height)

    def action_go_page_down(self) -> None:
        self._go(self._cursor + self.size.height)

    def action_go_first(self) -> None:
        self._go(0)

    def action_go_last(self) -> None:
        self._go(len(self._texts))

    def action_go_left(self) -> None:
        self._shift = max(0, self._shift - _SIDEWAYS_CELLS)
        self.refresh()

    def action_go_right(self) -> None:
        self._shift += _SIDEWAYS_CELLS
        self.refresh()

    def action_mark_lines(self) -> None:
        self._anchor = self._cursor if self._anchor is None else None
        self._go(self._cursor)

    def action_extend_down(self) -> None:
        self._extend(1)

    def action_extend_up(self) -> None:
        self._extend(-1)

    def _extend(self, rows: int) -> None:
        self._anchor = self._cursor if self._anchor is None else self._anchor
        self._go(self._cursor + rows)


def _colour_only(style: Style | None) -> Style:
    return Style(color=style.color if style and style.color and not style.color.is_default else None)
