"""What a card says."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from textwrap import shorten
from typing import TYPE_CHECKING

from ...store.formats.backlog import Entry
from ...store.formats.task import Problem, Status, Task
from ...store.styled_text import Span, Tone, task_names
from ...store.text import count
from ..live.state import ALERTS, CONFLICTS_UNKNOWN, NOT_CHECKED, STALENESS_UNKNOWN, LiveState
from .lanes import View

if TYPE_CHECKING:
    from ..agent.panes import Claim

_STATE_TONES = {
    "working": Tone.GOOD,
    "needs you": Tone.WARN,
    "idle": Tone.PLAIN,
    "crashed": Tone.BAD,
    "failed": Tone.BAD,
}
_LONGEST_REASON = 60
_STATE_WORDS = {"elsewhere": "on another machine", "no pane": "no agent in view"}


@dataclass(frozen=True, slots=True)
class Card:
    name: Span
    title: str
    rows: tuple[tuple[Span, ...], ...]  # Each row is a few facts.


def card_of(state: LiveState, entry: Entry, view: View, folded: Collection[str] = ()) -> Card:
    """Return a card's text. Ordinary facts share a row, and each that needs attention has a marked row of its own."""
    if isinstance(entry, Problem):
        return Card(("!", Tone.BAD), entry.title, (((f"line {entry.line}: {entry.cause}", Tone.BAD),),))
    if not entry.id:
        return Card(("draft", Tone.MUTED), entry.title, ((_priority(entry), ("no id yet", Tone.MUTED)),))
    facts = [fact for fact in (*_situation(state, entry, view, folded), *_checks(state, entry)) if fact[0]]
    alerts = [((f"● {text}", tone),) for text, tone in facts if tone in ALERTS]
    ordinary = tuple(fact for fact in facts if fact[1] not in ALERTS)
    return Card((f"t{entry.id}", Tone.ACCENT), entry.title, tuple(filter(None, (*alerts, ordinary))))


def state_span(claim: "Claim") -> Span:
    return claim.state_text, Tone.BAD if claim.exit_code else _STATE_TONES.get(claim.state, Tone.MUTED)


def _priority(task: Task) -> Span:
    return f"{task.priority} priority", Tone.MUTED


def _checks(state: LiveState, task: Task) -> tuple[Span, ...]:
    if task.status in (Status.DONE, Status.FOLDED):
        return ()
    badge = state.badge(task)
    facts = (badge.premise, badge.admission) if badge else (NOT_CHECKED,)
    return (("cannot be checked", Tone.MUTED),) if facts == (STALENESS_UNKNOWN, CONFLICTS_UNKNOWN) else facts


def _situation(state: LiveState, task: Task, view: View, folded: Collection[str]) -> Iterator[Span]:
    snapshot = state.snapshot
    if task.id in snapshot.in_flight:
        yield from _agent(state.claims[task.id]) if task.id in state.claims else [("in flight", Tone.MUTED)]
    else:
        yield _priority(task)
        if task.status is Status.FOLDED or (task.status is not Status.READY and view is View.COLUMNS):
            yield task.status.lower(), Tone.MUTED
        elif task.status is Status.READY and task.plan_approved_at:
            yield "plan approved", Tone.GOOD
    if (progress := state.progress.get(task.id)) and progress.alert:
        yield progress.alert
    if task.id in state.notes:
        yield state.notes[task.id]
    if waits := snapshot.backlog.waits_on(task):
        yield f"waits on {task_names(waits, 2)}", Tone.MUTED
    if task.id in folded:
        yield f"▸ {count(len(snapshot.backlog.children(task.id)), 'subtask')}", Tone.ACCENT
    if task.warnings:
        yield f"{count(len(task.warnings), 'warning')} about its file", Tone.WARN


def _agent(claim: "Claim") -> Iterator[Span]:
    text, tone = state_span(claim)
    is_yours = claim.phase in ("plan to approve", "to review")
    if is_yours and tone is Tone.WARN:
        text, tone = "waiting", Tone.MUTED  # The phase says what for.
    yield _STATE_WORDS.get(text) or f"{claim.agent or 'agent'} {text}", tone
    yield shorten(claim.reason, _LONGEST_REASON, placeholder="…"), Tone.MUTED
    yield claim.phase, Tone.WARN if is_yours else Tone.MUTED
