"""Which waiting agents and collisions are news. Each is told once, and again only after it has cleared."""

from collections.abc import Iterable

from ...checks.admission.radar import Collision
from ...store.state.runs import Phase
from ..agent.panes import Claim, State


class Notices:
    def __init__(self) -> None:
        self._waiting: dict[str, str] = {}
        self._worked: set[str] = set()
        self._colliding: set[tuple[str, str, str]] = set()

    def of_claims(self, claims: Iterable[Claim]) -> list[str]:
        before, self._waiting = self._waiting, {}
        for claim in claims:
            if claim.state is State.WORKING:
                self._worked.add(claim.task)
            elif claim.phase == Phase.SUBMITTED:
                self._worked.discard(claim.task)
            # An agent that has been at rest since the board opened, or since it handed in its plan, is no news.
            if claim.needs_you or (claim.waiting and claim.task in self._worked):
                self._waiting[claim.task] = _news(claim)
        return [news for task, news in self._waiting.items() if before.get(task) != news]

    def of_collisions(self, collisions: Iterable[Collision]) -> list[str]:
        found = {(each.one, each.other, path): each for each in collisions for path in each.paths}
        before, self._colliding = self._colliding, set(found)
        return list(dict.fromkeys(f"Collision: {each}." for key, each in found.items() if key not in before))


def _news(claim: Claim) -> str:
    if claim.phase == Phase.SUBMITTED:
        return f"t{claim.task} has a plan to approve."
    doing = {State.IDLE: "is waiting at its prompt", State.CRASHED: "crashed"}.get(claim.state, claim.state_text)
    return f"The agent of t{claim.task} {doing}."
