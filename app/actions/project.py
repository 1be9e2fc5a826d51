"""Actions on the project as a whole."""

from typing import TYPE_CHECKING

from ...store.files import write_state
from ...styles.themes import DARK, LIGHT
from ...workflow.asking import Asker
from ...workflow.recovery import interrupted, recover
from ...workflow.sync import sync

if TYPE_CHECKING:
    from ..desk import Desk


def synchronize(desk: "Desk") -> None:
    desk.jobs.run("Syncing", lambda asker: sync(desk.context, asker))


def refresh(desk: "Desk") -> None:
    desk.monitor.refresh()
    desk.app.say("Reading everything again.")
    offer_recovery(desk)


def offer_recovery(desk: "Desk") -> None:
    def work(asker: Asker) -> str:
        return "\n".join(recover(desk.context, asker, run) for run in interrupted(desk.context))

    desk.jobs.run("Recovering", work, quietly=True)


def switch_theme(desk: "Desk") -> None:
    app = desk.app
    name = app.theme = LIGHT.name if app.theme == DARK.name else DARK.name
    app.follow_state()
    desk.jobs.in_order(lambda _: write_state(app.choices_file, {"theme": name}))
