"""Starting an aitboard command as a process of its own, which goes on when its starter quits."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from ..store.processes import Process
from ..store.snapshot import Snapshot

# With these the new process would pass for the agent or the pane that started it.
_IDENTITY = ("AITBOARD_TASK", "AITBOARD_BRIEF", "AIT_AGENT_PID", "TMUX_PANE")


def start_detached(snapshot: Snapshot, words: list[str], log: Path | None = None) -> Process:
    """Run `aitboard WORDS` on the snapshot's project and profile. What it prints replaces `log`."""
    with open(log or os.devnull, "wb") as output:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "aitboard.app.cli", f"--profile={snapshot.profile.name}", *words],
            cwd=snapshot.project.root,
            env={name: value for name, value in os.environ.items() if name not in _IDENTITY},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    process = Process.of(child.pid)
    threading.Thread(target=child.wait, daemon=True).start()  # A starter that lives long collects no zombies.
    return process
