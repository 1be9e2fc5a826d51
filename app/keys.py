"""Every key of the app. The key bars, help, the palette and the key map all come from these tables."""

from collections.abc import Mapping
from itertools import combinations

from textual.binding import Binding
from textual.keys import REPLACED_KEYS, Keys, format_key, key_to_character

from ..widgets.keys import OPEN, SELECTING, SIDEWAYS, VERTICAL, key


def _act(keys: str, id: str, label: str, tooltip: str) -> Binding:
    """A key that runs the function of that name in `actions`."""
    return key(keys, id, label, tooltip, action=f"act('{id}')")


PROJECT = (
    _act("i", "flight", "in flight", "Show what is in flight"),
    _act("w", "waiting", "next waiting", "Go to the next agent that needs you"),
    _act("n", "new", "new", "Make a task"),
    _act("b", "browse", "browse code", "Browse the code, and make a task from some lines"),
    _act("N", "suggest", "what next", "Suggest tasks to start that have no known conflict"),
    _act("c", "conclusions", "conclusions", "Show the standing conclusions"),
    _act("s", "sync", "sync", "Exchange task data with origin"),
    _act("r", "refresh", "refresh", "Read everything again, and offer to finish anything interrupted"),
    _act("M", "messages", "messages", "Show the messages so far"),
    _act("ctrl+t", "theme", "theme", "Switch between the dark and the light theme"),
)
TASK = (
    _act("p", "pick", "pick", "Pick the task: check it, claim it, and start an agent"),
    _act("A", "assess", "assess", "Grade how near each task in flight is to it"),
    _act("o", "opt", "adopt", "Adopt the inferred premise, or opt out of the check"),
    _act("e", "edit", "edit", "Edit its file in $EDITOR"),
    _act("S", "status", "status", "Change its status"),
    _act("P", "priority", "priority", "Change its priority"),
    _act("E", "effort", "effort", "Change its effort"),
    _act("number_sign", "labels", "labels", "Change its labels"),
    _act("f", "finalize", "finalize", "Give a draft its id"),
    _act("X", "archive", "archive", "Archive it, merging nothing"),
)
AGENT = (
    _act("g", "jump", "go to agent", "Jump to its agent's pane"),
    _act("a", "approve", "plan", "Read its plan, and approve it or ask for changes"),
    _act("t", "send", "tell", "Send its agent a line"),
    _act("d", "diff", "diff", "Show all that it has changed"),
    _act("m", "land", "land", "Land it: test, merge and archive"),
    _act("x", "abort", "abort", "Abort it: stop the agent, and make it Ready again"),
    _act("R", "restart", "restart", "Start its agent again"),
)
BOARD = (
    _act("enter", "details", "details", "Show its description, plan, relatives and conclusions"),
    key("slash", "filter", "filter", "Filter the cards"),
    key("tab", "panels", "panels", "Go to the Premise panel, the Admission panel, and back"),
    key("v", "view", "view", "Switch between status lanes and the project's own columns"),
    key("space", "fold", "fold", "Fold or unfold a parent's children"),
    key("shift+left,H", "move_left", "move left", "Move the card to the column or status before"),
    key("shift+right,L", "move_right", "move right", "Move the card to the column or status after"),
    key("shift+up,K", "move_up", "move up", "Move the card up; in status lanes, raise its priority"),
    key("shift+down,J", "move_down", "move down", "Move the card down; in status lanes, lower its priority"),
    key("escape", "clear", "back", "Leave the panels, or clear the filter", after_text=True),
    key("q", "quit", "quit", "Quit, leaving agents running", action="app.quit"),
)
HELP = key("question_mark,f1", "help", "help", "Show the keys", action="act('help')")
BACK = key("escape,q", "back", "back", "Go back")
NEXT_PART = key("tab", "next_part", "switch", "Go to the next part of the screen")
PALETTE = key("ctrl+p", "command_palette", "palette", "Find a command by name")
LEAVE = key("ctrl+q,ctrl+c", "leave", "quit", "Quit from any screen", after_text=True)
BROWSER = (
    key("enter,n", "task_from_lines", "make a task", "Make a task that cites the selected lines"),
    key("slash", "find_file", "find file", "Look for another file"),
)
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

GROUPS = {
    "The board": BOARD,
    "The selected task": TASK,
    "Its agent": AGENT,
    "The project": PROJECT,
    "Everywhere": (*VERTICAL, *SIDEWAYS, OPEN, NEXT_PART, BACK, PALETTE, HELP, LEAVE),
    "The code browser": (*BROWSER, *SELECTING),
    "Dialogs": (*DIALOG, TICK, *FORM),
}
BY_ID = {binding.id or "": binding for group in GROUPS.values() for binding in group}
_WRITTEN = {"enter": "enter", "escape": "esc", "pagedown": "pgdn", "pageup": "pgup", "tab": "tab", "space": "space"}
_ON_A_PAGE = (*VERTICAL, *SIDEWAYS, OPEN, PALETTE, HELP, LEAVE)
_ON_ONE_SCREEN = (
    (*_ON_A_PAGE, *BOARD, *TASK, *AGENT, *PROJECT),
    (*_ON_A_PAGE, BACK, NEXT_PART, *TASK, *AGENT, *PROJECT),
    (*_ON_A_PAGE, BACK, NEXT_PART, *BROWSER, *SELECTING),
    (*VERTICAL, OPEN, NEXT_PART, LEAVE, *DIALOG, TICK, *FORM),
)


def _character(name: str) -> str | None:
    return name if len(name) == 1 else key_to_character(REPLACED_KEYS.get(name, name))


def _is_a_key(name: str) -> bool:
    *held, last = name.strip().split("+") if len(name.strip()) > 1 else [name.strip()]
    named = last in set(Keys) or _character(last) is not None
    return named and set(held) <= {"ctrl", "shift", "alt", "meta", "super", "hyper"}


class KeyNames:
    """The keys as the user has mapped them."""

    def __init__(self, keymap: Mapping[str, str]) -> None:
        self.keymap = {id: keys for id, keys in keymap.items() if id in BY_ID and keys}
        self.mistakes = [f"maps {id}, which is not a key's id" for id in sorted(keymap.keys() - BY_ID.keys())]
        for id in list(self.keymap):
            if unknown := [name for name in self._keys(id) if not _is_a_key(name)]:
                self.mistakes.append(f"maps {id} to {unknown[0]}, which is not the name of a key")
                del self.keymap[id]
        self.mistakes += self._clashes()

    def _clashes(self) -> list[str]:
        def pressed(keys: str) -> set[str]:
            return {_character(name) or name for name in map(str.strip, keys.split(","))}

        found: list[str] = []
        for one, other in (pair for together in _ON_ONE_SCREEN for pair in combinations(together, 2)):
            ids = one.id or "", other.id or ""
            if self.keymap.keys() & ids and not pressed(one.key) & pressed(other.key):
                shared = pressed(self.keymap.get(ids[0], one.key)) & pressed(self.keymap.get(ids[1], other.key))
                found += (f"gives {name} to both {ids[0]} and {ids[1]}" for name in sorted(shared))
        return list(dict.fromkeys(found))

    def _keys(self, id: str) -> list[str]:
        return (self.keymap.get(id) or BY_ID[id].key).split(",")

    def written(self, id: str, most: int = 1) -> str:
        parts = (name.rpartition("+") for name in self._keys(id)[:most])
        return " ".join(held + plus + (_WRITTEN.get(last) or format_key(last)) for held, plus, last in parts)

    def for_bar(self, id: str, label: str = "") -> tuple[str, str, str]:
        return self._keys(id)[0], self.written(id), label or BY_ID[id].description
