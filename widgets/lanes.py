"""All the lanes, as one widget that draws only the cards in view, and repaints only the rows that changed."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from ..store.styled_text import Line, Span, Tone
from ..workflow.kanban.cards import Card
from ..workflow.kanban.lanes import Lane
from ..workflow.live.state import NOT_CHECKED
from .cards import UNCHECKED_MARK, blank_row, card_rows, card_strip, lane_bottom, lane_top
from .paint import Spans, paint_of, width_of, wrap

_LEAST_WIDTH = 25
_MOST_LANES = 4
# The lanes share the width in these parts. The first has the most cards, and an empty one needs only its name.
_FIRST_SHARE, _SHARE, _EMPTY_SHARE = 12, 10, 7
_ROOMY_HEIGHT = 30
_AHEAD = 12
_KEPT = 256


@dataclass(slots=True)
class _Scroll:
    """This says where a lane is scrolled to, and which of its cards has the cursor."""

    top: int = 0
    cursor: int = 0


class LanesView(Widget, can_focus=True):
    """This widget draws the lanes side by side, and asks `card_of` only for the cards in view."""

    ALLOW_SELECT = False

    class Moved(Message):
        """The selection or the cards in view have changed."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, LanesView.Moved)

    class Opened(Message):
        pass

    def __init__(self, card_of: Callable[[str], Card]) -> None:
        super().__init__()
        self.lanes: Sequence[Lane] = ()
        self.on_screen: list[str] = []
        self.soon_on_screen: list[str] = []  # Those and the cards just beyond them.
        self._card = lru_cache(_KEPT)(card_of)  # Moving the selection changes no card.
        self._text = lru_cache(_KEPT)(self._card_rows)
        self._instead: Sequence[Line] = ()
        self._places: dict[str, _Scroll] = {}
        self._lane = 0
        self._rows: list[tuple[Strip, ...]] = []
        self._drawn_for = Size()
        self._hits: list[tuple[Region, int, int | None]] = []  # Where each lane's name and card is drawn.

    @property
    def selected(self) -> str | None:
        return self._key_at(self._lane)

    @property
    def near(self) -> list[str]:
        """These are the keys of the selected card, and then of those that a key press or two reach."""
        around = ((0, 0), (0, 1), (0, -1), (0, 2), (1, 0), (-1, 0))
        return [key for lane, step in around if (key := self._key_at(self._lane + lane, step))]

    @property
    def at_start(self) -> bool:
        """Say whether the board's very first card is selected, in whichever lane that is."""
        return self.selected == next((lane.keys[0] for lane in self.lanes if lane.keys), None)

    @property
    def nested(self) -> frozenset[str]:
        """These are the cards of the current lane that stand under their parent."""
        return self.lanes[self._lane].nested if self.lanes else frozenset()

    def _place(self, lane: Lane) -> _Scroll:
        return self._places.setdefault(lane.id, _Scroll())

    def _key_at(self, number: int, step: int = 0) -> str | None:
        if not 0 <= number < len(self.lanes):
            return None
        lane = self.lanes[number]
        index = self._place(lane).cursor + step
        return lane.keys[index] if 0 <= index < len(lane.keys) else None

    def show(self, lanes: Sequence[Lane], instead: Sequence[Line] = (), *, keep_place: bool = True) -> None:
        """Show these lanes, or `instead` if they have no card. The selection follows its card to its new place."""
        selected, old = self.selected, {lane.id: lane for lane in self.lanes}
        current = self.lanes[self._lane].id if self.lanes else ""
        for lane in lanes:
            place, keys = self._place(lane), old[lane.id].keys if lane.id in old else ()
            if keep_place:
                # A lane that is at its top stays there, so that no new card arrives out of sight.
                place.cursor = place.cursor and _found_again(keys, place.cursor, lane.keys)
                place.top = place.top and _found_again(keys, place.top, lane.keys)
            else:
                place.cursor = place.top = 0
        self.lanes, self._instead = lanes, instead
        self._forget_cards()
        filled = [number for number, lane in enumerate(lanes) if lane.keys]
        same = [number for number in filled if lanes[number].id == current and keep_place]
        self._lane = (same or filled or [0])[0]
        if not (keep_place and selected and self.select(selected)):
            self.redraw()

    def select(self, key: str) -> bool:
        for number, lane in enumerate(self.lanes):
            if key in lane.keys:
                self._go(number, lane.keys.index(key))
                return True
        return False

    def _go(self, number: int, index: int | None = None) -> None:
        if 0 <= number < len(self.lanes) and self.lanes[number].keys:
            self._lane, lane = number, self.lanes[number]
            if index is not None:
                self._place(lane).cursor = max(0, min(index, len(lane.keys) - 1))
            self.redraw()

    def _step(self, cards: int) -> None:
        if self.lanes:
            self._go(self._lane, self._place(self.lanes[self._lane]).cursor + cards)

    def action_go_up(self) -> None:
        self._step(-1)

    def action_go_down(self) -> None:
        self._step(1)

    def action_go_page_up(self) -> None:
        self._step(-max(1, self.size.height // 4))

    def action_go_page_down(self) -> None:
        self._step(max(1, self.size.height // 4))

    def action_go_first(self) -> None:
        self._go(self._lane, 0)

    def action_go_last(self) -> None:
        self._step(10**9)

    def _sideways(self, step: int) -> None:
        further = range(self._lane + step, len(self.lanes) if step > 0 else -1, step)
        self._go(next((number for number in further if self.lanes[number].keys), self._lane))

    def action_go_left(self) -> None:
        self._sideways(-1)

    def action_go_right(self) -> None:
        self._sideways(1)

    def on_click(self, event: events.Click) -> None:
        if hit := self._hit(event):
            self._go(*hit)
            if event.chain == 2 and hit[1] is not None:
                self.post_message(self.Opened())

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, -1)

    def _wheel(self, event: events.MouseEvent, cards: int) -> None:
        if (hit := self._hit(event)) and self.lanes[hit[0]].keys:
            self._lane = hit[0]
            self._step(cards)

    def _hit(self, event: events.MouseEvent) -> tuple[int, int | None] | None:
        return next(((lane, card) for region, lane, card in self._hits if region.contains(event.x, event.y)), None)

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        if self._drawn_for != self.size:  # A paint comes before its resize event, and the first one is the first frame.
            self._draw()
        return Strip.join(self._rows[y]) if y < len(self._rows) else Strip.blank(self.size.width, paint_of(self).base)

    def _forget_cards(self) -> None:
        self._card.cache_clear()
        self._text.cache_clear()

    def _card_rows(self, key: str, width: int, nested: bool, cramped: bool) -> tuple[Spans, ...]:
        return card_rows(self._card(key), width, nested, cramped)

    def cards_changed(self) -> None:
        self._forget_cards()
        self.redraw()

    def redraw(self) -> None:
        before = self._rows
        self._draw()
        changed = [y for y, (new, old) in enumerate(itertools.zip_longest(self._rows, before)) if new != old]
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))
        self.post_message(self.Moved())

    def _draw(self) -> None:
        width, height = self._drawn_for = self.size
        self._hits, self.on_screen, self.soon_on_screen = [], [], []
        if width >= 12 and height >= 4:
            has_cards = any(lane.keys for lane in self.lanes)
            self._rows = self._lane_rows(width, height) if has_cards else self._hint(width, height)

    def _hint(self, width: int, height: int) -> list[tuple[Strip, ...]]:
        rows = [row for line in self._instead for row in wrap(line.spans, width - 4)]
        margin: Span = " " * max(0, (width - max(map(width_of, rows), default=0)) // 2), Tone.PLAIN
        above: list[Spans] = [()] * max(0, (height - len(rows)) // 3)
        return [(paint_of(self).strip((margin, *row), width),) for row in (*above, *rows)]

    def _lane_rows(self, width: int, height: int) -> list[tuple[Strip, ...]]:
        fitting = max(1, min(len(self.lanes), width // _LEAST_WIDTH, _MOST_LANES))
        first = max(0, self._lane - fitting + 1)
        shown = range(first, first + fitting)
        shares = [_EMPTY_SHARE if not self.lanes[n].keys else _SHARE if n else _FIRST_SHARE for n in shown]
        edges = [width * part // sum(shares) for part in itertools.accumulate(shares, initial=0)]
        columns = [
            self._column(number, Region(left, 0, right - left, height), shown)
            for number, (left, right) in zip(shown, itertools.pairwise(edges), strict=True)
        ]
        return [*zip(*columns, strict=True)]

    def _lower_edge(self, number: int, region: Region, shown: range, left: str, right: str) -> Strip:
        """Return a lane's lower edge. In an outermost lane, it names the next one out of view that has cards."""
        before = [n for n in range(shown[0]) if self.lanes[n].keys and number == shown[0]][-1:]
        after = [n for n in range(shown.stop, len(self.lanes)) if self.lanes[n].keys and number == shown[-1]][:1]
        for other in (*after, *before):
            self._hits.append((Region(region.x, region.bottom - 1, region.width, 1), other, None))
            name = f"{self.lanes[other].title} {self.lanes[other].size}"
            left, right = (f"‹ {name}", right) if other < number else (right, f"{name} ›")
        return lane_bottom(left, right, region.width, paint_of(self), number == self._lane)

    def _column(self, number: int, region: Region, shown: range) -> list[Strip]:
        lane, active, paint = self.lanes[number], number == self._lane, paint_of(self)
        place, width, room = self._place(lane), region.width, region.height - 2
        gap = int(self.size.height >= _ROOMY_HEIGHT)

        def text(index: int) -> tuple[Spans, ...]:
            key = lane.keys[index]
            return self._text(key, width, key in lane.nested, not gap)

        def highest_top(last: int) -> int:
            """Return the first card of a view that ends with this one."""
            used = len(text(last))
            while last > 0 and (used := used + gap + len(text(last - 1))) <= room:
                last -= 1
            return last

        if lane.keys:
            place.top = max(highest_top(place.cursor), min(place.top, place.cursor))
            if len(lane.keys) - place.top < room:
                place.top = min(place.top, highest_top(len(lane.keys) - 1))
        rows: list[Strip] = []
        whole = place.top
        for index in range(place.top, len(lane.keys)):
            if len(rows) >= room:
                break
            card = text(index)
            chosen = paint_of(self, "chosen") if active and index == place.cursor else None
            self._hits.append((Region(region.x, region.y + 1 + len(rows), width, len(card)), number, index))
            self.on_screen.append(lane.keys[index])
            whole += len(rows) + len(card) <= room
            rows += [card_strip(row, width, paint, chosen, active) for row in card]
            rows += [blank_row(paint, width, active)] * gap
        rows += [blank_row(paint, width, active)] * (room - len(rows))
        note = " ".join(f"{arrow}{n}" for arrow, n in (("↑", place.top), ("↓", len(lane.keys) - whole)) if n)
        has_marks = not all(self._card(key).is_checked for key in lane.keys[place.top : whole])
        edge = self._lower_edge(number, region, shown, f"{UNCHECKED_MARK} {NOT_CHECKED[0]}" * has_marks, note)
        self._hits.append((region, number, None))
        self.soon_on_screen += lane.keys[max(0, place.top - _AHEAD) : whole + _AHEAD]
        return [lane_top(lane, width, paint, active), *rows[:room], edge]


def _found_again(old: Sequence[str], index: int, new: Sequence[str]) -> int:
    if index < len(old) and old[index] in new:
        return new.index(old[index])
    return max(0, min(index, len(new) - 1))
