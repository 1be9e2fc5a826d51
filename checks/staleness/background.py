"""The check can run in a process of its own, because parsing holds the interpreter lock and would stall a screen."""

import contextlib
import gc
import os
import sys
import threading
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...store.errors import Refused
from ...store.formats.task import Task
from ...store.project import Project
from ...store.runner import NOWHERE, PIPE, Command, own_module
from ...store.snapshot import Snapshot, SnapshotReader
from ..code import Code
from .gather import cached_staleness, check_staleness
from .result import Staleness

_POLL_SECONDS = 0.1


def check_in_background(
    code: Code, snapshot: Snapshot, tasks: Iterable[Task], stopping: threading.Event | None = None
) -> dict[str, Staleness]:
    """Return what `check_staleness` would, after a child process has filled the cache. Once stopped, return nothing."""
    tasks, stopping = list(tasks), stopping or threading.Event()
    with contextlib.suppress(Refused, OSError):  # The check below meets the same failure, and reports it.
        known = cached_staleness(code, snapshot, tasks)
        if len(known) == len(tasks):
            return known
        if snapshot.code_head:
            _fill_cache(code.project, snapshot.code_head, [t.id for t in tasks if t.id not in known], stopping)
    return {} if stopping.is_set() else check_staleness(code, snapshot, tasks)


def _fill_cache(project: Project, head: str, ids: list[str], stopping: threading.Event) -> None:
    words = [*own_module(__name__), str(project.root), head, *ids]
    with Command(words).start(PIPE, NOWHERE, NOWHERE, own_session=False) as child:
        while child.poll() is None and not stopping.wait(_POLL_SECONDS):
            pass


def _leave_with_parent() -> None:
    """The parent's end of standard input closes when it stops waiting, and also when it is killed."""
    os.read(0, 1)
    os._exit(0)


def _main(root: str, head: str, *ids: str) -> None:
    os.nice(10)
    gc.disable()  # The check makes millions of objects and hardly a cycle.
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    project = Project.find(Path(root))
    snapshot = replace(SnapshotReader(project).read(), base_tip=head)
    check_staleness(Code(project), snapshot, filter(None, map(snapshot.backlog.tasks.get, ids)))


if __name__ == "__main__":
    _main(*sys.argv[1:])
