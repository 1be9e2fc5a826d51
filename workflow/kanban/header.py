"""What stands above the lanes: the project's name, counts that agree with the cards, and warnings."""

from collections.abc import Iterator

from ...store.snapshot import Snapshot
from ...store.styled_text import Span, Tone
from ...store.text import count
from ..live.state import LiveState
from .needs import inbox, needing

_FEW_CHECKS = 20  # As many as scrolling brings up. The cards' own marks tell of those.


def project_facts(snapshot: Snapshot) -> list[Span]:
    place = f"{snapshot.branch or 'detached'} @ {snapshot.head[:7] if snapshot.head else 'no commit'}"
    profile = "" if snapshot.profile.name == "default" else f"profile {snapshot.profile.name}"
    return [(snapshot.project.name, Tone.STRONG), (place * snapshot.complete, Tone.MUTED), (profile, Tone.MUTED)]


def progress(state: LiveState) -> Span:
    """Say what the board is still reading or checking, if anything."""
    if unread := state.snapshot.backlog.unread:
        return f"reading {count(unread, 'more file') if state.snapshot.complete else 'tasks'}…", Tone.ACCENT
    if state.indexing:
        return f"{state.indexing}…", Tone.MUTED
    unchecked = max(state.unchecked, state.ungraded)
    return f"checking {unchecked}…" if unchecked > _FEW_CHECKS else "", Tone.MUTED


def work_counts(state: LiveState) -> Iterator[Span]:
    yield state.queue_status
    if flying := len({*state.snapshot.in_flight}.difference(needing(state))):
        yield f"{flying} in flight", Tone.PLAIN
    if needs := len(inbox(state)):
        yield f"{needs} {'needs' if needs == 1 else 'need'} you", Tone.WARN


def warnings(state: LiveState) -> Iterator[str]:
    locks = state.snapshot.locks
    yield from state.snapshot.problems
    yield from (f"Not following {part}: {cause}" for part, cause in state.troubles.items())
    if locks.error:
        yield f"The locks are {'unknown' if locks.unreadable else locks.as_last_seen()}: {locks.error}"
