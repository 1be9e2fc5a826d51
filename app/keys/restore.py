"""The key that brings saved work back."""

from .declare import KeyAction, KeyGroup, Needs

KEYS = (
    KeyAction(
        "U",
        "restore",
        "restore work",
        "Restore work that was saved when a worktree was removed",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "restore.restore_work",
    ),
)
