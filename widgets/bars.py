"""One-line bars: the header, warnings, and the keys."""

from collections.abc import Sequence

from textual import events
from textual.strip import Strip
from textual.widget import Widget

from ..store.styled_text import Span, Tone
from .paint import Spans, fit, paint_of, width_of


class Bar(Widget):
    """A bar has text on the left, which is cut short to leave room for its text on the right."""

    ALLOW_SELECT = False
    BACKGROUND = "background"
    _left: Spans = ()
    _right: Spans = ()

    def show(self, left: Sequence[Span], right: Sequence[Span] = ()) -> None:
        if (tuple(left), tuple(right)) != (self._left, self._right):
            self._left, self._right = tuple(left), tuple(right)
            self.refresh()

    def _spans(self, width: int) -> tuple[Spans, Spans]:
        return self._left, self._right

    def render_line(self, y: int) -> Strip:
        width, space = self.size.width, (" ", Tone.PLAIN)
        left, right = self._spans(width)
        right = fit((space, *right, space), width)
        paint = paint_of(self, self.BACKGROUND)
        return Strip.join([paint.strip((space, *left), width - width_of(right)), Strip(paint.segments(right))])


class TopBar(Bar):
    BACKGROUND = "surface"


class KeyBar(Bar):
    """This bar shows as many keys as fit, and always the last two, which lead to help and out. A click presses one."""

    BACKGROUND = "surface"
    _keys: Sequence[tuple[str, str, str]] = ()

    def show_keys(self, keys: Sequence[tuple[str, str, str]]) -> None:
        """Show these keys. Each is given as its name, how it is written, and what it does."""
        if keys != self._keys:
            self._keys = keys
            self.refresh()

    def _fitting(self, width: int) -> list[tuple[str, Spans]]:
        keys: list[tuple[str, Spans]] = [
            (name, ((text, Tone.ACCENT), (f" {label}  ", Tone.MUTED))) for name, text, label in self._keys
        ]
        while len(keys) > 2 and sum(width_of(spans) for _, spans in keys) > width - 3:
            del keys[-3]
        return keys

    def _spans(self, width: int) -> tuple[Spans, Spans]:
        return tuple(span for _, spans in self._fitting(width) for span in spans), ()

    def on_click(self, event: events.Click) -> None:
        end = 1
        for name, spans in self._fitting(self.size.width):
            start, end = end, end + width_of(spans)
            if start <= event.x < end and name:
                self.app.simulate_key(name)  # pyright: ignore[reportUnknownMemberType]
