"""Decides which waiting agents, collisions and threats are news. Each is told once, until it has cleared."""

from collections.abc import Iterable
from textwrap import shorten

from ...checks.admission.radar import Collision
from ...store.state.runs import Phase
from ...store.text import count
from ..agent.panes import Claim
from ..agent.states import State
from ..flight.outside_threats import Threat, threat_text

_MOST_AT_ONCE = 3


class Notices:
    def __init__(self) -> None:
        self._waiting: dict[str, str] = {}
        self._worked: set[str] = set()
        self._colliding: set[tuple[str, str, str]] = set()
        self._threats: set[str] = set()

    def of_claims(self, claims: Iterable[Claim]) -> list[str]:
        before, self._waiting = self._waiting, {}
        for claim in claims:
            if claim.state is State.WORKING:
                self._worked.add(claim.task)
            elif claim.phase == Phase.SUBMITTED or claim.question:
                self._worked.discard(claim.task)
            # An agent that has been at rest since the board opened, or since it handed in a plan or asked, is no news.
            if claim.needs_you or (claim.waiting and claim.task in self._worked):
                self._waiting[claim.task] = _news(claim)
        return [news for task, news in self._waiting.items() if before.get(task) != news]

    def of_collisions(self, collisions: Iterable[Collision]) -> list[str]:
        found = {(each.one, each.other, path): each for each in collisions for path in each.paths}
        before, self._colliding = self._colliding, set(found)
        return _in_brief([f"Conflict: {each}." for key, each in found.items() if key not in before], "conflict")

    def of_threats(self, threats: Iterable[Threat]) -> list[str]:
        texts = [f"Warning: {threat_text(each)}." for each in threats]
        before, self._threats = self._threats, set(texts)
        return _in_brief([text for text in texts if text not in before], "warning")


def _in_brief(news: list[str], noun: str) -> list[str]:
    """Return the news as it is, or as one notice if there is too much of it to read."""
    first, *rest = dict.fromkeys(news or [""])
    if len(rest) < _MOST_AT_ONCE:
        return list(filter(None, [first, *rest]))
    return [f"{first} The cards show {count(len(rest), f'more new {noun}')}."]


def _news(claim: Claim) -> str:
    if claim.question:
        return f"t{claim.task} asks: {shorten(claim.question.headline, 120, placeholder='…')}"
    if claim.limit:
        return f"The agent of t{claim.task} waits: {claim.limit}."
    if claim.phase == Phase.SUBMITTED:
        return f"t{claim.task} has a plan to approve."
    if claim.phase == Phase.TO_REVIEW:
        return f"t{claim.task} is ready for review."
    if claim.state is State.FAILED and claim.reason:
        return f"The agent of t{claim.task} failed: {claim.reason.rstrip('.')}."
    doing = {State.IDLE: "is waiting at its prompt", State.CRASHED: "crashed"}.get(claim.state, claim.state_text)
    return f"The agent of t{claim.task} {doing}."
