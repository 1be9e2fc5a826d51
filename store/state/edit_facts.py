"""The prepared facts that the edit hook reads: which task in flight edits which files, where, and why.

The hook loads this module, so it imports only what Python has loaded anyway, and it finds the project without git.
"""

from __future__ import annotations

import os
import time

from .lean_json import dump, load_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class FileFact(TypedDict):
        source: str  # observed, declared or planned.
        why: str
        lines: list[list[int]]  # The first and last line of each range, as the task's base numbers them.

    class TaskFacts(TypedDict):
        title: str
        folder: str  # Its worktree; empty when it has none here.
        files: dict[str, FileFact]
        folders: dict[str, FileFact]  # Each declared folder ends in a slash, and covers files that do not exist yet.


FORMAT = 1
_FACTS = "advice/facts.json"
_REFRESH_MARK = "advice/refresh-started"


class EditFacts:
    def __init__(self, tasks: dict[str, TaskFacts], taken_at: float, *, notifies: bool = False) -> None:
        self.tasks = tasks
        self.taken_at = taken_at
        self.notifies = notifies  # Whether the project has a `notify_command`.


def read_facts(state: str) -> EditFacts:
    """Return the stored facts. Facts that are absent, damaged or of another format read as empty and very old."""
    try:
        with open(f"{state}/{_FACTS}", "rb") as file:
            raw, taken_at = load_object(file.read()), os.fstat(file.fileno()).st_mtime
    except OSError:
        return EditFacts({}, 0)
    if raw.get("format") != FORMAT:
        return EditFacts({}, 0)
    return EditFacts(raw["tasks"], taken_at, notifies=raw["notifies"])


def write_facts(state: str, facts: EditFacts) -> None:
    """Store the facts unless newer ones are there. The file's time is their age, so equal facts need no write."""
    from pathlib import Path  # The hook never gets here.

    from ..files import write_bytes

    stored, path = read_facts(state), Path(state, _FACTS)
    if facts.taken_at < stored.taken_at <= time.time():
        return
    if not stored.taken_at or (stored.tasks, stored.notifies) != (facts.tasks, facts.notifies):
        write_bytes(path, dump({"format": FORMAT, "notifies": facts.notifies, "tasks": facts.tasks}))
    os.utime(path, (facts.taken_at, facts.taken_at))


def take_refresh_turn(state: str, gap: float) -> bool:
    """Say whether the caller may start a refresh, because none was started in the last `gap` seconds."""
    mark = f"{state}/{_REFRESH_MARK}"
    try:
        if os.path.exists(mark) and abs(time.time() - os.stat(mark).st_mtime) < gap:
            return False
        os.makedirs(os.path.dirname(mark), exist_ok=True)
        with open(mark, "wb"):
            return True
    except OSError:
        return False


def checkouts_around(path: str) -> list[tuple[str, str]]:
    """Return each git checkout that holds this real path, innermost first, with its repository's state folder."""
    found: list[tuple[str, str]] = []
    while True:
        git = os.path.join(path, ".git")
        if os.path.isfile(git):
            git = os.path.join(path, _first_line(git).removeprefix("gitdir: "))
        if os.path.isdir(git):
            common = os.path.join(git, _first_line(f"{git}/commondir"))
            found.append((path, os.path.join(os.path.realpath(common), "aitboard")))
        if path == (path := os.path.dirname(path)):
            return found


def project_path(state: str, path: str) -> str:
    """Return an absolute path as the project names it, from whichever worktree holds it. Outside them it is empty."""
    path = os.path.realpath(path)
    return next((os.path.relpath(path, top) for top, its_state in checkouts_around(path) if its_state == state), "")


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline()).strip()
    except OSError:
        return ""
