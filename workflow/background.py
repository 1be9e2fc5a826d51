"""Starting an aitboard command as a process of its own, which goes on when its starter quits."""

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
        return Process.of(Command(words, snapshot.project.root, dict.fromkeys(_IDENTITY)).detach(output))
