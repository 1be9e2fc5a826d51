"""The Textual app. It draws its first frame from the task files alone, and loads the rest behind that."""

import asyncio
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen

from ..store.files import read_state
from ..store.snapshot import SnapshotReader
from ..store.styled_text import Tone
from ..styles import themes
from ..styles.themes import DARK, THEMES
from ..widgets.keys import bindings
from ..workflow.live.state import LiveState
from .keys import LEAVE, PALETTE, KeyNames
from .messages import Messages
from .screens.board import BoardScreen
from .screens.page import Page
from .typeahead import TypeAhead

if TYPE_CHECKING:
    from .controller import BoardController

_FIRST_FRAME_BUDGET = 0.15
_AGEING_SECONDS = 0.5


class BoardApp(App[None], inherit_bindings=False):
    TITLE = "aitboard"
    CSS_PATH = Path(themes.__file__).with_name("board.tcss")
    BINDINGS = bindings(PALETTE, LEAVE)

    def __init__(self, reader: SnapshotReader, hint: str = "") -> None:
        """`hint` is a line of guidance that stays above the lanes."""
        super().__init__()
        self.reader, self.hint = reader, hint
        self.state = LiveState(reader.read_tasks_only(_FIRST_FRAME_BUDGET))
        self.key_names = KeyNames(self.state.snapshot.settings.keys)
        self.messages = Messages()
        self.controller: BoardController | None = None
        self._loaded = asyncio.Event()
        self._update_due = False
        self._typed = TypeAhead(self, super().on_event)
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        self.choices_file = reader.project.state / "board.json"
        wanted = self.state.snapshot.settings.theme.lower() or str(read_state(self.choices_file).get("theme"))
        self.theme = wanted if wanted in THEMES else DARK.name

    def get_default_screen(self) -> BoardScreen:
        return BoardScreen()

    def on_mount(self) -> None:
        self.set_keymap(self.key_names.keymap)
        self._ageing = self.set_interval(_AGEING_SECONDS, self._age_messages, pause=True)

    def on_ready(self) -> None:
        self.run_worker(self._load_controller())

    async def _load_controller(self) -> None:
        def load() -> "BoardController":
            from .controller import BoardController

            return BoardController(self)

        self.controller = await asyncio.to_thread(load)
        self.controller.start()
        self._loaded.set()
        self.follow_state()

    async def ready_controller(self) -> "BoardController":
        await self._loaded.wait()
        assert self.controller
        return self.controller

    def on_unmount(self) -> None:
        if self.controller:
            self.controller.monitor.stop()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            if self.controller:
                self.controller.monitor.pacer.key_pressed()
            await self._typed.press(event)
        else:
            await super().on_event(event)

    def state_changed(self) -> None:
        """Any thread may call this; a burst of calls gives one update."""
        if not self._update_due:
            self._update_due = True
            self.call_later(self.follow_state)

    def follow_state(self) -> None:
        self._update_due = False
        before, self.state = self.state, self.controller.monitor.state if self.controller else self.state
        old, new = before.snapshot.settings, self.state.snapshot.settings
        if new.keys != old.keys:
            self.key_names = KeyNames(new.keys)
            self.set_keymap(self.key_names.keymap)
        if new.theme != old.theme and new.theme.lower() in THEMES:
            self.theme = new.theme.lower()
        for screen in self.screen_stack:
            if isinstance(screen, Page) and screen.is_current and screen.is_mounted and self.is_running:
                screen.follow()

    def say(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        """Any thread may call this."""
        if text:
            self.call_later(self._add_message, text, tone)

    def _add_message(self, text: str, tone: Tone) -> None:
        self.messages.add(text, tone)
        self._ageing.resume()
        self.follow_state()

    def _age_messages(self) -> None:
        """Time behind a dialog does not count, since they may not be in sight."""
        before = self.messages.current()
        self.messages.age(_AGEING_SECONDS if isinstance(self.screen, Page) else 0)
        if self.messages.current() != before:
            self.follow_state()
        elif not before:
            self._ageing.pause()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "command_palette" or isinstance(self.screen, Page)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for binding in screen.commands() if isinstance(screen, Page) else ():
            run = partial(self.run_action, binding.action, screen)
            yield SystemCommand(binding.tooltip, f"key: {self.key_names.written(binding.id or '')}", run)

    async def action_leave(self) -> None:
        await self.action_quit()

    async def action_quit(self) -> None:
        if self.controller is None or self.controller.jobs.may_quit():
            self.exit()


def run_board(reader: SnapshotReader, hint: str = "") -> None:
    # A key press passes through several threads, and at each waits this long for a busy one to let go.
    sys.setswitchinterval(0.0005)
    app = BoardApp(reader, hint)
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
