"""Keys take effect in the order in which they were typed, however fast they come.

In a text box Textual acts on a letter at once, but on Enter, Tab or Backspace only after the key has gone up to the app
and back, by when later letters are in. So the keys behind such a one wait here.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from textual import events
from textual.app import App
from textual.widget import Widget

_BOXES = {"Input", "TextArea", "Select", "OptionList"}  # By name, since importing TextArea loads tree-sitter.
_PATIENCE_SECONDS = 1  # For a widget that closes before it gets to its queue.


def _is_a_box(widget: Widget) -> bool:
    return any(base.__name__ in _BOXES for base in type(widget).__mro__)


class TypeAhead:
    """This delivers keys and pasted text, each only after the box with the focus has acted on the one before."""

    def __init__(self, app: App[None], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._waiting: deque[events.Key | events.Paste] = deque()
        self._held = False

    async def press(self, key: events.Key | events.Paste) -> None:
        self._waiting.append(key)
        await self._pass_on()

    async def _pass_on(self) -> None:
        while self._waiting and not self._held and self._app.screen_stack:
            key, focused = self._waiting.popleft(), self._app.focused
            await self._deliver(key)
            if focused and not (isinstance(key, events.Key) and key.is_printable) and _is_a_box(focused):
                self._held = True
                self._app.run_worker(self._wait_for(focused))

    async def _wait_for(self, box: Widget) -> None:
        """Hold keys back for two trips from the box up to the app: the key's, and that of its action's message."""
        for node in 2 * box.ancestors_with_self:
            reached = asyncio.Event()
            if node.call_later(reached.set):
                with suppress(TimeoutError):
                    await asyncio.wait_for(reached.wait(), _PATIENCE_SECONDS)
        self._held = False
        self._app.call_later(self._pass_on)
