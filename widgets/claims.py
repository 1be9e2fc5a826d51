"""The table of claims, as lines."""

import time

from rich.cells import set_cell_size

from ..store.clock import span
from ..store.styled_text import Line, Span, Tone, line, task_names
from ..workflow.agent.panes import WAITING_PHASES, Claim
from ..workflow.kanban.cards import state_span
from ..workflow.live.state import LiveState
from .paint import fit, width_of

_HEADS = ("task", "title", "state", "phase", "warning", "agent", "cost", "tokens", "age", "holder")
_TITLE = 1
_LEAST_TITLE = 22
_GAP = "  "


def _warning(state: LiveState, task: str) -> Span:
    """Return the worst thing that the radar knows of the task."""
    if (progress := state.progress.get(task)) and progress.alert:
        return progress.alert
    own = [each.seen_from(task) for each in state.collisions if task in (each.one, each.other)]
    if clashes := [each.other for each in own if each.likely_clash]:
        return f"same code as {task_names(clashes, 2)}", Tone.BAD
    return f"same file as {task_names([each.other for each in own], 2)}" if own else "", Tone.WARN


def _cells(state: LiveState, claim: Claim) -> list[Span]:
    age, usage = time.time() - (claim.since or 0), claim.usage
    return [
        (f"t{claim.task}", Tone.ACCENT),
        (claim.title, Tone.PLAIN),
        state_span(claim),
        (claim.phase, Tone.WARN if claim.phase in WAITING_PHASES else Tone.PLAIN),
        _warning(state, claim.task),
        (claim.agent, Tone.MUTED),
        ("" if usage is None or usage.cost is None else f"${usage.cost:.2f}", Tone.MUTED),
        (usage.short_tokens if usage else "", Tone.MUTED),
        ("" if claim.since is None else span(age) if age >= 60 else "now", Tone.MUTED),
        (claim.holder, Tone.MUTED),
    ]


def claim_table(state: LiveState, width: int) -> list[Line]:
    """Return the headings and a line for each claim. Empty columns go, and so do the last where room is short."""
    rows: list[list[Span]] = [[(head, Tone.MUTED) for head in _HEADS]]
    tasks = [task for task in state.snapshot.in_flight if task in state.claims]
    rows += (_cells(state, state.claims[task]) for task in tasks)
    widths = {
        number: max(width_of([cell]) for cell in column)
        for number, column in enumerate(zip(*rows, strict=True))
        if any(text for text, _ in column[1:])
    }

    def room_for_title() -> int:
        return width - sum(cells + len(_GAP) for number, cells in widths.items() if number != _TITLE)

    while len(widths) > 5 and room_for_title() < min(_LEAST_TITLE, widths.get(_TITLE, 0)):
        widths.popitem()
    if _TITLE in widths:
        widths[_TITLE] = max(4, min(widths[_TITLE], room_for_title()))

    def padded(cell: Span, cells: int) -> Span:
        return set_cell_size(fit([cell], cells)[0][0], cells), cell[1]

    return [
        line(
            *[part for number, cells in widths.items() for part in (_GAP, padded(row[number], cells))][1:], target=task
        )
        for row, task in zip(rows, [None, *tasks], strict=True)
    ]
