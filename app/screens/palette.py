"""The palette, which finds a command by name. Its answer is the command's id."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.fuzzy import Matcher
from textual.widgets import Input

from ...store.styled_text import Line, Tone, line, muted
from ...widgets.lines import LinesView
from ..keys import Key
from .dialogs import Dialog

_LABEL_WIDTH = 19


def matching(commands: Sequence[Key], query: str) -> list[Key]:
    """Return the commands whose name matches the query loosely, or whose text has all its words; the best first."""
    words = query.lower().split()
    if not words:
        return sorted(commands, key=lambda command: bool(command.keys))  # Those that have no key are found only here.
    matcher = Matcher(" ".join(words))

    def rank(command: Key) -> tuple[bool, bool, bool, float]:
        name = command.name.lower()
        has_words = all(word in f"{name} {command.id} {command.does}".lower() for word in words)
        return name == matcher.query, name.startswith(matcher.query), has_words, matcher.match(name)

    return sorted((command for command in commands if any(rank(command))), key=rank, reverse=True)


class PaletteDialog(Dialog):
    def __init__(self, commands: Sequence[Key]) -> None:
        super().__init__()
        self._commands = commands
        self._box = Input(placeholder="a few letters of a command", id="search", compact=True)
        self._list = LinesView(self._lines(""), id="commands", wraps=False, is_list=True)
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        yield self.frame("Commands", self._box, self._list, classes="-large")

    def on_mount(self) -> None:
        self.set_focus(self._box)
        names = self.board.key_names
        self.key_bar.show_keys([("down", "↑↓", "choose"), ("enter", "enter", "run it"), names.for_bar("cancel")])

    def _lines(self, query: str) -> list[Line]:
        def row(command: Key) -> Line:
            written = self.board.key_names.keys(command.id)
            name = f"{command.name:<{_LABEL_WIDTH}} ", Tone.PLAIN
            keys = f"{written:<8} ", Tone.ACCENT
            return line(name, keys, (command.does, Tone.MUTED), target=command.id)

        return [*map(row, matching(self._commands, query))] or [muted("No command matches.")]

    def on_input_changed(self, message: Input.Changed) -> None:
        self._list.show(self._lines(message.value), from_top=True)

    def on_key(self, event: events.Key) -> None:
        self._list.steer(event.key)

    def on_input_submitted(self) -> None:
        if self._list.target:
            self.finish(str(self._list.target))

    def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        self.finish(str(message.target))

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.finish(None)
