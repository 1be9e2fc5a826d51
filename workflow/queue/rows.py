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
    TESTING = "testing"
    LANDING = "landing"
    TO_REVIEW = "to_review"
    IN_REVIEW = "in_review"
    LANDED = "landed"
    NOT_LANDED = "not_landed"
    FAILED = "failed"
    # These are still to be started.
    NEXT = "next"
    NO_FREE_AGENT = "no_free_agent"
    PAUSED = "paused"
    COST_LIMIT = "cost_limit"
    DEPENDENCY = "dependency"
    CLASH = "clash"
    YIELDING = "yielding"
    PARKED = "parked"
    REFUSED = "refused"
    BROKEN = "broken"
    NOT_READY = "not_ready"
    TAKEN = "taken"


AGENT_AT_WORK = frozenset({QueueState.PLANNING, QueueState.WORKING, QueueState.ASKING})
# A task keeps its agent's place until its work has passed, since the agent may be needed again before then.
HOLDS_AN_AGENT = AGENT_AT_WORK | {QueueState.PLAN_TO_APPROVE, QueueState.TESTING, QueueState.LANDING}
ENDED = frozenset({QueueState.LANDED, QueueState.NOT_LANDED, QueueState.FAILED})
# The queue has nothing more to do for these.
SETTLED = ENDED | {QueueState.TO_REVIEW, QueueState.IN_REVIEW}


@dataclass(frozen=True, slots=True)
class QueueRow:
    task: str
    title: str
    state: QueueState
    waits_on: tuple[str, ...] = ()
    detail: str = ""  # The cause, in the words of the check or the hook that found it.
    unblocks: int = 0
    job: QueueJob | None = None

    @property
    def resuming(self) -> bool:
        """Say whether the task failed, was queued again, and still has the claim to go on with."""
        return self.job is not None and self.job.resuming and self.state not in ENDED


@dataclass(frozen=True, slots=True)
class Outlook:
    """The queue at one moment: the tasks that were started, then those that start next, then the rest."""

    rows: tuple[QueueRow, ...]
    ledger: Ledger
    running: bool
    cost_limit: float | None = None

    def tasks(self, *states: QueueState) -> list[str]:
        return [row.task for row in self.rows if row.state in states]
