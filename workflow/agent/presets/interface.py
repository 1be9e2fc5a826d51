"""What every preset provides, and the values that pass between it and the rest of aitboard."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from ....store.state.agent_records import AgentRecord, Usage

Json = dict[str, Any]


class HookState(StrEnum):
    """What a program's own events say that it is doing."""

    WORKING = "working"
    ASKING = "asking"
    IDLE = "idle"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Connections:
    """How a program reaches aitboard while it works on a task."""

    server_name: str
    server: Sequence[str]  # The command line of the MCP server.
    edit_hook: Sequence[str]  # It is the same for every task, since Codex asks for trust in each new hook.
    bookkeeping: Sequence[Path]  # The folders that `aitboard plan submit` writes to.


@dataclass(frozen=True, slots=True)
class Launch:
    """One start of an agent program."""

    prompt: str
    brief: Path
    plans: Path
    work: Path
    model: str = ""
    session: str = ""  # The conversation to resume.
    can_type: bool = False  # The program runs in a pane, so the prompt may be typed instead of passed.
    connections: Connections | None = None

    @property
    def folder(self) -> Path:
        """Return the folder that holds the brief, and whatever the preset and its hooks write."""
        return self.brief.parent


@dataclass(frozen=True, slots=True)
class ProgramCall:
    """How to start a program."""

    arguments: list[str]
    environment: Mapping[str, str] = field(default_factory=dict[str, str])
    # A prompt that is not among the arguments. It is typed in the pane, or is the input of a headless run.
    opening: str = ""


@dataclass(frozen=True, slots=True)
class AgentReport:
    """What a program has reported about itself."""

    state: HookState | None = None
    at: float = 0  # When it reported that state.
    reason: str = ""  # Why it failed, or what it keeps trying again after.
    session: str = ""
    transcript: str = ""
    usage: Usage = field(default_factory=Usage)
    prompted_at: float = 0  # When it last took a message.
    reply: str = ""  # The words with which its last turn ended.


@dataclass(frozen=True, slots=True)
class PromptBox:
    """The place on a program's screen where the user types."""

    rows: range
    draft: str  # What is typed there and not yet submitted.


@dataclass(frozen=True, slots=True)
class Output:
    """What one event of a headless run says."""

    said: str = ""
    continues: bool = False  # `said` goes on from the event before.
    tool: str = ""
    refused: str = ""  # A tool that the user's permissions did not allow.
    error: str = ""  # An error that ended the run.
    usage: Usage = field(default_factory=Usage)


class Program(ABC):
    """Everything that differs between agent programs."""

    has_tools = True  # It can be given aitboard's MCP server for one launch.
    paste_lead = ""  # Words to type before a message that is long or has several lines.

    @abstractmethod
    def interactive(self, launch: Launch) -> ProgramCall:
        """Return how to start the program's own screen."""

    @abstractmethod
    def headless(self, launch: Launch) -> ProgramCall:
        """Return how to run one turn with the user's permissions, printing a JSON event on each line."""

    @abstractmethod
    def read_only(self, model: str, scratch: Path) -> ProgramCall:
        """Return how to run one turn that can change nothing. Files that it needs go in `scratch`."""

    @abstractmethod
    def output(self, event: Json) -> Output:
        """Read one event of a headless run."""

    @abstractmethod
    def observe(self, folder: Path, record: AgentRecord) -> AgentReport:
        """Read what the program has reported through its hooks or its transcript."""

    @abstractmethod
    def prompt_box(self, rows: Sequence[str]) -> PromptBox | None:
        """Find the prompt on the program's screen. There is none while a dialog takes its place."""


def option(flag: str, value: str) -> list[str]:
    """Return the flag with its value, or nothing if the value is empty."""
    return [flag, value] if value else []
