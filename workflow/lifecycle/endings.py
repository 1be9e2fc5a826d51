"""What landing, archiving, aborting and recovering return. The text of each result is its sentence for a person."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from ...store.state.runs import Step
from ..agent.news import Told
from .merged_tests import SuiteResult
from .stopping import Stopped


@dataclass(frozen=True, slots=True)
class Archived:
    task: str
    along: tuple[str, ...] = ()  # The tasks that went into the archive with it.
    carried: tuple[str, ...] = ()  # The new tasks that hold its deferred checklist items.
    declined: bool = False
    stopped: Stopped = field(default_factory=Stopped)

    def __str__(self) -> str:
        if self.declined:
            return f"t{self.task} is not archived, and nothing was changed."
        along = f", with {', '.join(f't{id}' for id in self.along)}" if self.along else ""
        carried = "".join(f" Its deferred items are in t{id}." for id in self.carried)
        return f"t{self.task} is archived{along}.{carried}"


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


@dataclass(frozen=True, slots=True)
class Aborted:
    task: str
    declined: bool = False
    discarded: str = ""  # The last commit of the work, if that was discarded.
    saved: bool = False
    stopped: Stopped = field(default_factory=Stopped)

    def __str__(self) -> str:
        if self.declined:
            return f"t{self.task} is as it was."
        discarded = f" Its work is discarded; its last commit was {self.discarded[:10]}." if self.discarded else ""
        saved = f" `aitboard restore {self.task}` brings it back." if self.saved else ""
        return f"t{self.task} is Ready again.{discarded}{saved}"


@dataclass(frozen=True, slots=True)
class Restored:
    task: str
    folder: Path | None = None  # None if the user chose not to restore anything.
    number: int = 0
    pickable: bool = False

    def __str__(self) -> str:
        if self.folder is None:
            return "Nothing was restored."
        pick = " The next pick carries on with it." if self.pickable else ""
        return f"The work of t{self.task} is back in {self.folder}.{pick}"


class RecoveryOutcome(StrEnum):
    FINISHED = "finished"
    UNDONE = "undone"
    PUT_OFF = "put_off"
    OVERTAKEN = "overtaken"  # Another process dealt with the step while the question was open.
    # An interrupted claim that needed no new agent ends in one of these three ways.
    POSTPONED = "postponed"
    CLAIMED = "claimed"
    RUNNING = "running"


_RECOVERY_SENTENCES = {
    RecoveryOutcome.UNDONE: "The {step} of t{task} is undone.",
    RecoveryOutcome.PUT_OFF: "The {step} of t{task} is still unfinished: `aitboard recover` asks again.",
    RecoveryOutcome.OVERTAKEN: "The {step} of t{task} was dealt with in the meantime.",
    RecoveryOutcome.POSTPONED: "t{task} is postponed.",
    RecoveryOutcome.CLAIMED: "t{task} is claimed, with no agent: `aitboard restart {task} --force` starts one.",
    RecoveryOutcome.RUNNING: "t{task} is claimed, and its agent is running.",
}


@dataclass(frozen=True, slots=True)
class Recovered:
    task: str
    step: Step
    outcome: RecoveryOutcome
    result: object = None  # What the finished step returned.
    told: Told | None = None

    def __str__(self) -> str:
        sentence = self.result or _RECOVERY_SENTENCES[self.outcome].format(step=self.step, task=self.task)
        return f"{sentence} {self.told or ''}".strip()
