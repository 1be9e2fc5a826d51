"""Actions that make and change tasks."""

from collections.abc import Callable, Sequence

from ...checks.premise.gather import check_premise
from ...checks.premise.inferred import Inferred
from ...store.errors import Refused
from ...store.formats.task import Level, Status, Task
from ...store.styled_text import line, muted
from ...store.text import comma_list, listed, visible
from ...workflow.asking import NO, YES, Asker, Choice, Question, Topic
from ...workflow.kanban import moving
from ...workflow.lifecycle.archive import archive
from ...workflow.tasks import opt_in
from ...workflow.tasks.create import finalize
from ...workflow.tasks.editing import Edit, edit_task, open_in_editor
from ..controller import BoardController
from ..screens.adopt import AdoptDialog
from ..screens.browser import BrowserScreen
from ..screens.dialogs import PromptDialog, QuestionDialog
from ..screens.form import TaskForm


def _name(task: Task) -> str:
    return f"t{task.id}" if task.id else "the draft"


def new(controller: BoardController) -> None:
    controller.open(TaskForm(controller))


def browse(controller: BoardController) -> None:
    controller.open(BrowserScreen(controller))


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


def _choose(
    controller: BoardController,
    task: Task,
    what: str,
    values: Sequence[str],
    now: str,
    change: Callable[[Asker, str], str | None],
) -> None:
    def chosen(value: str | None) -> None:
        if value in values and value != now:
            controller.jobs.in_order(lambda asker: change(asker, value or ""))

    choices = [Choice(value, value, "now" if value == now else "") for value in values]
    controller.open(
        QuestionDialog(Question(Topic.MENU, f"The {what} of {_name(task)}", [muted(task.title)], choices)), chosen
    )


def _apply(controller: BoardController, asker: Asker, task: Task, change: Edit) -> None:
    edit_task(controller.context, asker, task.key, change, commit=True)


def choose_status(controller: BoardController, task: Task) -> None:
    def change(asker: Asker, value: str) -> str:
        return moving.set_status(controller.context, asker, task, Status(value))

    _choose(controller, task, "status", moving.BY_HAND, task.status, change)


def choose_priority(controller: BoardController, task: Task) -> None:
    _choose(
        controller,
        task,
        "priority",
        list(Level),
        task.priority,
        lambda a, v: _apply(controller, a, task, Edit(priority=Level(v))),
    )


def choose_effort(controller: BoardController, task: Task) -> None:
    _choose(
        controller,
        task,
        "effort",
        list(Level),
        task.effort,
        lambda a, v: _apply(controller, a, task, Edit(effort=Level(v))),
    )


def change_labels(controller: BoardController, task: Task) -> None:
    """Only the difference is applied, so a label that someone adds meanwhile stays."""
    shown = {visible(label).replace(",", "‚"): label for label in task.labels}

    def typed(text: str | None) -> None:
        wanted = comma_list(text or "")
        added = [label for label in wanted if label not in shown]
        removed = [label for name, label in shown.items() if name not in wanted]
        if text is not None and (added or removed):
            controller.jobs.in_order(
                lambda asker: _apply(controller, asker, task, Edit(add_labels=added, remove_labels=removed))
            )

    known = controller.snapshot.settings.labels
    hint = "Separate them with commas." + (f" The project has {listed(known, 12)}." if known else "")
    controller.open(PromptDialog(f"The labels of {_name(task)}", hint, ", ".join(shown)), typed)


def move(
    controller: BoardController, key: str, across: int, down: int, *, in_columns: bool, shown: Callable[[Task], bool]
) -> None:
    def work(asker: Asker) -> str | None:
        snapshot = controller.context.reader.read_tasks_only()
        task = snapshot.backlog.tasks.get(key)
        if task is None:
            return "Only a task with an id can be moved."
        if not in_columns:
            return (moving.step_status if across else moving.step_priority)(
                controller.context, asker, task, across or down
            )
        if across:
            return moving.step_column(controller.context, snapshot, task, across)
        return moving.step_position(controller.context, snapshot, task, down, shown)

    controller.jobs.in_order(work)


def archive_task(controller: BoardController, task: Task) -> None:
    def work(asker: Asker) -> str:
        lines = [line("It is marked Done, and moves to aitasks/archived/ with its plan. Nothing is merged.")]
        question = Question(
            Topic.ARCHIVE, f"Archiving t{task.id}", lines, [Choice(YES, "Archive"), Choice(NO, "Not now")]
        )
        return archive(controller.context, asker, task.id) if asker.ask(question) == YES else ""

    controller.jobs.run(f"Archiving t{task.id}", work)


def opt(controller: BoardController, task: Task) -> None:
    if task.baseline:
        controller.jobs.run(f"Opting t{task.id} out", lambda asker: _opt_out(controller, asker, task))
        return

    def look(_: Asker) -> Inferred:
        snapshot = controller.context.reader.read()
        premise = check_premise(controller.context.code, snapshot.head, task)
        if not opt_in.may_adopt(premise):
            raise Refused(premise.reason)
        view = opt_in.inferred_view(controller.context, snapshot, task)
        if not view.files and not task.references and not task.verifies:
            raise Refused(f"it names no file of this repository: add some with `aitboard update {task.id} --file-ref`")
        return view

    def adopted(answer: tuple[list[str], str] | None) -> None:
        if answer:
            controller.jobs.run(
                f"Opting t{task.id} in", lambda asker: opt_in.adopt(controller.context, asker, task, *answer)
            )

    def choose(view: Inferred) -> None:
        dialog = AdoptDialog(task, view)
        controller.open(dialog, lambda commit: adopted((dialog.ticked, commit) if commit and commit != NO else None))

    controller.jobs.run(f"Adopting the premise of t{task.id}", look, choose)


def _opt_out(controller: BoardController, asker: Asker, task: Task) -> str:
    lines = [line("Its baseline is removed, so a pick no longer asks about stale evidence. Its references stay.")]
    question = Question(Topic.MENU, f"Opting t{task.id} out", lines, [Choice(YES, "Opt out"), Choice(NO, "Not now")])
    return opt_in.opt_out(controller.context, asker, task) if asker.ask(question) == YES else ""
