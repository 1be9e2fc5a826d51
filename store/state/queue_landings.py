"""The commits that the queue has landed in this clone. They are the only code that it ever pushes."""

from dataclasses import dataclass

from ..project import Project
from ..records import RecordKind

_NAME = "queue_landings.json"
_MOST_KEPT = 1000


@dataclass(frozen=True, slots=True)
class _Landings:
    ranges: tuple[str, ...] = ()


# Without the record nothing is pushed, which loses nothing.
_LANDINGS = RecordKind(_Landings, "the list of the queue's landings", is_cache=True)


def landed_by_queue(project: Project) -> tuple[str, ...]:
    """Return each landing as a range, `BEFORE..AFTER`."""
    return (_LANDINGS.read(project.state / _NAME) or _Landings()).ranges


def note_queue_landing(project: Project, before: str, after: str) -> None:
    """Call it during the landing's turn, and before the base moves."""
    _LANDINGS.write(project.state / _NAME, _Landings((*landed_by_queue(project), f"{before}..{after}")[-_MOST_KEPT:]))
