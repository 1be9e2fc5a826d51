"""Ending all that the demo started: its agents, a queue runner, test runs, and their tmux panes."""

import contextlib
import os
import shutil
import sys
from collections.abc import Generator
from pathlib import Path

import psutil

from ...store.project import Project
from ...store.runner import NOWHERE, PIPE, Command, own_module
from ...workflow import tmux

# Every process that the demo starts inherits this variable, whose value is the demo's own temporary folder.
MARK = "AITBOARD_DEMO"
_ENDING_SECONDS = 5


@contextlib.contextmanager
def cleaning_up(project: Project, scratch: str) -> Generator[None]:
    """Clean up at the end. If a signal ends the demo, a watcher sees its pipe close and does so instead."""
    cleanup = [*own_module(__name__), str(project.root), scratch]
    waiting = Command(["/bin/sh", "-c", 'read -r nothing; exec "$@"', "sh", *cleanup], Path("/"))
    with waiting.start(PIPE, NOWHERE, NOWHERE) as watcher:
        try:
            yield
        finally:
            _clean_up(project, scratch)
            watcher.kill()


def _clean_up(project: Project, scratch: str) -> None:
    # The processes go first, or a queue runner would open new panes. One may start another as it is ended.
    while processes := _started_by_demo(scratch):
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.terminate()
        for process in psutil.wait_procs(processes, _ENDING_SECONDS)[1]:
            with contextlib.suppress(psutil.Error):
                process.kill()
    server = tmux.Tmux.default()
    for pane in server.panes() if tmux.installed() else ():
        if pane.project == tmux.project_tag(project) or not tmux.own_socket():
            server.close(pane.id)  # A private server ends with its last pane.


def _started_by_demo(scratch: str) -> list[psutil.Process]:
    """Return aitboard's own programs only. An editor that was opened from the board has the mark too."""
    found: list[psutil.Process] = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            ours = process.pid != os.getpid() and " ".join(process.cmdline()[1:4]).startswith("-P -m aitboard.")
            if ours and process.environ().get(MARK) == scratch:
                found.append(process)
    return found


if __name__ == "__main__":
    _clean_up(Project.find(Path(sys.argv[1])), sys.argv[2])
    shutil.rmtree(sys.argv[2], ignore_errors=True)
