"""Where each task of the queue stands."""

from dataclasses import dataclass
from enum import StrEnum

from ...store.state.queue_ledger import Ledger, QueueJob


class QueueState(StrEnum):
    # The runner has started these.
    PLANNING = "planning"
    PLAN_TO_APPROVE = "plan_to_approve"
    WORKING = "working"
    ASKING = "asking"
    LIMITED = "limited"
    TESTING = "testing"
    RED_BASE = "red_base"
    LANDING = "landing"
    TO_REVIEW = "to_review"
    IN_REVIEW = "in_review"
    HELD = "held"
    FLAKY = "flaky"
    LOOKS_DONE = "looks_done"
    LANDED = "landed"
    NOT_LANDED = "not_landed"
    FAILED = "failed"
    # These are still to be started, or to go back to their agents.
    NEXT = "next"
    NO_FREE_AGENT = "no_free_agent"
    PAUSED = "paused"
    HALTED = "halted"
    PROGRAM_LIMIT = "program_limit"
    COST_LIMIT = "cost_limit"
    DEPENDENCY = "dependency"
    CLASH = "clash"
    YIELDING = "yielding"
    PARKED = "parked"
    REFUSED = "refused"
    BROKEN = "broken"
    NOT_READY = "not_ready"
    TAKEN = "taken"


ENDED = frozenset({QueueState.LANDED, QueueState.NOT_LANDED, QueueState.FAILED, QueueState.LOOKS_DONE})
# The queue has nothing more to do for these.
SETTLED = ENDED | {QueueState.TO_REVIEW, QueueState.IN_REVIEW, QueueState.HELD, QueueState.FLAKY}
# To queue one of these again is to try it again.
TRIED_AGAIN = frozenset({QueueState.FAILED, QueueState.HELD, QueueState.FLAKY, QueueState.LOOKS_DONE})


@dataclass(frozen=True, slots=True)
class QueueRow:
    task: str
    title: str
    state: QueueState
    waits_on: tuple[str, ...] = ()
    detail: str = ""  # The cause, in the words of the check or the hook that found it.
    unblocks: int = 0
    job: QueueJob | None = None
    has_place: bool = False  # It takes one of the run's places for agents.

    @property
    def resuming(self) -> bool:
        """Say whether the task was sent back or queued again, and still has the claim to go on with."""
        return self.job is not None and self.job.resuming and self.state not in ENDED


@dataclass(frozen=True, slots=True)
class Outlook:
    """The queue at one moment: the tasks that were started, then those that start next, then the rest."""

    rows: tuple[QueueRow, ...]
    ledger: Ledger
    running: bool
    cost_limit: float | None = None
    halt: str = ""  # Why no task starts until the user has looked.

    def tasks(self, *states: QueueState) -> list[str]:
        return [row.task for row in self.rows if row.state in states]
