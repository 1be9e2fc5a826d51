"""These keys make and change tasks."""

from .declare import KeyAction, KeyGroup, Needs

KEYS = (
    KeyAction(
        "o",
        "opt",
        "adopt",
        "Adopt the inferred premise, or opt out of the check",
        KeyGroup.TASK,
        Needs.TASK,
        "premise.opt",
    ),
    KeyAction("e", "edit", "edit", "Edit its file in $EDITOR", KeyGroup.TASK, Needs.FILE, "tasks.edit"),
    KeyAction(
        "ctrl+e", "title", "title", "Change its title", KeyGroup.TASK, Needs.TASK_OR_DRAFT, "field_edits.change_title"
    ),
    KeyAction("S", "status", "status", "Change its status", KeyGroup.TASK, Needs.MARKED, "field_edits.choose_status"),
    KeyAction(
        "P", "priority", "priority", "Change its priority", KeyGroup.TASK, Needs.MARKED, "field_edits.choose_priority"
    ),
    KeyAction("E", "effort", "effort", "Change its effort", KeyGroup.TASK, Needs.MARKED, "field_edits.choose_effort"),
    KeyAction(
        "number_sign", "labels", "labels", "Change its labels", KeyGroup.TASK, Needs.MARKED, "field_edits.change_labels"
    ),
    KeyAction(
        "ctrl+g",
        "dependencies",
        "waits on",
        "Change what it waits on",
        KeyGroup.TASK,
        Needs.TASK_OR_DRAFT,
        "field_edits.change_dependencies",
    ),
    KeyAction(
        "f", "finalize", "finalize", "Give a draft its id", KeyGroup.TASK, Needs.TASK_OR_DRAFT, "tasks.finalize_draft"
    ),
    KeyAction(
        "X", "archive", "archive", "Archive it, merging nothing", KeyGroup.TASK, Needs.MARKED, "tasks.archive_tasks"
    ),
    KeyAction("n", "new", "new", "Make a task", KeyGroup.PROJECT, Needs.NOTHING, "tasks.new"),
    KeyAction(
        "b",
        "browse",
        "browse code",
        "Browse the code, and make a task from some lines",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "tasks.browse",
    ),
)
