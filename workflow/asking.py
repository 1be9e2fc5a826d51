"""The small interface through which a workflow asks its questions."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from ..store.errors import Refused
from ..store.styled_text import Line, Tone


class Topic(StrEnum):
    CHILD = "child"
    BLOCKED = "blocked"
    RESTART = "restart"
    ASSESSMENT = "assessment"
    PREMISE = "premise"
    UNKNOWN_FILES = "unknown files"
    PREFLIGHT = "preflight"
    TRUST = "trust"
    UNCOMMITTED = "uncommitted work"
    LAND = "land"
    CONFLICT = "merge conflict"
    ARCHIVE = "archive"
    ABORT = "abort"
    PUSH = "push"
    RECOVERY = "recovery"
    DIALOG = "dialog"
    MENU = "menu"
    UNFINISHED = "unfinished checks"
    RESTORE = "restore"
    REVERT = "revert"
    AUDIT = "audit"
    OLD_CLAIMS = "old claims"
    CLEAR_SAVED = "clear saved work"
    COMMANDS = "commands"
    LAYOUT = "layout"
    WORKTREE_PLACE = "worktree place"


YES = "yes"
NO = "no"
UNASKED = "unasked"  # An unattended answer, for a step that must know that nobody saw its question.


@dataclass(frozen=True, slots=True)
class Choice:
    id: str
    label: str
    effect: str = ""


@dataclass(frozen=True, slots=True)
class Question:
    topic: Topic
    title: str
    lines: Sequence[Line]
    choices: Sequence[Choice]
    cancel: str = NO  # The answer that Esc gives.
    more: Sequence[Line] = ()  # What follows `lines`, for those who scroll.
    unattended: str | None = None  # The answer when there is no terminal; with none, nothing is done.
    headless: str | None = None  # The answer under a headless profile, if that differs.
    first: str = ""  # The answer that the cursor starts on, if not the top one.
    flag: str = "--yes"  # How to answer from the command line.


class Asker(Protocol):
    def ask(self, question: Question) -> str:
        """The id of the chosen answer."""
        ...

    def preset(self, question: Question) -> str | None:
        """The answer that was given beforehand, if any."""
        ...

    def show(self, title: str, lines: Sequence[Line]) -> None: ...

    def note(self, text: str, tone: Tone = Tone.PLAIN) -> None: ...

    def progress(self, text: str) -> None: ...

    def step_aside(self) -> AbstractContextManager[None]:
        """Give the terminal to another program."""
        ...


def answer_unasked(question: Question, answer: str | None, why: str) -> str:
    if answer is None:
        raise Refused(f"{question.title} needs an answer, and {why}; nothing was written. Give {question.flag}")
    return answer


class Headless:
    """Under a headless profile a question is shown, and goes on without an answer."""

    def __init__(self, inner: Asker) -> None:
        self.preset, self.show, self.note = inner.preset, inner.show, inner.note
        self.progress, self.step_aside = inner.progress, inner.step_aside

    def ask(self, question: Question) -> str:
        self.show(question.title, [*question.lines, *question.more])
        answer = self.preset(question) or question.headless or question.unattended
        return answer_unasked(question, answer, "the profile is headless")
