"""Every key of the app. The key bars, help, the palette and the key map all come from here.

Each feature declares its keys as `KEYS` in a file of its own in this folder; `declare` has the parts to do it with.
These files load before the first frame, so they import no workflow.
"""

from .common import BACK, DIALOG, FORM, HELP, LEAVE, NEXT_PART, PALETTE, TICK
from .names import KeyNames
from .table import ACTIONS, AGENT, BOARD, BY_ID, GROUPS, PROJECT, TASK, screen_bindings

__all__ = [
    "ACTIONS",
    "AGENT",
    "BACK",
    "BOARD",
    "BY_ID",
    "DIALOG",
    "FORM",
    "GROUPS",
    "HELP",
    "LEAVE",
    "NEXT_PART",
    "PALETTE",
    "PROJECT",
    "TASK",
    "TICK",
    "KeyNames",
    "screen_bindings",
]
