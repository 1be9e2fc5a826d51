"""Running one turn of an agent program with no screen, and reading its answer."""

import contextlib
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...store.errors import Refused
from ...store.files import write_text
from ...store.project import Project
from ...store.runner import Command, ProgramTimedOut, Result
from ...store.state.agent_records import Usage
from .choosing import Agent
from .presets.interface import Output, Program
from .presets.registry import PROGRAMS
from .presets.transcripts import ODD_SHAPE, json_object


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    usage: Usage | None = None


@dataclass(slots=True)
class Turn:
    """What the events of a headless run add up to."""

    program: Program
    answer: str = ""  # What the model said after its last tool call.
    error: str = ""
    refused: list[str] = field(default_factory=list[str])
    usage: Usage = field(default_factory=Usage)

    def read(self, line: bytes) -> Output:
        """Take in one line that the program printed. An event of an unknown shape says nothing."""
        output = Output()
        with contextlib.suppress(*ODD_SHAPE):
            output = self.program.output(json_object(line))
        if output.said or output.tool:
            self.answer = (self.answer if output.continues else "") + output.said
        if output.refused and output.refused not in self.refused:
            self.refused.append(output.refused)
        self.error, self.usage = output.error or self.error, self.usage + output.usage
        return output


def run_read_only(project: Project, agent: Agent, prompt: str, folder: Path, timeout: float = 600) -> Reply:
    """Have the agent answer `prompt` in `folder`. A preset's program is given no way to change anything.

    A command line cannot be held back like that: it gets the prompt as `{prompt}` and `{brief}`, and what it prints
    is the answer.
    """
    with tempfile.TemporaryDirectory(prefix="aitboard-") as scratch:
        if agent.preset is None:
            brief = Path(scratch, "brief.md")
            write_text(brief, prompt)
            words = agent.command(prompt, brief, project.plans_folder)
            ran = _run(agent.name, words, {"AITBOARD_BRIEF": str(brief)}, "", folder, timeout)
            _require_success(agent.name, ran, "")
            return Reply(ran.data.decode(errors="replace").strip())
        turn = Turn(PROGRAMS[agent.preset])
        start = turn.program.read_only(agent.model, Path(scratch))
        ran = _run(agent.name, [*agent.words, *start.arguments], start.environment, prompt, folder, timeout)
    for line in ran.data.splitlines():
        turn.read(line)
    _require_success(agent.name, ran, turn.error)
    return Reply(turn.answer.strip(), turn.usage or None)


def _run(
    name: str, words: Sequence[str], variables: Mapping[str, str], prompt: str, folder: Path, timeout: float
) -> Result:
    # OpenCode believes PWD rather than its real folder.
    command = Command(words, folder, {**variables, "PWD": str(folder)}, f"the agent {name}")
    try:
        return command.run(timeout, prompt.encode(errors="replace"))
    except ProgramTimedOut:
        raise Refused(f"the agent {name} did not answer in {timeout:g} s") from None


def _require_success(name: str, ran: Result, error: str) -> None:
    if error:
        raise Refused(f"the agent {name} failed: {error}")
    if ran.code:
        said = ran.errors.strip().splitlines()[-1:]
        raise Refused(": ".join([f"the agent {name} exited with {ran.code}", *(row[:300] for row in said)]))
