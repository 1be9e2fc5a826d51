"""Lines of text that wrap and scroll, with a cursor on those that lead somewhere. Only what is in view is drawn."""

import bisect
import re
from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ..store.styled_text import RULE, Line, Tone
from .paint import Spans, fit, paint_of, width_of, wrap

_LEAD = re.compile(r"(?:[•·?»!±]|\d+[.)]?) |.{1,24}  $")  # A bullet or a padded label, which wrapped rows keep off.
_SCROLLBAR = 1  # Its column is kept free whether it shows or not.
_REACH = 6  # The cursor jumps to a target this far out of view; for a further one, the view scrolls first.


class LinesView(ScrollView, can_focus=True, inherit_bindings=False):
    """This widget shows lines, and posts `Opened` when Enter is pressed on one that has a target."""

    ALLOW_SELECT = False

    @dataclass
    class Opened(Message):
        target: object

    @dataclass
    class Highlighted(Message):
        target: object

    def __init__(
        self,
        lines: Sequence[Line] = (),
        *,
        id: str | None = None,
        classes: str | None = None,
        wraps: bool = True,
        is_list: bool = False,
        follows: bool = False,
    ) -> None:
        """A list shows its cursor without the focus too. A view that follows stays at its end as lines arrive."""
        super().__init__(id=id, classes=classes)
        self.lines: Sequence[Line] = lines
        self._wraps, self._is_list, self._follows = wraps, is_list, follows
        self._rows: list[tuple[int, Spans]] = []  # Each with the number of its line.
        self._stops: list[int] = []  # The first row of each line that has a target.
        self._cursor, self._only_in_view = 0, False
        self._laid_out_for = 0

    @property
    def target(self) -> object:
        return self.lines[self._rows[self._stops[self._cursor]][0]].target if self._stops else None

    def show(self, lines: Sequence[Line], *, from_top: bool = False, only_in_view: bool = False) -> None:
        """Show these lines. With `only_in_view` the view does not scroll, and so need not wrap a long text's end."""
        if lines == self.lines and not from_top and only_in_view == self._only_in_view:
            return
        self._only_in_view, from_top = only_in_view, from_top or only_in_view
        target, at_end = self.target, self.is_vertical_scroll_end
        self.lines = lines
        self._lay_out(self._laid_out_for or 80)
        targets = [lines[self._rows[row][0]].target for row in self._stops]
        if from_top:
            self._cursor = 0
        elif target in targets:
            self._cursor = targets.index(target)
        if self._follows and (at_end or from_top):
            self._scroll_to_row(len(self._rows))
        elif from_top:
            self._scroll_to_row(0)
        if self.target != target:
            self.post_message(self.Highlighted(self.target))

    def point_at(self, target: object) -> None:
        if not self._laid_out_for:  # It has not been drawn yet.
            self._lay_out(80)
        for place, row in enumerate(self._stops):
            if self.lines[self._rows[row][0]].target == target:
                self._move_cursor(place)

    def _rows_of(self, line: Line, width: int) -> list[Spans]:
        spans = ((" " * line.indent, Tone.PLAIN), *line.spans)
        if line.spans[-1:] == (RULE,):
            words = fit(spans[:-1], width - 1)
            return [(*words, (f" {RULE[0] * width}"[: width - 1 - width_of(words)], Tone.FAINT))]
        lead = _LEAD.match(line.spans[0][0]) if line.spans else None
        return wrap(spans, width - 1, line.indent + (lead.end() if lead else 0)) if self._wraps else [spans]

    def height_at(self, width: int) -> int:
        """Return the number of rows that the lines need inside a frame of this width."""
        if width - _SCROLLBAR == self._laid_out_for:
            return len(self._rows)
        return sum(len(self._rows_of(line, width - _SCROLLBAR)) for line in self.lines)

    def _lay_out(self, width: int) -> None:
        self._laid_out_for, self._rows, self._stops = width, [], []
        for number, line in enumerate(self.lines):
            if line.target is not None:
                self._stops.append(len(self._rows))
            self._rows += ((number, row) for row in self._rows_of(line, width))
            if self._only_in_view and 0 < self.size.height <= len(self._rows):
                del self._rows[self.size.height :]
                break
        self._cursor = max(0, min(self._cursor, len(self._stops) - 1))
        self._tell_height()
        self.refresh()

    def _tell_height(self) -> None:
        # A framed view keeps its size whatever it holds, and laying the screen out again would slow each key.
        was = self.virtual_size.height
        if len(self._rows) != was and (self.styles.is_auto_height or max(was, len(self._rows)) > self.size.height):
            self.virtual_size = Size(0, len(self._rows))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        if width - _SCROLLBAR != self._laid_out_for:
            self._lay_out(width - _SCROLLBAR)
        return len(self._rows)

    def on_resize(self) -> None:
        if self.scrollable_content_region.width != self._laid_out_for or self._only_in_view:
            self._lay_out(self.scrollable_content_region.width)
        self._tell_height()
        if self._follows:
            self._scroll_to_row(len(self._rows))

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def render_line(self, y: int) -> Strip:
        row, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if width != self._laid_out_for:  # A paint can come before its resize event.
            self._lay_out(width)
        if row >= len(self._rows):
            return Strip.blank(width, paint_of(self).base)
        number, spans = self._rows[row]
        chosen = bool(self._stops) and self._rows[self._stops[self._cursor]][0] == number
        if chosen and (self.has_focus or self._is_list):
            return paint_of(self, "chosen").strip((("▌", Tone.ACCENT), *spans), width)
        return paint_of(self).strip(((" ", Tone.PLAIN), *spans), width)

    def _scroll_to_row(self, row: int) -> None:
        self.scroll_to(y=row, animate=False, immediate=True, force=True)

    def _move_cursor(self, place: int) -> None:
        self._cursor = place
        row, top, height = self._stops[place], self.scroll_offset.y, self.size.height
        if row < top:
            self._scroll_to_row(row)
        elif height and row + 3 > top + height:
            self._scroll_to_row(min(row, row + 3 - height))
        self.refresh()
        self.post_message(self.Highlighted(self.target))

    def action_go_down(self) -> None:
        top = self.scroll_offset.y
        place = max(self._cursor + 1, bisect.bisect_left(self._stops, top))
        bottom = top + self.size.height
        if place < len(self._stops) and self._stops[place] < bottom + _REACH:
            self._move_cursor(place)
        else:
            self._scroll_to_row(top + 1)

    def action_go_up(self) -> None:
        top = self.scroll_offset.y
        place = min(self._cursor, bisect.bisect_left(self._stops, top + self.size.height)) - 1
        if place >= 0 and self._stops[place] >= top - _REACH:
            self._move_cursor(place)
        else:
            self._scroll_to_row(top - 1)

    def _leap(self, rows: int) -> None:
        before = self.scroll_offset.y
        self._scroll_to_row(before + rows)
        top = self.scroll_offset.y
        first, end = (bisect.bisect_left(self._stops, row) for row in (top, top + self.size.height))
        if first < end:
            self._cursor = end - 1 if rows > 0 and top - before < rows else first
            self.refresh()
            self.post_message(self.Highlighted(self.target))

    def action_go_page_down(self) -> None:
        self._leap(max(1, self.size.height - 2))

    def action_go_page_up(self) -> None:
        self._leap(-max(1, self.size.height - 2))

    def action_go_first(self) -> None:
        self._leap(-len(self._rows))

    def action_go_last(self) -> None:
        self._leap(len(self._rows))

    def steer(self, key: str) -> None:
        """Move the cursor for an arrow or page key that was pressed in a text box beside the list."""
        moves = {
            "down": self.action_go_down,
            "up": self.action_go_up,
            "pagedown": self.action_go_page_down,
            "pageup": self.action_go_page_up,
        }
        if key in moves:
            moves[key]()

    def action_open(self) -> None:
        if self._stops and 0 <= self._stops[self._cursor] - self.scroll_offset.y < self.size.height:
            self.post_message(self.Opened(self.target))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        row = offset.y + self.scroll_offset.y if offset else len(self._rows)
        if row < len(self._rows) and self.lines[self._rows[row][0]].target is not None:
            self._move_cursor(bisect.bisect_right(self._stops, row) - 1)
            if event.chain == (2 if self._is_list else 1):
                self.action_open()
