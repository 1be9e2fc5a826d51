"""Types a program's first prompt once its trust dialogs are answered. It runs in the background of the agent's pane."""

import os
import shlex
import sys
import time
from pathlib import Path

from ...store.files import read_text, write_text
from ...store.processes import Liveness, Process
from ...store.runner import own_module
from ..tmux import Pane, Tmux
from .presets.interface import Program
from .presets.registry import PROGRAMS
from .presets.reports import report_failure
from .prompts import Prompt, prompt_of, submit, submit_draft
from .states import looks_busy
from .usage import observe

OPENING_FILE = "opening.txt"  # It is there until the prompt is submitted, and other news waits for that.
_POLL_SECONDS = 0.5
_MOST_TRIES, _TAKING_SECONDS = 3, 30
_STEADY_POLLS = 3  # A program may draw its prompt for a moment before a dialog replaces it.


def opening_command(program: str, folder: Path, text: str) -> str:
    """Keep `text`, and return the shell command that types it."""
    write_text(folder / OPENING_FILE, text)
    words = [*own_module(__name__), program, str(folder)]
    return f"({shlex.join(words)} < /dev/null > /dev/null 2>&1 &)"


def type_opening(name: str, folder: Path) -> None:
    """A program that is still starting may drop the text, or take no Enter for a while, so it gets several tries."""
    program, text = PROGRAMS[name], read_text(folder / OPENING_FILE)
    for attempt in range(_MOST_TRIES):
        if (pane := _pane_showing(program, Prompt.EMPTY, *[Prompt.DRAFT] * bool(attempt))) is None:
            return
        typed_at, is_typed = time.time(), attempt and prompt_of(pane, program) is Prompt.DRAFT
        submitted = submit_draft(pane, program) if is_typed else submit(pane, program, text)
        if submitted and _is_taken(pane, folder, typed_at):
            break
    else:
        report_failure(folder, "its first prompt was typed, but it did not take it")
    (folder / OPENING_FILE).unlink()


def _pane_showing(program: Program, *wanted: Prompt) -> Pane | None:
    """Wait for as long as the agent runs. On a busy machine tmux may fail to answer now and then."""
    agent, server, steady = Process.of(int(os.environ["AIT_AGENT_PID"])), Tmux.default(), 0
    while agent.liveness() is not Liveness.DEAD:
        pane = server.pane(os.environ["TMUX_PANE"])
        steady = steady + 1 if pane and prompt_of(pane, program) in wanted else 0
        if steady == _STEADY_POLLS:
            return pane
        time.sleep(_POLL_SECONDS)
    return None


def _is_taken(pane: Pane, folder: Path, typed_at: float) -> bool:
    deadline = time.monotonic() + _TAKING_SECONDS
    while observe(folder).prompted_at < typed_at and not looks_busy(pane.server.tail(pane.id)):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


if __name__ == "__main__":
    type_opening(sys.argv[1], Path(sys.argv[2]))
