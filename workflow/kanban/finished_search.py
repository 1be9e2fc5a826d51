"""This module searches finished work with the board's filter."""

from collections.abc import Sequence

from ...store.clock import stamp
from ...store.formats.descriptions import searchable
from ...store.formats.finished import FinishedTask, read_finished
from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Tone, line
from ..live.state import LiveState
from .filtering import Filter


class FinishedSearch:
    """Reads the whole archive once, and then searches it in memory."""

    def __init__(self, project: Project) -> None:
        self.work = read_finished(project.root)
        self._descriptions = {each.task.path: searchable(each.description) for each in self.work.tasks}

    def matching(self, snapshot: Snapshot, query: str) -> Sequence[FinishedTask]:
        """Return the matches, newest first. A bundle's copy of a task that was brought back is not among them."""
        wanted, state, live = Filter(query, self._descriptions), LiveState(snapshot), snapshot.backlog.tasks
        finished = (each for each in self.work.tasks if not (each.file.bundle and each.task.id in live))
        return [each for each in finished if wanted.keeps(state, each.task)]


def finished_line(finished: FinishedTask) -> Line:
    day = stamp(finished.finished_at).partition(" ")[0] if finished.finished_at else "undated"
    task = finished.task
    return line((f"t{task.id:<8} ", Tone.ACCENT), (f"{day:<12}", Tone.MUTED), task.title, target=task.id)
