"""This screen lists finished work, searches it, shows the chosen task, and brings one back."""

from collections.abc import Sequence

from textual import events
from textual.containers import Container, Vertical
from textual.widget import Widget
from textual.widgets import Input

from ...store.formats.finished import FinishedTask
from ...store.styled_text import Line, Span, Tone, line, muted
from ...store.text import count
from ...styles import stylesheet
from ...widgets.lines import LinesView
from ...widgets.paint import content
from ...widgets.panels import details_lines
from ...workflow.asking import Asker
from ...workflow.backlog.details import finished_details
from ...workflow.backlog.unarchive import BroughtBack, unarchive
from ...workflow.backlog.undo import undoable
from ...workflow.kanban.finished_search import FinishedSearch, finished_line
from ..controller import BoardController
from ..keys import FINISHED
from .page import Page


class FinishedScreen(Page):
    KEYS = FINISHED
    CSS_PATH = stylesheet("finished")

    def __init__(self, controller: BoardController) -> None:
        super().__init__()
        self._controller = controller
        self._box = Input(placeholder="/ searches: words, label:ui, type:bug", compact=True, select_on_focus=False)
        self._list = LinesView([muted("Reading…")], id="finished", classes="framed", wraps=False, is_list=True)
        self._text = LinesView(id="finished-text", classes="framed")
        self._search: FinishedSearch | None = None
        self._found: dict[str, FinishedTask] = {}

    def parts(self) -> Sequence[Widget]:
        return [Container(Vertical(self._box, self._list, id="finished-search"), self._text, id="finished-body")]

    def on_mount(self) -> None:
        self.set_focus(self._list)
        self._read_archive()

    def title_spans(self) -> Sequence[Span]:
        return [("Finished work", Tone.STRONG), (" · newest first", Tone.MUTED)]

    def offered(self) -> Sequence[str | tuple[str, str]]:
        if self._box.has_focus:
            return [("open", "keep the search"), ("back", "clear it")]
        return [*(["bring_back"] if self._chosen else []), "search_finished", "next_part"]

    @property
    def _chosen(self) -> FinishedTask | None:
        return self._found.get(str(self._list.target))

    def _read_archive(self) -> None:
        def read(search: FinishedSearch) -> None:
            self._search = search
            self._show_list()

        self._controller.jobs.look(lambda _: FinishedSearch(self._controller.context.project), read)

    def _show_list(self, *, from_top: bool = False) -> None:
        if self._search is None or not self.is_attached:
            return
        query = self._box.value
        self._found = {each.task.id: each for each in self._search.matching(self._controller.snapshot, query)}
        lines = [line((str(problem), Tone.BAD)) for problem in self._search.work.problems]
        lines += map(finished_line, self._found.values())
        nothing = "No finished task matches." if query else "Nothing is finished yet."
        self._list.show(lines or [muted(nothing)], from_top=from_top)
        self._list.border_title = content((count(len(self._found), "task"), Tone.STRONG))
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen, snapshot = self._chosen, self._controller.snapshot

        def gather(_: Asker) -> list[Line]:
            if chosen is None:
                return []
            title = line((f"t{chosen.task.id} ", Tone.ACCENT), (chosen.task.title, Tone.STRONG))
            return [title, *details_lines(finished_details(snapshot, chosen))]

        def show(lines: list[Line]) -> None:
            if chosen is self._chosen and self.is_attached:
                self._text.show(lines, from_top=True)

        self._controller.jobs.look(gather, show)
        self.follow()

    def on_lines_view_highlighted(self) -> None:
        if not self._text.has_focus:
            self._show_chosen()

    async def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        if self._list.has_focus:
            message.prevent_default()
            self.set_focus(self._text)

    def on_descendant_focus(self) -> None:
        self.follow()

    def on_input_changed(self) -> None:
        self._show_list(from_top=True)

    def on_input_submitted(self) -> None:
        self.set_focus(self._list)

    def on_key(self, event: events.Key) -> None:
        if event.key == "down" and self._box.has_focus:
            event.stop()
            self.set_focus(self._list)

    def action_back(self) -> None:
        """Leave the text or the search first, and the screen only from the whole list."""
        if self._list.has_focus and not self._box.value:
            super().action_back()
            return
        if not self._text.has_focus:
            self._box.value = ""
        self.set_focus(self._list)

    def action_search_finished(self) -> None:
        self.set_focus(self._box)

    def action_bring_back(self) -> None:
        if (chosen := self._chosen) is None:
            return
        context, task_id = self._controller.context, chosen.task.id

        def work(asker: Asker) -> BroughtBack:
            with undoable(context, f"bringing t{task_id} back"):
                return unarchive(context, asker, task_id)

        def done(back: BroughtBack) -> None:
            self.board.say(str(back))
            self._controller.select_file(back.path)
            if self.is_active:
                self.dismiss()

        self._controller.jobs.run(f"Bringing t{task_id} back", work, done)
