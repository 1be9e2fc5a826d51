"""Drawing a card, and the frame of its lane."""

from functools import lru_cache

from rich.color import Color, ColorParseError
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from ..store.styled_text import Span, Tone
from ..workflow.kanban.cards import Card
from ..workflow.kanban.lanes import Lane
from .paint import Paint, Spans, fit, joined, width_of, wrap


def _side(paint: Paint, active: bool) -> Style:
    return paint.tones[Tone.ACCENT] if active else paint.rule


def _framed(inner: Strip, side: Style) -> Strip:
    return Strip([Segment("│", side), *inner, Segment("│", side)], inner.cell_length + 2)


@lru_cache(maxsize=64)
def blank_row(paint: Paint, width: int, active: bool) -> Strip:
    return _framed(Strip.blank(width - 2, paint.base), _side(paint, active))


@lru_cache(maxsize=2048)
def card_rows(card: Card, width: int, nested: bool, title_rows: int) -> tuple[Spans, ...]:
    """Return the rows of a card's text in a lane of this width."""
    room = width - 4 - 2 * nested
    title = wrap((card.name, (f" {card.title}", Tone.PLAIN)), room)
    if len(title) > title_rows:
        rest = [span for row in title[title_rows - 1 :] for span in (*row, (" " * (row[-1][0][-1] != " "), Tone.PLAIN))]
        title = [*title[: title_rows - 1], fit(rest, room)]
    # With no blank row between cards, an indent shows where each begins.
    indent = " " * (title_rows == 1)
    rows = [
        *title,
        *(((indent, Tone.PLAIN), *row) for facts in card.rows for row in _packed(facts, room - len(indent))),
    ]
    if not nested:
        return tuple(rows)
    return tuple((("└ " if number == 0 else "  ", Tone.MUTED), *row) for number, row in enumerate(rows))


def _packed(facts: tuple[Span, ...], room: int) -> list[Spans]:
    """Put facts on as few rows as they fit. A fact is wrapped rather than cut short."""
    rows: list[list[Span]] = [[]]
    for fact in facts:
        if rows[-1] and width_of(joined([*rows[-1], fact])) > room:
            rows.append([])
        rows[-1].append(fact)
    return [row for facts_in_row in rows for row in wrap(joined(facts_in_row), room)[:3]]


@lru_cache(maxsize=2048)
def card_strip(row: Spans, width: int, paint: Paint, chosen: Paint | None, active: bool) -> Strip:
    if chosen:
        marked = (("▌", Tone.ACCENT), *((text, Tone.STRONG if tone is Tone.PLAIN else tone) for text, tone in row))
        return _framed(chosen.strip(marked, width - 2), _side(paint, active))
    return _framed(paint.strip(((" ", Tone.PLAIN), *row), width - 2), _side(paint, active))


def lane_top(lane: Lane, width: int, paint: Paint, active: bool) -> Strip:
    side, size = _side(paint, active), f" {lane.size} "
    title = paint.segments(fit([(f" {lane.title}", Tone.STRONG)], width - 5 - len(size)))
    head = [Segment("╭─", side), *title, Segment(size, paint.tones[Tone.MUTED])]
    rule = "─" * (width - 1 - Segment.get_line_length(head))
    return Strip([*head, Segment(rule, side + _own_colour(lane.color)), Segment("╮", side)], width)


def lane_bottom(note: str, width: int, paint: Paint, active: bool) -> Strip:
    side, note = _side(paint, active), f" {note} " if note and len(note) + 6 <= width else ""
    rule = "─" * (width - 3 - len(note))
    return Strip([Segment(f"╰{rule}", side), Segment(note, paint.tones[Tone.MUTED]), Segment("─╯", side)], width)


def _own_colour(text: str) -> Style:
    try:
        return Style(color=Color.parse(text)) if text else Style()
    except (ColorParseError, ValueError):
        return Style()
