"""This action opens the triage screen."""

from ..controller import BoardController
from ..screens.triage import TriageScreen


def show(controller: BoardController) -> None:
    controller.open(TriageScreen(controller))
