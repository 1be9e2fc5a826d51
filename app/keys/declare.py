"""The parts with which a feature declares its keys."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from textual.binding import Binding

from ...widgets.keys import key


class KeyGroup(StrEnum):
    """A heading on the help page. It also decides on which screens an action works."""

    BOARD = "The board"
    TASK = "The selected task"
    AGENT = "Its agent"
    PROJECT = "The project"
    EVERYWHERE = "Everywhere"


class Needs(Enum):
    """What an action's function is given after the controller. Without it, the user is told why nothing happens."""

    NOTHING = auto()
    TASK = auto()  # The selected task, which has an id.
    TASK_OR_DRAFT = auto()
    MARKED = auto()  # A list of the marked tasks and drafts; with no marks, of the selected one.
    FILE = auto()  # The path of the selected card's file, even if it cannot be read.


@dataclass(frozen=True, slots=True)
class KeyAction:
    """A key that runs a function in app/actions/. With no `keys`, it is in the palette only, until it is mapped."""

    keys: str
    id: str
    label: str  # For the key bar.
    tooltip: str  # For help and the palette.
    group: KeyGroup
    needs: Needs
    function: str  # Such as "agents.pick_task". It is imported after the first frame.

    @property
    def binding(self) -> Binding:
        return key(self.keys or unbound(self.id), self.id, self.label, self.tooltip, action=f"act('{self.id}')")


@dataclass(frozen=True, slots=True)
class ScreenKeys:
    """The keys that one screen handles itself, each in its method `action_ID`."""

    title: str  # Its heading on the help page.
    keys: tuple[Binding, ...]
    also: tuple[KeyGroup, ...] = ()  # The actions that work there too, unless one of `keys` takes their key.
    is_dialog: bool = False


def unbound(id: str) -> str:
    """Return a key name that no terminal sends, since Textual can remap only a binding that has a key."""
    return f"unbound_{id}"
