"""The words for a claim on the board: what its agent asks, and what its pane shows."""

import re
from collections.abc import Sequence

from ...store.state.questions import AgentQuestion
from ...store.styled_text import Line, Tone, line
from ...store.text import visible_lines

_RULE = re.compile(r"([─━╌▀▄═])\1{11,}")
_GAP = re.compile(r"(?<=\S) {4,}")
_FRAME = re.compile(r"[\s─━╌▀▄═│┃╭╮╰╯╹]*")


def question_lines(question: AgentQuestion) -> list[Line]:
    """Return what was asked, and the choices with the numbers that answer it."""
    rows = question.screen or visible_lines(question.text)
    choices = (line((f"{number} ", Tone.ACCENT), text) for number, text in enumerate(question.choices, 1))
    return [*map(line, rows), *choices]


def _narrowed(row: str, width: int) -> str:
    squeezed = _GAP.sub("   ", row.rstrip("│ ") if row.lstrip().startswith("│") else row)
    too_long = max(0, len(squeezed) - width)
    return _RULE.sub(lambda rule: rule[1] * max(3, len(rule[0]) - too_long), squeezed)


def pane_lines(tail: Sequence[str], width: int) -> list[Line]:
    """Return a pane's rows for a narrower view. Rules and padding shrink, so that only real text has to wrap."""
    lines: list[Line] = []
    for row in tail:
        if len(row) > width:
            row = _narrowed(row, width)
        text = row.lstrip()
        indent = min(len(row) - len(text), 8) if len(row) > width else len(row) - len(text)
        lines.append(line((text, Tone.MUTED if _FRAME.fullmatch(text) else Tone.PLAIN), indent=indent))
    return lines
