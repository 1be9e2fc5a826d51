"""What a card says."""

import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from textwrap import shorten
from typing import TYPE_CHECKING

from ...store.clock import span
from ...store.formats.task import Level, Problem, Status, Task
from ...store.state.runs import Phase
from ...store.styled_text import Span, Tone, task_names
from ...store.text import count
from ..live.state import ALERTS, NOT_CHECKED, LiveState, Mark
from .needs import need_of

if TYPE_CHECKING:
    from ...checks.redundancy.result import Redundancy
    from ..agent.panes import Claim

_STATE_TONES = {
    "working": Tone.GOOD,
    "needs you": Tone.WARN,
    "idle": Tone.PLAIN,
    "crashed": Tone.BAD,
    "failed": Tone.BAD,
}
_LONGEST_DETAIL = 60
_STATE_WORDS = {"elsewhere": "on another machine", "no pane": "no agent"}


@dataclass(frozen=True, slots=True)
class Card:
    name: Span
    title: str
    rows: tuple[tuple[Span, ...], ...]  # Each row is a few facts.
    is_checked: bool = True  # Otherwise the card has a mark, so that its silence does not read as an all-clear.


def card_of(state: LiveState, key: str, folded: Collection[str] = ()) -> Card:
    """Return a card's text. Ordinary facts share a row, and each that needs attention has a marked row of its own."""
    entry, name = state.snapshot.backlog.entry(key), (f"t{key}", Tone.ACCENT)
    if isinstance(entry, Problem):
        return Card(("", Tone.MUTED), entry.title, _rows([("cannot be read", Tone.BAD)]))
    if entry is None and key in state.snapshot.in_flight:
        return Card(name, "has no task file here", _rows(_in_flight(state, key)))
    if entry is None:
        landed = state.landed.get(key)
        age = time.time() - (landed.finished_at or 0) if landed else 0
        when = f"{span(age)} ago" if age >= 60 else "just now"
        record = landed.record if landed else None
        facts = [
            (when, Tone.MUTED),
            (f"+{record.added} -{record.removed}" if record and record.commits else "", Tone.MUTED),
        ]
        return Card((name[0], Tone.MUTED), landed.task.title if landed else "", _rows(facts))
    if not entry.id:
        return Card(("draft", Tone.MUTED), entry.title, ())
    checks = _checks(state, entry)
    told = (fact for fact in checks if fact != NOT_CHECKED)
    situation = _in_flight(state, key) if key in state.snapshot.in_flight else _waiting(state, entry)
    rows = _rows([*situation, *told, *_relations(state, entry, folded)])
    return Card(name, entry.title, rows, NOT_CHECKED not in checks)


def count_stale(state: LiveState) -> int:
    """Return the number of cards that raise the alert "stale"."""
    marked = (id for id, badge in state.badges.items() if Mark.STALE in badge.marks)
    suspects = {*marked, *(id for id, grade in state.grades.items() if Mark.BROKEN in grade.marks)}
    tasks = filter(None, map(state.snapshot.backlog.tasks.get, suspects))
    return sum(text.startswith("stale") and tone in ALERTS for task in tasks for text, tone in _checks(state, task))


def _rows(facts: Iterable[Span]) -> tuple[tuple[Span, ...], ...]:
    said = {text: tone for text, tone in facts if text}
    alerts = [((f"● {text}", tone),) for text, tone in said.items() if tone in ALERTS]
    return tuple(filter(None, (*alerts, tuple(fact for fact in said.items() if fact[1] not in ALERTS))))


def state_span(claim: "Claim") -> Span:
    if claim.limit:
        return str(claim.limit), Tone.WARN
    return claim.state_text, Tone.BAD if claim.exit_code else _STATE_TONES.get(claim.state, Tone.MUTED)


def _checks(state: LiveState, task: Task) -> tuple[Span, ...]:
    """Return what the checks say that still matters at this stage of the task."""
    if task.status in (Status.DONE, Status.FOLDED):
        return ()
    if (badge := state.badge(task)) is None:
        return (NOT_CHECKED,)
    if task.id in state.snapshot.in_flight:
        return (badge.admission,)
    redundant = _redundancy(found) if (found := state.redundancy(task)) else None
    if task.status is Status.POSTPONED:  # The user has already decided about it.
        return (((redundant or badge.premise)[0], Tone.MUTED),)
    if redundant and found and found.looks_done:  # That its code has changed is then no news.
        return (redundant,)
    return badge.premise, badge.admission, *filter(None, [redundant])


def _redundancy(found: "Redundancy") -> Span | None:
    from ...checks.redundancy.report import label  # The first frame does not wait for the checks to load.

    return label(found)


def _waiting(state: LiveState, task: Task) -> Iterator[Span]:
    if task.status is not Status.READY:
        yield "done, not archived" if task.status is Status.DONE else task.status.lower(), Tone.MUTED
    elif task.priority is not Level.MEDIUM:
        yield task.priority.value, Tone.MUTED
    if task.status is Status.READY and task.plan_approved_at:
        yield "plan approved", Tone.GOOD
    if need := need_of(state, task.id):
        yield need.says, need.tone
    elif task.id in state.notes:
        yield state.notes[task.id]


def _in_flight(state: LiveState, id: str) -> Iterator[Span]:
    claim, need, progress = state.claims.get(id), need_of(state, id), state.progress.get(id)
    if need and claim and claim.question:
        yield f"{need.says}: {shorten(need.detail, _LONGEST_DETAIL, placeholder='…')}", need.tone
    elif need:
        yield need.says, need.tone
        yield shorten(need.detail, _LONGEST_DETAIL, placeholder="…"), Tone.PLAIN
    elif claim and claim.phase.endswith("…"):
        yield claim.phase, Tone.ACCENT
    elif claim:
        text, tone = state_span(claim)
        yield claim.agent, Tone.MUTED
        yield _STATE_WORDS.get(text, text), Tone.MUTED if tone in ALERTS else tone
        yield "" if claim.phase == Phase.IMPLEMENTING else claim.phase, Tone.MUTED
    else:
        yield "in flight", Tone.MUTED
    if progress and progress.alert:
        yield progress.alert
    if id in state.notes:
        yield state.notes[id]


def _relations(state: LiveState, task: Task, folded: Collection[str]) -> Iterator[Span]:
    backlog = state.snapshot.backlog
    if waits := backlog.waits_on(task):
        yield f"waits on {task_names(waits, 2)}", Tone.MUTED
    if task.id in folded:
        yield f"▸ {count(len(backlog.children(task.id)), 'subtask')}", Tone.ACCENT
    if task.warnings:
        yield f"{count(len(task.warnings), 'warning')} in its file", Tone.WARN
