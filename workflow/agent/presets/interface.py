"""What every preset provides, and the values that it is given."""

import shlex
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

HOOK_FILE = "state"


class HookState(StrEnum):
    """What an agent's own hooks write to its state file."""

    WORKING = "working"
    ASKING = "asking"
    IDLE = "idle"


@dataclass(frozen=True, slots=True)
class Launch:
    """One start of an agent program."""

    prompt: str
    folder: Path  # It holds the brief, and whatever files the preset writes for this launch.
    plans: Path
    model: str = ""

    def report(self, state: HookState) -> str:
        """Return a shell command that records this state."""
        return f"echo {state} > {shlex.quote(str(self.folder / HOOK_FILE))}"


class Program(ABC):
    """An agent program's command line."""

    @abstractmethod
    def arguments(self, launch: Launch) -> list[str]:
        """Return the words that follow the program's name."""


def option(flag: str, value: str) -> list[str]:
    """Return the flag with its value, or nothing if the value is empty."""
    return [flag, value] if value else []
