"""What a landing returns. Its text is its sentence for a person."""

from dataclasses import dataclass
from enum import StrEnum

from ...store.state.test_runs import RunOutcome, TestRun
from ..agent.news import Told
from ..finish.archive import Archived


class LandingOutcome(StrEnum):
    LANDED = "landed"
    IN_REVIEW = "in_review"  # Its branch is pushed for a pull request.
    HANDED_OVER = "handed_over"  # Its agent was asked to resolve a conflict, or to answer its pull request.
    DECLINED = "declined"


@dataclass(frozen=True, slots=True)
class Landing:
    task: str
    outcome: LandingOutcome
    base: str = ""
    branch: str = ""  # Empty for a task that worked in the shared checkout.
    archived: Archived | None = None
    obstacle: str = ""  # What was handed over, or what its pull request waits for.
    told: Told | None = None
    method: str = ""  # Empty if this landing made no commit.
    before: str = ""  # The commit of the base that the work was put on.
    commit: str = ""  # What the base moved to, or what was pushed.
    files: tuple[str, ...] = ()
    tests: TestRun | None = None
    address: str = ""  # The pull request, or the page on which to open it.
    opened: bool = False

    def __str__(self) -> str:
        untested = " It is not tested." if self.tests and self.tests.outcome is RunOutcome.NO_COMMAND else ""
        if self.outcome is LandingOutcome.IN_REVIEW:
            where = "Its pull request is" if self.opened else f"Open a pull request against {self.base} at"
            waits = f" It has {self.obstacle}." if self.obstacle else ""
            return f"{self.branch} is pushed, and t{self.task} is in review.{untested}{waits} {where} {self.address}"
        if self.outcome is LandingOutcome.DECLINED:
            return f"t{self.task} is not landed, and nothing was changed."
        if self.outcome is LandingOutcome.HANDED_OVER:
            return f"t{self.task} is not landed: {self.obstacle}. {self.told}".strip()
        merged = f"{self.branch} is merged into {self.base}. " if self.branch else ""
        return f"{merged}{self.archived or f'{self.base} is now at {self.commit[:10]}.'}{untested}"
