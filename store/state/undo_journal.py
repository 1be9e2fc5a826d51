"""The undo journal keeps a person's last edits to tasks, one JSON file for each, in this clone only."""

import base64
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import Refused
from ..files import read_state, write_state
from ..formats.file_changes import FileChange
from ..project import Project

FORMAT = 1
KEPT_EDITS = 100


@dataclass(frozen=True, slots=True)
class JournalEntry:
    label: str  # What was done, such as "the priority of t4".
    changes: tuple[FileChange, ...]
    committed: bool


def _encoded(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()


def _decoded(text: str | None) -> bytes | None:
    return None if text is None else base64.b64decode(text)


class UndoJournal:
    def __init__(self, project: Project) -> None:
        self._folder = project.state / "undo"

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]*.json"), key=lambda file: (len(file.name), file.name))

    def push(self, entry: JournalEntry) -> None:
        files = self._files()
        # The clock can be set back, and the newest entry must still come last.
        number = max([time.time_ns(), *(int(file.stem) + 1 for file in files[-1:] if file.stem.isdigit())])
        changes = [{"path": c.path, "before": _encoded(c.before), "after": _encoded(c.after)} for c in entry.changes]
        record = {"format": FORMAT, "label": entry.label, "committed": entry.committed, "changes": changes}
        write_state(self._folder / f"{number}.json", record)
        for file in files[: 1 - KEPT_EDITS]:
            file.unlink(missing_ok=True)

    def last(self) -> JournalEntry | None:
        """Return the newest entry. One that cannot be read is dropped, with a refusal that says so."""
        files = self._files()
        if not files:
            return None
        record: dict[str, Any] = read_state(files[-1])
        try:
            if record["format"] == FORMAT:
                changes = (
                    FileChange(c["path"], _decoded(c["before"]), _decoded(c["after"])) for c in record["changes"]
                )
                return JournalEntry(record["label"], tuple(changes), record["committed"])
        except (KeyError, TypeError, ValueError):
            pass
        self.drop_last()
        raise Refused("the record of the last edit cannot be read, so that edit stays: undo again for the one before")

    def drop_last(self) -> None:
        for file in self._files()[-1:]:
            file.unlink(missing_ok=True)
