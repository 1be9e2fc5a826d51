"""Learns that files have changed: from the system for folders, and from a few `stat` calls for git."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Iterable
from pathlib import Path

import watchfiles

from ...store.project import Project
from ...store.state.flight_tests import flight_tests_file
from ...store.state.runs import Runs
from ...store.vcs.worktree.watch_lists import file_stamp, ref_stamp

POLL_SECONDS = 1
_POLLS_BEFORE_RETRY = 10


def batches_of_changes(
    folders: Iterable[str], step_ms: int, stopped: threading.Event, *, recursive: bool = True
) -> Generator[set[tuple[watchfiles.Change, str]]]:
    """Yield the changes in these folders, or an empty set after a quarter of a second without any."""
    return watchfiles.watch(
        *folders,
        watch_filter=None,  # The default drops every path with .git or .venv above it.
        debounce=100,
        step=step_ms,
        stop_event=stopped,
        rust_timeout=250,
        yield_on_timeout=True,
        raise_interrupt=False,
        recursive=recursive,
        ignore_permission_denied=True,
    )


class Watcher(ABC):
    """A thread that watches for changes until it is stopped."""

    def __init__(self) -> None:
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watch", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        # The interpreter aborts if it exits while this thread is inside the native watcher.
        if self._thread.is_alive():
            self._thread.join(5)

    @abstractmethod
    def _run(self) -> None: ...


class FolderWatcher(Watcher):
    """Calls `changed` with the paths that did, or with none if they are unknown. The folders may come and go."""

    def __init__(
        self, folders: Callable[[], Iterable[Path]], changed: Callable[[list[str]], None], step_ms: int
    ) -> None:
        """The watcher wakes every `step_ms`, which trades idle time for delay."""
        super().__init__()
        self._folders, self._changed, self._step_ms = folders, changed, step_ms

    def _roots(self) -> dict[str, int]:
        roots: dict[str, int] = {}
        for folder in map(os.path.realpath, self._folders()):
            try:
                roots[folder] = os.stat(folder).st_ino
            except OSError:
                continue
        return roots

    def _run(self) -> None:
        while not self._stopped.is_set():
            if not (roots := self._roots()):
                self._stopped.wait(0.25)
                continue
            try:
                self._watch(roots)
            except Exception:
                # A name that is not UTF-8 ends the native watcher, and so does running out of watches.
                for _ in range(_POLLS_BEFORE_RETRY):
                    self._changed([])
                    if self._stopped.wait(POLL_SECONDS):
                        return

    def _watch(self, roots: dict[str, int]) -> None:
        for number, changes in enumerate(batches_of_changes(roots, self._step_ms, self._stopped)):
            # A folder that is deleted and made again may get its old inode, but never its old watch.
            lost = self._roots() != roots or any(path in roots for _, path in changes)
            if lost or number == 0:  # The first batch covers what changed before the watch began.
                self._changed([])
            elif changes:
                self._changed([path for _, path in changes])
            if lost:
                return


def git_stamp(
    project: Project, branch: str, bases: Collection[str] = (), remote: str = "origin"
) -> list[tuple[int, int] | None]:
    """Return a value that differs once HEAD, one of these branches, a lock, a run or a joint test has changed."""
    return [
        *ref_stamp(project, [branch, *bases], remote),
        *map(file_stamp, (Runs(project).folder, flight_tests_file(project))),
    ]
