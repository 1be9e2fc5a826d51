"""Running the demo, and leaving no process behind."""

import os
import tempfile
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from ...store.project import Project
from ...store.snapshot import SnapshotReader
from ...store.styled_text import Line, Tone
from ...workflow import tmux
from ...workflow.asking import Topic
from ...workflow.context import Context
from ...workflow.pick.pick import PickOptions, pick
from ...workflow.pick.preflight import Next
from ...workflow.queue.control import add_to_queue
from ..cli.invocation import has_terminal, require_terminal
from ..cli.terminal import TerminalAsker, say
from .backlog import IN_FLIGHT, QUEUED
from .build import build
from .cleanup import MARK, cleaning_up

_HINT = "Demo, with scripted agents. Try: w what needs you, space next step, :report"
# Settings that would start a real agent, or point git at the user's own repository or name.
_NOT_THE_DEMOS = (
    "AITBOARD_AGENT",
    "AITBOARD_PROFILE",
    "AIT_",
    "GIT_AUTHOR",
    "GIT_COMMITTER",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
)


class _Silent(TerminalAsker):
    def show(self, title: str, lines: Sequence[Line]) -> None:
        pass

    def note(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        pass


def run_demo(folder: Path | None) -> None:
    """With a folder and no terminal, the project is only built."""
    if folder is None:
        require_terminal()
    launch = has_terminal() and tmux.installed()
    say("Building the demo project, and starting its scripted agents…" if launch else "Building the demo project…")
    with demo_project(folder, launch=launch) as project:
        if has_terminal():
            from ..board import run_board

            run_board(SnapshotReader(project), _HINT)
    if folder:
        say(f"The demo project is in {folder}: open it with `aitboard --repo {folder}`.")


@contextmanager
def demo_project(folder: Path | None, *, launch: bool) -> Generator[Project]:
    for name in [name for name in os.environ if name.startswith(_NOT_THE_DEMOS)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="aitboard-demo-", ignore_cleanup_errors=True) as scratch:
        os.environ |= {"AITBOARD_TMUX_SOCKET": f"{scratch}/tmux", MARK: scratch}
        project = build(folder.absolute() if folder else Path(scratch, "shop"))
        with cleaning_up(project, scratch):
            _put_in_flight(project, launch=launch)
            add_to_queue(Context(SnapshotReader(project)), QUEUED)
            yield project


def _put_in_flight(project: Project, *, launch: bool) -> None:
    def start(task: str) -> None:
        asker = _Silent({Topic.PREFLIGHT: Next.CONTINUE})
        pick(Context(SnapshotReader(project)), asker, task, PickOptions(launch=launch))

    with ThreadPoolExecutor() as pool:
        list(pool.map(start, IN_FLIGHT))
