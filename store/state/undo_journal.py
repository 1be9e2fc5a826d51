"""The undo journal keeps a person's last edits to tasks, one JSON file for each, in this clone only."""

import time
from dataclasses import dataclass
from pathlib import Path

from ..formats.file_changes import FileChange
from ..project import Project
from ..records import RecordKind

KEPT_EDITS = 100


@dataclass(frozen=True, slots=True)
class JournalEntry:
    label: str  # What was done, such as "the priority of t4".
    changes: tuple[FileChange, ...]
    committed: bool
    branch: str | None = None  # Where it was made: empty for a detached HEAD, and None if that was not recorded.


_ENTRY = RecordKind(
    JournalEntry,
    "the record of an edit",
    "aitboard/undo/[0-9]*.json",
    "That edit stays: move the file away to undo the one before",
)


class UndoJournal:
    def __init__(self, project: Project) -> None:
        self._folder = project.state / "undo"

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]*.json"), key=lambda file: (len(file.name), file.name))

    def push(self, entry: JournalEntry) -> None:
        files = self._files()
        # The clock can be set back, and the newest entry must still come last.
        number = max([time.time_ns(), *(int(file.stem) + 1 for file in files[-1:] if file.stem.isdigit())])
        _ENTRY.write(self._folder / f"{number}.json", entry)
        for file in files[: 1 - KEPT_EDITS]:
            file.unlink(missing_ok=True)

    def last(self) -> JournalEntry | None:
        files = self._files()
        return _ENTRY.read(files[-1]) if files else None

    def drop_last(self) -> None:
        for file in self._files()[-1:]:
            file.unlink(missing_ok=True)
