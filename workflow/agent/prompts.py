"""Typing into an agent's prompt, and making sure that what was typed is submitted."""

import time
from collections.abc import Callable
from enum import Enum, auto

from ...store.text import visible, visible_lines
from ..tmux import Pane
from .dialogs import shows_dialog
from .presets.interface import Program

_POLL_SECONDS = 0.1
_SETTLE_SECONDS = 0.3  # Some programs take an Enter that follows a paste closely for a part of it.
_ENTER_AGAIN_SECONDS = 3
_ANSWER_SECONDS = 30
_SHORT_MESSAGE = 500
_LOOKS = 4


class Prompt(Enum):
    """What stands where the user would type."""

    EMPTY = auto()
    DRAFT = auto()
    DIALOG = auto()
    UNKNOWN = auto()  # The program is starting, or shows a screen that its preset does not know.


def prompt_of(pane: Pane, program: Program) -> Prompt:
    screen = pane.server.screen(pane.id)
    box = program.prompt_box(screen.rows)
    if box is None:
        return Prompt.DIALOG if shows_dialog([row for row in screen.rows if row]) else Prompt.UNKNOWN
    if screen.cursor_row not in box.rows:
        return Prompt.DRAFT if box.draft else Prompt.DIALOG  # A dialog may leave the prompt in view.
    return Prompt.DRAFT if box.draft else Prompt.EMPTY


def settled_prompt(pane: Pane, program: Program) -> Prompt:
    """Return what the pane shows, looking again if that is no empty prompt: a capture may fall inside a redraw."""
    for _ in range(_LOOKS - 1):
        if prompt_of(pane, program) is Prompt.EMPTY:
            return Prompt.EMPTY
        time.sleep(_POLL_SECONDS)
    return prompt_of(pane, program)


def submit(pane: Pane, program: Program, text: str) -> bool:
    """Paste `text` into the prompt and submit it."""
    lead = [program.paste_lead] if program.paste_lead and ("\n" in text or len(text) > _SHORT_MESSAGE) else []
    for part in (*lead, text):
        paste_lines(pane, part)
        if not _comes_true(lambda: prompt_of(pane, program) is Prompt.DRAFT, _ANSWER_SECONDS):
            return False
    time.sleep(_SETTLE_SECONDS)
    return submit_draft(pane, program)


def submit_draft(pane: Pane, program: Program) -> bool:
    """Press Enter for as long as the prompt is seen to hold text, and say whether that cleared it."""

    def stays_clear() -> bool:
        """One look is not enough, since a capture may fall inside a redraw."""
        return not _comes_true(lambda: prompt_of(pane, program) is Prompt.DRAFT, _SETTLE_SECONDS)

    deadline, pressed = time.monotonic() + _ANSWER_SECONDS, False
    while not stays_clear():
        if time.monotonic() > deadline:
            return False
        pane.server.press(pane.id, "Enter")
        pressed = True
        if _comes_true(stays_clear, _ENTER_AGAIN_SECONDS):
            break
    return pressed


def paste_lines(pane: Pane, text: str) -> None:
    """Paste with the line breaks kept. Other control bytes would be key presses, so they go as pictures."""
    # The last space closes the menu that a final @name or /word opens, which would take the Enter for itself.
    pane.server.paste(pane.id, "\n".join(visible_lines(text)) + " ")


def type_line(pane: Pane, text: str) -> None:
    """Type to a program whose prompt is unknown. A line break might submit half the text, so it goes as a picture."""
    if text:
        pane.server.paste(pane.id, visible(text))
        time.sleep(0.15)
    pane.server.press(pane.id, "Enter")


def _comes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True
