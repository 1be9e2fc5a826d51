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

    def render_line(self, y: int) -> Strip:
        width, space = self.size.width, (" ", Tone.PLAIN)
        left, right = self._left, self._right
        right = fit((space, *right, space), width)
        paint = paint_of(self, self.BACKGROUND)
        return Strip.join([paint.strip((space, *left), width - width_of(right)), Strip(paint.segments(right))])


class TopBar(Bar):
    BACKGROUND = "surface"


class KeyBar(Bar):
    """This bar shows as many keys as fit. Those that lead to help and out stay at the right. A click presses one."""

    BACKGROUND = "surface"
    _keys: Sequence[tuple[str, str, str]] = ()
    _at_right = 0

    def show_keys(self, keys: Sequence[tuple[str, str, str]], at_right: int = 1) -> None:
        """Show these keys. Each is given as its name, how it is written, and what it does."""
        if keys != self._keys:
            self._keys, self._at_right = keys, min(at_right, len(keys))
            self.refresh()

    def _fitting(self, width: int) -> list[tuple[str, Spans]]:
        """Return each key's name and text. The gap before the keys at the right has no name."""
        keys: list[tuple[str, Spans]] = [
            (name, ((text, Tone.ACCENT), (f" {label}  ", Tone.MUTED))) for name, text, label in self._keys
        ]
        kept = self._at_right
        while (gap := width - 1 - sum(width_of(spans) for _, spans in keys)) < 0 and len(keys) > kept + 1:
            del keys[-kept - 1]
        return [*keys[: len(keys) - kept], ("", ((" " * gap, Tone.PLAIN),)), *keys[len(keys) - kept :]]

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        spans = [(" ", Tone.PLAIN), *(span for _, key in self._fitting(width) for span in key)]
        return paint_of(self, self.BACKGROUND).strip(spans, width)

    def on_click(self, event: events.Click) -> None:
        end = 1
        for name, spans in self._fitting(self.size.width):
            start, end = end, end + width_of(spans)
            if start <= event.x < end and name:
                self.app.simulate_key(name)  # pyright: ignore[reportUnknownMemberType]
