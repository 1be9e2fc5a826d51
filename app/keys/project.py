"""The keys that act on the project as a whole, and on its locks."""

from .declare import KeyAction, KeyGroup, Needs

_PROJECT, _TASK = (KeyGroup.PROJECT, Needs.NOTHING), (KeyGroup.TASK, Needs.TASK)

KEYS = (
    KeyAction(
        "exclamation_mark",
        "doctor",
        "doctor",
        "Report on git, tmux, agents, settings and problem files",
        *_PROJECT,
        "project.show_doctor",
    ),
    KeyAction(
        "", "init", "init", "Set the repository up; nothing that is there is changed", *_PROJECT, "project.set_up"
    ),
    KeyAction("", "locks", "locks", "List the locks, and who holds them", *_PROJECT, "locks.show_all"),
    KeyAction("", "lock", "lock", "Lock it without picking it, so that nobody else does", *_TASK, "locks.lock"),
    KeyAction("", "unlock", "unlock", "Release its lock", *_TASK, "locks.unlock"),
    KeyAction(
        "",
        "record_conclusion",
        "conclude",
        "Record a conclusion, with the files that it rests on",
        *_PROJECT,
        "project.record_conclusion",
    ),
    KeyAction("s", "sync", "sync", "Exchange task data with origin", *_PROJECT, "project.synchronize"),
    KeyAction(
        "r",
        "refresh",
        "refresh",
        "Read everything again, and offer to finish anything interrupted",
        *_PROJECT,
        "project.refresh",
    ),
    KeyAction(
        "ctrl+t",
        "theme",
        "theme",
        "Switch between the dark and the light theme",
        *_PROJECT,
        "project.switch_theme",
    ),
)
