"""The board: lanes of cards, and the description and two checks of the selected one."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.containers import Container
from textual.widget import Widget

from ...store.formats.task import Task
from ...store.layout import METADATA
from ...store.styled_text import BLANK, Line, Span, Tone, line, muted
from ...store.text import count
from ...widgets.bars import Bar
from ...widgets.lanes import LanesView
from ...widgets.paint import joined
from ...widgets.panels import SidePanel, Summary
from ...workflow.kanban import header
from ...workflow.kanban.cards import Card, card_of, count_stale
from ...workflow.kanban.filtering import Filter
from ...workflow.kanban.lanes import View, arrange
from ...workflow.kanban.needs import inbox, needing
from ...workflow.live.state import LiveState
from ..descriptions import Descriptions
from ..keys import BOARD
from .page import Page

if TYPE_CHECKING:
    from ...widgets.filter_bar import FilterBar

# Each key brings new reports for the panel, which change no card.
_ON_CARDS = [field.name for field in fields(LiveState) if field.name != "reports"]


class BoardScreen(Page):
    """This is the first screen. It keeps the view, the filter, the folds and the marks."""

    KEYS = BOARD
    LEAVES_BY = "quit"

    def __init__(self) -> None:
        super().__init__()
        self.lanes = LanesView(self._card)
        self.panels, self._summary = SidePanel(), Summary(id="summary")
        self._warning = Bar(id="warning")
        self._filter_bar: FilterBar | None = None
        self._body = Container(self.lanes, self.panels, id="body")
        self._view, self._filter = View.STATUS, Filter()
        self._folded: frozenset[str] = frozenset()
        self._marks: frozenset[str] = frozenset()
        self._descriptions = Descriptions(self.board.reader.project, self.board.state_changed)
        self._arranged: tuple[tuple[object, ...], object, bool] = (), None, False
        self._inbox: Sequence[str] = ()
        self._drawn: tuple[object, ...] = ()
        self._counted_from: tuple[object, ...] = ()
        self._stale = self._done = 0
        self._dealing_with = ""  # The card whose need the user is meeting. When it is met, the next one is selected.
        self._next_in_line: Sequence[str] = ()  # As the user saw them, since that card may move before it goes.
        self.wanted = ""  # The path of a card to select as soon as it is there.

    def parts(self) -> Sequence[Widget]:
        return self._warning, self._body, self._summary

    def on_resize(self) -> None:
        self.call_later(self.follow)

    def on_descendant_focus(self) -> None:
        self.call_later(self.follow)

    def on_mount(self) -> None:
        self.set_focus(self.lanes)
        self.follow()

    @property
    def subject(self) -> str | None:
        return self.lanes.selected

    @property
    def marked(self) -> Sequence[str]:
        """These are the marked cards in the lanes. One that a filter or a fold hides is not changed unseen."""
        return [key for lane in self.lanes.lanes for key in lane.keys if key in self._marks] if self._marks else ()

    def _card(self, key: str) -> Card:
        card = card_of(self.board.state, key, self._folded)
        return replace(card, name=(f"✓ {card.name[0]}", card.name[1])) if key in self._marks else card

    def title_spans(self) -> Sequence[Span]:
        return joined(header.project_facts(self.board.state.snapshot))

    def standing_counts(self) -> Iterator[Span]:
        state = self.board.state
        counted_from = state.badges, state.grades, state.redundant, state.snapshot
        if not _same(counted_from, self._counted_from):  # Counting thousands of cards would slow every key.
            self._counted_from, self._stale = counted_from, 0 if state.ungraded else count_stale(state)
            suspects = (id for id, (_, found) in (state.redundant or {}).items() if found.looks_done)
            tasks = filter(None, map(state.snapshot.backlog.tasks.get, suspects))
            self._done = sum(state.redundancy(task) is not None for task in tasks)
        if self._stale:
            yield f"{self._stale} stale", Tone.PLAIN
        if done := self._done:
            yield f"{done} {'looks' if done == 1 else 'look'} done", Tone.PLAIN
        if state.old_claims:
            yield count(len(state.old_claims), "old claim"), Tone.MUTED

    def offered(self) -> Sequence[str | tuple[str, str]]:
        if self.is_typing:
            return [("open", "keep the filter"), ("clear", "clear it")]
        if self.focused is not self.lanes:
            return [*(["open"] if self.panels.target else []), *self.task_keys(), ("clear", "lanes")]
        if marked := self.marked:
            return [
                ("pick", f"pick {len(marked)}"),
                "enqueue",
                "mark",
                ("clear", f"clear {count(len(marked), 'mark')}"),
            ]
        state, own = self.board.state, self.task_keys()
        useful: dict[str | tuple[str, str], object] = {
            **dict.fromkeys(own[: 2 if "close_done" in own else 1], True),
            ("clear", "clear filter"): self._filter.text,
            ("waiting", "needs you" if self.has_class("-narrow") else ""): set(self._inbox) - {self.subject},
            "details": self.subject,
            **dict.fromkeys(own[1:], True),
            "triage": (self._stale or self._done) and self.subject not in state.claims,
            "new": self.subject not in state.claims,
            "filter": self.lanes.lanes,
            "flight": state.claims,
            "queue": state.queue_status[0],
            ("view", "lanes"): self._view is View.COLUMNS,
        }
        return [key for key, is_useful in useful.items() if is_useful]

    def follow(self) -> None:
        state = self.board.state
        snapshot = state.snapshot
        if self._filter.reads_descriptions:
            self._descriptions.read_all(snapshot.backlog, self._filter_again)
        # These are compared by identity, since comparing thousands of tasks would cost more than arranging them.
        large = (
            snapshot.backlog,
            state.landed,
            *((state.badges, state.grades, state.redundant) if self._filter.reads_checks else ()),
        )
        small = self._view, self._filter, self._folded, snapshot.in_flight, snapshot.settings.columns, needing(state)
        # An empty board that fills up behind a dialog, as in an import, is still loading until the user sees it.
        unseen = not self.is_active and (self._arranged[2] or not self.subject)
        loading = not snapshot.complete or snapshot.backlog.unread > 0 or bool(unseen)
        on_cards = self._marks, self.board.theme, *(getattr(state, name) for name in _ON_CARDS)
        if not _same(large, self._arranged[0]) or (small, loading) != self._arranged[1:]:
            # Until every file and the locks are read, the first card may still change.
            keep_place = not (self._arranged[2] and self.lanes.at_start)
            self._arranged = large, small, loading
            self._arrange(keep_place=keep_place)
        elif not _same(on_cards, self._drawn):
            self.lanes.cards_changed()
        self._drawn = on_cards
        if self.wanted:
            entries = (*snapshot.backlog.tasks.values(), *snapshot.backlog.drafts)
            if key := next((entry.key for entry in entries if entry.path == self.wanted), None):
                self.wanted = ""
                self.lanes.select(key)
        self._warn()
        self._follow_selection()

    def _arrange(self, *, keep_place: bool) -> None:
        state, dealt_with = self.board.state, self._dealing_with
        is_still_selected, self._inbox = dealt_with == self.subject, inbox(state)
        lanes = arrange(state, self._view, partial(self._filter.keeps, state), self._folded)
        lanes = [lane for lane in lanes if lane.keys or not self._filter.text]
        self.lanes.show(lanes, self._when_empty(), keep_place=keep_place)
        if dealt_with and dealt_with not in self._inbox:
            self._dealing_with = ""
            following = (key for key in (*self._next_in_line, *self._inbox) if key in self._inbox)
            if is_still_selected:
                any(map(self.lanes.select, following))

    def select_waiting(self) -> bool:
        """Select the next card that needs the user or, failing that, whose agent is idle."""
        idle = [task for task, claim in self.board.state.claims.items() if claim.waiting]
        if not (keys := _after(self.subject, self._inbox or idle)):
            return False
        if not self.lanes.select(keys[0]):
            self._folded = frozenset()
            self._clear_filter()
            self.lanes.select(keys[0])
        self._focus(self.lanes)
        return True

    async def action_act(self, action: str) -> None:
        self._dealing_with = self.subject if self.subject in self._inbox else ""
        self._next_in_line = _after(self.subject, self._inbox)
        await super().action_act(action)
        if action == "pick":
            self._marks = frozenset()

    def on_lanes_view_moved(self) -> None:
        self._follow_selection()

    def _follow_selection(self) -> None:
        state, controller, key = self.board.state, self.board.controller, self.subject or ""
        entry, near = state.entry(key), map(state.entry, self.lanes.near)
        self._descriptions.want([each for each in near if isinstance(each, Task)])
        description = self._descriptions.of(entry) if isinstance(entry, Task) else ()
        parts = controller.panel_parts(state, key, whole=self.panels.has_focus) if controller else []
        if self.has_class("-narrow") and not self.panels.has_focus:
            self._summary.show(entry, parts, description)
        else:
            self.panels.show_card(entry, parts, description)
        if controller:
            shown = [*dict.fromkeys((*self.lanes.on_screen, *self.lanes.soon_on_screen))]
            controller.monitor.look_at(self.lanes.near, shown, every_card=self._filter.reads_checks)
        super().follow()

    def _warn(self) -> None:
        mistakes = (f"userconfig.yaml {mistake}" for mistake in self.board.key_names.mistakes)
        found = [*filter(None, [self._filter.mistake]), *header.warnings(self.board.state), *mistakes]
        more = f"+{len(found) - 1} more" if found[1:] else ""
        first: Span = (f"! {found[0]}", Tone.WARN) if found else (self.board.hint, Tone.ACCENT)
        self._warning.show([first], [(more, Tone.WARN)])
        self._warning.set_class(bool(first[0]), "-shown")

    def _when_empty(self) -> list[Line]:
        written = self.board.key_names.written
        if self._filter.text:
            return [line("No card matches the filter."), muted(f"{written('clear')} clears it.")]
        offers = {
            written("new"): "makes the first one",
            written("browse"): "makes one from lines of code",
            written("init"): "sets the project up, with the backlog that it has",
            written("import"): "imports a checklist, or another tracker's tasks",
            "aitboard demo": "shows a board at work",
        }
        rows = (line((f"{keys:<15}", Tone.ACCENT), does) for keys, does in offers.items())
        return [line(("There are no tasks here yet.", Tone.STRONG)), BLANK, *rows]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.is_typing:
            return action == "clear"
        return self.focused is self.lanes or not (parameters == ("details",) or action == "fold")

    async def on_lanes_view_opened(self) -> None:
        await self.action_act("details")

    async def action_quit(self) -> None:
        await self.board.action_quit()

    async def action_filter(self) -> None:
        if self._filter_bar is None:
            from ...widgets.filter_bar import FilterBar

            self._filter_bar = FilterBar()
            await self.mount(self._filter_bar, before=self._body)
        self._focus(self._filter_bar.box)

    def _clear_filter(self) -> None:
        if self._filter_bar:
            self._filter_bar.box.value = ""
        self._filter_again()

    def on_input_changed(self) -> None:
        self._filter_again()

    def _filter_again(self) -> None:
        self._filter = Filter(self._filter_bar.box.value if self._filter_bar else "", self._descriptions.searchable)
        if self.is_running:
            self.follow()

    def on_input_submitted(self) -> None:
        self._focus(self.lanes)

    def on_key(self, event: events.Key) -> None:
        if event.key == "down" and self.is_typing:
            self._focus(self.lanes)

    def action_clear(self) -> None:
        if self.focused is self.lanes and not self._filter.text:
            self._marks = frozenset()
        if not self.panels.has_focus:
            self._clear_filter()
        self._focus(self.lanes)

    def action_panels(self) -> None:
        self._focus(self.panels if self.focused is self.lanes else self.lanes)

    def _focus(self, widget: Widget) -> None:
        self._body.set_class(widget is self.panels, "-panels")
        self._summary.set_class(widget is self.panels, "-replaced")
        if bar := self._filter_bar:
            bar.display = widget is bar.box or bool(bar.box.value)
        self.set_focus(widget)
        self.call_later(self.follow)

    def action_view(self) -> None:
        if self._view is View.STATUS and not self.board.state.snapshot.settings.columns:
            self.board.say(f"This project has no columns of its own: list them in {METADATA}/board_config.json.")
            return
        self._view = View.COLUMNS if self._view is View.STATUS else View.STATUS
        self.follow()

    def action_fold(self) -> None:
        backlog, key = self.board.state.snapshot.backlog, self.subject or ""
        if key in self.lanes.nested:
            key = backlog.tasks[key].parent or key
            self.lanes.select(key)
        if backlog.children(key):
            self._folded ^= {key}
            self.follow()

    def action_mark(self) -> None:
        if key := self.subject:
            self._marks ^= {key}
            self.lanes.action_go_down()
            self.follow()

    def action_clear_marks(self) -> None:
        lane = next((lane.keys for lane in self.lanes.lanes if self.subject in lane.keys), ())
        self._marks = frozenset(() if self.marked else lane)
        self.follow()

    async def _move(self, across: int, down: int) -> None:
        if key := self.subject:
            shown = partial(self._filter.keeps, self.board.state)
            (await self.board.ready_controller()).move(
                key, across, down, in_columns=self._view is View.COLUMNS, shown=shown
            )

    async def action_move_left(self) -> None:
        await self._move(-1, 0)

    async def action_move_right(self) -> None:
        await self._move(1, 0)

    async def action_move_up(self) -> None:
        await self._move(0, -1)

    async def action_move_down(self) -> None:
        await self._move(0, 1)


def _after(key: str | None, keys: Sequence[str]) -> list[str]:
    """Return the keys from the one after this, going round."""
    place = keys.index(key) + 1 if key in keys else 0
    return [*keys[place:], *keys[:place]]


def _same(these: tuple[object, ...], those: tuple[object, ...]) -> bool:
    return len(these) == len(those) and all(map(operator.is_, these, those))
