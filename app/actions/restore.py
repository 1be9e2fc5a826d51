"""Bringing saved work back from the board."""

from ...workflow.finish.restore import choose_and_restore
from ..controller import BoardController


def restore_work(controller: BoardController) -> None:
    controller.jobs.run("Restoring work", lambda asker: choose_and_restore(controller.context, asker))
