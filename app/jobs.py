"""Work off the event loop: its progress, its questions as dialogs, and the one place where its errors are shown."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from textual.app import SuspendNotSupported

from ..store.errors import Declined, explain
from ..store.runner import ignoring_sigint
from ..store.styled_text import BLANK, Line, Tone, line
from ..workflow.asking import Asker, Question
from .shell import BoardShell

_Result = TypeVar("_Result")
_LINES_IN_A_MESSAGE = 10


class ModalAsker:
    """A job reaches the user through this, from its own thread. Questions become dialogs."""

    def __init__(self, app: BoardShell, name: str, task: str) -> None:
        self._app, self._task = app, task
        self.doing = name  # Empty while it waits for the user.
        self.shown: list[Line] = []  # It goes above the next question, or with the job's ending.

    def preset(self, question: Question) -> str | None:
        return None

    def ask(self, question: Question) -> str:
        answer: Future[str | None] = Future()
        full = replace(question, lines=[*self.shown, *question.lines])
        doing, self.shown = self.doing, []
        self.progress("")
        self._app.call_later(self._app.ask, full, self._task, answer.set_result)
        chosen = answer.result()
        self.progress(doing)
        return chosen or question.cancel

    def show(self, title: str, lines: Sequence[Line]) -> None:
        self.shown += [line((title, Tone.STRONG)), *lines, BLANK]

    def note(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        self._app.say(text, tone)

    def progress(self, text: str) -> None:
        self.doing = text
        self._app.state_changed()

    @contextmanager
    def step_aside(self) -> Generator[None]:
        """Give the terminal to another program. The event loop waits, so no error can leave the screen suspended."""
        aside, back = threading.Event(), threading.Event()

        def hold() -> None:
            with suppress(SuspendNotSupported), self._app.suspend(), ignoring_sigint():
                aside.set()
                back.wait()
            aside.set()

        self._app.call_later(hold)
        aside.wait()
        try:
            yield
        finally:
            back.set()


class Jobs:
    """This runs workflows on threads, and shows their progress, results and errors."""

    def __init__(self, app: BoardShell, reread: Callable[[], None]) -> None:
        self._app, self._reread = app, reread
        self._running: dict[str, ModalAsker] = {}
        self._in_order = ThreadPoolExecutor(1, "edit")
        self._quitting = False

    @property
    def doing(self) -> str:
        return next((asker.doing for asker in reversed(self._running.values()) if asker.doing), "")

    def run(
        self,
        name: str,
        work: Callable[[Asker], _Result],
        then: Callable[[_Result], object] | None = None,
        task: str = "",
        *,
        quietly: bool = False,
    ) -> None:
        """Run `work` on a thread, unless a job of this name is running, and then read the project again.

        `then` gets the result on the event loop. Without it, `str(result)` is shown as a message.
        """
        if name in self._running:
            self._app.say("" if quietly else f"{name} is still under way.")
        else:
            asker = self._running[name] = ModalAsker(self._app, "" if quietly else name, task)
            self._start(name, asker, self._then_reread(work), then)
            self._app.state_changed()

    def look(self, work: Callable[[Asker], _Result], then: Callable[[_Result], object]) -> None:
        """Run work that only reads, and give its result to `then` on the event loop."""
        self._start("Reading", ModalAsker(self._app, "", ""), work, then)

    def in_order(self, work: Callable[[Asker], object]) -> None:
        """Run a small edit after those before it, since keys pressed in a row each build on the last."""
        self._in_order.submit(
            self._carry_out, "The change", ModalAsker(self._app, "", ""), self._then_reread(work), None
        )

    def may_quit(self) -> bool:
        """Return whether the board may quit now. A first request waits for running jobs, and a second does not."""
        if not self.doing or self._quitting:
            return True
        self._quitting = True
        self._app.say(f"{self.doing}: the board quits when that is done. Quit again to cut it off.", Tone.WARN)
        return False

    def _then_reread(self, work: Callable[[Asker], _Result]) -> Callable[[Asker], _Result]:
        def both(asker: Asker) -> _Result:
            try:
                return work(asker)
            finally:
                self._reread()

        return both

    def _start(self, *job: Any) -> None:
        threading.Thread(target=self._carry_out, args=job, name="job", daemon=True).start()

    def _carry_out(
        self, name: str, asker: ModalAsker, work: Callable[[Asker], Any], then: Callable[[Any], object] | None
    ) -> None:
        try:
            result = work(asker)
        except Exception as error:
            self._app.call_later(self._failed, name, asker, error)
        else:
            self._app.call_later(self._done, name, asker, result, then)

    def _failed(self, name: str, asker: ModalAsker, error: Exception) -> None:
        self._running.pop(name, None)
        self._quitting = False
        if isinstance(error, Declined):
            self._app.say(f"{name}: {str(error).removesuffix('.')}.")
        else:
            self._app.show_error(name, explain(error), asker.shown)
        self._app.follow_state()

    def _done(self, name: str, asker: ModalAsker, result: Any, then: Callable[[Any], object] | None) -> None:
        self._running.pop(name, None)
        self._app.say("\n".join([each.text for each in asker.shown if each.text][:_LINES_IN_A_MESSAGE]))
        if self._quitting and not self.doing:
            self._app.exit()
        elif then:
            then(result)
        else:
            self._app.say("" if result is None else str(result))
        self._app.follow_state()
