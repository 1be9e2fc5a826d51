"""Actions that start the queue, or queue a task for after another."""

from functools import partial

from ...store.formats.task import Task
from ...store.state.queue_ledger import Ledger, LedgerFile
from ...store.styled_text import muted, task_names
from ...workflow.agent.queue_terms import runner_profile
from ...workflow.asking import Asker, Choice, Question, Topic
from ...workflow.queue import control, wording
from ..controller import BoardController
from ..screens.dialogs import QuestionDialog
from ..screens.queue_dialog import RunDialog


def start(controller: BoardController) -> None:
    controller.jobs.look(lambda _: LedgerFile(controller.context.project).read(), partial(ask_how_to_run, controller))


def ask_how_to_run(controller: BoardController, ledger: Ledger) -> None:
    """Open the dialog with the choices of the last run, and then start the queue."""
    snapshot = controller.snapshot
    profile = runner_profile(snapshot, ledger) or ledger.terms.applied_to(snapshot.profile)
    dialog = RunDialog(profile, ledger.agents, snapshot.settings.test_command, running=ledger.running)

    def run(asker: Asker) -> str:
        control.start_runner(controller.context, asker, dialog.request)
        return f"{wording.terms_text(snapshot)} It goes on when the board quits."

    controller.open(dialog, lambda answer: answer and controller.jobs.run("Starting the queue", run))


def enqueue_after(controller: BoardController, tasks: list[Task]) -> None:
    snapshot, ids = controller.snapshot, [task.id for task in tasks]
    others = [task for id in snapshot.in_flight if id not in ids and (task := snapshot.backlog.tasks.get(id))]

    def add(other: str, _: Asker) -> str:
        queued = control.add_to_queue(controller.context, ids, [other])
        idle = "" if queued.runner_running else " The queue is not running yet."
        return f"Queued {task_names([*queued.added, *queued.already])} for after t{other}.{idle}"

    if not others:
        controller.app.say("No other task is in flight.")
    elif controller.have_ids(tasks):
        choices = [Choice(task.id, f"t{task.id} {task.title}") for task in others]
        hint = muted("The queue starts it once that task is no longer in flight.")
        question = Question(Topic.MENU, f"Queue {task_names(ids)} for after which task?", [hint], choices)
        controller.open(QuestionDialog(question), lambda other: other and controller.jobs.in_order(partial(add, other)))
