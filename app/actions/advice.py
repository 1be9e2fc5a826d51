"""The actions that say who edits a file, and that try the notification command."""

from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Line
from ...workflow.advice import who
from ...workflow.agent.notify import TRIAL_PASSED, try_notify_command
from ...workflow.asking import Asker
from ..controller import BoardController
from ..screens.dialogs import PromptDialog
from ..screens.reader import TaskReaderScreen, open_reader


def show_editors(controller: BoardController) -> None:
    def show(typed: str | None) -> None:
        if typed is None:
            return

        def gather(snapshot: Snapshot) -> list[Line]:
            survey = controller.context.admission.survey(snapshot)
            answer = who.who_edits(survey, who.path_matching(survey, typed.strip()))
            return [*who.editor_lines(answer, snapshot.backlog.tasks), BLANK, *who.gap_lines(answer)]

        open_reader(controller, f"Who edits {typed.strip() or 'what'}", gather, TaskReaderScreen(None))

    controller.app.push_screen(PromptDialog("Who edits a file?", "A path, a file's name, or nothing for all"), show)


def try_notifying(controller: BoardController) -> None:
    def work(asker: Asker) -> str:
        try_notify_command(controller.context.reader.read_tasks_only(), asker)
        return TRIAL_PASSED

    controller.jobs.run("Trying notify_command", work)
