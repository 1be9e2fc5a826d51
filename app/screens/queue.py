"""The queue on one page: what waits for the user, what failed, runs, comes next or has landed, and why."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from textual.widget import Widget

from ...store.errors import explain
from ...store.state.queue_ledger import LedgerFile
from ...store.styled_text import Line, Span, Tone, line, muted
from ...store.text import count
from ...widgets.lines import LinesView
from ...widgets.paint import width_of, wrap
from ...workflow.asking import NO, Asker, Choice, Question, Topic
from ...workflow.queue import control, wording
from ...workflow.queue.outlook import read_outlook
from ...workflow.queue.rows import Outlook, QueueRow, QueueState
from ..controller import BoardController
from ..keys import QUEUE
from .dialogs import QuestionDialog
from .page import Page
from .reader import open_reader

_POLL_SECONDS = 1.5
_FRAME_CELLS = 4  # The frame, the cursor and the scroll bar.
_MOST_AGENTS_OFFERED = 8
# The action that Enter takes on a row, and what the key bar calls it.
_OPENS = {
    QueueState.PLAN_TO_APPROVE: ("approve", "read the plan"),
    QueueState.TO_REVIEW: ("review", "review"),
    QueueState.TESTING: ("review", "review"),
    QueueState.FAILED: ("review", "see its work"),
    QueueState.BROKEN: ("triage", "triage"),
    QueueState.ASKING: ("jump", "go to agent"),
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
            keys += [("enqueue", "try again")] if row.state is QueueState.FAILED else []
        pause = ("pause_queue", "go on" if outlook and outlook.ledger.paused else "pause")
        keys += [pause, "stop_queue", ("run_queue", "agents")] if outlook and outlook.running else ["run_queue", pause]
        return [*keys, *(["unqueue"] if row else []), "queue_log", "help", "back"]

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
        def start(asker: Asker, agents: int) -> str:
            control.start_runner(self._controller.context, asker, agents)
            return f"The queue runs with up to {count(agents, 'agent')}. It goes on when the board quits."

        def answered(answer: str | None) -> None:
            if answer and answer != NO:
                self._do("Starting the queue", lambda asker: start(asker, int(answer)))

        lines = wording.run_terms(self._controller.snapshot.profile)
        choices = [Choice(str(agents), count(agents, "agent")) for agents in range(1, _MOST_AGENTS_OFFERED + 1)]
        question = Question(Topic.MENU, "How many agents may work at once?", lines, choices)
        self._controller.open(QuestionDialog(question), answered)
        await self._controller.opened()

    def action_stop_queue(self) -> None:
        self._do("Stopping the queue", lambda _: wording.stopped_text(control.stop_runner(self._controller.context)))

    def action_pause_queue(self) -> None:
        def toggle(_: Asker) -> str:
            paused = not LedgerFile(context.project).read().paused
            control.set_paused(context, paused=paused)
            return wording.paused_text(paused)

        context = self._controller.context
        self._do("Pausing the queue", toggle)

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
