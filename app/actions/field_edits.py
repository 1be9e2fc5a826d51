"""These actions change one field of the selected task, or of all marked tasks at once. Each can be undone."""

from collections.abc import Callable, Sequence

from ...store.formats.task import Level, Status, Task
from ...store.styled_text import Tone, muted
from ...store.text import comma_list, listed, visible
from ...workflow.asking import Asker, Choice, Question, Topic
from ...workflow.backlog.editing import Edit, edit_tasks
from ...workflow.backlog.undo import undo_last, undoable
from ...workflow.kanban import moves
from ...workflow.kanban.moves import called
from ..controller import BoardController
from ..screens.dialogs import PromptDialog, QuestionDialog


def undo(controller: BoardController) -> None:
    controller.jobs.in_order(lambda asker: undo_last(controller.context, asker))


def _change(controller: BoardController, tasks: Sequence[Task], field: str, work: Callable[[Asker], object]) -> None:
    def recorded(asker: Asker) -> str:
        with undoable(controller.context, f"the {field} of {called(tasks)}"):
            result = work(asker)
        return f"{result} {controller.app.key_names.written('undo')} undoes it."

    controller.jobs.in_order(recorded)


def _apply(controller: BoardController, tasks: Sequence[Task], field: str, edit: Edit) -> None:
    def work(asker: Asker) -> str:
        edited = edit_tasks(controller.context, asker, [task.key for task in tasks], edit, commit=True)
        for cycle in edited.cycles:
            controller.app.say(f"This makes a {cycle}.", Tone.WARN)
        return f"Changed the {field} of {called(tasks)}."

    _change(controller, tasks, field, work)


def _choose(
    controller: BoardController,
    tasks: Sequence[Task],
    field: str,
    values: Sequence[str],
    change: Callable[[str], None],
) -> None:
    now = {str(getattr(task, field)) for task in tasks}

    def chosen(value: str | None) -> None:
        if value and value in values and {value} != now:
            change(value)

    mark = "now" if len(now) == 1 else "some now"
    choices = [Choice(value, value, mark if value in now else "") for value in values]
    lines = [muted(f"t{task.id} {task.title}" if task.id and tasks[1:] else task.title) for task in tasks]
    controller.open(QuestionDialog(Question(Topic.MENU, f"The {field} of {called(tasks)}", lines, choices)), chosen)


def choose_status(controller: BoardController, tasks: Sequence[Task]) -> None:
    def change(value: str) -> None:
        context = controller.context
        _change(controller, tasks, "status", lambda asker: moves.set_statuses(context, asker, tasks, Status(value)))

    _choose(controller, tasks, "status", moves.BY_HAND, change)


def choose_priority(controller: BoardController, tasks: Sequence[Task]) -> None:
    def change(value: str) -> None:
        _apply(controller, tasks, "priority", Edit(priority=Level(value)))

    _choose(controller, tasks, "priority", list(Level), change)


def choose_effort(controller: BoardController, tasks: Sequence[Task]) -> None:
    def change(value: str) -> None:
        _apply(controller, tasks, "effort", Edit(effort=Level(value)))

    _choose(controller, tasks, "effort", list(Level), change)


def change_labels(controller: BoardController, tasks: Sequence[Task]) -> None:
    """Offer the labels that all the tasks have. Only the difference is applied, so every other label stays."""
    shared = (label for label in tasks[0].labels if all(label in task.labels for task in tasks))
    shown = {visible(label).replace(",", "‚"): label for label in shared}

    def typed(text: str | None) -> None:
        wanted = comma_list(text or "")
        added = [label for label in wanted if label not in shown]
        removed = [label for name, label in shown.items() if name not in wanted]
        if text is not None and (added or removed):
            _apply(controller, tasks, "labels", Edit(add_labels=added, remove_labels=removed))

    known = controller.snapshot.settings.labels
    hint = "Separate them with commas." + (f" The project has {listed(known, 12)}." if known else "")
    hint += " These are the ones that they share, and each keeps its others." if tasks[1:] else ""
    controller.open(PromptDialog(f"The labels of {called(tasks)}", hint, ", ".join(shown)), typed)


def change_title(controller: BoardController, task: Task) -> None:
    shown = visible(task.title)

    def typed(text: str | None) -> None:
        if text is not None and text != shown:
            _apply(controller, [task], "title", Edit(title=text))

    controller.open(PromptDialog(f"The title of {called([task])}", "Its file keeps its name.", shown), typed)


def change_dependencies(controller: BoardController, task: Task) -> None:
    shown = ", ".join(task.depends)

    def typed(text: str | None) -> None:
        if text is not None and text != shown:
            _apply(controller, [task], "dependencies", Edit(depends=text.replace(",", " ").split()))

    hint = "Give the ids of the tasks that must be finished first, such as 12, 40_2."
    controller.open(PromptDialog(f"What {called([task])} waits on", hint, shown), typed)
