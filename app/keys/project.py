"""The keys that act on the project as a whole."""

from .declare import KeyAction, KeyGroup, Needs

KEYS = (
    KeyAction(
        "s", "sync", "sync", "Exchange task data with origin", KeyGroup.PROJECT, Needs.NOTHING, "project.synchronize"
    ),
    KeyAction(
        "r",
        "refresh",
        "refresh",
        "Read everything again, and offer to finish anything interrupted",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "project.refresh",
    ),
    KeyAction(
        "ctrl+t",
        "theme",
        "theme",
        "Switch between the dark and the light theme",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "project.switch_theme",
    ),
)
