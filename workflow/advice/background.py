"""The slow work that the edit hook hands to a detached process: refreshing its facts, and notifying the user."""

import os
import sys
import time
from pathlib import Path

from ...store.project import Project
from ...store.snapshot import SnapshotReader
from ...store.state.edit_log import drop_old_sessions
from ..agent.notify import notify_now
from ..context import Context
from .facts import refresh_facts

# An agent program runs its hooks just before it shows the dialog that they report.
_SETTLE_SECONDS = 1.5


def main(folder: str, turn_ended: str) -> None:
    began = time.monotonic()
    context = Context(SnapshotReader(Project.find(Path(folder)), os.environ.get("AITBOARD_PROFILE")))
    refresh_facts(context)
    drop_old_sessions(context.project)
    if context.reader.read_tasks_only().settings.notify_command:
        time.sleep(max(0, began + _SETTLE_SECONDS - time.monotonic()))
        notify_now(context, turn_ended)


if __name__ == "__main__":
    main(*sys.argv[1:])
