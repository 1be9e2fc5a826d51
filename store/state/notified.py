"""Which need of an agent `notify_command` has already been run for. Every aitboard process shares this record."""

from dataclasses import dataclass

from ..files import exclusive
from ..project import Project
from ..records import RecordKind
from .runs import Runs


@dataclass(frozen=True, slots=True)
class _Notified:
    need: str = ""


_NOTIFIED = RecordKind(_Notified, "the last notification", is_cache=True)


def swap_notified(project: Project, task: str, need: str) -> bool:
    """Record what the task needs now, which may be nothing. Only the one caller that changes the record gets True."""
    path = Runs(project).agent_folder(task) / "notified.json"

    def differs() -> bool:
        return (_NOTIFIED.read(path) or _Notified()).need != need

    if not differs():
        return False
    with exclusive(project.state / "advice" / "notified.lock", timeout=5):
        if changed := differs():
            _NOTIFIED.write(path, _Notified(need))
    return changed
