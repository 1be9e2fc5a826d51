"""These two actions lead the user through the work. They are pressed most, and so import no workflow."""

from ...store.formats.task import Task
from ...workflow.kanban.needs import needing, step_of
from ..controller import BoardController
from ..screens.board import BoardScreen
from ..screens.flight import FlightScreen


def next_step(controller: BoardController, key: str) -> None:
    state = controller.app.state
    entry = state.snapshot.backlog.entry(key)
    if entry is None and (landed := state.landed.get(key)) and landed.record:
        from ..screens.report import ReportScreen

        controller.open(ReportScreen(controller, landed))
    else:
        controller.run(step_of(state, entry).action if isinstance(entry, Task) else "edit" if entry else "details", key)


def next_waiting(controller: BoardController) -> None:
    """Select the next card that needs the user: among the agents if they are on the screen, and else on the board."""
    app, screen = controller.app, controller.app.screen
    if isinstance(screen, FlightScreen) and (tasks := [id for id in needing(app.state) if id in app.state.claims]):
        screen.select(tasks[(tasks.index(screen.subject) + 1) % len(tasks) if screen.subject in tasks else 0])
    elif isinstance(board := app.screen_stack[0], BoardScreen) and board.select_waiting():
        for _ in app.screen_stack[1:]:
            app.pop_screen()
    else:
        app.say("Nothing needs you.")
