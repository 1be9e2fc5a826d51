"""Actions on the project as a whole."""

from ...store.files import write_state
from ...styles.themes import DARK, LIGHT
from ...workflow.asking import Asker
from ...workflow.lifecycle.recovery import interrupted, recover
from ...workflow.project.sync import sync
from ..controller import BoardController


def synchronize(controller: BoardController) -> None:
    controller.jobs.run("Syncing", lambda asker: sync(controller.context, asker))


def refresh(controller: BoardController) -> None:
    controller.monitor.refresh()
    controller.app.say("Reading everything again.")
    offer_recovery(controller)


def offer_recovery(controller: BoardController) -> None:
    def work(asker: Asker) -> str:
        return "\n".join(recover(controller.context, asker, run) for run in interrupted(controller.context))

    controller.jobs.run("Recovering", work, quietly=True)


def switch_theme(controller: BoardController) -> None:
    app = controller.app
    name = app.theme = LIGHT.name if app.theme == DARK.name else DARK.name
    app.follow_state()
    controller.jobs.in_order(lambda _: write_state(app.choices_file, {"theme": name}))
