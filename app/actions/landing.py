"""These actions end a task's flight: they review it, land it or abort it, and restore its work."""

from ...store.formats.task import Task
from ...store.styled_text import Tone
from ...workflow.finish.abort import abort
from ...workflow.finish.old_claims import OldClaimsRelease, release_old_claims, release_text
from ...workflow.finish.restore import choose_and_restore, clear_saved
from ...workflow.land.land import land
from ...workflow.review.done import handed_in_text, say_done
from ...workflow.review.reading import read_review
from ..controller import BoardController
from ..screens.review import ReviewScreen


def review(controller: BoardController, task: Task) -> None:
    context = controller.context
    controller.jobs.run(
        f"Reading the work of t{task.id}",
        lambda _: read_review(context, context.reader.read(), task.id),
        lambda found: controller.open(ReviewScreen(controller, found)),
    )


def done(controller: BoardController, task: Task) -> None:
    controller.jobs.run(f"Marking t{task.id} done", lambda _: handed_in_text(say_done(controller.context, task.id)))


def land_task(controller: BoardController, task: Task) -> None:
    controller.jobs.run(f"Landing t{task.id}", lambda asker: land(controller.context, asker, task.id))


def abort_task(controller: BoardController, task: Task) -> None:
    controller.jobs.run(f"Aborting t{task.id}", lambda asker: abort(controller.context, asker, task.id))


def restore_work(controller: BoardController) -> None:
    controller.jobs.run("Restoring work", lambda asker: choose_and_restore(controller.context, asker))


def clear_work(controller: BoardController) -> None:
    controller.jobs.run("Measuring saved work", lambda asker: clear_saved(controller.context, asker))


def release_old(controller: BoardController) -> None:
    def report(result: OldClaimsRelease) -> None:
        controller.app.say(release_text(result), Tone.WARN if result.refused else Tone.PLAIN)

    controller.jobs.run("Releasing old claims", lambda asker: release_old_claims(controller.context, asker), report)
