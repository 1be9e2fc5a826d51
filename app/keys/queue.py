"""The keys of the queue."""

from ...widgets.keys import key
from .declare import KeyAction, KeyGroup, Needs, ScreenKeys

QUEUE = ScreenKeys(
    "The queue",
    (
        key("s", "run_queue", "start", "Start the runner, or change how many agents it may use"),
        key("S", "stop_queue", "stop", "Stop the runner; its agents go on"),
        key("space", "pause_queue", "pause", "Pause the queue, or let it go on"),
        key("minus,delete", "unqueue", "remove", "Take the task off the queue"),
        key("o", "queue_log", "log", "Read the runner's log"),
    ),
    also=(KeyGroup.TASK, KeyGroup.AGENT, KeyGroup.PROJECT),
)

KEYS = (
    KeyAction("Q", "queue", "queue", "Show the queue", KeyGroup.PROJECT, Needs.NOTHING, "queue.show"),
    KeyAction(
        "plus",
        "enqueue",
        "add to queue",
        "Add the task, or the marked ones, to the queue",
        KeyGroup.TASK,
        Needs.MARKED,
        "queue.add",
    ),
    QUEUE,
)
