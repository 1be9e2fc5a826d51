"""Starting an aitboard command as a process of its own, which goes on when its starter quits."""

import contextlib
import os
from pathlib import Path

from ..store.processes import Process
from ..store.runner import Command, own_module
from ..store.snapshot import Snapshot

# With these the new process would pass for the agent or the pane that started it.
_IDENTITY = ("AITBOARD_TASK", "AITBOARD_BRIEF", "AIT_AGENT_PID", "TMUX_PANE")


def start_detached(snapshot: Snapshot, words: list[str], log: Path | None = None) -> Process:
    """Run `aitboard WORDS` on the snapshot's project and profile. What it prints replaces `log`."""
    words = [*own_module(), f"--profile={snapshot.profile.name}", *words]
    with open(log or os.devnull, "wb") as output:
        env = _as_at_the_agents_start() | dict.fromkeys(_IDENTITY)
        return Process.of(Command(words, snapshot.project.root, env).detach(output))


def _as_at_the_agents_start() -> dict[str, str | None]:
    """Undo what an agent has changed in its shell's environment, which could otherwise switch tests off."""
    import psutil

    brief, pid = os.environ.get("AITBOARD_BRIEF"), os.environ.get("AIT_AGENT_PID", "")
    with contextlib.suppress(psutil.Error):
        first = psutil.Process(int(pid)).environ() if brief and pid.isdecimal() else {}
        if brief and first.get("AITBOARD_BRIEF") == brief:
            return {**dict.fromkeys(os.environ), **first}
    return {}
