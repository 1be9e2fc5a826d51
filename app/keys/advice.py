"""The keys that say who edits a file, and that try the notification command."""

from .declare import KeyAction, KeyGroup, Needs

KEYS = (
    KeyAction(
        "W",
        "who",
        "who edits",
        "Show which tasks in flight edit a file or a folder",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "advice.show_editors",
    ),
    KeyAction(
        "",
        "try_notify",
        "try notifying",
        "Confirm notify_command and run it once",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "advice.try_notifying",
    ),
)
