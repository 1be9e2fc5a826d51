"""What pages and dialogs share."""

from typing import TYPE_CHECKING, TypeVar, cast

from textual.screen import Screen

from ...widgets.bars import KeyBar

if TYPE_CHECKING:
    from ..board import BoardApp

_Answer = TypeVar("_Answer")
_WIDE_FROM, _TALL_FROM = 116, 36


class AppScreen(Screen[_Answer], inherit_bindings=False):
    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.key_bar = KeyBar()
        # Textual's own breakpoints come only after the first paint.
        self.fit_size()

    @property
    def board(self) -> "BoardApp":
        return cast("BoardApp", self.app)  # pyright: ignore[reportUnknownMemberType]

    def fit_size(self) -> None:
        width, height = self.board.size
        self.set_class(width < _WIDE_FROM, "-narrow")
        self.set_class(height >= _TALL_FROM, "-tall")

    def on_resize(self) -> None:
        self.fit_size()

    def on_screen_resume(self) -> None:
        self.fit_size()
