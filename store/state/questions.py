"""What each task's agent has asked the user, and the answers. They outlast the claim, until the task is archived."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..files import exclusive
from ..project import Project
from ..records import RecordKind
from .runs import Runs


@dataclass(frozen=True, slots=True)
class AgentQuestion:
    text: str
    choices: tuple[str, ...] = ()
    asked_at: float = field(default=0, compare=False)
    dialog: bool = False  # The program showed it in its pane, rather than asking through aitboard.
    screen: tuple[str, ...] = ()  # What the dialog said besides, such as the command that it wants to run.
    answer: str = ""
    closed: bool = False  # With no answer, the agent was told in its pane, or went on without one.

    @property
    def headline(self) -> str:
        """Return the question on one line."""
        return " ".join(self.text.split())


@dataclass(frozen=True, slots=True)
class _Asked:
    questions: tuple[AgentQuestion, ...] = ()


_ASKED = RecordKind(_Asked, "the record of a task's questions", "aitboard/runs/questions/*.json")
_DIALOG = RecordKind(AgentQuestion, "an agent's last dialog", is_cache=True)
DIALOG_FILE = "dialog.json"


class Questions:
    """The questions of one task."""

    def __init__(self, project: Project, task: str) -> None:
        self._runs, self._task = Runs(project), task
        # Both lie in folders that an agent's sandbox is granted.
        self._path = self._runs.folder / "questions" / f"{task}.json"
        self._mutex = project.state / "busy" / "questions.lock"

    def all(self) -> tuple[AgentQuestion, ...]:
        return (_ASKED.read(self._path) or _Asked()).questions

    def waiting(self, since: float = 0) -> list[AgentQuestion]:
        """Return the open questions, oldest first."""
        return [each for each in self.all() if not each.closed and each.asked_at >= since]

    def add(self, question: AgentQuestion) -> None:
        self._change(lambda old: (*(each for each in old if each != question), replace(question, asked_at=time.time())))

    def answer(self, question: AgentQuestion, answer: str) -> None:
        answered = replace(question, answer=answer, closed=True)
        self._change(lambda old: (*(each for each in old if each != question), answered))

    def close_all(self) -> None:
        """Note that the agent has gone on, so that nothing that it asked still waits."""
        if self.waiting():
            self._change(lambda old: tuple(replace(each, closed=True) for each in old))

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    def kept_dialog(self) -> AgentQuestion | None:
        """Return the dialog that the agent's pane showed when it was last seen."""
        return _DIALOG.read(self._dialog_path)

    def keep_dialog(self, dialog: AgentQuestion | None) -> None:
        if dialog is None:
            self._dialog_path.unlink(missing_ok=True)
        elif self._dialog_path.parent.exists():  # Otherwise the claim has just ended.
            _DIALOG.write(self._dialog_path, dialog)

    @property
    def _dialog_path(self) -> Path:
        return self._runs.agent_folder(self._task) / DIALOG_FILE

    def _change(self, edit: Callable[[tuple[AgentQuestion, ...]], tuple[AgentQuestion, ...]]) -> None:
        with exclusive(self._mutex):
            _ASKED.write(self._path, _Asked(edit(self.all())))
