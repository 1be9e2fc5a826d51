"""This action imports another tracker's tasks. It first shows what would happen, and asks."""

from collections.abc import Callable
from pathlib import Path

from ...store.styled_text import Tone, heading, line, muted
from ...store.trackers import github
from ...store.trackers.incoming import IncomingBacklog
from ...store.trackers.registry import find_backlogs, tracker_of
from ...workflow.asking import NO, YES, Asker, Choice, Question, Topic
from ...workflow.backlog import import_lines
from ...workflow.backlog.importing import import_tasks, preview_import
from ...workflow.backlog.undo import undoable
from ..controller import BoardController
from ..screens.dialogs import PromptDialog, QuestionDialog


def choose_source(controller: BoardController) -> None:
    root = controller.context.project.root

    def read_path(text: str) -> IncomingBacklog:
        path = root / Path(text.strip()).expanduser()
        return tracker_of(path).read(root, path)

    def path_typed(text: str | None) -> None:
        if text and text.strip():
            _import(controller, lambda: read_path(text))

    def chosen(answer: str | None) -> None:
        if answer in found:
            _import(controller, lambda: found[answer].read(root))
        elif answer == "github":
            _import(controller, lambda: github.TRACKER.read(root, None))
        elif answer == "path":
            hint = "Give a checklist, a file or folder of Backlog.md, beads or task-master, or GitHub issues as JSON."
            controller.open(PromptDialog("Import from a folder or a file", hint), path_typed)

    found = {each.tracker.command: each for each in find_backlogs(root)}
    choices = [
        *(Choice(name, each.tracker.title, each.place) for name, each in found.items()),
        Choice("github", "GitHub issues", "runs gh for this repository"),
        Choice("path", "A folder or a file", "a checklist, or another tracker's files"),
    ]
    lines = [muted("You see what would be added before anything is written. The source is left as it is.")]
    controller.open(QuestionDialog(Question(Topic.MENU, "Import tasks", lines, choices)), chosen)


def _import(controller: BoardController, read: Callable[[], IncomingBacklog]) -> None:
    context = controller.context

    def work(asker: Asker) -> str:
        source = read()
        preview = preview_import(context, source)
        if not preview.tasks and not preview.plan.gaps:
            return import_lines.summary(preview)
        lines = [line((import_lines.summary(preview), Tone.STRONG)), *import_lines.gap_lines(preview)]
        tasks = [*heading("The new tasks"), *reversed(import_lines.task_lines(preview))] if preview.tasks else []
        choices = [Choice(YES, "Import", "in one commit"), Choice(NO, "Not now")] if tasks else [Choice(NO, "Close")]
        if asker.ask(Question(Topic.MENU, f"Import from {source.tracker}", lines, choices, more=tasks)) != YES:
            return ""
        with undoable(context, f"the import from {source.tracker}"):
            result = import_tasks(context, asker, source)
        hints = import_lines.next_step(result, controller.app.key_names.written("triage"))
        return " ".join([import_lines.summary(result), *(hint.text for hint in hints)])

    controller.jobs.run("Importing", work)
