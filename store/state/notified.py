"""Which need of an agent `notify_command` has already been run for. Every aitboard process shares this record."""

from ..files import exclusive, read_state, write_state
from ..project import Project
from .runs import Runs

FORMAT = 1


def swap_notified(project: Project, task: str, need: str) -> bool:
    """Record what the task needs now, which may be nothing. Only the one caller that changes the record gets True."""
    path = Runs(project).agent_folder(task) / "notified.json"

    def differs() -> bool:
        return read_state(path).get("need", "") != need

    if not differs():
        return False
    with exclusive(project.state / "advice" / "notified.lock", timeout=5):
        if changed := differs():
            write_state(path, {"format": FORMAT, "need": need})
    return changed
