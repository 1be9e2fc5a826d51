"""This module reads the tasks of task-master, which keeps them under tags in `.taskmaster/tasks/tasks.json`."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import FormatError, Refused
from ..formats.body_notes import one_line_of
from ..formats.task import Level
from .exports import Json, as_list, as_object, as_text, as_time, parse_export, read_export, with_sections
from .git_dates import first_written
from .incoming import ImportGap, IncomingBacklog, IncomingTask, Remainder, Tracker, nearest_priority, require_few_enough
from .origins import worded_origin

TITLE = "task-master"
_FILES = (".taskmaster/tasks/tasks.json", "tasks/tasks.json")
_DEFAULT_TAG = "master"
_SECTIONS = {"details": "Details", "acceptanceCriteria": "Acceptance criteria", "testStrategy": "Test strategy"}
_TITLE_KEY = re.compile(r'"title"\s*:\s*("(?:[^"\\]|\\.)*+")')
_FIRST_TASK_NUMBER = 100  # In a subtask's dependencies, a lower number means a sibling.


def _find(root: Path) -> list[str]:
    return [name for name in _FILES if (root / name).is_file()][:1]


def _read(root: Path, given: Path | None) -> IncomingBacklog:
    file = given or root
    if file.is_dir():
        found = next(filter(Path.exists, (file / name for name in (*_FILES, "tasks.json"))), None)
        if found is None:
            raise Refused(f"there is no {_FILES[0]} in {file}: give the file that holds the tasks")
        file = found
    text = read_export(file)
    return parse_task_master(text, file, first_written(file, _titles_in))


TRACKER = Tracker("task-master", TITLE, _find, _read)


def _titles_in(line: str) -> Iterator[str]:
    for quoted in _TITLE_KEY.findall(line):
        with suppress(ValueError):
            yield one_line_of(as_text(json.loads(quoted)))


@dataclass(frozen=True, slots=True)
class _Entry:
    id: str  # `4`, or `4.2` for a subtask.
    origin: str
    fields: Json
    parent: "_Entry | None"


def parse_task_master(text: str, source: object, dates: Mapping[str, float]) -> IncomingBacklog:
    """`dates` says when each title was first written down."""
    top = as_object(parse_export(text, source, "mend the file, or restore it from git"))
    tags = {_DEFAULT_TAG: top} if isinstance(top.get("tasks"), list) else top
    lists = {tag: as_object(value) for tag, value in tags.items() if isinstance(as_object(value).get("tasks"), list)}
    if not lists:
        raise FormatError('not a file of task-master: it has no list of "tasks"', 0, str(source))
    every = [task for value in lists.values() for task in as_list(value["tasks"])]
    require_few_enough(len(every) + sum(len(as_list(as_object(task).get("subtasks"))) for task in every), source)
    gaps = [ImportGap("this tag has no list of tasks", tag, left_out=True) for tag in tags if tag not in lists]
    # One tag can keep its numbers, since they repeat between tags.
    ordered = sorted(lists, key=lambda tag: (not lists[tag]["tasks"], tag != _DEFAULT_TAG))
    tasks = [task for tag in ordered for task in _Tag(tag, lists[tag], dates, gaps).tasks(numbered=tag == ordered[0])]
    return IncomingBacklog(TITLE, tuple(tasks), tuple(gaps))


class _Tag:
    def __init__(self, name: str, value: Json, dates: Mapping[str, float], gaps: list[ImportGap]) -> None:
        self._name, self._dates, self._gaps = one_line_of(as_text(name)), dates, gaps
        self._created_at = as_time(as_object(value.get("metadata")).get("created"))
        self._seen = Counter[str]()
        self._entries = list(self._walk(as_list(value["tasks"]), None))
        self._origins = {entry.id: entry.origin for entry in reversed(self._entries)}

    def tasks(self, *, numbered: bool) -> list[IncomingTask]:
        return [self._task(entry, numbered=numbered) for entry in self._entries]

    def _short_name(self, id: str) -> str:
        return id if self._name == _DEFAULT_TAG else f"{self._name}/{id}"

    def _walk(self, values: list[object], parent: _Entry | None) -> Iterator[_Entry]:
        for place, fields in enumerate(map(as_object, values), 1):
            own = "".join(as_text(fields.get("id")).split()) or f"({place})"
            id = f"{parent.id}.{own.rpartition('.')[2]}" if parent else own
            if not (title := _title(fields)):
                self._gaps.append(ImportGap("it has no title and no description", self._short_name(id), left_out=True))
                continue
            self._seen[id] += 1
            if self._seen[id] > 1:
                self._gaps.append(ImportGap("its id is used twice; links go to the first", self._short_name(id)))
            entry = _Entry(id, worded_origin(f"{TITLE} {self._name}", id, title, self._seen[id]), fields, parent)
            yield entry
            if id.count(".") < 8:
                yield from self._walk(as_list(fields.get("subtasks")), entry)

    def _task(self, entry: _Entry, *, numbered: bool) -> IncomingTask:
        fields, title, rest = entry.fields, _title(entry.fields), Remainder(self._short_name(entry.id), self._gaps)
        inherited = as_text(entry.parent.fields.get("priority")).lower() if entry.parent else ""
        sections = {heading: as_text(fields.get(key)) for key, heading in _SECTIONS.items()}
        is_number = re.fullmatch(r"[0-9]{1,15}(?:\.[0-9]{1,15})*", entry.id) and (numbered or entry.parent)
        rest.keep("complexity", as_text(fields.get("complexity")))
        return IncomingTask(
            origin=entry.origin,
            name=self._short_name(entry.id),
            number=tuple(map(int, entry.id.split("."))) if is_number else (),
            title=title,
            description=with_sections(as_text(fields.get("description")), sections),
            status=rest.status(as_text(fields.get("status"))),
            priority=rest.priority(as_text(fields.get("priority")), nearest_priority(inherited) or Level.MEDIUM),
            labels=() if self._name == _DEFAULT_TAG else (self._name,),
            depends=tuple(self._link(entry, each) for each in as_list(fields.get("dependencies")) if as_text(each)),
            parent=entry.parent.origin if entry.parent else "",
            created_at=as_time(fields.get("createdAt")) or self._dates.get(title) or self._created_at,
            updated_at=as_time(fields.get("updatedAt")),
            facts=rest.facts,
        )

    def _link(self, entry: _Entry, written: object) -> str:
        """Return the origin of the task that a dependency means, or its id if the tag has no such task."""
        id = one_line_of(as_text(written))
        if entry.parent and re.fullmatch(r"[0-9]{1,15}", id) and int(id) < _FIRST_TASK_NUMBER:
            sibling = f"{entry.parent.id}.{id}"
            # Some versions write a sibling's number in quotes, and others mean a task by that.
            id = sibling if sibling in self._origins or not isinstance(written, str) else id
        return self._origins.get(id, self._short_name(id))


def _title(fields: Json) -> str:
    title = one_line_of(as_text(fields.get("title"))) or as_text(fields.get("description")).partition("\n")[0][:100]
    return title or ("Untitled" if fields.get("subtasks") or fields.get("details") else "")
