"""Actions that fill the queue and show it."""

from ...store.formats.task import Task
from ...workflow.queue.control import add_to_queue
from ...workflow.queue.wording import queued_text
from ..controller import BoardController
from ..screens.queue import QueueScreen


def show(controller: BoardController) -> None:
    screen = controller.app.screen
    if isinstance(screen, QueueScreen):
        screen.action_back()
    else:
        controller.open(QueueScreen(controller))


def add(controller: BoardController, tasks: list[Task]) -> None:
    names = controller.app.key_names
    if not all(task.id for task in tasks):
        controller.app.say(
            f"A draft cannot be queued, since it has no id yet: {names.written('finalize')} gives it one."
        )
        return
    how_to_run = f"{names.written('queue')} shows the queue, and {names.written('run_queue')} there starts it."
    controller.jobs.in_order(
        lambda _: queued_text(add_to_queue(controller.context, [task.id for task in tasks]), how_to_run)
    )
