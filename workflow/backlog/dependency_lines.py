"""This module draws a dependency tree as lines of text."""

from collections.abc import Sequence

from ...store.styled_text import Line, Span, Tone, heading, line
from .dependencies import DependencyTree, LinkState, TreeRow

_DEEPEST_DRAWN = 16  # Deeper rows are not indented further, so that a long chain stays on the screen.
_WITHOUT_A_TASK = {
    LinkState.OPEN: ("is in another project, and is not known to be done", Tone.WARN),
    LinkState.SATISFIED: ("is in another project, and is done", Tone.MUTED),
    LinkState.UNREADABLE: ("cannot be read", Tone.BAD),
    LinkState.MISSING: ("is not a live task, so it does not block", Tone.MUTED),
}


def tree_lines(tree: DependencyTree) -> list[Line]:
    """Return a heading and a tree for each direction in which the task has neighbours."""
    sides = {"Waits on": tree.waits_on, "Waiting on it": tree.waiting}
    return [each for title, rows in sides.items() if rows for each in (*heading(title), *_drawn(rows))]


def _drawn(rows: Sequence[TreeRow]) -> list[Line]:
    lines: list[Line] = []
    rails: list[str] = []
    for row in rows:
        del rails[row.depth - 1 :]
        depth = f"({row.depth}) " if row.depth > _DEEPEST_DRAWN else ""
        stem = "".join(rails[: _DEEPEST_DRAWN - 1]) + ("└─ " if row.last else "├─ ") + depth
        target = None if row.state is LinkState.ARCHIVED else row.task
        lines.append(line((stem, Tone.MUTED), *_spans(row), indent=2, target=target))
        rails.append("   " if row.last else "│  ")
    return lines


def _spans(row: TreeRow) -> list[Span]:
    is_open = row.state is LinkState.OPEN
    spans: list[Span] = [(f"t{row.id} ", Tone.ACCENT if is_open else Tone.MUTED)]
    if row.task is None:
        return [*spans, _WITHOUT_A_TASK[row.state]]
    status = "archived" if row.state is LinkState.ARCHIVED else row.task.status
    spans += [(row.task.title, Tone.PLAIN if is_open else Tone.MUTED), (f" · {status}", Tone.MUTED)]
    if not is_open:
        spans.append((" ✓", Tone.GOOD))
    if row.cycle:
        spans.append((f" · {row.cycle}", Tone.BAD))
    elif row.repeated:
        spans.append((" · see above", Tone.MUTED))
    return spans
