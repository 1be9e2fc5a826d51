"""The facts about the code at one commit are read once, and shared by every check."""

import threading

from ..store.layout import is_code
from ..store.project import Project
from ..store.symbols.index import SymbolIndex
from ..store.vcs.history.diffs import tree_files
from ..store.vcs.history.index import History, HistoryReader
from .prose.co_changes import RECENT_COMMITS, CoChanges
from .prose.paths import FileIndex


class Code:
    """It returns the same object for equal facts when the head moves, so that what was derived can be kept."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.symbols = SymbolIndex(project)
        self._histories = HistoryReader(project)
        self._reading_history = threading.Lock()
        self._reading_files = threading.Lock()
        self._files: tuple[str | None, FileIndex] = (None, FileIndex(()))
        self._files_ever: tuple[str | None, FileIndex] = (None, FileIndex(()))
        self._co_changes: tuple[str | None, list[tuple[str, ...]], CoChanges] = (None, [], CoChanges([]))

    def history(self, head: str | None) -> History:
        with self._reading_history:
            return self._histories.at(head)

    def files(self, head: str | None) -> FileIndex:
        with self._reading_files:
            known, index = self._files
            if known != head:
                paths = [path for path in tree_files(self.project.git, head) if is_code(path)]
                self._files = head, index if index.files == frozenset(paths) else FileIndex(paths)
            return self._files[1]

    def files_ever(self, head: str | None) -> FileIndex:
        """Return every file that history has seen, also those that are gone."""
        known, index = self._files_ever
        if known != head:
            index = FileIndex(filter(is_code, self.history(head).touches))
            self._files_ever = head, index
        return index

    def co_changes(self, head: str | None) -> CoChanges:
        known, commits, co_changes = self._co_changes
        if known == head:
            return co_changes
        recent: list[tuple[str, ...]] = []
        for paths in reversed(self.history(head).changes):
            if code := tuple(filter(is_code, paths)):
                recent.append(code)
                if len(recent) == RECENT_COMMITS:
                    break
        co_changes = co_changes if recent == commits else CoChanges(recent)
        self._co_changes = head, recent, co_changes
        return co_changes
