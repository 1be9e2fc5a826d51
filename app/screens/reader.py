"""A page of lines to read: details, a diff, evidence, suggestions, conclusions, help."""

from collections.abc import Callable, Sequence

from textual.widget import Widget

from ...store.errors import Refused, explain
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Span, Tone, line, muted
from ...widgets.lines import LinesView
from ...workflow.asking import Asker
from ..controller import BoardController
from ..keys import READER
from .page import Page


class ReaderScreen(Page):
    """This page shows lines under a heading."""

    def __init__(self, heading: str = "", lines: Sequence[Line] = (muted("Reading…"),)) -> None:
        super().__init__()
        self.heading = heading
        self.view = LinesView(lines, classes="framed")
        self._source: tuple[BoardController, Callable[[Snapshot], Sequence[Line]]] | None = None
        self._read_for: Snapshot | None = None
        self._reading = False

    def set_source(
        self, controller: BoardController, heading: str, gather: Callable[[Snapshot], Sequence[Line]]
    ) -> None:
        """Have the lines gathered off the event loop, now and whenever the project changes."""
        self.heading, self._source = heading, (controller, gather)

    def parts(self) -> Sequence[Widget]:
        return [self.view]

    def on_mount(self) -> None:
        self.set_focus(self.view)

    def title_spans(self) -> Sequence[Span]:
        return [(self.heading, Tone.STRONG)]

    def offered(self) -> Sequence[str | tuple[str, str]]:
        return [*self.task_keys(), *(["open"] if self.view.target else []), "go_page_down"]

    def follow(self) -> None:
        super().follow()
        snapshot = self.board.state.snapshot
        if self._source and snapshot.complete and snapshot is not self._read_for and not self._reading:
            controller, gather = self._source
            self._read_for, self._reading = snapshot, True

            def read(_: Asker) -> Sequence[Line]:
                try:
                    return gather(snapshot)
                except (Refused, OSError) as error:
                    return [line((explain(error), Tone.BAD))]

            controller.jobs.look(read, self._fill)

    def read_again(self) -> None:
        self._read_for = None
        self.follow()

    def _fill(self, lines: Sequence[Line]) -> None:
        self._reading = False
        if self.is_attached:
            self.view.show(lines)

    def on_lines_view_highlighted(self) -> None:
        self.follow()


class TaskReaderScreen(ReaderScreen):
    """On this page the task keys work: on its own task or, if it has none, on the one under the cursor."""

    KEYS = READER

    def __init__(self, key: str | None) -> None:
        super().__init__()
        self._key = key

    @property
    def subject(self) -> str | None:
        target = self.view.target
        return self._key or (target.key if isinstance(target, Task) else None)


def open_reader(
    controller: BoardController,
    title: str,
    gather: Callable[[Snapshot], Sequence[Line]],
    screen: ReaderScreen | None = None,
) -> None:
    """Open a page at once, and fill it with the lines that `gather` returns off the event loop."""
    page = screen or ReaderScreen()
    page.set_source(controller, title, gather)
    controller.open(page)
