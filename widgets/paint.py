"""From spans of text to cells on the screen. Every span is made visible here, and is never read as markup."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from ..store.styled_text import Span, Tone
from ..store.text import visible
from ..styles.themes import DARK, THEMES

Spans = tuple[Span, ...]
_VARIABLES = {
    Tone.PLAIN: "$foreground",
    Tone.STRONG: "bold $foreground",
    Tone.MUTED: "$quiet",
    Tone.FAINT: "$rule",
    Tone.ACCENT: "$primary",
    Tone.GOOD: "$success",
    Tone.WARN: "$warning",
    Tone.BAD: "$error",
}
# Terminals disagree on the width of an emoji that has these, which would push the frames out of line.
_EMOJI_MODIFIERS = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d(?=[\u2600-\u2bff\U0001f000-\U0001faff])")


@lru_cache(maxsize=1024)
def _drawn(text: str) -> str:
    return visible(text if text.isascii() else _EMOJI_MODIFIERS.sub("", text))


class Paint:
    """This holds a theme's style for each tone, on one of the theme's backgrounds."""

    def __init__(self, theme_name: str, background: str) -> None:
        theme = THEMES.get(theme_name, DARK)
        self.dark = theme.dark
        names = ("foreground", "primary", "success", "warning", "error", "background", "surface")
        colours = {**{name: getattr(theme, name) for name in names}, **theme.variables}
        self.base = Style(color=theme.foreground, bgcolor=colours[background])
        self.rule = self.base + Style(color=colours["rule"])
        self.tones = {
            tone: self.base + Style(color=colours[text.partition("$")[2]], bold=tone is Tone.STRONG or None)
            for tone, text in _VARIABLES.items()
        }

    def segments(self, spans: Iterable[Span]) -> list[Segment]:
        return [Segment(_drawn(text), self.tones[tone]) for text, tone in spans if text]

    def strip(self, spans: Iterable[Span], width: int) -> Strip:
        """Return exactly `width` cells, which end in … if the text was longer."""
        return Strip(self.segments(fit(spans, width))).adjust_cell_length(width, self.base)


paint = lru_cache(maxsize=None)(Paint)


def paint_of(widget: Widget, background: str = "background") -> Paint:
    return paint(widget.app.theme, background)  # pyright: ignore[reportUnknownMemberType]


def content(*spans: Span) -> Content:
    """Return spans in the form for Textual's own widgets, which would take a plain string for markup."""
    return Content.assemble(*((_drawn(text), _VARIABLES[tone]) for text, tone in spans))


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(_drawn(text)) for text, _ in spans)


def joined(spans: Iterable[Span], separator: str = " · ") -> Spans:
    return tuple(part for span in spans if span[0] for part in ((separator, Tone.MUTED), span))[1:]


def fit(spans: Iterable[Span], width: int) -> Spans:
    safe = [(_drawn(text), tone) for text, tone in spans]
    if width_of(safe) <= width:
        return tuple(safe)
    kept: list[Span] = []
    room = width - 1
    for text, tone in safe:
        if cell_len(text) >= room:
            return (*kept, (set_cell_size(text, max(0, room)) + "…", tone))
        kept.append((text, tone))
        room -= cell_len(text)
    return tuple(kept)


def wrap(spans: Sequence[Span], width: int, hang: int = 0) -> list[Spans]:
    """Return rows of at most `width` cells, broken at spaces if possible. All but the first start `hang` cells in."""
    if width_of(spans) <= width:
        return [tuple(spans)]
    width = max(width, 4)
    hang = min(hang, width // 2)
    rows: list[list[Span]] = [[]]
    used = 0
    for text, tone in spans:
        measure = len if (text := _drawn(text)).isascii() else cell_len
        for word in re.findall(r" +|[^ ]+", text):
            for piece in [word] if measure(word) <= width - hang else _pieces(word, width - hang):
                size = measure(piece)
                if used + size > width:
                    if piece[0] == " ":
                        used = width
                        continue
                    rows.append([(" " * hang, Tone.PLAIN)])
                    used = hang
                _append(rows[-1], piece, tone)
                used += size
    return list(map(tuple, rows))


def _append(row: list[Span], text: str, tone: Tone) -> None:
    """Add text to a row. It joins a neighbour of the same tone, since each span costs time to draw."""
    if row and row[-1][1] is tone:
        text = row.pop()[0] + text
    row.append((text, tone))


def _pieces(word: str, width: int) -> list[str]:
    """Break a word that is longer than a row. It is most often a path, so it breaks between its parts."""
    return [piece for part in re.findall(r"[^/_]*[/_]|[^/_]+", word) for piece in chop_cells(part, width)]
