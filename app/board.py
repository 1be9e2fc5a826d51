"""The Textual app. It draws its first frame from the task files alone, and loads the rest behind that."""

import asyncio
import gc
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events

from ..store.project import Project
from ..store.snapshot import SnapshotReader
from ..store.state.theme_choice import chosen_theme
from ..store.styled_text import Line, Tone
from ..styles import stylesheet
from ..styles.themes import DARK, THEMES
from .keymap import KeyNames, bindings
from .keys import BY_ID, MOVING
from .memory import Heap
from .screens.base import AppScreen, ScreenHost
from .screens.board import BoardScreen
from .screens.page import Page
from .terminal import buffer_frames
from .typeahead import TypeAhead

if TYPE_CHECKING:
    from ..workflow.asking import Question
    from .controller import BoardController

_AGEING_SECONDS = 0.5
_TRIM_SECONDS = 5


class BoardApp(ScreenHost, inherit_bindings=False):
    """The app ties the screens to the state that the monitor keeps, and passes keys on in order."""

    TITLE = "aitboard"
    CSS_PATH = stylesheet("board")
    ENABLE_COMMAND_PALETTE = False  # The board has its own, which takes keys and clicks at any speed.
    BINDINGS = bindings(*(key.id for key in MOVING.keys))

    def __init__(self, reader: SnapshotReader, hint: str = "") -> None:
        super().__init__(reader, hint)
        self._loading: asyncio.Task[BoardController] | None = None
        self._typed = TypeAhead(self, super().on_event)
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        wanted = self.state.snapshot.settings.theme.lower() or chosen_theme(self.state.snapshot.project)
        # Assigning the theme would have every stylesheet parsed and applied a second time before the first frame.
        self.set_reactive(BoardApp.theme, wanted if wanted in THEMES else DARK.name)
        self.stylesheet.set_variables(self.get_css_variables())
        self.update_classes({"-dark-mode": self.current_theme.dark, "-light-mode": not self.current_theme.dark})

    def get_default_screen(self) -> BoardScreen:
        return BoardScreen()

    def on_mount(self) -> None:
        self.set_keymap(self.key_names.keymap)
        self._ageing = self.set_interval(_AGEING_SECONDS, self._age_messages, pause=True)

    def on_ready(self) -> None:
        self.call_after_refresh(self.run_worker, self._finish_starting)

    async def _finish_starting(self) -> None:
        controller = await self.ready_controller()
        await asyncio.to_thread(self.keep_opening)
        if await asyncio.to_thread(controller.is_to_be_set_up) and len(self.screen_stack) == 1:
            await controller.act("init", None)
        elif runs := await asyncio.to_thread(controller.runs):
            if any(run.step for run in runs):
                (await controller.load("project.offer_recovery"))(controller)
            for likely in ("approve", "review"):  # With agents at work, their first use then waits for no import.
                await controller.load(BY_ID[likely].runs)

    async def ready_controller(self) -> "BoardController":
        # Whoever asks first starts the loading: a key that came before `Ready` holds that event up while it waits.
        self._loading = self._loading or asyncio.create_task(self._load_controller())
        return await asyncio.shield(self._loading)

    async def _load_controller(self) -> "BoardController":
        def load() -> "BoardController":
            from .controller import BoardController

            return BoardController(self)

        self.set_interval(_TRIM_SECONDS, Heap().give_back)
        self.controller = await asyncio.to_thread(load)
        self.controller.monitor.start()
        self.state_changed()
        return self.controller

    def on_unmount(self) -> None:
        if self.controller:
            self.controller.monitor.stop()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent) and not self.screen_stack:
            return  # It was still on its way when the board quit.
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            if self.controller:
                self.controller.monitor.pacer.key_pressed()
            await self._typed.press(event)
        else:
            await super().on_event(event)

    def follow_state(self) -> None:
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
        if text:
            self.call_later(self._add_message, text, tone)

    def _add_message(self, text: str, tone: Tone) -> None:
        self.messages.add(text, tone)
        self._ageing.resume()
        self.follow_state()

    def _age_messages(self) -> None:
        """Let messages expire. Time behind a dialog does not count, since they may be out of sight."""
        before = self.messages.current()
        self.messages.age(_AGEING_SECONDS if isinstance(self.screen, Page) else 0)
        if self.messages.current() != before:
            self.follow_state()
        elif not before:
            self._ageing.pause()

    def ask(self, question: "Question", task: str, then: Callable[[str | None], None]) -> None:
        from .screens.dialogs import QuestionDialog

        self.push_screen(QuestionDialog(question, task), then)

    def show_error(self, doing: str, cause: str, output: Sequence[Line]) -> None:
        from .screens.dialogs import error_dialog

        self.push_screen(error_dialog(doing, cause, output))

    def select_file(self, path: str) -> None:
        for screen in self.screen_stack:
            if isinstance(screen, BoardScreen):
                screen.wanted = path

    def _move(self, id: object) -> Callable[[], object] | None:
        screen = self.screen
        return getattr(screen.moved_by(str(id)), f"action_{id}", None) if isinstance(screen, AppScreen) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "move" or self._move(*parameters) is not None

    def action_move(self, id: str) -> None:
        if move := self._move(id):
            move()

    async def action_quit(self) -> None:
        if self.controller is None or self.controller.jobs.may_quit():
            self.exit()


def open_board(folder: str, profile: str | None) -> None:
    reader = SnapshotReader(Project.find(Path(folder)), profile)
    if profile:
        reader.require_profile(profile)
    run_board(reader, reader.project.which_tasks)


def run_board(reader: SnapshotReader, hint: str = "") -> None:
    # A key press passes through several threads, and at each waits this long for a busy one to let go.
    sys.setswitchinterval(0.0005)
    buffer_frames()
    app = BoardApp(reader, hint)
    # Nearly all that start-up has made stays for good, so no collection need walk through it.
    gc.freeze()
    # Small collections are short, so no key waits for one, and garbage does not pile up between them.
    gc.set_threshold(5_000, 20, 100)
    gc.enable()
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
