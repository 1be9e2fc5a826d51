"""How the agents are doing, short enough for a status bar."""

from dataclasses import dataclass

from ...store.snapshot import Snapshot
from ...store.styled_text import task_names
from ..agent.panes import ClaimReader, State


@dataclass(frozen=True, slots=True)
class FlightSummary:
    in_flight: tuple[str, ...]
    working: tuple[str, ...]
    needs_you: tuple[str, ...]
    locks_unreadable: bool


def summarize_flight(snapshot: Snapshot) -> FlightSummary:
    claims = ClaimReader().read(snapshot)
    return FlightSummary(
        snapshot.in_flight,
        tuple(claim.task for claim in claims if claim.state is State.WORKING and not claim.needs_you),
        tuple(claim.task for claim in claims if claim.needs_you),
        snapshot.locks.unreadable,
    )


def status_text(summary: FlightSummary) -> str:
    """The line holds no text from tasks, so tmux finds no format in it."""
    parts = [f"{len(summary.in_flight)} in flight"]
    if waiting := summary.needs_you:
        parts.append(f"{len(waiting)} {'needs' if len(waiting) == 1 else 'need'} you: {task_names(waiting, 3)}")
    if summary.locks_unreadable:
        parts.append("locks unreadable")
    return " · ".join(parts)
