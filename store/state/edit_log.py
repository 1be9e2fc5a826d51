"""What the edit hook keeps for one agent: the edits that it made, the warnings that it got, and notes that wait for it.

The hook loads this module, so it imports only what Python has loaded anyway.
"""

from __future__ import annotations

import os
import time

from .lean_json import dump, load_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    from ..project import Project

    class LoggedEdit(TypedDict):
        path: str
        at: float
        lines: list[list[int]]


FORMAT = 1
_EDITS = "edits.jsonl"
_WARNED = "warned.jsonl"
_NOTE = "note-"
_SESSIONS = "advice/sessions"
_SESSION_SECONDS = 7 * 86400


class EditLog:
    """The files are only appended to, so hooks that run at the same moment need no lock.

    A write that fails is dropped, since the agent may run where the folder is read-only.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder

    @classmethod
    def of_task(cls, state: str, task: str) -> EditLog:
        """Return the log in the task's agent folder, which goes when the task is released."""
        return cls(f"{state}/agents/{task}")

    @classmethod
    def of_session(cls, state: str, session: str) -> EditLog:
        """Return the log of an agent that works on no task, by its program's id for the conversation."""
        return cls(f"{state}/{_SESSIONS}/{''.join(filter(str.isalnum, session))[:64] or 'unnamed'}")

    def exists(self) -> bool:
        return os.path.isdir(self._folder)

    def last_call(self) -> float | None:
        """Return when the hook last ran for a tool call. An agent without the hook has no such time."""
        try:
            return os.stat(f"{self._folder}/{_EDITS}").st_mtime
        except OSError:
            return None

    def record_call(self) -> None:
        try:
            os.utime(f"{self._folder}/{_EDITS}")
        except OSError:
            self._append(_EDITS, [])

    def record_edits(self, edits: list[LoggedEdit]) -> None:
        self._append(_EDITS, [{**edit} for edit in edits])

    def edits(self, path: str = "") -> list[LoggedEdit]:
        """Return the recorded edits, oldest first. With `path`, only the edits to that file are parsed."""
        rows = self._rows(_EDITS, dump(path) if path else b"")
        return [{"path": row["path"], "at": row["at"], "lines": row["lines"]} for row in rows]

    def warned(self) -> set[tuple[str, str]]:
        """Return each pair of a file and a rival task that the agent has been told of."""
        return {(row["path"], row["task"]) for row in self._rows(_WARNED)}

    def record_warnings(self, pairs: list[tuple[str, str]]) -> None:
        self._append(_WARNED, [{"path": path, "task": task} for path, task in pairs])

    def leave_note(self, text: str) -> None:
        name = f"{_NOTE}{time.time_ns()}"
        self._append(f".{name}", [{"text": text}])
        os.replace(f"{self._folder}/.{name}", f"{self._folder}/{name}")

    def take_notes(self) -> list[str]:
        """Return the waiting notes, oldest first. Only the caller that removes a note gets it."""
        notes: list[str] = []
        for name in sorted(os.listdir(self._folder)) if self.exists() else []:
            rows = self._rows(name) if name.startswith(_NOTE) else []
            try:
                if rows:
                    os.unlink(f"{self._folder}/{name}")
            except OSError:
                continue
            notes += [row["text"] for row in rows]
        return notes

    def _rows(self, name: str, holding: bytes = b"") -> list[dict[str, Any]]:
        try:
            with open(f"{self._folder}/{name}", "rb") as file:
                rows = [load_object(line) for line in file if holding in line]
        except OSError:
            return []
        return [row for row in rows if row.get("format") == FORMAT]

    def _append(self, name: str, rows: list[dict[str, object]]) -> None:
        try:
            os.makedirs(self._folder, exist_ok=True)
            with open(f"{self._folder}/{name}", "ab", buffering=0) as file:
                file.write(b"".join(dump({"format": FORMAT, **row}) + b"\n" for row in rows))
        except OSError:
            return


def edited_files(project: Project, task: str) -> frozenset[str]:
    """Return the files that the task's agent set out to edit with its edit tools. With no hook there are none."""
    return frozenset(edit["path"] for edit in EditLog.of_task(str(project.state), task).edits())


def take_notes(folder: str) -> list[str]:
    """Return and remove the notes that wait in an agent's folder."""
    return EditLog(folder).take_notes()


def drop_old_sessions(project: Project) -> None:
    import shutil  # The hook never gets here.

    for folder in (project.state / _SESSIONS).glob("*"):
        if time.time() - folder.stat().st_mtime > _SESSION_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
