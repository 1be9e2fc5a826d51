"""Drawing a card, and the frame of its lane."""

from functools import lru_cache

from rich.cells import cell_len
from rich.color import Color, ColorParseError
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from ..store.styled_text import Span, Tone
from ..store.text import visible
from ..workflow.kanban.cards import Card
from ..workflow.kanban.lanes import Lane, WorkLane
from .paint import Paint, Spans, fit, joined, width_of, wrap

UNCHECKED_MARK = "?"
_TITLE_ROWS = 2


def _side(paint: Paint, active: bool) -> Style:
    return paint.tones[Tone.ACCENT] if active else paint.rule


def _framed(inner: Strip, side: Style) -> Strip:
    return Strip([Segment("│", side), *inner, Segment("│", side)], inner.cell_length + 2)


@lru_cache(maxsize=64)
def blank_row(paint: Paint, width: int, active: bool) -> Strip:
    return _framed(Strip.blank(width - 2, paint.base), _side(paint, active))


@lru_cache(maxsize=2048)
def card_rows(card: Card, width: int, nested: bool, cramped: bool) -> tuple[Spans, ...]:
    """Return the rows of a card's text in a lane of this width."""
    room = width - 4 - 2 * nested
    # With no blank row between cards, an indent shows where each begins.
    indent, for_title = 2 * cramped, room - 2 * (not card.is_checked)
    title = wrap((card.name, (f" {card.title}" if card.name[0] else card.title, Tone.PLAIN)), for_title, 2)
    title = _cut(title, _TITLE_ROWS, room)
    if not card.is_checked:
        title[0] = (*title[0], (f"{UNCHECKED_MARK:>{room - width_of(title[0])}}", Tone.MUTED))
    facts = (((" " * indent, Tone.PLAIN), *row) for each in card.rows for row in _packed(each, room - indent))
    rows = [*title, *facts]
    if not nested:
        return tuple(rows)
    return tuple((("└ " if number == 0 else "  ", Tone.MUTED), *row) for number, row in enumerate(rows))


def _cut(rows: list[Spans], most: int, room: int) -> list[Spans]:
    if len(rows) <= most:
        return rows
    *start, (text, tone) = rows[most - 1]
    return [*rows[: most - 1], fit([*start, (f"{text.rstrip()}…", tone)], room)]


def _packed(facts: tuple[Span, ...], room: int) -> list[Spans]:
    """Put facts on as few rows as they fit. A fact is wrapped rather than cut short."""
    rows: list[list[Span]] = [[]]
    for fact in facts:
        if rows[-1] and width_of(joined([*rows[-1], fact])) > room:
            rows.append([])
        rows[-1].append(fact)
    hang = 2 * facts[0][0].startswith("●")
    return [row for facts_in_row in rows for row in _cut(wrap(joined(facts_in_row), room, hang), 3, room)]


@lru_cache(maxsize=2048)
def card_strip(row: Spans, width: int, paint: Paint, chosen: Paint | None, active: bool) -> Strip:
    if chosen:
        marked = (("▌", Tone.ACCENT), *((text, Tone.STRONG if tone is Tone.PLAIN else tone) for text, tone in row))
        return _framed(chosen.strip(marked, width - 2), _side(paint, active))
    return _framed(paint.strip(((" ", Tone.PLAIN), *row), width - 2), _side(paint, active))


def lane_top(lane: Lane, width: int, paint: Paint, active: bool) -> Strip:
    side, size = _side(paint, active), f" {lane.size} "
    tone = Tone.MUTED if not lane.keys else Tone.WARN if lane.id == WorkLane.NEEDS_YOU else Tone.STRONG
    title = paint.segments(fit([(f" {lane.title}", tone)], width - 5 - len(size)))
    head = [Segment("╭─", side), *title, Segment(size, paint.tones[Tone.MUTED])]
    rule = "─" * (width - 1 - Segment.get_line_length(head))
    return Strip([*head, Segment(rule, side + _own_colour(lane.color)), Segment("╮", side)], width)


def lane_bottom(left: str, right: str, width: int, paint: Paint, active: bool) -> Strip:
    """Return a lane's lower edge, with a note at either end. Where only one fits, that is the right one."""
    side, muted = _side(paint, active), paint.tones[Tone.MUTED]
    ending = fit([(f" {right} " if right else "", Tone.MUTED)], width - 4)
    start = f" {left} " if left and cell_len(left) + width_of(ending) + 6 <= width else ""
    rule = "─" * (width - 4 - cell_len(start) - width_of(ending))
    middle = [Segment(visible(start), muted), Segment(rule, side), *paint.segments(ending)]
    return Strip([Segment("╰─", side), *middle, Segment("─╯", side)], width)


def _own_colour(text: str) -> Style:
    try:
        return Style(color=Color.parse(text)) if text else Style()
    except (ColorParseError, ValueError):
        return Style()
