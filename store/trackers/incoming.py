"""An incoming task is a task of another tracker, read into the one form from which every import works."""

from dataclasses import dataclass

from ..formats.task import Level, Status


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
    tasks: tuple[IncomingTask, ...]
    gaps: tuple[ImportGap, ...] = ()


_PRIORITIES = {
    **dict.fromkeys(("critical", "urgent", "blocker", "highest", "p0", "p1"), Level.HIGH),
    **dict.fromkeys(("normal", "p2"), Level.MEDIUM),
    **dict.fromkeys(("lowest", "minor", "p3", "p4"), Level.LOW),
    **{level.value: level for level in Level},
}


def nearest_priority(word: str) -> Level | None:
    """Return the priority that another tracker's word for one stands for, if it is a common word."""
    return _PRIORITIES.get(word.lower())
