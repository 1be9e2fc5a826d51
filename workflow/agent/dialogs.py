"""Reading a dialog in an agent's pane: whether there is one, what it asks, and which keys choose an answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...store.state.questions import AgentQuestion

_MENU = re.compile(
    r"^[\s│┃]*[❯›>●]\s*\d\.\s+\S.*\n(?:.*\n){0,4}?[\s│┃]*\d\.\s+\S"  # A numbered menu with a cursor in it.
    r"|^[\s│┃]*(?:[❯›] (?:yes|no)\b.*\n[\s│┃]*(?:yes|no)\b|(?:yes|no)\b.*\n[\s│┃]*[❯›] (?:yes|no)\b)"
    r"|[\[(]y(?:es)?/no?[\])]\W*\Z"
    r"|^[\s│]*(?:do you want to|would you like to|do you trust|allow) .*\?[\s│]*(?:\n.*){0,1}\Z",
    re.I | re.M,
)
# A dialog names its keys at its foot. Higher up, the same words are only something that the agent said.
_KEYS = re.compile(
    r"\benter (?:to )?(?:confirm|select|submit|continue)\b|\besc (?:to )?(?:decline|dismiss)\b"
    r"|allow once +allow always|waiting for user confirmation",
    re.I,
)
_NUMBERED = re.compile(r"[❯›>●]?\s*(\d)\.\s+(\S.*)")
_YES_OR_NO = re.compile(r"([❯›] )?((?:yes|no)\b.*)", re.I)
_TYPED = re.compile(r"[\[(](y(?:es)?)/(no?)[\])]\W*\Z", re.I)
_TOP = re.compile(r"╭?─{8}|[›❯] ")  # A frame, or the last message to the agent.
_OPENING = re.compile(r"do you|would you|allow", re.I)
_WAITS_FOR_THE_MODEL = re.compile(r"keep trying|wait for limit to reset", re.I)
_DIALOG_ROWS, _CONTEXT_ROWS = 14, 12


@dataclass(frozen=True, slots=True)
class PaneDialog:
    question: AgentQuestion
    keys: tuple[tuple[str, ...], ...] = ()  # For each choice of a menu, the tmux keys that choose it.

    @property
    def is_about_a_limit(self) -> bool:
        return any(map(_WAITS_FOR_THE_MODEL.search, self.question.choices))


def shows_dialog(tail: Sequence[str]) -> bool:
    rows = [row[:200] for row in tail[-_DIALOG_ROWS:]]
    return bool(_MENU.search("\n".join(rows)) or _KEYS.search("\n".join(rows[-4:])))


def read_dialog(tail: Sequence[str], at: float) -> PaneDialog:
    """Read the dialog with which these rows end. Where its choices cannot be told, it has none."""
    rows = [bare for row in tail if (bare := row[:500].strip(" \xa0│┃"))]
    first, menu = _numbered_menu(rows) or _plain_menu(rows) or (len(rows), {})
    above = rows[max(0, first - _CONTEXT_ROWS) : first]
    top = max((number for number, row in enumerate(above[:-1]) if _TOP.match(row)), default=-1)
    said = [row for row in above[top + 1 :] if re.search(r"\w", row)]
    asks = [row for row in said if "?" in row and not _KEYS.search(row)] or said[:1]
    text = _first_column([*asks, *filter(_OPENING.match, asks)][-1]) if asks else "Its pane shows a dialog."
    typed = _TYPED.search(rows[-1]) if rows and not menu else None
    choices = tuple(word.lower() for word in typed.groups()) if typed else tuple(menu)
    return PaneDialog(AgentQuestion(text, choices, at, dialog=True, screen=tuple(said)), tuple(menu.values()))


_Menu = tuple[int, dict[str, tuple[str, ...]]]  # Its first row, and the keys for each choice.


def _numbered_menu(rows: list[str]) -> _Menu | None:
    items = [(number, match) for number, row in enumerate(rows) if (match := _NUMBERED.fullmatch(row))]
    first = max((number for number, match in items if match[1] == "1"), default=None)
    if first is None or items[-1][0] < len(rows) - _DIALOG_ROWS or _TYPED.search(rows[-1]):
        return None
    return first, {_first_column(match[2]): (match[1],) for number, match in items if number >= first}


def _plain_menu(rows: list[str]) -> _Menu | None:
    start = max(0, len(rows) - _DIALOG_ROWS)
    items = [(number, match) for number, row in enumerate(rows[start:], start) if (match := _YES_OR_NO.fullmatch(row))]
    cursor = next((number for number, match in reversed(items) if match[1]), None)
    near = [(number - cursor, match[2]) for number, match in items if cursor is not None and abs(number - cursor) < 2]
    if cursor is None or len(near) < 2:
        return None
    return cursor + near[0][0], {label: (*["Down"] * step, *["Up"] * -step, "Enter") for step, label in near}


def _first_column(row: str) -> str:
    """Drop what stands far to the right, such as a sidebar."""
    return re.split(r"\s{4,}", row)[0]
