"""Types a program's first prompt once its trust dialogs are answered. It runs in the background of the agent's pane."""

import os
import shlex
import sys
import time
from pathlib import Path

from ...store.files import read_text, write_text
from ..tmux import Tmux
from .presets.registry import PROGRAMS
from .presets.reports import report_failure
from .prompts import Prompt, prompt_of, submit

OPENING_FILE = "opening.txt"  # It is there until the prompt is submitted, and other news waits for that.
_POLL_SECONDS = 0.5
_STEADY_POLLS = 3  # A program may draw its prompt for a moment before a dialog replaces it.


def opening_command(program: str, folder: Path, text: str) -> str:
    """Keep `text`, and return the shell command that types it."""
    write_text(folder / OPENING_FILE, text)
    words = [sys.executable, "-P", "-m", __name__, program, str(folder)]
    return f"({shlex.join(words)} < /dev/null > /dev/null 2>&1 &)"


def type_opening(program: str, folder: Path) -> None:
    server, steady = Tmux.default(), 0
    while (pane := server.pane(os.environ["TMUX_PANE"])) and not pane.dead:
        steady = steady + 1 if prompt_of(pane, PROGRAMS[program]) is Prompt.EMPTY else 0
        if steady == _STEADY_POLLS:
            if not submit(pane, PROGRAMS[program], read_text(folder / OPENING_FILE)):
                report_failure(folder, "its first prompt was typed, but it did not take it")
            (folder / OPENING_FILE).unlink()
            return
        time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    type_opening(sys.argv[1], Path(sys.argv[2]))
