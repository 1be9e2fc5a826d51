"""The answers that the runner gives for the absent user."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager

from ...store.errors import Refused
from ...store.styled_text import Line, Tone
from ..asking import Question, Topic, answer_unasked

Log = Callable[[str], None]


class Unattended:
    """Gives the answers that it was made with, and otherwise those of a headless profile. Warnings go to the log."""

    def __init__(self, log: Log, answers: Mapping[Topic, str] | None = None) -> None:
        self._log, self._answers = log, answers or {}

    def preset(self, question: Question) -> str | None:
        return self._answers.get(question.topic)

    def ask(self, question: Question) -> str:
        answer = self.preset(question) or question.headless or question.unattended
        return answer_unasked(question, answer, "nobody attends the queue")

    def show(self, title: str, lines: Sequence[Line]) -> None:
        """The log leaves evidence out. The agent has it in its brief, and the user on the board."""

    def note(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        if tone in (Tone.WARN, Tone.BAD):
            self._log(text)

    def progress(self, text: str) -> None:
        """The log has a line for each change of state instead."""

    def step_aside(self) -> AbstractContextManager[None]:
        raise Refused("the queue has no terminal to give to an agent: install tmux")
