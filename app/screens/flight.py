"""What is in flight: a row for each claim, and the selected one's pane and changes."""

import time
from collections.abc import Sequence

from rich.cells import set_cell_size
from textual.app import ComposeResult
from textual.containers import Container

from ...checks.wording import BLANK, Line, Span, Tone, line, muted
from ...store.clock import span
from ...widgets.bars import Bar, KeyBar, TopBar
from ...widgets.keys import bindings
from ...widgets.lines import LinesView
from ...widgets.paint import content, fit, width_of
from ...workflow.kanban.cards import state_span
from ...workflow.panes import Claim, State
from ...workflow.progress import progress_lines
from ..keys import AGENT, BACK, NEXT_PART, PROJECT, TASK
from .page import Page

_HOLDER_FROM_WIDTH = 110
_NO_PANE = {
    State.ELSEWHERE: "It is held on another host, so its pane cannot be seen from here.",
    State.CRASHED: "Its process and its pane are gone.",
    State.EXITED: "It ran in the foreground, and has ended.",
}


class FlightScreen(Page):
    BINDINGS = bindings(BACK, NEXT_PART, *AGENT, *TASK, *PROJECT)
    help_group = "Its agent"

    def __init__(self, first: str | None) -> None:
        super().__init__()
        self._first, self._shown = first, ""
        self._claims = LinesView(id="claims", classes="framed", wraps=False, is_list=True)
        self._pane = LinesView(id="pane", classes="framed", follows=True)
        self._changes = LinesView(id="changes", classes="framed")

    def compose(self) -> ComposeResult:
        yield from (TopBar(), Bar(id="heads"), self._claims, Container(self._pane, self._changes, id="work"), KeyBar())

    def on_mount(self) -> None:
        self.set_focus(self._claims)
        self.follow()
        self.set_interval(5, self.follow)  # For the ages.

    def on_resize(self) -> None:
        self.follow()

    def on_screen_suspend(self) -> None:
        if self.board.desk:
            self.board.desk.monitor.follow_pane("")

    @property
    def subject(self) -> str | None:
        target = self._claims.target
        return target if isinstance(target, str) else None

    def select(self, task: str) -> None:
        self._claims.point_at(task)

    def title_spans(self) -> Sequence[Span]:
        return [("In flight", Tone.STRONG), (f" · {self.board.state.snapshot.project.name}", Tone.MUTED)]

    def offered(self) -> Sequence[str | tuple[str, str]]:
        return [*self.task_keys(), "waiting", "next_part", "help", "back"]

    def follow(self) -> None:
        state = self.board.state
        table = self._table(list(state.claims.values()))
        self.query_one("#heads", Bar).show([(text, Tone.MUTED) for text, _ in table[0].spans])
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
        self._pane.border_title = content((f"Pane · t{task}" if task else "Pane", Tone.STRONG))
        self._changes.border_title = content(("Changes", Tone.STRONG))
        self._pane.show(self._pane_lines(claim) if claim else [], from_top=another)
        self._changes.show(self._change_lines(claim) if claim else [], from_top=another)
        if self.board.desk and self.is_current:
            self.board.desk.monitor.follow_pane(task)
        super().follow()

    def _table(self, claims: list[Claim]) -> list[Line]:
        colliding = {task for each in self.board.state.collisions for task in (each.one, each.other)}
        width = self.size.width or self.board.size.width
        heads = ["task", "title", "state", "phase", "agent", "age", "holder"][: 7 if width >= _HOLDER_FROM_WIDTH else 6]
        rows: list[list[Span]] = [[(head, Tone.MUTED) for head in heads]]
        for claim in claims:
            cells: list[Span] = [
                (f"t{claim.task}", Tone.ACCENT),
                (f"collides: {claim.title}", Tone.BAD) if claim.task in colliding else (claim.title, Tone.PLAIN),
                state_span(claim),
                (claim.phase or "-", Tone.WARN if claim.needs_you else Tone.PLAIN),
                (claim.agent or "-", Tone.MUTED),
                (span(max(60, time.time() - claim.since)) if claim.since else "-", Tone.MUTED),
                (claim.holder, Tone.MUTED),
            ]
            rows.append(cells[: len(heads)])
        widths = [min(40, max(width_of([cell]) for cell in column)) for column in zip(*rows, strict=True)]
        longest_title = max(width_of([row[1]]) for row in rows)
        widths[1] = min(longest_title, max(8, width - 4 - sum(widths) + widths[1] - 2 * (len(widths) - 1)))

        def padded(cell: Span, cells: int) -> Span:
            return set_cell_size("".join(text for text, _ in fit([cell], cells)), cells), cell[1]

        def spans(row: list[Span]) -> list[Span]:
            return [part for each in map(padded, row, widths) for part in (each, ("  ", Tone.PLAIN))][:-1]

        return [
            line(*spans(row), target=task) for row, task in zip(rows, [None, *(c.task for c in claims)], strict=True)
        ]

    def _pane_lines(self, claim: Claim) -> list[Line]:
        task, tail = self.board.state.tail
        if claim.has_pane:
            return list(map(line, tail)) if task == claim.task else []
        return [muted(_NO_PANE.get(claim.state, "No tmux pane here belongs to this claim."))]

    def _change_lines(self, claim: Claim) -> list[Line]:
        state = self.board.state
        progress = state.progress.get(claim.task)
        lines = progress_lines(claim.task, progress, state.collisions) if progress else [muted("Not checked yet.")]
        return [*lines, BLANK, muted(f"Held by {claim.holder}")] if claim.holder else lines

    def on_lines_view_highlighted(self) -> None:
        self.follow()

    async def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        if isinstance(message.target, str):
            await self.action_act("jump")
