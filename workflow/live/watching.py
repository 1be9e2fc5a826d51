"""Learning that files changed: from the system for task folders and worktrees, and by a few `stat` calls for git."""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import watchfiles

from ...store.project import Project
from ...store.vcs.work import BRANCH_PREFIX

_POLL_SECONDS = 1
_POLLS_BEFORE_RETRY = 10


class FolderWatcher:
    """Calls `changed` with the paths that did, or with none if they are unknown. The folders may come and go."""

    def __init__(
        self, folders: Callable[[], Iterable[Path]], changed: Callable[[list[str]], None], step_ms: int
    ) -> None:
        """The watcher wakes every `step_ms`, which trades idle time for delay."""
        self._folders, self._changed, self._step_ms = folders, changed, step_ms
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watch", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        # The interpreter aborts if it exits while this thread is inside the native watcher.
        if self._thread.is_alive():
            self._thread.join(5)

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
                    if self._stopped.wait(_POLL_SECONDS):
                        return

    def _watch(self, roots: dict[str, int]) -> None:
        batches = watchfiles.watch(
            *roots,
            watch_filter=None,  # The default drops every path with .git or .venv above it.
            debounce=100,
            step=self._step_ms,
            stop_event=self._stopped,
            rust_timeout=250,
            yield_on_timeout=True,
            raise_interrupt=False,
            ignore_permission_denied=True,
        )
        for number, changes in enumerate(batches):
            # A folder that is deleted and made again may get its old inode, but never its old watch.
            lost = self._roots() != roots or any(path in roots for _, path in changes)
            if lost or number == 0:  # The first batch covers what changed before the watch began.
                self._changed([])
            elif changes:
                self._changed([path for _, path in changes])
            if lost:
                return


def git_stamp(project: Project, branch: str) -> list[tuple[int, int] | None]:
    """Differs once HEAD, a branch, a lock or a run has changed. Git replaces a ref, which marks its folder."""
    refs = ("refs/heads", "refs/remotes/origin")
    names = (
        *("HEAD", "packed-refs", "reftable", "shallow", "config", "worktrees", "aitboard/runs"),
        *(f"{folder}/{below}" for folder in refs for below in ("", BRANCH_PREFIX, branch)),
    )
    stamps: list[tuple[int, int] | None] = []
    for name in names:
        try:
            status = os.stat(f"{project.common}/{name}")
            stamps.append((status.st_mtime_ns, status.st_ino))
        except OSError:
            stamps.append(None)
    return stamps
