"""Actions that make and change tasks."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ...checks.premise.gather import check_premise
from ...checks.premise.inferred import Inferred
from ...checks.wording import line, muted
from ...store.errors import Refused
from ...store.task import Level, Status, Task
from ...store.text import comma_list, listed, visible
from ...workflow import opting
from ...workflow.archive import archive
from ...workflow.asking import NO, YES, Asker, Choice, Question, Topic
from ...workflow.create import finalize
from ...workflow.editing import Edit, edit_task, open_in_editor
from ...workflow.kanban import moving
from ..screens.adopt import AdoptDialog
from ..screens.browser import BrowserScreen
from ..screens.dialogs import PromptDialog, QuestionDialog
from ..screens.form import TaskForm

if TYPE_CHECKING:
    from ..desk import Desk


def _name(task: Task) -> str:
    return f"t{task.id}" if task.id else "the draft"


def new(desk: "Desk") -> None:
    desk.open(TaskForm(desk))


def browse(desk: "Desk") -> None:
    desk.open(BrowserScreen(desk))


def edit(desk: "Desk", path: str) -> None:
    desk.jobs.run("Editing", lambda asker: open_in_editor(desk.context, asker, path))


def finalize_draft(desk: "Desk", draft: Task) -> None:
    def done(path: str) -> None:
        desk.select_file(path)
        desk.app.say(f"It is now {path}.")

    if draft.id:
        desk.app.say(f"t{draft.id} is no draft.")
    else:
        name = f"Finalizing {draft.title}"
        desk.jobs.run(name, lambda asker: finalize(desk.context, asker, draft.path, commit=True), done)


def _choose(
    desk: "Desk", task: Task, what: str, values: Sequence[str], now: str, change: Callable[[Asker, str], str | None]
) -> None:
    def chosen(value: str | None) -> None:
        if value in values and value != now:
            desk.jobs.in_order(lambda asker: change(asker, value or ""))

    choices = [Choice(value, value, "now" if value == now else "") for value in values]
    desk.open(
        QuestionDialog(Question(Topic.MENU, f"The {what} of {_name(task)}", [muted(task.title)], choices)), chosen
    )


def _apply(desk: "Desk", asker: Asker, task: Task, change: Edit) -> None:
    edit_task(desk.context, asker, task.key, change, commit=True)


def choose_status(desk: "Desk", task: Task) -> None:
    def change(asker: Asker, value: str) -> str:
        return moving.set_status(desk.context, asker, task, Status(value))

    _choose(desk, task, "status", moving.BY_HAND, task.status, change)


def choose_priority(desk: "Desk", task: Task) -> None:
    _choose(
        desk, task, "priority", list(Level), task.priority, lambda a, v: _apply(desk, a, task, Edit(priority=Level(v)))
    )


def choose_effort(desk: "Desk", task: Task) -> None:
    _choose(desk, task, "effort", list(Level), task.effort, lambda a, v: _apply(desk, a, task, Edit(effort=Level(v))))


def change_labels(desk: "Desk", task: Task) -> None:
    """Only the difference is applied, so a label that someone adds meanwhile stays."""
    shown = {visible(label).replace(",", "‚"): label for label in task.labels}

    def typed(text: str | None) -> None:
        wanted = comma_list(text or "")
        added = [label for label in wanted if label not in shown]
        removed = [label for name, label in shown.items() if name not in wanted]
        if text is not None and (added or removed):
            desk.jobs.in_order(lambda asker: _apply(desk, asker, task, Edit(add_labels=added, remove_labels=removed)))

    known = desk.snapshot.settings.labels
    hint = "Separate them with commas." + (f" The project has {listed(known, 12)}." if known else "")
    desk.open(PromptDialog(f"The labels of {_name(task)}", hint, ", ".join(shown)), typed)


def move(desk: "Desk", key: str, across: int, down: int, *, in_columns: bool, shown: Callable[[Task], bool]) -> None:
    def work(asker: Asker) -> str | None:
        snapshot = desk.context.reader.glance()
        task = snapshot.backlog.tasks.get(key)
        if task is None:
            return "Only a task with an id can be moved."
        if not in_columns:
            return (moving.step_status if across else moving.step_priority)(desk.context, asker, task, across or down)
        if across:
            return moving.step_column(desk.context, snapshot, task, across)
        return moving.step_position(desk.context, snapshot, task, down, shown)

    desk.jobs.in_order(work)


def archive_task(desk: "Desk", task: Task) -> None:
    def work(asker: Asker) -> str:
        lines = [line("It is marked Done, and moves to aitasks/archived/ with its plan. Nothing is merged.")]
        question = Question(
            Topic.ARCHIVE, f"Archiving t{task.id}", lines, [Choice(YES, "Archive"), Choice(NO, "Not now")]
        )
        return archive(desk.context, asker, task.id) if asker.ask(question) == YES else ""

    desk.jobs.run(f"Archiving t{task.id}", work)


def opt(desk: "Desk", task: Task) -> None:
    if task.baseline:
        desk.jobs.run(f"Opting t{task.id} out", lambda asker: _opt_out(desk, asker, task))
        return

    def look(_: Asker) -> Inferred:
        snapshot = desk.context.reader.read()
        premise = check_premise(desk.context.code, snapshot.head, task)
        if not opting.may_adopt(premise):
            raise Refused(premise.reason)
        view = opting.inferred_view(desk.context, snapshot, task)
        if not view.files and not task.references and not task.verifies:
            raise Refused(f"it names no file of this repository: add some with `aitboard update {task.id} --file-ref`")
        return view

    def adopted(answer: tuple[list[str], str] | None) -> None:
        if answer:
            desk.jobs.run(f"Opting t{task.id} in", lambda asker: opting.adopt(desk.context, asker, task, *answer))

    def choose(view: Inferred) -> None:
        dialog = AdoptDialog(task, view)
        desk.open(dialog, lambda commit: adopted((dialog.ticked, commit) if commit and commit != NO else None))

    desk.jobs.run(f"Adopting the premise of t{task.id}", look, choose)


def _opt_out(desk: "Desk", asker: Asker, task: Task) -> str:
    lines = [line("Its baseline is removed, so a pick no longer asks about stale evidence. Its references stay.")]
    question = Question(Topic.MENU, f"Opting t{task.id} out", lines, [Choice(YES, "Opt out"), Choice(NO, "Not now")])
    return opting.opt_out(desk.context, asker, task) if asker.ask(question) == YES else ""
