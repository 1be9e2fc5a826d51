"""The keys that the board screen handles itself."""

from ...widgets.keys import key
from .declare import KeyGroup, ScreenKeys

BOARD_KEYS = ScreenKeys(
    KeyGroup.BOARD,
    (
        key("slash", "filter", "filter", "Filter the cards"),
        key("tab", "panels", "panels", "Go through the panels beside the lanes, and back"),
        key("v", "view", "view", "Switch between status lanes and the project's own columns"),
        key("space", "fold", "fold", "Fold or unfold a parent's children"),
        key("z", "mark", "mark", "Mark the card, or unmark it; a change then applies to all marked cards"),
        key("Z", "clear_marks", "clear marks", "Clear the marks; with none, mark every card in the lane"),
        key("shift+left,H", "move_left", "move left", "Move the card to the column or status before"),
        key("shift+right,L", "move_right", "move right", "Move the card to the column or status after"),
        key("shift+up,K", "move_up", "move up", "Move the card up; in status lanes, raise its priority"),
        key("shift+down,J", "move_down", "move down", "Move the card down; in status lanes, lower its priority"),
        key("escape", "clear", "back", "Leave the panels, or clear the filter", after_text=True),
        key("q", "quit", "quit", "Quit, leaving agents running", action="app.quit"),
    ),
    also=(KeyGroup.BOARD, KeyGroup.TASK, KeyGroup.AGENT, KeyGroup.PROJECT),
)

KEYS = (BOARD_KEYS,)
