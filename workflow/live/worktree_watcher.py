"""Watches the worktrees of the tasks in flight, one folder at a time, so that ignored folders cost nothing."""

import os
from collections.abc import Callable, Collection, Generator
from pathlib import Path

from watchfiles import Change

from ...store.errors import Refused
from ...store.vcs.worktree.watch_lists import folders_to_watch
from .watching import POLL_SECONDS, Watcher, batches_of_changes

_STEP_MS = 100
_POLLS_BEFORE_RETRY = 10
_Changes = set[tuple[Change, str]]
_Batches = Generator[_Changes]


class WorktreeWatcher(Watcher):
    """Calls `changed` with the worktrees in which something did. Worktrees and their folders may come and go."""

    def __init__(self, worktrees: Callable[[], Collection[Path]], changed: Callable[[set[Path]], None]) -> None:
        super().__init__()
        self._worktrees, self._changed = worktrees, changed
        self.folders: dict[Path, set[str]] = {}
        self._owners: dict[str, Path] = {}

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._watch()
            except Exception:
                # A name that is not UTF-8 ends the native watcher, and so does running out of watches.
                self.folders = {}
                for _ in range(_POLLS_BEFORE_RETRY):
                    self._changed(set(self._worktrees()))
                    if self._stopped.wait(POLL_SECONDS * max(1, len(self._worktrees()) / 4)):
                        return

    def _watch(self) -> None:
        batches: _Batches | None = None
        reshaped: set[Path] = set()
        while not self._stopped.is_set():
            wanted = {worktree for worktree in self._worktrees() if worktree in self.folders or worktree.is_dir()}
            outdated = (wanted - self.folders.keys()) | (wanted & reshaped)
            listed = {worktree: _listed(worktree) for worktree in outdated}
            # A folder that is deleted and made again has the same name, but needs a new watch.
            if listed or wanted != self.folders.keys():
                self.folders = {worktree: listed.get(worktree) or self.folders[worktree] for worktree in wanted}
                batches, reshaped = self._replace(batches)
                self._changed(outdated)  # This covers what changed in them before their watches began.
            elif batches is None:
                self._stopped.wait(0.25)
            else:
                reshaped = self._report(next(batches, _Changes()))

    def _replace(self, old: _Batches | None) -> tuple[_Batches | None, set[Path]]:
        """Start to watch the present folders before the old watch ends, so that no change falls between the two."""
        owners = {folder: worktree for worktree, folders in self.folders.items() for folder in folders}
        self._owners |= owners
        present = [folder for folder in owners if os.path.isdir(folder)]
        new = batches_of_changes(present, _STEP_MS, self._stopped, recursive=False) if present else None
        reshaped = self._report({change for each in (new, old) if each for change in next(each, _Changes())})
        if old:
            old.close()
        self._owners = owners
        return new, reshaped

    def _report(self, changes: _Changes) -> set[Path]:
        """Pass the changes on, and return the worktrees whose list of folders they have outdated."""
        touched: set[Path] = set()
        reshaped: set[Path] = set()
        for change, path in changes:
            if worktree := self._owners.get(path) or self._owners.get(os.path.dirname(path)):
                touched.add(worktree)
                is_folder = change is not Change.modified and (path in self._owners or os.path.isdir(path))
                if is_folder or os.path.basename(path) == ".gitignore":
                    reshaped.add(worktree)
        if touched:
            self._changed(touched)
        return reshaped


def _listed(worktree: Path) -> set[str]:
    try:
        return folders_to_watch(Path(os.path.realpath(worktree))) or {str(worktree)}
    except Refused:  # It is being made or removed.
        return {str(worktree)}
