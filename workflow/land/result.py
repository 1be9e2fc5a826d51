"""What landing, archiving, aborting and recovering return. The text of each result is its sentence for a person."""

from dataclasses import dataclass
from enum import StrEnum

from ..agent.news import Told
from ..finish.archive import Archived
from .merged_tests import SuiteResult


class LandingOutcome(StrEnum):
    LANDED = "landed"
    IN_REVIEW = "in_review"  # Its branch is pushed for a pull request.
    HANDED_OVER = "handed_over"  # It has a merge conflict, which its agent was asked to resolve.
    DECLINED = "declined"


@dataclass(frozen=True, slots=True)
class Landing:
    task: str
    outcome: LandingOutcome
    base: str = ""
    branch: str = ""  # Empty for a task that worked in the shared checkout.
    archived: Archived | None = None
    conflict: str = ""
    told: Told | None = None
    method: str = ""  # Empty if this landing made no commit.
    commit: str = ""  # What the base moved to, or what was pushed.
    files: tuple[str, ...] = ()
    tests: SuiteResult | None = None
    address: str = ""  # The pull request, or the page on which to open it.
    opened: bool = False

    def __str__(self) -> str:
        if self.outcome is LandingOutcome.IN_REVIEW:
            where = "Its pull request is" if self.opened else f"Open a pull request against {self.base} at"
            return f"{self.branch} is pushed, and t{self.task} is in review. {where} {self.address}"
        if self.outcome is LandingOutcome.DECLINED:
            return f"t{self.task} is not landed, and nothing was changed."
        if self.outcome is LandingOutcome.HANDED_OVER:
            return f"t{self.task} is not landed: {self.conflict}. {self.told}".strip()
        return f"{self.branch} is merged into {self.base}. {self.archived}" if self.branch else str(self.archived)
