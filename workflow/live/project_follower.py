"""Keeps the monitor's snapshot in step with the task files, git's refs and the remote's locks."""

import os
import time
from collections.abc import Callable
from dataclasses import replace

from ...store.layout import TASKS
from ...store.snapshot import Snapshot
from ...store.state.locks import Locks
from .loops import Loop
from .shared_state import SharedState
from .watching import FolderWatcher, git_stamp

RESCAN_SECONDS = 60  # For file systems that report no changes, and for claims that grow old.
_STAMP_SECONDS = 0.25
_COLD_BUDGET = 0.25  # Seconds of parsing between two updates. It grows with the tasks, as an update's own cost does.
_FEW_FILES = 20
_DRAW_SECONDS = 0.08  # For the screen to draw a changed card with no other thread in its way.


class ProjectFollower:
    """It publishes `snapshot`, and then calls `followed` with it."""

    def __init__(self, shared: SharedState, followed: Callable[[Snapshot], None]) -> None:
        self._shared, self._context, self._followed = shared, shared.context, followed
        self._from_origin: Locks | None = None
        self._remote = "origin"
        self._stamp: object = None
        self._read_at = 0.0
        self._touched: tuple[str, ...] = ()
        self._read_in_part = False
        self._reader = Loop("task files", self._read, shared.trouble)
        self._origin = Loop("origin's locks", self._ask_origin, shared.trouble)
        project = self._context.project
        watcher = FolderWatcher(lambda: (project.tasks_folder, project.plans_folder), self._files_changed, step_ms=40)
        self.parts = self._reader, self._origin, watcher

    def reread(self) -> None:
        self._stamp = None
        self._reader.wake()

    def ask_origin(self) -> None:
        self._origin.wake()

    def _files_changed(self, paths: list[str]) -> None:
        folder = self._context.project.tasks_folder
        few = paths if len(paths) <= _FEW_FILES else []
        self._touched = tuple(f"{TASKS}/{os.path.relpath(path, folder)}" for path in few)
        self.reread()

    def _read(self) -> float:
        reader, old = self._context.reader, self._shared.state.snapshot
        bases = sorted({old.profile.base_branch, *(run.base for run in old.runs.values())} - {"", old.branch})
        stamp = git_stamp(old.project, old.branch, bases, self._remote)
        if stamp == self._stamp and time.monotonic() - self._read_at < RESCAN_SECONDS:
            return _STAMP_SECONDS
        # Touched files are shown first. The next round looks at every file, in case the watcher missed one.
        touched, self._touched = () if self._read_in_part else self._touched, ()
        self._read_in_part = bool(touched)
        self._stamp = None if touched else stamp
        try:
            with self._shared.pacer.urgent():
                glance = reader.read_tasks_only(_COLD_BUDGET + len(old.backlog.tasks) / 2000, touched)
                glance.backlog.in_pick_order()  # It is kept, and the screen's thread then need not sort.
                self._shared.publish(snapshot=replace(old, backlog=glance.backlog))  # Cards need not wait for git.
                if touched and glance.backlog is not old.backlog:
                    time.sleep(_DRAW_SECONDS)
                snapshot = reader.complete(glance, self._locks())
        except Exception:
            self._stamp = None
            raise
        self._read_at = time.monotonic()
        self._shared.publish(snapshot=snapshot)
        self._followed(snapshot)
        if snapshot.backlog.unread or any(file.stamp is None for file in snapshot.plans.values()):
            self._stamp = None
        return 0 if snapshot.backlog.unread else _STAMP_SECONDS

    def _locks(self) -> Locks:
        """Return the last known locks. They count as confirmed for as long as the remote keeps answering."""
        known, asked = self._context.locks.read(ask_origin=False), self._from_origin
        if asked is None or known.unreadable:
            return known
        return replace(known, cached=asked.cached, error=asked.error, unreadable=asked.unreadable)

    def _ask_origin(self) -> float:
        began, before = time.monotonic(), self._from_origin
        self._remote = self._context.project.git.remote() or self._remote
        self._from_origin = self._context.locks.read(ask_origin=True)
        if self._from_origin != before:
            self.reread()
        # A remote that is slow to answer is asked less often.
        return min(60, max(8, 20 * (time.monotonic() - began)))
