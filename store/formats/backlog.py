"""The backlog is all live tasks. Its reader parses a file again only when that file has changed."""

import time
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from operator import attrgetter
from typing import Any

from .. import cache
from ..errors import FormatError, Refused
from ..files import decode, read_bytes, read_text
from ..layout import TASKS, archived_path
from ..project import Project
from . import frontmatter
from .body_notes import without_notes
from .gates import GateRule, read_gate_rules, signed_for_some_code
from .ids import id_and_name, id_order, require_id
from .other_projects import finished_elsewhere
from .references import Reference, as_before_ait
from .scan import Stamp, markdown_file, markdown_files
from .task import Level, Problem, Status, Task, parse_task, says_implementing

Entry = Task | Problem
_LIVE = TASKS, r"[tT]\d+|new"  # The folder of live tasks, and its subfolders that hold some.
_LARGE = 600  # Above this many tasks, loading even the cache would delay the board's first frame.
_OPENING_TASKS = 15  # This many cards fill a lane on a tall screen.
# Times are parsed as local time, so a cache from another time zone is of no use.
_CACHE_VERSION = f"tasks-6 {time.timezone} {time.altzone}"
_PLAIN_FIELDS = attrgetter(*(field.name for field in fields(Task)[4:]))
_MEMBERS: dict[str, Any] = {member.value: member for member in (*Status, *Level)}


@dataclass(frozen=True)
class Backlog:
    tasks: Mapping[str, Task]
    problems: tuple[Problem, ...] = ()
    drafts: tuple[Task, ...] = ()
    unread: int = 0  # Files that a cold start has not reached yet.
    # These hold back no dependent: live tasks whose blocking gates have passed, and other projects' finished tasks.
    released: frozenset[str] = frozenset()

    def require(self, text: str) -> Task:
        task_id = require_id(text)
        if task := self.tasks.get(task_id):
            return task
        for problem in self.problems:
            if problem.id == task_id:
                raise Refused(f"t{task_id} cannot be read: {problem}")
        raise Refused(f"there is no live task t{task_id}: see `aitboard ls`")

    def entry(self, key: str) -> Entry | None:
        return self.tasks.get(key) or next((e for e in (*self.problems, *self.drafts) if e.key == key), None)

    @cached_property
    def _unreadable(self) -> frozenset[str]:
        return frozenset(problem.id for problem in self.problems)

    @cached_property
    def outside_conditions(self) -> tuple[list[Task], list[str]]:
        """These are the dependencies that have passed a gate, and the dependencies in other projects."""
        tasks = self.tasks.values()
        waited_on = (self.tasks.get(id) for task in tasks for id in task.depends)
        gated = [task for task in waited_on if task and task.passed_gates]
        return gated, [id for task in tasks for id in task.foreign_depends]

    def blocks(self, dependency: str) -> bool:
        """Say whether `dependency` holds back the tasks that wait on it. One that cannot be read or found does."""
        if dependency in self.released:
            return False
        if task := self.tasks.get(dependency):
            return task.status is not Status.DONE
        return "@" in dependency or dependency in self._unreadable

    def waits_on(self, task: Task) -> tuple[str, ...]:
        """Return the dependencies that block `task`. One in another project is written `12@project`."""
        if not task.depends and not task.foreign_depends:
            return ()
        return tuple(filter(self.blocks, (*task.depends, *task.foreign_depends)))

    def waiting_for(self, task: Task) -> list[Task]:
        return [other for other in self.tasks.values() if task.id in other.depends]

    @cached_property
    def _families(self) -> dict[str, list[Task]]:
        families: dict[str, list[Task]] = {}
        for task in self.tasks.values():
            if parent := task.parent:
                families.setdefault(parent, []).append(task)
        return families

    def children(self, task_id: str) -> list[Task]:
        return sorted(self._families.get(task_id, ()), key=lambda task: id_order(task.id))

    def open_children(self, task_id: str) -> list[Task]:
        return [child for child in self.children(task_id) if child.status not in (Status.DONE, Status.FOLDED)]

    def pick_order(self, task: Task) -> tuple[object, ...]:
        return bool(self.waits_on(task)), task.pick_order

    def in_pick_order(self) -> list[Task]:
        return list(self._in_pick_order)

    @cached_property
    def _in_pick_order(self) -> list[Task]:
        return sorted(self.tasks.values(), key=self.pick_order)


def read_entry(project: Project, path: str) -> Entry:
    text = ""
    try:
        data = read_bytes(f"{project.root}/{path}")
        text = decode(data)[0]
        task = parse_task(path, text, zlib.crc32(data))
        references = tuple(as_before_ait(project.root, reference) for reference in task.references)
        return task if references == task.references else replace(task, references=references)
    except FormatError as error:
        return Problem(path, error.line or 1, error.cause, says_implementing(text))
    except FileNotFoundError:
        raise
    except OSError as error:
        return Problem(path, 1, f"it cannot be read: {error.strerror}")


def read_description(project: Project, task: Task) -> str:
    return without_notes(frontmatter.split(read_text(f"{project.root}/{task.path}")).body)


def archived_paths(project: Project) -> dict[str, str]:
    files = markdown_files(project.root, archived_path(f"{TASKS}/").rstrip("/"), r"[tT]\d+")
    return {named[0]: path for path, _ in files if (named := id_and_name(path))}


class BacklogReader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._cache_path = project.state / "cache" / "tasks"
        self._opening_path = self._cache_path.with_name("opening")
        self._unsaved = 0
        self._last: Backlog | None = None

    @cached_property
    def _known(self) -> dict[str, tuple[int | None, Entry]]:
        rows: dict[str, tuple[int | None, Any]] = cache.load(self._cache_path, _CACHE_VERSION) or {}
        return {path: (stamp, _from_row(row)) for path, (stamp, row) in rows.items()}

    def read(self, budget: float | None = None, touched: tuple[str, ...] = ()) -> Backlog:
        """Return the backlog as it is now. After `budget` seconds of parsing, the remaining files are only counted.

        A first read with a budget may stop short of counting them all.
        Given the paths of `touched` files, it takes all others to be as it last saw them.
        """
        is_first_glance = budget is not None and self._last is None
        if is_first_glance and (opening := self._read_opening()):
            self._last = opening
            return opening
        files = self._files(touched)
        deadline = None if budget is None else time.monotonic() + budget
        known: dict[str, tuple[int | None, Entry]] = {}
        unread, changed = 0, False
        for path, stamp in files:
            old = self._known.get(path)
            if old and stamp and old[0] == stamp:
                known[path] = old
            elif deadline and time.monotonic() > deadline:
                unread += 1
                if old:
                    known[path] = old
                elif is_first_glance and not self._known and unread > _LARGE:
                    break
            else:
                try:
                    entry = read_entry(self._project, path)
                except FileNotFoundError:
                    continue
                same = old is not None and old[1] == entry
                known[path] = stamp, old[1] if old and same else entry
                changed |= not same
                self._unsaved += stamp is not None
        if changed or self._last is None or len(known) != len(self._known) or unread != self._last.unread:
            self._last = _assemble([entry for _, entry in known.values()], unread)
        self._known = known
        # What releases a dependent lies outside the task files, and may have changed although they have not.
        if (released := _released(self._project, self._last)) != self._last.released:
            self._last = replace(self._last, released=released)
        return self._last

    def _read_opening(self) -> Backlog | None:
        """Read only the files that lead a large backlog, so that the board's first frame costs the same at any size."""
        paths: list[str] = cache.load(self._opening_path, _CACHE_VERSION) or []
        entries: list[Entry] = []
        for path in paths:
            with suppress(FileNotFoundError):
                entries.append(read_entry(self._project, path))
        return _assemble(entries, unread=1) if entries else None

    def _files(self, touched: tuple[str, ...]) -> Iterable[tuple[str, int | None]]:
        root = self._project.root
        if not touched or self._last is None or self._last.unread:
            return _in_brief(markdown_files(root, *_LIVE))
        others = [(path, stamp) for path, (stamp, _) in self._known.items() if path not in touched]
        return [*others, *_in_brief(file for path in set(touched) for file in markdown_file(root, path, *_LIVE))]

    def save(self) -> None:
        """Keep what was parsed for the next process, once that is worth a write."""
        if self._unsaved >= 25:
            self._unsaved = 0
            alike: dict[Any, Any] = {}  # Equal values that are one object when saved are one when loaded.
            known = self._known.items()
            rows = {path: (at, _to_row(task, alike)) for path, (at, task) in known if isinstance(task, Task)}
            cache.save(self._cache_path, _CACHE_VERSION, rows)
            cache.save(self._opening_path, _CACHE_VERSION, _opening(self._last) if self._last else [])


def _in_brief(files: Iterable[tuple[str, Stamp]]) -> Iterable[tuple[str, int | None]]:
    """Give each stamp as one number, which for thousands of tasks saves a megabyte. A tuple of ints hashes stably."""
    return ((path, stamp and hash(stamp)) for path, stamp in files)


def _opening(backlog: Backlog) -> list[str]:
    """Return the paths of the first few tasks of each kind and of those that they wait on, if the backlog is large."""
    if len(backlog.tasks) <= _LARGE:
        return []
    kinds: dict[tuple[Status, bool], list[Task]] = {}
    for task in backlog.in_pick_order():
        kinds.setdefault((task.status, bool(backlog.waits_on(task))), []).append(task)
    in_view = ((Status.READY, False), (Status.IMPLEMENTING, False))  # The other lanes only have to be there.
    first = [task for kind, tasks in kinds.items() for task in tasks[: _OPENING_TASKS if kind in in_view else 1]]
    awaited = (backlog.tasks[id] for task in first for id in backlog.waits_on(task)[:1] if id in backlog.tasks)
    return sorted({task.path for task in (*first, *awaited)})


def _released(project: Project, backlog: Backlog) -> frozenset[str]:
    gated, foreign = backlog.outside_conditions
    rules = read_gate_rules(project.root) if gated else {}

    def has_passed(task: Task) -> bool:
        blocking = [gate for gate in task.gates if rules.get(gate, GateRule()).blocks_dependents]
        blocking += task.further_blocking_gates
        passed = bool(blocking) and all(gate in task.passed_gates for gate in blocking)
        return passed and not signed_for_some_code(project.root, task.id, blocking, rules)

    return finished_elsewhere(foreign).union(task.id for task in gated if has_passed(task))


def _assemble(entries: list[Entry], unread: int) -> Backlog:
    uses = Counter(entry.id for entry in entries)
    twins: dict[str, list[str]] = {}
    for entry in entries:
        if entry.id and uses[entry.id] > 1:
            twins.setdefault(entry.id, []).append(entry.path)
    tasks: dict[str, Task] = {}
    problems: list[Problem] = []
    drafts: list[Task] = []
    for entry in entries:
        if isinstance(entry, Problem):
            problems.append(entry)
        elif entry.id in twins:
            other = min(path for path in twins[entry.id] if path != entry.path)
            cause = f"the id {entry.id} is used twice: also by {other}"
            problems.append(Problem(entry.path, 1, cause, entry.status is Status.IMPLEMENTING))
        elif entry.id:
            tasks[entry.id] = entry
        else:
            drafts.append(entry)
    by_path = attrgetter("path")
    return Backlog(tasks, tuple(sorted(problems, key=by_path)), tuple(sorted(drafts, key=by_path)), unread)


def _to_row(task: Task, alike: dict[Any, Any]) -> tuple[Any, ...]:
    references = [(ref.typed, ref.path, ref.lines, ref.invalid) for ref in task.references]
    plain = (alike.setdefault((type(value), value), value) for value in _PLAIN_FIELDS(task))
    return task.status.value, task.priority.value, task.effort.value, references, *plain


def _from_row(row: tuple[Any, ...]) -> Entry:
    references = tuple(Reference(*ref) for ref in row[3]) if row[3] else ()
    return Task(_MEMBERS[row[0]], _MEMBERS[row[1]], _MEMBERS[row[2]], references, *row[4:])
