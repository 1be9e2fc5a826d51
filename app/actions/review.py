"""Actions of the review loop."""

from ...store.formats.task import Task
from ...workflow.review.done import handed_in_text, say_done
from ...workflow.review.reading import read_review
from ..controller import BoardController
from ..screens.review import ReviewScreen


def show(controller: BoardController, task: Task) -> None:
    context = controller.context
    controller.jobs.run(
        f"Reading the work of t{task.id}",
        lambda _: read_review(context, context.reader.read(), task.id),
        lambda review: controller.open(ReviewScreen(controller, review)),
    )


def done(controller: BoardController, task: Task) -> None:
    controller.jobs.run(f"Marking t{task.id} done", lambda _: handed_in_text(say_done(controller.context, task.id)))
