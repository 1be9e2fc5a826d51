"""What all full screens share: a header, a key bar, and a way to act."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.widget import Widget

from ...store.formats.task import Task
from ...store.styled_text import Span, Tone
from ...widgets.bars import TopBar
from ...widgets.lines import LinesView
from ...widgets.paint import joined, width_of
from ...workflow.kanban import header
from ...workflow.kanban.needs import step_of
from ..keymap import action_of, bindings, keys_of_page
from ..keys import BY_ID, Section
from .base import AppScreen

_TITLE_WIDTH = 40


class Page(AppScreen[None]):
    """A page fills the terminal. A subclass supplies its parts, its title, and the keys that it offers."""

    KEYS: ClassVar[Section] = Section("", ())
    LEAVES_BY: ClassVar[str] = "back"

    def __init_subclass__(cls) -> None:
        cls.BINDINGS = bindings(*(key.id for key in keys_of_page(cls.KEYS)))
        super().__init_subclass__(inherit_bindings=False)

    def __init__(self) -> None:
        super().__init__()
        self._top, self._messages = TopBar(), LinesView(id="messages", follows=True)
        self._messages.can_focus = False

    @property
    def subject(self) -> str | None:
        """This is the key of the card that task actions apply to."""
        return None

    @property
    def marked(self) -> Sequence[str]:
        """These are the keys of the cards that an action on several tasks applies to, in place of the subject."""
        return ()

    @property
    def is_typing(self) -> bool:
        """This is true while a text box has the focus, and so takes the letters."""
        return self.focused is not None and self.focused.check_consume_key("a", "a")

    def compose(self) -> ComposeResult:
        yield from (self._top, *self.parts(), self._messages, self.key_bar)

    def parts(self) -> Sequence[Widget]:
        return ()

    def title_spans(self) -> Sequence[Span]:
        return ()

    def offered(self) -> Sequence[str | tuple[str, str]]:
        """Return the ids of the keys for the bar, the most useful first. A pair gives a key another label."""
        return ()

    def follow(self) -> None:
        """Show the app's state as it is now."""
        names = self.board.key_names
        self._show_header()
        self._messages.show(self.board.messages.current())
        offered = self.offered()
        ending = [] if self.is_typing else ["command_palette", "help", self.LEAVES_BY]
        keys = [names.for_bar(each) if isinstance(each, str) else names.for_bar(*each) for each in (*offered, *ending)]
        self.key_bar.show_keys([key for key in keys if key[1]], len(ending))

    def _show_header(self) -> None:
        """Show the title and the counts. Where room is short, counts that need no attention are left out."""
        title, status = self.title_spans(), [span for span in self._status() if span[0]]
        room = self.board.size.width - min(width_of(title), _TITLE_WIDTH) - 3
        for span in [span for span in status if span[1] in (Tone.PLAIN, Tone.MUTED)]:
            if width_of(joined(status)) > room:
                status.remove(span)
        self._top.show(title, joined(status))

    def standing_counts(self) -> Iterable[Span]:
        """Return counts for the header that hold for long, and so are shown only where they can be acted on."""
        return ()

    def _status(self) -> Iterator[Span]:
        state, controller = self.board.state, self.board.controller
        doing = controller.jobs.doing if controller else ""
        yield (f"{doing}…", Tone.ACCENT) if doing else header.progress(state)
        yield from self.standing_counts()
        yield from header.work_counts(state)

    def task_keys(self) -> list[str | tuple[str, str]]:
        """Return the keys that matter most for the subject in its present state."""
        state = self.board.state
        entry = state.snapshot.backlog.entry(self.subject or "")
        if entry is None and (landed := state.landed.get(self.subject or "")) and landed.record:
            return [("next_step", "report")]
        if not isinstance(entry, Task):
            return [("next_step", "edit")] if entry else []
        step, claim = step_of(state, entry), state.claims.get(entry.id)
        if (found := state.redundancy(entry)) and found.looks_done:
            return [("review", "see why"), "close_done", ("next_step", step.name)]
        if claim is None:
            others = ["enqueue"] if entry.id else ["edit"]
        else:
            others = [*(["jump", "send"] if claim.has_pane and not claim.has_ended else []), "review", "abort"]
        return [("next_step", step.name), *(id for id in others if id != step.action)]

    async def action_command_palette(self) -> None:
        from .palette import PaletteDialog

        async def chosen(id: str | None) -> None:
            if id:
                await self.run_action(action_of(BY_ID[id]))

        commands = [key for key in keys_of_page(self.KEYS) if key.id != "command_palette"]
        await self.board.push_screen(PaletteDialog(commands), chosen)

    def on_screen_resume(self) -> None:
        self.follow()

    async def action_act(self, action: str) -> None:
        await (await self.board.ready_controller()).act(action, self.subject, self.marked)

    def action_back(self) -> None:
        self.dismiss()

    def action_next_part(self) -> None:
        self.focus_next()
        self.follow()

    async def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        (await self.board.ready_controller()).follow_link(message.target, self.subject)
