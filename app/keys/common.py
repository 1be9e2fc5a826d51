"""The keys that all pages share, and those that dialogs share."""

from ...widgets.keys import key
from .declare import KeyAction, KeyGroup, Needs, ScreenKeys

_HELP = KeyAction(
    "question_mark,f1", "help", "help", "Show the keys", KeyGroup.EVERYWHERE, Needs.NOTHING, "reading.show_help"
)
HELP = _HELP.binding
BACK = key("escape,q", "back", "back", "Go back")
NEXT_PART = key("tab", "next_part", "switch", "Go to the next part of the screen")
PALETTE = key("ctrl+p", "command_palette", "palette", "Find a command by name", action="palette")
LEAVE = key("ctrl+q,ctrl+c", "leave", "quit", "Quit from any screen", after_text=True)
DIALOG = (
    key("escape", "cancel", "cancel", "Close the dialog, changing nothing", after_text=True),
    key("pagedown", "read_on", "scroll", "Scroll the dialog's text down"),
    key("pageup", "read_back", "scroll up", "Scroll the dialog's text up"),
)
TICK = key("space", "tick", "tick", "Tick or untick the file")
FORM = (
    key("ctrl+s", "save", "create", "Create the task", after_text=True),
    key("ctrl+r", "save_draft", "save as a draft", "Keep it as a draft, with no id yet", after_text=True),
)
MESSAGE = (
    key("enter,ctrl+s", "finish_text", "done", "Finish the message", after_text=True),
    key("ctrl+j,shift+enter", "new_line", "new line", "Start a new line in the message", after_text=True),
)

KEYS = (_HELP, ScreenKeys("Dialogs", (*DIALOG, TICK, *FORM, *MESSAGE), is_dialog=True))
