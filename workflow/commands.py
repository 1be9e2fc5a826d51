"""Commands from a project's own settings: shown and confirmed before they first run, and run with a time limit."""

import os
import re
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..store.errors import Declined
from ..store.git import seconds_from
from ..store.project import Project
from ..store.runner import NOWHERE, Command, end_group, exit_code_within, supervised
from ..store.state import trust
from ..store.styled_text import BLANK, Tone, line
from .asking import NO, YES, Asker, Choice, Question, Topic

_PARSE_SECONDS = 30
_KEPT_BYTES = 1_000_000
_AT_LOW_PRIORITY = ("nice", "-n", "10")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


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


def with_every_line_checked(command: str) -> str:
    """Return a script that fails at the first line of `command` that fails. One line is left as it was typed.

    `set -e` alone passes over a line such as `! grep …` or `cd web && make`, so each line's status is also checked.
    """
    return f"set -e\n{_checked(command)}" if "\n" in command.strip() else command


def _checked(command: str) -> str:
    script, statement = "", ""
    for text in command.split("\n"):
        statement += f"{text}\n"
        # The shell tells where a statement ends: a quote, a loop or a here-document may go on for several lines.
        if not Command(["/bin/sh", "-n", "-c", f"{{\n{statement}}}"]).run(_PARSE_SECONDS).code:
            if inside := re.fullmatch(r"\(\n(.*)\n\)\n", statement, re.S):
                statement = f"(\n{_checked(inside[1])})\n"
            script, statement = f"{script}{statement}(exit $?)\n", ""
    return script + statement


def run_command(
    command: str,
    folder: Path,
    env: Mapping[str, str],
    timeout: float,
    *,
    log: Path | None = None,
    progress: Callable[[str], None] | None = None,
    low_priority: bool = False,
    end_leftovers: bool = False,
) -> Ran:
    """Run a shell command, and return when the shell exits, even if it left processes behind.

    Its output is added to `log`. Every second, `progress` is given the last line if that is new.
    """
    if log:
        log.parent.mkdir(parents=True, exist_ok=True)
    # A file, since a pipe stays open for as long as any process that the command started.
    with open(log, "ab+") if log else tempfile.TemporaryFile("ab+") as output:
        start = output.tell()
        words = [*(_AT_LOW_PRIORITY if low_priority else ()), "/bin/sh", "-c", command]
        process = Command(words, folder, env).start(NOWHERE, output, output)
        with supervised(process):
            deadline, shown = time.monotonic() + seconds_from("AITBOARD_COMMAND_TIMEOUT", timeout), ""
            while (code := exit_code_within(process, 1)) is None and time.monotonic() < deadline:
                if progress and (lines := _tail(output.fileno(), start, 2000)) and lines[-1] != shown:
                    progress(shown := lines[-1])
        if code is None or end_leftovers:
            end_group(process)
        return Ran(code, _tail(output.fileno(), start, _KEPT_BYTES))


def _tail(handle: int, start: int, most: int) -> list[str]:
    """Return the last lines written since `start`, without colour codes or what a progress bar drew over."""
    data = os.pread(handle, most, max(start, os.fstat(handle).st_size - most))
    rows = (row.rstrip().rpartition("\r")[2] for row in _COLOUR.sub("", data.decode(errors="replace")).split("\n"))
    return [row for row in rows if row.strip()]
