"""The code browser: find a file, read it, and make a task from some of its lines."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input

from ...store.styled_text import Line, Span, Tone, line, muted
from ...store.text import count
from ...widgets.lines import LinesView
from ...widgets.paint import content, paint_of
from ...widgets.source import SourceView, highlighted
from ...workflow.asking import Asker
from ...workflow.backlog import browsing
from ..controller import BoardController
from ..keys import BROWSER
from .form import TaskForm
from .page import Page

_MOST_LISTED = 200


@dataclass(frozen=True, slots=True)
class _Opened:
    source: browsing.SourceFile
    texts: Sequence[Text]


class BrowserScreen(Page):
    """This page lists the committed files that match a search, and shows the chosen one."""

    KEYS = BROWSER

    def __init__(self, controller: BoardController) -> None:
        super().__init__()
        self._controller = controller
        self._box = Input(placeholder="part of a file's name", compact=True)
        self._files = LinesView([muted("Reading…")], id="files", classes="framed", wraps=False, is_list=True)
        self._files.can_focus = False
        self._citing = LinesView(id="citing", classes="framed")
        self._code = SourceView(classes="framed")
        self._open: browsing.SourceFile | None = None

    def parts(self) -> Sequence[Widget]:
        return [Horizontal(Vertical(self._box, self._files, self._citing, id="finder"), self._code)]

    def on_mount(self) -> None:
        self.set_focus(self._box)
        self._citing.border_title = content(("Tasks that cite it", Tone.STRONG))
        self._search("")

    def title_spans(self) -> Sequence[Span]:
        return [("Code", Tone.STRONG), (" · as committed at HEAD", Tone.MUTED)]

    def offered(self) -> Sequence[str | tuple[str, str]]:
        if self._code.has_focus:
            return ["mark_lines", "task_from_lines", "find_file", "next_part"]
        return [("go_down", "choose"), ("open", "read it"), "next_part"]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._code.has_focus or action not in ("task_from_lines", "mark_lines", "extend_down", "extend_up")

    def on_descendant_focus(self) -> None:
        self.follow()

    def on_input_changed(self, message: Input.Changed) -> None:
        self._search(message.value)

    def _search(self, query: str) -> None:
        def found(paths: list[str]) -> None:
            if query == self._box.value and self.is_attached:
                lines = [_file_line(path) for path in paths[:_MOST_LISTED]]
                self._files.show(lines or [muted("No committed file matches.")], from_top=True)
                self._files.border_title = content((count(len(paths), "file"), Tone.STRONG))
                self._read_chosen()

        self._controller.jobs.look(lambda _: browsing.find_files(self._controller.context, query), found)

    def on_key(self, event: events.Key) -> None:
        if self._box.has_focus:
            self._files.steer(event.key)

    def on_lines_view_highlighted(self) -> None:
        self._read_chosen()

    def _read_chosen(self) -> None:
        path, snapshot, dark = self._files.target, self.board.state.snapshot, paint_of(self).dark
        if not isinstance(path, str) or (self._open and self._open.path == path):
            return

        def read(_: Asker) -> _Opened | None:
            if path != self._files.target:
                return None
            source = browsing.read_source(self._controller.context, snapshot, path)
            return _Opened(source, highlighted(path, source.text, dark=dark) if source.text else [])

        self._controller.jobs.look(read, self._show)

    def _show(self, opened: _Opened | None) -> None:
        if opened and self.is_attached and opened.source.path == self._files.target and opened.source != self._open:
            source = self._open = opened.source
            self._code.border_title = content(
                (source.path, Tone.STRONG), (f" · {source.note}" if source.note else "", Tone.WARN)
            )
            self._code.show(opened.texts)
            self._citing.show(source.citing or [muted("None.")], from_top=True)

    def on_input_submitted(self) -> None:
        self.set_focus(self._code)

    async def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        if isinstance(message.target, str):
            self.set_focus(self._code)

    def action_mark_lines(self) -> None:
        self._code.action_mark_lines()

    def action_extend_down(self) -> None:
        self._code.action_extend_down()

    def action_extend_up(self) -> None:
        self._code.action_extend_up()

    def action_find_file(self) -> None:
        self.set_focus(self._box)

    async def action_task_from_lines(self) -> None:
        if self._open and self._open.path == self._files.target:
            self._controller.open(TaskForm(self._controller, self._open.reference(*self._code.selected_lines)))
            await self._controller.opened()


def _file_line(path: str) -> Line:
    folder, _, name = path.rpartition("/")
    return line(name, (f"  {folder}" if folder else "", Tone.MUTED), target=path)
