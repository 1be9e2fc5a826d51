"""The one interface of all importers: a `Tracker` finds another tool's backlog, and reads it into incoming tasks."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import FormatError
from ..formats.task import Level, Status
from ..text import fold

MOST_TASKS = 50_000


@dataclass(frozen=True, slots=True)
class IncomingTask:
    origin: str  # It names this task in its tracker for good, so that a second import knows it.
    name: str  # This is its short id there, such as BACK-12 or #12.
    number: tuple[int, ...]  # The numbers in that id. It is empty if they are not its to keep.
    title: str
    description: str = ""
    plan: str = ""
    status: Status = Status.READY  # A task that is Done goes to the archive.
    priority: Level = Level.MEDIUM
    issue_type: str = ""
    labels: tuple[str, ...] = ()
    depends: tuple[str, ...] = ()  # These are origins, as `parent` is.
    parent: str = ""
    references: tuple[str, ...] = ()
    position: int | None = None
    address: str = ""  # This is its page on the web.
    created_at: float | None = None
    updated_at: float | None = None
    completed_at: float | None = None
    facts: tuple[tuple[str, str], ...] = ()  # These have no field here, and are kept as text.


@dataclass(frozen=True, slots=True)
class ImportGap:
    """This names something in the source that has no exact counterpart here."""

    what: str
    where: str  # It is a task's `name`, or a path.
    left_out: bool = False  # A whole task is not imported.


@dataclass(frozen=True, slots=True)
class IncomingBacklog:
    tracker: str
    tasks: tuple[IncomingTask, ...]  # Those without a number get their ids in this order.
    gaps: tuple[ImportGap, ...] = ()


@dataclass(frozen=True, slots=True)
class Tracker:
    """Another tool that keeps a backlog. Neither function writes anything."""

    command: str  # The word after `aitboard import`.
    title: str
    # It takes the project's root, and returns the paths of the backlogs there. It costs a few file look-ups.
    find: Callable[[Path], list[str]]
    # It takes the project's root and a path, or None for the project's own backlog.
    read: Callable[[Path, Path | None], IncomingBacklog]


_PRIORITIES = {
    **dict.fromkeys(("critical", "urgent", "blocker", "highest", "p0", "p1", "0", "1"), Level.HIGH),
    **dict.fromkeys(("normal", "p2", "2"), Level.MEDIUM),
    **dict.fromkeys(("lowest", "minor", "p3", "p4", "3", "4"), Level.LOW),
    **{level.value: level for level in Level},
}
_NEW, _FINISHED = ("", "to do", "todo", "open", "pending", "ready", "not started"), ("done", "completed", "closed")
_STATUSES = {
    **dict.fromkeys(_NEW, Status.READY),
    "draft": Status.EDITING,
    **dict.fromkeys(("on hold", "postponed", "deferred"), Status.POSTPONED),
    **dict.fromkeys((*_FINISHED, "complete", "won't do", "wontfix", "cancelled", "canceled"), Status.DONE),
}


def nearest_priority(word: str) -> Level | None:
    """Return the priority that another tracker's word for one stands for, if it is a common word."""
    return _PRIORITIES.get(word.lower())


def nearest_status(word: str) -> Status | None:
    """Return the status that another tracker's word for one stands for, if it is a common word."""
    return _STATUSES.get(fold(word))


def joined(backlogs: Sequence[IncomingBacklog]) -> IncomingBacklog:
    """Join backlogs of one tracker. Their numbers repeat, so only those of the first, and of children, are kept."""
    later = (task if task.parent else replace(task, number=()) for each in backlogs[1:] for task in each.tasks)
    tasks = {task.origin: task for task in (*backlogs[0].tasks, *later)}
    return IncomingBacklog(
        backlogs[0].tracker, tuple(tasks.values()), tuple(gap for each in backlogs for gap in each.gaps)
    )


def require_few_enough(tasks: int, source: object) -> None:
    if tasks > MOST_TASKS:
        raise FormatError(
            f"it holds over {MOST_TASKS:,} tasks, which is the limit: import a part of it", 0, str(source)
        )


class Remainder:
    """Collects what one task has that fits no field here. Each thing is reported, and kept as text."""

    def __init__(self, name: str, gaps: list[ImportGap]) -> None:
        self._name, self._gaps = name, gaps
        self._facts: dict[str, str] = {}

    @property
    def facts(self) -> tuple[tuple[str, str], ...]:
        return tuple(self._facts.items())

    def report(self, what: str) -> None:
        self._gaps.append(ImportGap(what, self._name))

    def keep(self, key: str, value: str, what: str = "") -> None:
        if value:
            self._facts[key] = " ".join(value.split())
            self.report(what or f"{key} has no field here, and is kept as text in the description")

    def status(self, written: str, meant: Status | None = None) -> Status:
        """Work in progress arrives as Ready, because no agent here holds it."""
        status = meant or nearest_status(written) or Status.READY
        if fold(written) not in (*_NEW, *_FINISHED):
            self.keep("status", written, f"the status {written!r} becomes {status}")
        return status

    def priority(self, written: str, otherwise: Level = Level.MEDIUM, exact: Collection[str] = ()) -> Level:
        """`exact` holds the tracker's own words for high, medium and low."""
        priority = nearest_priority(written) or otherwise
        if written.lower() not in (priority, *exact):
            self.keep("priority", written, f"the priority {written!r} becomes {priority}")
        return priority
