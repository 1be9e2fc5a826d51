"""These keys open the triage screen, and work on it."""

from ...widgets.keys import key
from .declare import KeyAction, KeyGroup, Needs, ScreenKeys

TRIAGE = ScreenKeys(
    "Triage",
    (
        key("y", "keep_valid", "valid", "It is still valid: opt it in at the commit shown"),
        key("p", "postpone_stale", "postpone", "Postpone it"),
        key("x", "close_obsolete", "close", "Close it as obsolete, with the reason"),
        key("z,space", "mark_stale", "mark", "Mark the task, or unmark it; a decision then applies to all marked"),
        key("Z", "mark_alike", "mark alike", "Mark every task that the same commit made stale; with marks, clear them"),
        key("a", "audit_stale", "audit", "Have an agent read it against the code, changing nothing"),
        key("w", "review_rewrite", "rewrite", "Read the rewrite that the agent proposed, and accept or reject it"),
        key("v", "show_sound", "show all", "Show every waiting task, or only the stale ones again"),
    ),
    also=(KeyGroup.TASK,),
)
KEYS = (
    KeyAction("T", "triage", "triage", "Go through the stale tasks", KeyGroup.PROJECT, Needs.NOTHING, "triage.show"),
    TRIAGE,
)
