"""What is in flight: a row for each claim, and the selected one's pane and panel."""

from collections.abc import Sequence

from textual.containers import Container
from textual.widget import Widget

from ...store.state.agent_records import Usage
from ...store.styled_text import Line, Span, Tone, muted
from ...styles import stylesheet
from ...widgets.bars import Bar
from ...widgets.claims import claim_table
from ...widgets.lines import LinesView
from ...widgets.paint import content
from ...widgets.panels import part_lines
from ...workflow.flight.claim_text import pane_lines
from ...workflow.kanban.panels import panel_parts
from ..controller import BoardController
from ..keys import FLIGHT
from .page import Page


class FlightScreen(Page):
    KEYS = FLIGHT
    CSS_PATH = stylesheet("flight")

    def __init__(self, controller: BoardController) -> None:
        super().__init__()
        below = controller.app.screen
        self._first, self._shown = below.subject if isinstance(below, Page) else None, ""
        self._heads = Bar(id="heads")
        self._claims = LinesView(id="claims", classes="framed", wraps=False, is_list=True)
        self._pane = LinesView(id="pane", classes="framed", follows=True)
        self._changes = LinesView(id="changes", classes="framed")

    def parts(self) -> Sequence[Widget]:
        return self._heads, self._claims, Container(self._pane, self._changes, id="work")

    def on_mount(self) -> None:
        self.set_focus(self._claims)
        self.follow()
        self.set_interval(5, self.follow)  # For the ages.

    def on_resize(self) -> None:
        self.call_after_refresh(self.follow)  # By then the parts have their new sizes.

    def on_screen_suspend(self) -> None:
        if self.board.controller:
            self.board.controller.monitor.follow_pane("")

    @property
    def subject(self) -> str | None:
        target = self._claims.target
        return target if isinstance(target, str) else None

    def select(self, task: str) -> None:
        self._claims.point_at(task)

    def title_spans(self) -> Sequence[Span]:
        state = self.board.state
        total = sum((claim.usage for claim in state.claims.values() if claim.usage), Usage())
        spent = f" · {total}" if total and not self.has_class("-narrow") else ""
        return [("Agents", Tone.STRONG), (spent, Tone.MUTED)]

    def offered(self) -> Sequence[str | tuple[str, str]]:
        return [*self.task_keys(), "waiting", "next_part"]

    def follow(self) -> None:
        state = self.board.state
        table = claim_table(state, self.board.size.width - 4)
        self._heads.show([(text, Tone.MUTED) for text, _ in table[0].spans])
        unknown = not state.snapshot.complete or state.snapshot.in_flight or state.snapshot.locks.unreadable
        self._claims.show(
            table[1:] or [muted("Not known yet." if unknown else "Nothing is in flight. Pick a task to start.")]
        )
        if self._first and table[1:]:
            self.select(self._first)
            self._first = None
        claim = state.claims.get(self.subject or "")
        task = claim.task if claim else ""
        another, self._shown = task != self._shown, task
        whose = f" · t{task} {claim.agent}".rstrip() if claim else ""
        self._pane.border_title = content(("Pane", Tone.STRONG), (whose, Tone.MUTED))
        self._pane.display = claim is None or claim.has_pane
        self._pane.show(self._pane_lines(task), from_top=another)
        self._changes.show(part_lines(panel_parts(state, task, whole=True))[1:], from_top=another)
        if self.board.controller and self.is_current:
            self.board.controller.monitor.follow_pane(task)
            self.board.controller.monitor.report_on([task])
        super().follow()

    def _pane_lines(self, task: str) -> list[Line]:
        tailed, tail = self.board.state.tail
        return pane_lines(tail, self._pane.content_size.width - 3) if tailed == task else []

    def on_lines_view_highlighted(self) -> None:
        self.follow()

    async def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        if isinstance(message.target, str):
            await self.action_act("jump")
