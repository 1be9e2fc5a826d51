"""The keys that open a page to read."""

from .declare import KeyAction, KeyGroup, Needs

KEYS = (
    KeyAction(
        "enter",
        "details",
        "details",
        "Show its description, plan, relatives and conclusions",
        KeyGroup.BOARD,
        Needs.TASK_OR_DRAFT,
        "reading.show_details",
    ),
    KeyAction(
        "A",
        "assess",
        "assess",
        "Grade how near each task in flight is to it",
        KeyGroup.TASK,
        Needs.TASK,
        "reading.assessment",
    ),
    KeyAction("d", "diff", "diff", "Show all that it has changed", KeyGroup.AGENT, Needs.TASK, "reading.diff"),
    KeyAction(
        "N",
        "suggest",
        "what next",
        "Suggest tasks to start that have no known conflict",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "reading.suggestions",
    ),
    KeyAction(
        "c",
        "conclusions",
        "conclusions",
        "Show the standing conclusions",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "reading.all_conclusions",
    ),
    KeyAction(
        "M",
        "messages",
        "messages",
        "Show the messages so far",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "reading.show_messages",
    ),
)
