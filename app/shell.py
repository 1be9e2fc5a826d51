"""The part of the app that jobs and actions use. It knows no screen, so that screens can in turn use them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from textual.app import App

from ..store.snapshot import SnapshotReader
from ..store.styled_text import Line, Tone
from ..workflow.live.state import LiveState
from .keymap import KeyNames
from .memory import ScreenSweeper
from .messages import Messages

if TYPE_CHECKING:
    from ..workflow.asking import Question

_FIRST_FRAME_BUDGET = 0.015  # Seconds for parsing task files that are not in the cache. The rest follow the frame.


class BoardShell(App[None], inherit_bindings=False):
    """The board's state, and the ways to reach its user. `BoardApp` supplies the methods that need a screen."""

    def __init__(self, reader: SnapshotReader, hint: str = "") -> None:
        """`hint` is a line of guidance that stays above the lanes."""
        super().__init__()
        self.reader, self.hint = reader, hint
        opening, self.keep_opening = reader.read_opening(_FIRST_FRAME_BUDGET)
        self.state = LiveState(opening)
        self.key_names = KeyNames(self.state.snapshot.settings.keys)
        self.messages = Messages()
        self.sweeper = ScreenSweeper(self)
        self._update_due = False

    def state_changed(self) -> None:
        """Ask for the screen to be brought up to date. Any thread may call this; a burst of calls gives one update."""
        if not self._update_due:
            self._update_due = True
            self.call_later(self._update)

    def _update(self) -> None:
        self._update_due = False
        self.follow_state()

    def follow_state(self) -> None:
        """Take the newest state, and show it."""
        raise NotImplementedError

    def say(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        """Show a short message above the key bar. Any thread may call this."""
        raise NotImplementedError

    def ask(self, question: "Question", task: str, then: Callable[[str | None], None]) -> None:
        """Open a question about a task as a dialog. `then` gets the answer, or None if it was cancelled."""
        raise NotImplementedError

    def show_error(self, doing: str, cause: str, output: Sequence[Line]) -> None:
        """Open a dialog that says what was not done, and why."""
        raise NotImplementedError

    def select_file(self, path: str) -> None:
        """Select the card of this task file as soon as it is on the board."""
        raise NotImplementedError
