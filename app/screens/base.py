"""What pages and dialogs share."""

from typing import TYPE_CHECKING, TypeVar, cast

from textual.await_complete import AwaitComplete
from textual.screen import Screen
from textual.widget import Widget

from ...widgets.bars import KeyBar
from ..shell import BoardShell

if TYPE_CHECKING:  # The first frame does not wait for the workflows that it imports.
    from ..controller import BoardController

_Answer = TypeVar("_Answer")
_WIDE_FROM, _TALL_FROM = 116, 36


class ScreenHost(BoardShell):
    """This is the app as its screens see it. The controller is None until just after the first frame."""

    controller: "BoardController | None" = None

    async def ready_controller(self) -> "BoardController":
        """Wait for the controller to load, and return it."""
        raise NotImplementedError


class AppScreen(Screen[_Answer], inherit_bindings=False):
    """Every screen has a key bar, and the classes `-narrow` and `-tall` for its stylesheet."""

    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.key_bar = KeyBar()
        # Textual's own breakpoints come only after the first paint.
        self.fit_size(update=False)

    @property
    def board(self) -> ScreenHost:
        return cast(ScreenHost, self.app)  # pyright: ignore[reportUnknownMemberType]

    def moved_by(self, id: str) -> Widget | None:
        """Return the widget that gets this key of the section `MOVING`."""
        return self.focused

    async def action_leave(self) -> None:
        await self.board.action_quit()

    def fit_size(self, *, update: bool = True) -> None:
        width, height = self.board.size
        self.set_class(width < _WIDE_FROM, "-narrow", update=update)
        self.set_class(height >= _TALL_FROM, "-tall", update=update)

    def dismiss(self, result: _Answer | None = None) -> AwaitComplete:
        """Close this screen if it is on top. Textual would close whichever is, so a repeated key would close two."""
        return super().dismiss(result) if self.is_active else AwaitComplete.nothing()

    def on_unmount(self) -> None:
        self.board.sweeper.screen_closed()

    def on_resize(self) -> None:
        self.fit_size()

    def on_screen_resume(self) -> None:
        self.fit_size()
