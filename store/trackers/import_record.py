"""The import record lists every task that was ever imported, so that one that was deleted here does not come back."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from .. import task_writes
from ..errors import FormatError
from ..files import Encoding, decode
from ..formats.file_changes import FileChange
from ..formats.ids import read_id
from ..layout import METADATA
from ..project import Project

IMPORT_RECORD = f"{METADATA}/imported.txt"
_HEADER = "# Format 1. Each line is a task id, a tab, and where that task was imported from.\n"
_ISSUE_ADDRESS = re.compile(r"https?://.*/issues/([0-9]+)")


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
    """Add these origins, each with its id. The caller holds the write lock."""
    before = _content(project.root)
    text, encoding = decode(before) if before else (_HEADER, Encoding())
    added = "".join(f"{task_id}\t{origin}\n" for origin, task_id in ids.items())
    task_writes.put(project, FileChange(IMPORT_RECORD, before, encoding.encode(f"{text.rstrip()}\n{added}")))


def origin_of_issue(number: int) -> str:
    """Return the origin of a GitHub issue whose address is not known."""
    return f"GitHub #{number}"


class KnownOrigins:
    """Finds the id of a task that was imported before. Letter case and zero padding do not count."""

    def __init__(self, ids: Mapping[str, str]) -> None:
        self._ids = {_plain(origin): task_id for origin, task_id in ids.items()}
        self._by_number = {short: task_id for origin, task_id in ids.items() if (short := _short(origin))}

    def id_of(self, origin: str) -> str | None:
        """An issue is also found if it was listed once with its address, and once without."""
        plain = _plain(origin)
        return self._ids.get(plain) or self._by_number.get(plain) or self._ids.get(_short(origin))


def _plain(origin: str) -> str:
    return re.sub(r"(?<![0-9])0+(?=[0-9])", "", origin.casefold())


def _short(origin: str) -> str:
    issue = _ISSUE_ADDRESS.fullmatch(origin)
    return _plain(origin_of_issue(int(issue[1]))) if issue else ""
