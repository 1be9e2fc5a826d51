"""Dialogs: a question with numbered answers, an error, a line of text, and a message of several lines."""

from collections.abc import Callable, Mapping, Sequence

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Label, TextArea

from ...store.styled_text import Line, Tone, line, muted
from ...widgets.lines import LinesView
from ...widgets.paint import content, width_of
from ...workflow.asking import NO, Choice, Question, Topic
from ..keymap import bindings
from .base import AppScreen

BETWEEN_FIELDS = Binding("tab", "app.focus_next"), Binding("shift+tab", "app.focus_previous")
_WIDTH = 96  # Of the narrower frame in the stylesheet.


class Dialog(AppScreen[str | None], ModalScreen[str | None]):
    """A dialog lies over a page until it has an answer, which is None if it was cancelled."""

    BINDINGS = bindings("cancel", "leave")

    def frame(self, title: str, *parts: Widget, classes: str = "") -> Widget:
        box = Vertical(*parts, self.key_bar, id="dialog", classes=classes)
        box.border_title = content((title, Tone.STRONG))
        return box

    def finish(self, answer: str | None) -> None:
        self.dismiss(answer)

    def action_cancel(self) -> None:
        self.finish(None)


class QuestionDialog(Dialog):
    """This dialog shows a question with numbered answers, and returns the id of the chosen one."""

    BINDINGS = bindings("next_part", *(Binding(str(n), f"answer({n})", priority=True) for n in range(1, 10)))

    def __init__(self, question: Question, task: str = "", classes: str = "", *, from_end: bool = False) -> None:
        super().__init__()
        self.question, self._about = question, task
        self._is_long_read = bool(question.more) and question.topic is not Topic.PREMISE
        self._frame_classes = "-large" if self._is_long_read else classes
        self.body = LinesView([*question.lines, *question.more], follows=from_end)
        self._choices = LinesView(_choice_lines(question.choices), id="choices")

    def compose(self) -> ComposeResult:
        yield self.frame(self.question.title, self.body, self._choices, classes=self._frame_classes)

    def on_mount(self) -> None:
        self.set_focus(self.body if self._is_long_read else self._choices)
        if first := next((each for each in self.question.choices if each.id == self.question.first), None):
            self._choices.point_at(first)
        self.on_resize()

    def on_resize(self) -> None:
        """Keep the answers in view. The text gets the rest of the height, and scrolls."""
        self.fit_size()
        width, height = self.board.size
        rows = self._choices.height_at(min(width, _WIDTH) - 2)
        answers = self._choices.styles.max_height = min(rows, max(4, height - 10)) + 1
        self.body.styles.max_height = max(1, height - answers - 3 - self.has_class("-tall"))
        self.call_after_refresh(self._show_keys)

    def on_descendant_focus(self) -> None:
        self._show_keys()

    def extra_keys(self) -> list[tuple[str, str, str]]:
        return [self.board.key_names.for_bar("open", "show its commits")] if self.body.target else []

    def _show_keys(self) -> None:
        names, answers = self.board.key_names, min(9, len(self.question.choices))
        keys = [("", f"1-{answers}", "answer")] if answers > 1 else []
        keys += self.extra_keys() if self.body.has_focus else [names.for_bar("open", "choose")]
        keys += [names.for_bar("go_page_down")] if self.body.max_scroll_y else []
        if self.body.has_focus or self.body.target:
            keys.append(names.for_bar("next_part", "answers" if self.body.has_focus else "rows"))
        self.key_bar.show_keys([*keys, names.for_bar("cancel", "cancel" if answers > 1 else "close")])

    def action_answer(self, number: int) -> None:
        if number <= len(self.question.choices):
            self.finish(self.question.choices[number - 1].id)

    def action_next_part(self) -> None:
        self.set_focus(self._choices if self.body.has_focus else self.body)

    def moved_by(self, id: str) -> Widget | None:
        return self.body if id in ("go_page_up", "go_page_down") else self.focused

    def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        if isinstance(message.target, Choice):
            self.finish(message.target.id)
        else:
            self.open_row(message.target)

    def open_row(self, target: object) -> None:
        if self.board.controller:
            self.board.controller.follow_link(target, self._about)


def _choice_lines(choices: Sequence[Choice]) -> list[Line]:
    def width(choice: Choice) -> int:
        return width_of([(choice.label, Tone.PLAIN)])

    column = min(
        40, max(width(choice) for choice in choices if choice.effect or len(choices) == 1 or choice is choices[0])
    )
    return [
        line(
            (f"{number} " if number < 10 else "  ", Tone.ACCENT),
            (choice.label, Tone.STRONG),
            (" " * max(2, column + 2 - width(choice)) + choice.effect if choice.effect else "", Tone.MUTED),
            target=choice,
        )
        for number, choice in enumerate(choices, 1)
    ]


def error_dialog(doing: str, cause: str, more: Sequence[Line]) -> QuestionDialog:
    """Return a dialog for a failure. As on a terminal, the output comes first and the cause last."""
    lines = [*more, line((f"{cause.removesuffix('.')}.", Tone.STRONG if more else Tone.PLAIN))]
    question = Question(Topic.MENU, f"{doing}: not done", lines, [Choice(NO, "Close")])
    return QuestionDialog(question, classes="-error", from_end=bool(more))


class PromptDialog(Dialog):
    """This dialog asks for one line of text."""

    def __init__(self, title: str, hint: str, text: str = "") -> None:
        super().__init__()
        self._title_text, self._hint = title, LinesView([muted(hint)])
        self._hint.can_focus = False
        self._box = Input(text, id="answer", compact=True, select_on_focus=False)

    def compose(self) -> ComposeResult:
        yield self.frame(self._title_text, self._hint, self._box)

    def on_mount(self) -> None:
        self.set_focus(self._box)
        self._box.action_end()
        self.key_bar.show_keys([("enter", "enter", "done"), self.board.key_names.for_bar("cancel")])

    def on_input_submitted(self, message: Input.Submitted) -> None:
        self.finish(message.value)


class FieldsDialog(Dialog):
    """This dialog has a few labelled boxes. Enter calls `submit`, which closes it if their texts are accepted."""

    BINDINGS = bindings(*BETWEEN_FIELDS)

    def __init__(
        self, title: str, hints: Mapping[str, str], submit: Callable[[list[str]], None], texts: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self._title_text, self._submit = title, submit
        filled = zip(hints.items(), [*texts, *[""] * len(hints)], strict=False)
        self._boxes = {label: Input(text, placeholder=hint, compact=True) for (label, hint), text in filled}

    def compose(self) -> ComposeResult:
        rows = (Container(Label(label), box, classes="field") for label, box in self._boxes.items())
        yield self.frame(self._title_text, *rows)

    def on_mount(self) -> None:
        self.set_focus(next(iter(self._boxes.values())))
        keys = ("tab", "tab", "next field"), ("enter", "enter", "done"), self.board.key_names.for_bar("cancel")
        self.key_bar.show_keys(keys)

    def on_input_submitted(self) -> None:
        self._submit([box.value for box in self._boxes.values()])


class _MessageBox(TextArea):
    """This text area leaves Enter to its dialog."""

    async def _on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.prevent_default()


class TextDialog(Dialog):
    """This dialog asks for a message. Pasted text keeps all its lines, and only a typed Enter finishes it."""

    BINDINGS = bindings("finish_text", "new_line")

    def __init__(self, title: str, hint: str | Sequence[Line], text: str = "", does: str = "done") -> None:
        super().__init__()
        self._does = does  # What the key bar calls Enter.
        self._title_text, self._hint = title, LinesView([muted(hint)] if isinstance(hint, str) else hint)
        self._hint.can_focus, self._hint.styles.max_height = False, 10
        self._box = _MessageBox(text, id="message", compact=True, highlight_cursor_line=False)

    def compose(self) -> ComposeResult:
        yield self.frame(self._title_text, self._hint, self._box)

    def on_mount(self) -> None:
        self.set_focus(self._box)
        self._box.move_cursor(self._box.document.end)
        names = self.board.key_names
        self.key_bar.show_keys([names.for_bar("finish_text", self._does), *map(names.for_bar, ("new_line", "cancel"))])

    def action_new_line(self) -> None:
        self._box.insert("\n", maintain_selection_offset=False)

    def action_finish_text(self) -> None:
        self.finish(self._box.text)
