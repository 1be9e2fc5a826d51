"""Finished work is the tasks and plans under `archived/`: loose files, and bundles that `ait zip-old` packed."""

import re
import tarfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from ..clock import parse_time
from ..errors import FormatError, explain
from ..files import MAX_FILE, decode, read_bytes
from ..layout import PLANS, TASKS, archived_path
from . import frontmatter
from .body_notes import without_notes
from .ids import id_and_name, id_order
from .scan import Stamp, markdown_files
from .task import Problem, Task, parse_task
from .work_records import WorkRecord, last_record, without_records

_TIMES = re.compile(r"""^(completed_at|updated_at): *['"]?([^'"#\r\n]*\d)""", re.M)
_TASKS_IN_A_BUNDLE = 100


@dataclass(frozen=True, slots=True)
class ArchivedFile:
    id: str
    path: str  # For a file in a bundle, this is the path that it had before it was packed.
    data: bytes
    bundle: str = ""

    @property
    def text(self) -> str:
        return decode(self.data)[0]

    @property
    def live_path(self) -> str:
        return self.path.replace("/archived/", "/", 1)


@dataclass(frozen=True, slots=True)
class FinishedTask:
    task: Task
    file: ArchivedFile

    @property
    def description(self) -> str:
        return without_records(without_notes(frontmatter.split(self.file.text).body))

    @property
    def record(self) -> WorkRecord | None:
        return _record_in(self.file.data)

    @property
    def finished_at(self) -> float | None:
        return self.task.completed_at or self.task.updated_at


@lru_cache(maxsize=256)
def _record_in(data: bytes) -> WorkRecord | None:
    """A card asks for it at every frame."""
    return last_record(decode(data)[0])


@dataclass(frozen=True, slots=True)
class FinishedWork:
    tasks: tuple[FinishedTask, ...]  # The most recently finished comes first.
    problems: tuple[Problem, ...]


def read_finished(root: Path) -> FinishedWork:
    """Read every archived task. A file or bundle that cannot be read becomes a problem."""
    tasks: dict[str, FinishedTask] = {}
    problems: list[Problem] = []
    for file in _files(root, TASKS, None):
        found = file if isinstance(file, Problem) else _parsed(file)
        if isinstance(found, Problem):
            problems.append(found)
        else:
            tasks.setdefault(found.task.id, found)
    ordered = sorted(tasks.values(), key=lambda each: (each.finished_at or 0, id_order(each.task.id)), reverse=True)
    return FinishedWork(tuple(ordered), tuple(problems))


def finished_since(root: Path, moment: float, most: int) -> list[FinishedTask]:
    """Return the tasks finished since this moment, the newest first. Bundles hold old work, and are not opened."""
    recent: list[tuple[float, int, str, str]] = []
    for path, stamp in markdown_files(root, archived_path(f"{TASKS}/").rstrip("/"), r"[tT]\d+"):
        with suppress(FormatError, OSError):
            at = _finish_time(f"{root}/{path}", stamp) if stamp else _finish_time.__wrapped__(f"{root}/{path}", stamp)
            if at >= moment and (named := id_and_name(path)):
                recent.append((at, stamp[0] if stamp else time.time_ns(), named[0], path))
    found: list[FinishedTask | Problem] = []
    for _, _, id, path in sorted(recent, reverse=True)[:most]:
        with suppress(FormatError, OSError):
            found.append(_parsed(ArchivedFile(id, path, read_bytes(root / path))))
    return [each for each in found if isinstance(each, FinishedTask)]


@lru_cache(maxsize=20_000)
def _finish_time(path: str, stamp: Stamp) -> float:
    """Return when a file's task was finished. Parsing thousands of files for that one field would take seconds."""
    fields = dict(_TIMES.findall(decode(read_bytes(path))[0])[::-1])
    return parse_time(fields.get("completed_at") or fields.get("updated_at") or "") or 0


def find_finished(root: Path, task_id: str) -> FinishedTask | Problem | None:
    """Return the archived task with this id, the problem that may hide it, or None if there is no such task."""
    file = _find(root, TASKS, task_id)
    return _parsed(file) if isinstance(file, ArchivedFile) else file


def find_finished_plan(root: Path, task_id: str) -> ArchivedFile | Problem | None:
    return _find(root, PLANS, task_id)


def archived_ids(root: Path) -> set[str]:
    """Return the id of every archived task, loose or in a bundle that can be read."""
    return {file.id for file in _files(root, TASKS, None) if file.id}


def _find(root: Path, folder: str, task_id: str) -> ArchivedFile | Problem | None:
    problem = None
    for file in _files(root, folder, task_id):
        if isinstance(file, ArchivedFile):
            return file
        problem = problem or file
    return problem


def _parsed(file: ArchivedFile) -> FinishedTask | Problem:
    try:
        return FinishedTask(parse_task(file.path, file.text), file)
    except FormatError as error:
        return Problem(file.path, error.line or 1, error.cause + (f" (in {file.bundle})" if file.bundle else ""))


def _files(root: Path, folder: str, only: str | None) -> Iterator[ArchivedFile | Problem]:
    """Yield the archived files of `folder`, or those of the task `only`. Loose files are newer, and come first."""
    archive, letter = archived_path(f"{folder}/").rstrip("/"), "t" if folder == TASKS else "p"
    for path, _ in markdown_files(root, archive, rf"(?i:{letter})\d+"):
        if (named := id_and_name(path, letter)) and only in (None, named[0]):
            try:
                yield ArchivedFile(named[0], path, read_bytes(root / path))
            except (FormatError, OSError) as error:
                yield Problem(path, 1, explain(error))
    number = "*" if only is None else id_order(only)[0] // _TASKS_IN_A_BUNDLE
    for bundle in (*sorted((root / archive).glob(f"_b*/old{number}.tar.*")), *(root / archive).glob("old.tar.*")):
        if bundle.suffix in (".zst", ".gz"):
            yield from _unpacked(root, bundle.relative_to(root).as_posix(), archive, letter, only)


def _unpacked(root: Path, bundle: str, archive: str, letter: str, only: str | None) -> Iterator[ArchivedFile | Problem]:
    import zstandard  # Few projects have bundles.

    try:
        with (root / bundle).open("rb") as file:
            stream: IO[bytes] = (
                zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
                if bundle.endswith(".zst")
                else file
            )
            with tarfile.open(fileobj=stream, mode="r|*") as tar:
                for member in tar:
                    # Only names of the archive's own layout count, since a file is later restored under its name.
                    name = re.fullmatch(rf"(?:\./)?((?:{letter}\d+/)?[^/]+\.md)", member.name)
                    named = id_and_name(name[1], letter) if name and member.isfile() else None
                    if name and named and only in (None, named[0]):
                        path = f"{archive}/{name[1]}"
                        if member.size > MAX_FILE:
                            yield Problem(path, 1, f"the file is over the limit of 2 MB (in {bundle})")
                        elif content := tar.extractfile(member):
                            yield ArchivedFile(named[0], path, content.read(), bundle)
    except (tarfile.TarError, zstandard.ZstdError, OSError, EOFError) as error:
        yield Problem(bundle, 1, f"the bundle cannot be read: {error}")
