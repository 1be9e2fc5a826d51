"""These actions make, move and archive tasks."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext

from ...checks.redundancy.result import Redundancy
from ...store.formats.task import Task
from ...store.styled_text import line
from ...workflow.asking import NO, YES, Asker, Choice, Question, Topic
from ...workflow.backlog.create import finalize
from ...workflow.backlog.details import task_line
from ...workflow.backlog.editing import open_in_editor
from ...workflow.backlog.undo import undoable
from ...workflow.finish.archive import archive
from ...workflow.kanban import moves
from ...workflow.triage import rulings
from ..controller import BoardController
from ..screens.page import Page
from ..screens.reader import TaskReaderScreen


def edit(controller: BoardController, path: str) -> None:
    controller.jobs.run("Editing", lambda asker: open_in_editor(controller.context, asker, path))


def finalize_draft(controller: BoardController, draft: Task) -> None:
    def done(path: str) -> None:
        controller.select_file(path)
        controller.app.say(f"It is now {path}.")

    if draft.id:
        controller.app.say(f"t{draft.id} is no draft.")
    else:
        name = f"Finalizing {draft.title}"
        controller.jobs.run(name, lambda asker: finalize(controller.context, asker, draft.path, commit=True), done)


def move(
    controller: BoardController, key: str, across: int, down: int, *, in_columns: bool, shown: Callable[[Task], bool]
) -> None:
    """Move the marked cards one step each, or else the card with this key. Only that one moves within a column."""
    context, screen = controller.context, controller.app.screen
    marked = screen.marked if isinstance(screen, Page) and (across or not in_columns) else ()

    def step(asker: Asker, task_id: str) -> object:
        snapshot = context.reader.read_tasks_only()
        task = snapshot.backlog.require(task_id)
        if not in_columns:
            return (moves.step_status if across else moves.step_priority)(context, asker, task, across or down)
        if across:
            return moves.step_column(context, snapshot, task, across)
        return moves.step_position(context, snapshot, task, down, shown)

    def work(asker: Asker) -> object:
        live = context.reader.read_tasks_only().backlog.tasks
        tasks = [live[each] for each in marked or [key] if each in live]
        if not tasks:
            return "Only a task with an id can be moved."
        # A card arrives at the top of a column, so the last one goes first and their order stays.
        with undoable(context, f"the move of {moves.called(tasks)}"):
            results = [step(asker, task.id) for task in reversed(tasks)]
        return f"Moved {moves.called(tasks)}." if tasks[1:] else results[0]

    controller.jobs.in_order(work)


def archive_tasks(controller: BoardController, tasks: Sequence[Task]) -> None:
    """Archive the tasks after one question. Children go first, since a parent with open children is refused."""
    context, name = controller.context, moves.called(tasks)
    if not controller.have_ids(tasks):
        return

    def work(asker: Asker) -> str:
        fate = "is marked Done, and moves to the archive with its plan. Nothing is merged."
        lines = [line(f"{'Each' if tasks[1:] else 'It'} {fate}")]
        lines += map(task_line, tasks if tasks[1:] else ())
        question = Question(Topic.ARCHIVE, f"Archiving {name}", lines, [Choice(YES, "Archive"), Choice(NO, "Not now")])
        if asker.ask(question) != YES:
            return ""
        # An undo restores files only, and would leave a task that was in flight without its lock and worktree.
        in_flight = any(task.id in controller.snapshot.in_flight for task in tasks)
        with nullcontext() if in_flight else undoable(context, f"the archiving of {name}"):
            ordered = sorted(tasks, key=lambda task: task.parent is None)
            still_live = (task for task in ordered if task is ordered[0] or (context.project.root / task.path).exists())
            return " ".join(str(archive(context, asker, task.id)) for task in still_live)

    controller.jobs.run(f"Archiving {name}", work)


def close_done(controller: BoardController, tasks: Sequence[Task]) -> None:
    """Archive tasks that look done, each with its commit. It asks nothing, since an undo brings them back."""
    found = {task.id: controller.app.state.redundancy(task) or Redundancy() for task in tasks}
    if others := [id for id, each in found.items() if not each.looks_done]:
        key = controller.app.key_names.written("archive")
        controller.app.say(f"Nothing makes {rulings.task_list(others)} look done. {key} archives any task.")
    elif controller.have_ids(tasks):
        controller.jobs.in_order(lambda asker: rulings.close_as_done(controller.context, asker, found))
        if isinstance(controller.app.screen, TaskReaderScreen):
            controller.app.screen.dismiss()
