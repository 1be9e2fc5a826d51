"""The import record lists every task that was ever imported, so that one that was deleted here does not come back."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .. import task_writes
from ..errors import FormatError
from ..files import Encoding, decode
from ..formats.file_changes import FileChange
from ..formats.ids import read_id
from ..formats.task import Task
from ..layout import METADATA
from ..project import Project
from ..records import RecordKind
from .origins import old_id

IMPORT_RECORD = f"{METADATA}/imported.txt"
_HEADER = "# Format 1. Each line is a task id, a tab, and where that task was imported from.\n"


@dataclass(frozen=True, slots=True)
class _Unfinished:
    ids: dict[str, str]


_UNFINISHED = RecordKind(_Unfinished, "the ids of an interrupted import", "aitboard/import.json")


def has_unfinished_import(project: Project) -> bool:
    return (project.common / _UNFINISHED.files).exists()


def reserved_ids(project: Project) -> dict[str, str]:
    """Return the id of each origin whose import has begun and has not been committed."""
    record = _UNFINISHED.read(project.common / _UNFINISHED.files)
    return record.ids if record else {}


def reserve_ids(project: Project, ids: dict[str, str]) -> None:
    if ids:
        _UNFINISHED.write(project.common / _UNFINISHED.files, _Unfinished(ids))
    else:
        (project.common / _UNFINISHED.files).unlink(missing_ok=True)


def _content(root: Path) -> bytes | None:
    return (root / IMPORT_RECORD).read_bytes() if os.path.lexists(root / IMPORT_RECORD) else None


def read_import_record(root: Path) -> dict[str, str]:
    """Return the id that each origin was given."""
    record: dict[str, str] = {}
    for number, line in enumerate(decode(_content(root) or b"")[0].split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            written, *origin = line.split(maxsplit=1)
            if not origin or (task_id := read_id(written)) is None:
                raise FormatError(
                    "expected a task id and its origin: correct or remove the line", number, IMPORT_RECORD
                )
            record[origin[0].strip()] = task_id
    return record


def extend_import_record(project: Project, ids: Mapping[str, str]) -> None:
    """Add the origins that it lacks, each with its id. The caller holds the write lock."""
    before = _content(project.root)
    text, encoding = decode(before) if before else (_HEADER, Encoding())
    listed = read_import_record(project.root)
    added = "".join(f"{task_id}\t{origin}\n" for origin, task_id in ids.items() if origin not in listed)
    task_writes.put(project, FileChange(IMPORT_RECORD, before, encoding.encode(f"{text.rstrip()}\n{added}")))


def old_ids(root: Path, tasks: Iterable[Task] = ()) -> dict[str, str]:
    """Return each imported task's id by its id in the old tracker. One that several tasks had is left out.

    The record knows finished tasks too. `tasks` adds those that have an origin and are not in it.
    """
    owners: dict[str, set[str]] = {}
    for origin, task_id in ({task.origin: task.id for task in tasks} | read_import_record(root)).items():
        owners.setdefault(old_id(origin), set()).add(task_id)
    return {name: ids.pop() for name, ids in owners.items() if name and len(ids) == 1}
