"""The table of claims, as lines."""

import time

from rich.cells import set_cell_size

from ..store.clock import span
from ..store.styled_text import Line, Span, Tone, line
from ..workflow.agent.panes import Claim
from ..workflow.kanban.cards import card_of, state_span
from ..workflow.kanban.needs import need_of
from ..workflow.live.state import ALERTS, LiveState
from .paint import fit, width_of

_HEADS = ("task", "title", "state", "warning", "phase", "agent", "cost", "tokens", "age", "holder")
_TITLE = 1
_LEAST_TITLE = 22
_GAP = "  "


def _cells(state: LiveState, claim: Claim) -> list[Span]:
    """Return a claim's cells. The state and the warning are in the words of its card."""
    age, usage, need = time.time() - (claim.since or 0), claim.usage, need_of(state, claim.task)
    alerts = [row[0] for row in card_of(state, claim.task).rows if row[0][1] in ALERTS][need is not None :]
    return [
        (f"t{claim.task}", Tone.ACCENT),
        (claim.title, Tone.PLAIN),
        (need.says, need.tone) if need else state_span(claim),
        next(((text.removeprefix("● "), tone) for text, tone in alerts), ("", Tone.WARN)),
        ("" if need and need.says == claim.phase else claim.phase, Tone.MUTED),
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

    while len(widths) > 4 and room_for_title() < min(_LEAST_TITLE, widths.get(_TITLE, 0)):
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
