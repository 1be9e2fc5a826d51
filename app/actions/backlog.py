"""These actions show a task's dependencies, and the finished work."""

from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, muted
from ...workflow.backlog.dependencies import dependency_tree
from ...workflow.backlog.dependency_lines import tree_lines
from ...workflow.backlog.details import task_line
from ..controller import BoardController
from ..screens.finished import FinishedScreen
from ..screens.reader import TaskReaderScreen, open_reader


def show_tree(controller: BoardController, task: Task) -> None:
    def gather(snapshot: Snapshot) -> list[Line]:
        current = snapshot.backlog.require(task.id)
        key = controller.app.key_names.written("dependencies")
        alone = [muted(f"It waits on nothing, and nothing waits on it. {key} gives it something to wait on.")]
        return [task_line(current, 0), *(tree_lines(dependency_tree(snapshot, current)) or alone)]

    open_reader(controller, f"The dependencies of t{task.id}", gather, TaskReaderScreen(None))


def show_finished(controller: BoardController) -> None:
    controller.open(FinishedScreen(controller))
