"""The line in which a filter is typed. The board loads it at its first use, since a text box is slow to load."""

from textual.containers import Horizontal
from textual.widgets import Input, Label


class FilterBar(Horizontal):
    def __init__(self) -> None:
        self.box = Input(placeholder="words, label:ui, type:bug, is:stale, is:conflict", compact=True)
        self.box.cursor_blink = self.box.select_on_focus = False
        super().__init__(Label("filter"), self.box, id="filter")
