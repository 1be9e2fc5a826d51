"""This form makes a new task. It stays open until the task is written, so a mistake loses nothing."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, Label, Select, TextArea

from ...store.formats.task import Level
from ...store.styled_text import Tone
from ...store.text import comma_list
from ...widgets.paint import content
from ...workflow.asking import Asker
from ...workflow.backlog.create import NewTask, create, create_draft
from ...workflow.backlog.undo import undoable
from ..controller import BoardController
from ..keymap import bindings
from .dialogs import BETWEEN_FIELDS, Dialog


def _box(placeholder: str = "") -> Input:
    return Input(placeholder=placeholder, compact=True, select_on_focus=False)


def _choice(values: Sequence[str], chosen: str) -> Select[str]:
    options = [(content((value, Tone.PLAIN)), value) for value in values]
    return Select(options, value=chosen if chosen in values else values[0], allow_blank=False, compact=True)


def _row(label: str, field: Widget, **more: Widget) -> Widget:
    inline = (part for name, other in more.items() for part in (Label(name.capitalize(), classes="inline"), other))
    return Container(Label(label), field, *inline, classes="field")


class TaskForm(Dialog):
    BINDINGS = bindings("save", "save_draft", *BETWEEN_FIELDS)

    def __init__(self, controller: BoardController, reference: str = "") -> None:
        """With a `reference`, the task cites it."""
        super().__init__()
        self._controller, self._reference = controller, reference
        self._name_box = _box("what is to be done, in one line")
        self._description = TextArea(compact=True, highlight_cursor_line=False)
        self._priority, self._effort = _choice(list(Level), Level.MEDIUM), _choice(list(Level), Level.MEDIUM)
        self._type = _choice(list(dict.fromkeys(controller.snapshot.settings.types)), "feature")
        self._labels, self._depends, self._parent_box = _box("such as ui, backend"), _box("ids"), _box("an id")
        self._files = _box("to watch from now, such as lib/auth.py:10-40, Makefile")
        self._warned = False

    def compose(self) -> ComposeResult:
        cited = (
            [_row("Cites", Label(content((self._reference, Tone.ACCENT)), classes="cited"))] if self._reference else []
        )
        fields = VerticalScroll(
            _row("Title", self._name_box),
            _row("Description", self._description),
            _row("Priority", self._priority, effort=self._effort, type=self._type),
            _row("Labels", self._labels),
            _row("Waits on", self._depends, parent=self._parent_box),
            *cited,
            _row("More files" if cited else "Files", self._files),
            id="fields",
            can_focus=False,
        )
        yield self.frame("New task", fields)

    def on_mount(self) -> None:
        self.set_focus(self._name_box)
        self._show_keys()

    def _show_keys(self) -> None:
        bar = self.board.key_names.for_bar
        cancel = bar("cancel", "again discards what you typed" if self._warned else "")
        self.key_bar.show_keys([("tab", "tab", "next field"), bar("save_draft"), bar("save"), cancel])

    def _may_discard(self) -> bool:
        """Say whether the form may close. With text in it, the first request only warns."""
        warned, self._warned = self._warned, True
        self._show_keys()
        return warned or not (self._name_box.value or self._description.text)

    def action_cancel(self) -> None:
        if self._may_discard():
            self.finish(None)

    async def action_leave(self) -> None:
        if self._may_discard():
            await self.board.action_quit()

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        self._write(draft=False)

    def action_save_draft(self) -> None:
        self._write(draft=True)

    def _write(self, *, draft: bool) -> None:
        new = NewTask(
            name=self._name_box.value,
            description=self._description.text,
            priority=Level(self._priority.selection),
            effort=Level(self._effort.selection),
            issue_type=self._type.selection or "",
            labels=comma_list(self._labels.value),
            depends=comma_list(self._depends.value),
            parent=self._parent_box.value.strip(),
            references=[*filter(None, [self._reference]), *comma_list(self._files.value)],
        )

        def work(asker: Asker) -> str:
            context = self._controller.context
            if draft:
                return create_draft(context, new)
            with undoable(context, f"the new task {new.name}"):
                return create(context, asker, new, commit=True)

        self._controller.jobs.run("Making the task", work, self._written)

    def _written(self, path: str) -> None:
        self._controller.select_file(path)
        self.board.say(f"Made {path}.")
        self.finish(path)
