"""When the user last read the report in this clone, and which finished tasks they have been shown."""

from dataclasses import dataclass

from ..project import Project
from ..records import RecordKind

_FILE = "last_look.json"


@dataclass(frozen=True, slots=True)
class LastLook:
    at: float = 0
    # Work from another clone may arrive after the look and be dated before it, so the time alone would hide it.
    shown: tuple[str, ...] = ()
    lead: float = 0  # How far before the look `shown` reaches, in seconds.


_LOOK = RecordKind(LastLook, "the last look at the report", is_cache=True)


def read_last_look(project: Project) -> LastLook:
    return _LOOK.read(project.state / _FILE) or LastLook()


def write_last_look(project: Project, look: LastLook) -> None:
    _LOOK.write(project.state / _FILE, look)
