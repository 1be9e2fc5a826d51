"""These keys import tasks, undo edits, and show dependencies and finished work."""

from ...widgets.keys import key
from .declare import KeyAction, KeyGroup, Needs, ScreenKeys

FINISHED = ScreenKeys(
    "Finished work",
    (
        key("slash", "search_finished", "search", "Search titles, labels and descriptions"),
        key("b", "bring_back", "bring back", "Make the task Ready again, with its plan"),
    ),
)
KEYS = (
    KeyAction(
        "G", "tree", "dependencies", "Draw its dependencies as a tree", KeyGroup.TASK, Needs.TASK, "backlog.show_tree"
    ),
    KeyAction("u", "undo", "undo", "Undo your last edit", KeyGroup.TASK, Needs.NOTHING, "field_edits.undo"),
    KeyAction(
        "F",
        "finished",
        "finished",
        "Search finished work, and bring a task back",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "backlog.show_finished",
    ),
    KeyAction(
        "I",
        "import",
        "import",
        "Import tasks from Backlog.md or GitHub",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "importing.choose_source",
    ),
    FINISHED,
)
