"""The state that the monitor's parts share, each of which replaces its own fields from its own thread."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...store.snapshot import Snapshot
from ..context import Context
from .loops import Pacer
from .state import LiveState


class SharedState:
    """`changed` is called after each change of the state, and `notice` with each piece of news for the user."""

    def __init__(
        self, context: Context, first: Snapshot, changed: Callable[[], None], notice: Callable[[str], None]
    ) -> None:
        self.context, self.notice = context, notice
        self.state = LiveState(first)
        self.pacer = Pacer()
        self._changed = changed
        self._mutex = threading.RLock()

    def publish(self, **parts: Any) -> None:
        with self._mutex:
            if all(getattr(self.state, name) == value for name, value in parts.items()):
                return
            self.state = replace(self.state, **parts)
        self._changed()

    def trouble(self, part: str, cause: str) -> None:
        """Record why a part is not being followed, or with an empty `cause` that it is again."""
        with self._mutex:
            self.publish(troubles={name: text for name, text in {**self.state.troubles, part: cause}.items() if text})
