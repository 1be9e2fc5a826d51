"""The keys of the code browser."""

from ...widgets.keys import SELECTING, key
from .declare import ScreenKeys

BROWSER = (
    key("enter,n", "task_from_lines", "make a task", "Make a task that cites the selected lines"),
    key("slash", "find_file", "find file", "Look for another file"),
)

KEYS = (ScreenKeys("The code browser", (*BROWSER, *SELECTING)),)
