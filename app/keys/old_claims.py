"""The key that releases old claims."""

from .declare import KeyAction, KeyGroup, Needs

KEYS = (
    KeyAction(
        "O",
        "release_old",
        "old claims",
        "Release the claims that are over 14 days old, and keep their work",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "old_claims.release",
    ),
)
