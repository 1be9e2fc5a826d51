"""In this dialog the user opts a task in, by ticking its files and choosing a baseline. Its answer is the commit."""

from dataclasses import replace

from ...checks.staleness.inferred import Inferred
from ...checks.staleness.premise_report import says
from ...store.formats.task import Task
from ...store.styled_text import Line, Tone, line, muted
from ...workflow.asking import NO, Choice, Question, Topic
from ..keymap import bindings
from .dialogs import QuestionDialog


class AdoptDialog(QuestionDialog):
    BINDINGS = bindings("tick")

    def __init__(self, task: Task, view: Inferred) -> None:
        self._view = view
        self._cited = {reference.path for reference in task.references}
        self.ticked = list(view.files)
        choices = (
            [Choice(view.checked, "Watch from now", f"{view.checked[:7]}, so it starts fresh")] if view.checked else []
        )
        if view.creation:
            effect = f"{view.creation.id[:7]}, so changes since are evidence"
            choices.insert(0, Choice(view.creation.id, "Watch from when it was written", effect))
        question = Question(Topic.MENU, f"Adopting the premise of t{task.id}", [], [*choices, Choice(NO, "Not now")])
        super().__init__(replace(question, lines=self._lines()))

    def _lines(self) -> list[Line]:
        moved = {row.path: f"  {row.kind}, {says(row)}" for row in self._view.moved}
        files = [
            line(
                ("[x] ", Tone.GOOD) if path in self.ticked else ("[ ] ", Tone.MUTED),
                path,
                (moved.get(path, ""), Tone.MUTED),
                target=path,
            )
            for path in self._view.files
        ]
        return [muted("The ticked files become its file_references, and a pick asks when they change."), *files]

    def on_mount(self) -> None:
        self.call_next(self.set_focus, self.body)

    def extra_keys(self) -> list[tuple[str, str, str]]:
        return [self.board.key_names.for_bar("tick")]

    def action_tick(self) -> None:
        self.open_row(self.body.target)

    def open_row(self, target: object) -> None:
        if target in self._cited:
            self.board.say("The task already cites this file; edit the task to take it out.")
            return
        self.ticked = [path for path in self._view.files if (path in self.ticked) != (path == target)]
        self.body.show(self._lines())
