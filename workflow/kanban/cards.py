"""What a card says."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...store.formats.backlog import Entry
from ...store.formats.task import Level, Problem, Status, Task
from ...store.styled_text import Span, Tone, task_names
from ...store.text import count
from ..live.state import LiveState
from .lanes import View

if TYPE_CHECKING:
    from ..agent.panes import Claim

NOT_CHECKED: Span = ("not checked yet", Tone.MUTED)
_PRIORITIES = {Level.HIGH: ("high", Tone.STRONG), Level.MEDIUM: ("med", Tone.MUTED), Level.LOW: ("low", Tone.MUTED)}


@dataclass(frozen=True, slots=True)
class Card:
    name: Span
    title: str
    rows: tuple[tuple[Span, ...], ...]  # Each row is a few facts.


def card_of(state: LiveState, entry: Entry, view: View, folded: Collection[str] = ()) -> Card:
    if isinstance(entry, Problem):
        return Card(("!", Tone.BAD), entry.title, (((f"line {entry.line}: {entry.cause}", Tone.BAD),),))
    if not entry.id:
        return Card(("draft", Tone.MUTED), entry.title, ((_PRIORITIES[entry.priority], ("no id yet", Tone.MUTED)),))
    badge = state.badge(entry)
    checks = (badge.premise, badge.admission) if badge else (NOT_CHECKED,)
    if badge and entry.status is Status.IMPLEMENTING:
        checks = (badge.admission,)  # Its premise is no longer checked, and "skipped" would read as a step left out.
    rows = (_situation(state, entry, view, folded), (_PRIORITIES[entry.priority], *checks))
    return Card((f"t{entry.id}", Tone.ACCENT), entry.title, tuple(filter(None, rows)))


def state_span(claim: "Claim") -> Span:
    tone = {"working": Tone.GOOD, "needs you": Tone.WARN, "idle": Tone.PLAIN, "crashed": Tone.BAD}
    return claim.state_text, Tone.BAD if claim.exit_code else tone.get(claim.state, Tone.MUTED)


def _situation(state: LiveState, task: Task, view: View, folded: Collection[str]) -> tuple[Span, ...]:
    snapshot = state.snapshot
    facts: list[Span] = []
    if task.id in snapshot.in_flight:
        if claim := state.claims.get(task.id):
            phase = claim.phase, Tone.WARN if claim.needs_you else Tone.MUTED
            facts += [state_span(claim), phase, (claim.agent, Tone.MUTED)]
        else:
            facts.append(("in flight", Tone.MUTED))
    elif task.status is not Status.READY:
        if view is View.COLUMNS or task.status is Status.FOLDED:
            facts.append((task.status.lower(), Tone.MUTED))
    elif task.plan_approved_at:
        facts.append(("plan approved", Tone.MUTED))
    if waits := snapshot.backlog.waits_on(task):
        facts.append((f"waits on {task_names(waits, 2)}", Tone.WARN))
    if task.id in folded:
        facts.append((f"▸ {count(len(snapshot.backlog.children(task.id)), 'subtask')}", Tone.ACCENT))
    if task.warnings:
        facts.append((count(len(task.warnings), "warning"), Tone.WARN))
    return tuple(fact for fact in facts if fact[0])
