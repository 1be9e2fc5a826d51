"""Commands from a project's own settings: shown and confirmed before they first run, and run with a time limit."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...store.errors import Declined
from ...store.project import Project
from ...store.state import trust
from ...store.state.processes import finish
from ...store.styled_text import BLANK, Tone, line
from ...store.vcs.git import seconds_from
from ..asking import NO, YES, Asker, Choice, Question, Topic


@dataclass(frozen=True, slots=True)
class Ran:
    code: int | None  # None when it did not finish in time.
    lines: list[str]

    @property
    def ending(self) -> str:
        return "did not finish in time" if self.code is None else f"exited with {self.code}"


def require_consent(project: Project, asker: Asker, setting: str, command: str) -> None:
    if trust.is_trusted(project, setting, command):
        return
    shown = [line((text, Tone.STRONG), indent=2) for text in command.split("\n")]
    question = Question(
        Topic.TRUST,
        f"Running the project's {setting}",
        [line("This command is new to this clone, or has changed. It runs with your rights:"), BLANK, *shown],
        [Choice(NO, "Do not run it"), Choice(YES, "Run it", "and again without asking, until it changes")],
        flag="--trust",
    )
    if asker.ask(question) != YES:
        raise Declined(f"{setting} was not run, and nothing was changed")
    trust.trust(project, setting, command)


def run_command(command: str, folder: Path, env: Mapping[str, str], timeout: float) -> Ran:
    process = subprocess.Popen(
        ["/bin/sh", "-c", command],
        cwd=folder,
        env={**os.environ, **env},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    try:
        output, _ = finish(process, None, seconds_from("AITBOARD_COMMAND_TIMEOUT", timeout))
    except subprocess.TimeoutExpired:
        return Ran(None, [])
    return Ran(
        process.returncode, [text.rstrip() for text in output.decode(errors="replace").split("\n") if text.strip()]
    )
