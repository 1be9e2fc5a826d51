"""The keys that move. Every binding has an id for the key map, and a tooltip for help and the palette."""

from textual.binding import Binding, BindingType


def key(keys: str, id: str, label: str, tooltip: str, *, action: str = "", after_text: bool = False) -> Binding:
    """Return a binding whose action has the id's name, unless another is given.

    It has priority, so it acts before the next key is read, and keys typed ahead reach the box that it opens.
    One that comes `after_text` waits its turn behind the letters on their way to a box.
    """
    return Binding(keys, action or id, label, priority=not after_text, tooltip=tooltip, id=id)


VERTICAL = (
    key("up,k", "go_up", "up", "Go up"),
    key("down,j", "go_down", "down", "Go down"),
    key("pageup,ctrl+u", "go_page_up", "page up", "Go up a page"),
    key("pagedown,ctrl+d", "go_page_down", "page down", "Go down a page"),
    key("home", "go_first", "first", "Go to the top"),
    key("end", "go_last", "last", "Go to the end"),
)
SIDEWAYS = (
    key("left,h", "go_left", "left", "Go left"),
    key("right,l", "go_right", "right", "Go right"),
)
OPEN = key("enter", "open", "open", "Open the row under the cursor")
SELECTING = (
    key("space,v", "mark_lines", "select lines", "Start or drop a selection of lines"),
    key("shift+down", "extend_down", "extend", "Extend the selection down"),
    key("shift+up", "extend_up", "extend", "Extend the selection up"),
)


def bindings(*listed: Binding) -> list[BindingType]:
    return [*listed]
