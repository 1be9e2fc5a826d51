"""What a pick is asked to do, and what came of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from ..asking import Asker
from ..context import Context


class PickOutcome(Enum):
    LAUNCHED = auto()
    CLAIMED = auto()  # The task is claimed for the caller, with no agent.
    POSTPONED = auto()
    CLOSED = auto()  # The user closed it as obsolete.
    QUEUED = auto()  # It is to start after the tasks that it would clash with.
    RUNNING = auto()  # The task already has an agent here.
    DECLINED = auto()


@dataclass(frozen=True, slots=True)
class PickOptions:
    agent: str = ""
    launch: bool = True
    autonomous: bool = False
    force: bool = False
    postponing: bool = False  # The answer is known to be "postpone", for which no agent need be installed.
    # The queue picks: it asks nothing, always uses a worktree, and never takes over a claim.
    queued: bool = False
    # Closes tasks with their reasons. Where it is given, the staleness question offers that.
    close: Callable[[Context, Asker, Mapping[str, str]], object] | None = None


@dataclass(frozen=True, slots=True)
class Picked:
    outcome: PickOutcome
    task: str
    message: str = ""  # The result in words. It is made from the other fields unless it is given.
    brief: Path | None = None  # It is set when the caller is to work on the task.
    agent: str = ""
    place: str = ""  # Where the agent started.
    baseline: str = ""  # The commit that the baseline moved to.
    was_in_flight: bool = False
    plan_kept: bool = False  # The preflight stopped the pick, and the approved plan stays.
    parked: str = ""  # Why the resource hook held the task back.

    def __post_init__(self) -> None:
        moved = f" Its baseline is now {self.baseline[:7]}." if self.baseline else ""
        object.__setattr__(self, "message", self.message or _sentence(self) + moved)

    def __str__(self) -> str:
        return self.message


def _sentence(picked: Picked) -> str:
    name = f"t{picked.task}"
    match picked.outcome:
        case PickOutcome.LAUNCHED if picked.was_in_flight:
            return f"{picked.agent} started again on {name}, {picked.place}."
        case PickOutcome.LAUNCHED:
            return f"{name} is claimed, and {picked.agent} started {picked.place}."
        case PickOutcome.CLAIMED:
            return f"{name} is claimed again." if picked.was_in_flight else f"{name} is claimed."
        case PickOutcome.POSTPONED:
            return f"{name} is postponed."
        case PickOutcome.CLOSED:
            return f"{name} was closed as obsolete."
        case PickOutcome.QUEUED:
            return f"{name} is queued."
        case PickOutcome.RUNNING:
            return f"{name} is in flight, and its agent is running here"
        case PickOutcome.DECLINED if picked.plan_kept:
            why = f"is parked: {picked.parked}. It stays" if picked.parked else "stays"
            return f"{name} {why} Ready, with its approved plan."
        case PickOutcome.DECLINED:
            return (
                f"{name} is as it was." if picked.was_in_flight else f"{name} was not picked, and nothing was written."
            )
