"""The dialog that starts the queue, or changes how a running one works."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Label

from ...store.errors import Refused
from ...store.formats.profiles import Profile
from ...store.styled_text import BLANK, Line, Span, Tone, line, muted
from ...widgets.lines import LinesView
from ...widgets.paint import content
from ...workflow.queue.control import RunRequest, read_dollars
from ...workflow.queue.wording import rules_text
from ..keymap import bindings
from .dialogs import BETWEEN_FIELDS, Dialog

_Value = TypeVar("_Value")
_CHOICE_CELLS = 24


class _OneOf(Widget, Generic[_Value], can_focus=True):
    """This field shows all its choices in a row, and left and right move between them."""

    DEFAULT_CSS = "_OneOf { width: 1fr; height: 1; }"

    def __init__(self, choices: Sequence[tuple[_Value, str]], chosen: _Value) -> None:
        super().__init__()
        self._choices, self._place = choices, [value for value, _ in choices].index(chosen)

    @property
    def value(self) -> _Value:
        return self._choices[self._place][0]

    def render(self) -> Content:
        chosen = Tone.ACCENT if self.has_focus else Tone.PLAIN
        spans: list[Span] = [
            (f"● {text:<{_CHOICE_CELLS}}", chosen)
            if place == self._place
            else (f"○ {text:<{_CHOICE_CELLS}}", Tone.MUTED)
            for place, (_, text) in enumerate(self._choices)
        ]
        return content(*spans)

    def action_go_right(self) -> None:
        self._place = (self._place + 1) % len(self._choices)
        self.refresh()

    def action_go_left(self) -> None:
        self._place = (self._place - 1) % len(self._choices)
        self.refresh()

    def on_click(self) -> None:
        self.action_go_right()

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()


class RunDialog(Dialog):
    """It closes with some answer once `request` holds what the user chose."""

    BINDINGS = bindings("finish_text", *BETWEEN_FIELDS)

    def __init__(self, profile: Profile, agents: int, test_command: str, *, running: bool) -> None:
        super().__init__()
        self._is_running, self.request = running, RunRequest()
        limit = "" if profile.queue_cost_limit is None else f"{profile.queue_cost_limit:g}"
        self._agents = Input(str(agents), restrict=r"[0-9]{0,3}", compact=True)
        self._plans = _OneOf([(False, "wait for my approval"), (True, "need no approval")], profile.headless)
        self._lands = _OneOf([(False, "waits for my review"), (True, "lands")], profile.queue_lands)
        self._cost = Input(limit, placeholder="dollars, or nothing for no limit", compact=True)
        untested = line(("There is no test_command, so the queue lands nothing.", Tone.WARN))
        self._notes: list[Line] = [BLANK, *([] if test_command else [untested]), muted(rules_text(profile))]
        self._foot = LinesView(self._notes)
        self._foot.can_focus = False

    def compose(self) -> ComposeResult:
        fields = {"Agents": self._agents, "Plans": self._plans, "Tested work": self._lands, "Cost limit": self._cost}
        rows = (Container(Label(name), field, classes="field") for name, field in fields.items())
        yield self.frame("Change how the queue runs" if self._is_running else "Start the queue", *rows, self._foot)

    def on_mount(self) -> None:
        self.set_focus(self._agents)
        bar = self.board.key_names.for_bar
        keys = [bar("finish_text", "apply" if self._is_running else "start"), bar("go_down", "next")]
        self.key_bar.show_keys([*keys, bar("go_right", "change"), bar("cancel")])

    def moved_by(self, id: str) -> Widget | None:
        return self if id in ("go_up", "go_down") else self.focused

    def action_go_down(self) -> None:
        self.focus_next()

    def action_go_up(self) -> None:
        self.focus_previous()

    def on_input_submitted(self) -> None:
        self.action_finish_text()

    def action_finish_text(self) -> None:
        try:
            if not int(self._agents.value or 0):
                raise Refused("The queue needs at least 1 agent")
            cost = read_dollars(self._cost.value)
        except Refused as error:
            self._foot.show([*self._notes, line((str(error), Tone.BAD))])
        else:
            self.request = RunRequest(int(self._agents.value), self._plans.value, self._lands.value, cost)
            self.finish("start")
