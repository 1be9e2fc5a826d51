"""Git remembers every committed version of each task and plan. One index of them is kept, and extended as it grows."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ... import cache
from ...errors import FormatError
from ...files import decode
from ...formats.ids import id_and_name
from ...git import Git, literal, local_timeout
from ...layout import PLANS, TASKS
from ...project import Project
from .objects import contents

_CACHE_VERSION = "task-versions-2"
_FORMAT = ("--format=%x01%ad %s", "--date=raw")
_LOG = ("log", "--topo-order", "--reverse", "-z", *_FORMAT, "--raw", "--root", "--no-renames")
_Row = tuple[int, str, str, str]
_Rows = dict[str, list[_Row]]


class TaskVersion(NamedTuple):
    time: int
    subject: str  # Of the commit that made this version.
    blob: str
    zone: str  # The time zone of the commit's author, such as `+0300`.


class TaskVersions:
    """It holds the history as it is when the object is made. A file is followed by its id, so a new name loses none."""

    def __init__(self, project: Project) -> None:
        self._git = project.data_git
        self._rows = _current_rows(project, self._git)

    def of_task(self, task: str) -> list[TaskVersion]:
        """Return the versions of a live task's file, oldest first."""
        return list(map(TaskVersion._make, self._rows.get(f"t{task}", ())))

    def of_plan(self, task: str) -> list[TaskVersion]:
        return list(map(TaskVersion._make, self._rows.get(f"p{task}", ())))

    def texts(self, versions: Iterable[TaskVersion]) -> dict[str, str]:
        """Return the text of each version by blob, from one git process. One that is not text reads as empty."""
        ids = list({version.blob for version in versions})
        return dict(zip(ids, map(_text, contents(self._git, ids)), strict=True))


def _text(data: bytes) -> str:
    try:
        return decode(data)[0]
    except FormatError:
        return ""


def _current_rows(project: Project, git: Git) -> _Rows:
    head, top = git.commit_id("HEAD"), git.folder.resolve()
    if head is None or not project.tasks_folder.is_relative_to(top):
        return {}
    path = project.state / "cache" / "task-versions"
    saved: tuple[str, _Rows] = cache.load(path, _CACHE_VERSION) or ("", {})
    known, rows = saved
    if known == head:
        return rows
    if not (known and git.is_ancestor(known, head)):
        known, rows = "", {}
    homes = {TASKS: project.tasks_folder, PLANS: project.plans_folder}
    folders = {home.relative_to(top).as_posix(): name for name, home in homes.items() if home.is_relative_to(top)}
    span = [head, f"^{known}"] if known else [head]
    log = git.run(*_LOG, "--no-abbrev", *span, "--", *map(literal, folders), timeout=5 * local_timeout()).data
    for key, row in _parse(log, folders):
        rows.setdefault(key, []).append(row)
    cache.save(path, _CACHE_VERSION, (head, rows))
    return rows


def _parse(log: bytes, folders: dict[str, str]) -> Iterator[tuple[str, _Row]]:
    fields, time, zone, subject = iter(os.fsdecode(log).split("\0")), "0", "", ""
    for text in fields:
        if text.startswith("\x01"):
            time, zone, subject = text[1:].split(" ", 2) if text[1:2] != " " else ("0", "", text[2:])
        elif text.lstrip("\n").startswith(":"):
            path, (_, mode, _, blob, _) = next(fields), text.split()
            folder = next((folder for folder in folders if path.startswith(f"{folder}/")), "")
            letter = "t" if folders.get(folder) == TASKS else "p"
            inner = path.removeprefix(f"{folder}/")
            if mode.startswith("100") and inner[0].lower() == letter and (named := id_and_name(path, letter)):
                yield letter + named[0], (int(time), subject, blob, zone)
