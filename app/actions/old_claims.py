"""The board's offer to release old claims."""

from ...store.styled_text import Tone
from ...workflow.finish.old_claims import OldClaimsRelease, release_old_claims, release_text
from ..controller import BoardController


def release(controller: BoardController) -> None:
    def report(result: OldClaimsRelease) -> None:
        controller.app.say(release_text(result), Tone.WARN if result.refused else Tone.PLAIN)

    controller.jobs.run("Releasing old claims", lambda asker: release_old_claims(controller.context, asker), report)
