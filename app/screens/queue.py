"""The queue on one page: what waits for the user, what failed, runs, comes next or has landed, and why."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from textual.widget import Widget

from ...store.errors import explain
from ...store.state.queue_ledger import LedgerFile
from ...store.styled_text import Line, Span, Tone, line, muted
from ...widgets.lines import LinesView
from ...widgets.paint import width_of, wrap
from ...workflow.asking import Asker
from ...workflow.queue import control, wording
from ...workflow.queue.outlook import read_outlook
from ...workflow.queue.rows import TRIED_AGAIN, Outlook, QueueRow, QueueState
from ..actions.queue import ask_how_to_run
from ..controller import BoardController
from ..keys import QUEUE
from .page import Page
from .reader import open_reader

_POLL_SECONDS = 1.5
_FRAME_CELLS = 4  # The frame, the cursor and the scroll bar.
# The action that Enter takes on a row, and what the key bar calls it.
_OPENS = {
    QueueState.PLAN_TO_APPROVE: ("approve", "read the plan"),
    QueueState.TO_REVIEW: ("review", "review"),
    QueueState.TESTING: ("review", "review"),
    QueueState.FAILED: ("review", "see its work"),
    QueueState.BROKEN: ("triage", "triage"),
    QueueState.ASKING: ("answer", "answer"),
    QueueState.HELD: ("review", "review"),
    QueueState.FLAKY: ("review", "review"),
    QueueState.RED_BASE: ("review", "review"),
    QueueState.LOOKS_DONE: ("triage", "decide"),
    QueueState.LIMITED: ("jump", "go to agent"),
    QueueState.PLANNING: ("jump", "go to agent"),
    QueueState.WORKING: ("jump", "go to agent"),
}


def _in_columns(row: Line, width: int) -> list[Line]:
    """Wrap a task's line so that its reason stays to the right of its id and its title."""
    if row.target is None:
        return [row]
    left = row.indent + width_of(row.spans[:2])
    first, *rest = wrap(row.spans[2:], width - left)
    return [replace(row, spans=(*row.spans[:2], *first)), *(Line(spans, left) for spans in rest)]


class QueueScreen(Page):
    KEYS = QUEUE

    def __init__(self, controller: BoardController) -> None:
        super().__init__()
        self._controller = controller
        self._outlook: Outlook | None = None
        self._problem, self._polling = "", False
        self._view = LinesView(classes="framed", is_list=True)

    def parts(self) -> Sequence[Widget]:
        return [self._view]

    def on_mount(self) -> None:
        self.set_focus(self._view)
        self._poll()
        self.set_interval(_POLL_SECONDS, self._poll)

    def on_resize(self) -> None:
        self.follow()

    @property
    def _row(self) -> QueueRow | None:
        return (
            next((row for row in self._outlook.rows if row.task == self._view.target), None) if self._outlook else None
        )

    @property
    def subject(self) -> str | None:
        return row.task if (row := self._row) else None

    def title_spans(self) -> Sequence[Span]:
        return [
            ("Queue", Tone.STRONG),
            *([(" · ", Tone.MUTED), *wording.runner_spans(o)] if (o := self._outlook) else []),
        ]

    def offered(self) -> Sequence[str | tuple[str, str]]:
        outlook, row = self._outlook, self._row
        keys: list[str | tuple[str, str]] = []
        if row and row.state is not QueueState.LANDED:
            keys.append(("open", _OPENS.get(row.state, ("", "details"))[1]))
            keys += [("enqueue", "try again")] if row.state in TRIED_AGAIN else []
        keys += ["try_now"] if outlook and wording.notices(outlook) else []
        pause = ("pause_queue", "go on" if outlook and outlook.ledger.paused else "pause")
        keys += [pause, "stop_queue", ("run_queue", "change")] if outlook and outlook.running else ["run_queue", pause]
        return [*keys, *(["unqueue"] if row else []), "queue_report", "queue_log"]

    def follow(self) -> None:
        self._view.show(self._lines())
        super().follow()

    def _lines(self) -> list[Line]:
        if self._problem:
            return [line((self._problem, Tone.BAD))]
        if self._outlook is None:
            return [muted("Reading…")]
        groups, title_width = (*wording.LISTING, *wording.LANDED), self.board.size.width // 4
        rows = wording.grouped_lines(self._outlook, groups, commands=False, title_width=title_width)
        rows = [part for row in rows for part in _in_columns(row, self.board.size.width - _FRAME_CELLS)]
        empty = muted(f"The queue is empty. On the board, {self.board.key_names.written('enqueue')} adds a task to it.")
        trouble = wording.trouble_lines(self._outlook)
        return [*trouble, *((rows if trouble else rows[1:]) or [empty])]

    def _poll(self) -> None:
        if self._polling or not self.is_current:
            return
        self._polling, context = True, self._controller.context

        def read(_: Asker) -> tuple[Outlook | None, str]:
            try:
                return read_outlook(context, context.reader.read()), ""
            except Exception as error:  # A dialog for each failed poll would bury the page.
                return None, f"The queue cannot be read: {explain(error)}"

        def take(found: tuple[Outlook | None, str]) -> None:
            (self._outlook, self._problem), self._polling = found, False

        self._controller.jobs.look(read, take)

    def _do(self, name: str, work: Callable[[Asker], str]) -> None:
        def done(text: str) -> None:
            self.board.say(text)
            self._poll()

        self._controller.jobs.run(name, work, done)

    def on_lines_view_highlighted(self) -> None:
        super().follow()

    async def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        message.prevent_default()
        if (row := self._row) and row.state is not QueueState.LANDED:
            await self.action_act(_OPENS.get(row.state, ("details", ""))[0])

    async def action_run_queue(self) -> None:
        ask_how_to_run(self._controller, await asyncio.to_thread(LedgerFile(self._controller.context.project).read))
        await self._controller.opened()

    def action_stop_queue(self) -> None:
        self._do("Stopping the queue", lambda _: wording.stopped_text(control.stop_runner(self._controller.context)))

    def action_pause_queue(self) -> None:
        def toggle(_: Asker) -> str:
            if LedgerFile(context.project).read().paused:
                control.resume(context)
                return wording.paused_text(False)
            control.pause(context)
            return wording.paused_text(True)

        context = self._controller.context
        self._do("Pausing the queue", toggle)

    def action_try_now(self) -> None:
        def try_now(_: Asker) -> str:
            control.try_now(self._controller.context)
            return "The queue tries again."

        self._do("Trying again", try_now)

    def action_unqueue(self) -> None:
        if task := self.subject:
            self._do(
                f"Taking t{task} off the queue",
                lambda _: wording.unqueued_text(control.remove_from_queue(self._controller.context, [task])),
            )

    def action_queue_log(self) -> None:
        ledger = LedgerFile(self._controller.context.project)
        open_reader(
            self._controller,
            "The queue's log",
            lambda _: list(map(line, ledger.log_lines())) or [muted("No runner has run in the background yet.")],
        )
