"""The first screen of a project with no set-up: what was found, one key to take it, and then the progress."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from operator import eq

from textual.containers import Container
from textual.widget import Widget

from ...store.layout import DATA_BRANCH, TASKS
from ...store.styled_text import BLANK, Line, Span, Tone, line, muted
from ...store.text import count
from ...styles import stylesheet
from ...widgets.lines import LinesView
from ...widgets.paint import content
from ...workflow.asking import Asker
from ...workflow.project.first_run import Offer, OfferedImport, Wishes, has_tasks_to_triage, look_at_project, set_up
from ...workflow.triage.rulings import awaits_triage
from ..controller import BoardController
from ..keys import FIRST_RUN
from .dialogs import PromptDialog
from .page import Page
from .triage import TriageScreen

_COMMAND_NAMES = {"setup_command": "set up  ", "test_command": "test    "}
_BAR_WIDTH = 30
_LOOK_AGAIN_SECONDS = 1


class _Stage(Enum):
    LOOKING = auto()
    CHOOSING = auto()
    WRITING = auto()
    CHECKING = auto()
    SEARCHING = auto()


class _Row(Enum):
    """A row that the cursor can be on. That of an import is named by its tracker's command."""

    TESTS = auto()
    DATA_BRANCH = auto()
    SHARED = auto()
    WORKTREES = auto()
    GO = auto()


class FirstRunScreen(Page):
    KEYS = FIRST_RUN
    CSS_PATH = stylesheet("first_run")

    def __init__(self, controller: BoardController) -> None:
        super().__init__()
        self._controller, self._project = controller, controller.context.project
        self._sheet = LinesView(id="sheet")
        self._stage = _Stage.LOOKING
        self._offer: Offer | None = None
        self._wishes: Wishes = Wishes()
        self._commands: dict[str, str] = {}  # They are kept here while their row is unticked.
        self._steps_done: list[str] = []
        self._open_tasks = 0  # The board's state has caught up with the import once it has this many.

    def parts(self) -> Sequence[Widget]:
        return [Container(self._sheet, id="desk")]

    def title_spans(self) -> Sequence[Span]:
        return [(self._project.name, Tone.STRONG)]

    def offered(self) -> Sequence[str | tuple[str, str]]:
        if self._stage is not _Stage.CHOOSING:
            return []
        keys = [("open", "set up")] if self._sheet.target is _Row.GO else ["tick_offer"]
        return [*keys, ("go_up", "choose"), *(["change_tests"] if self._offer and self._offer.lacks_tests else [])]

    def on_mount(self) -> None:
        self.set_focus(self._sheet)
        self._controller.jobs.look(lambda _: look_at_project(self._controller.context), self._take_offer)

    def _take_offer(self, offer: Offer) -> None:
        self._offer, self._wishes, self._commands = offer, offer.recommended, dict(offer.commands)
        self._stage = _Stage.CHOOSING
        if self.is_mounted:
            self.follow()
            self._sheet.point_at(_Row.GO)

    def follow(self) -> None:
        choosing = self._stage is _Stage.CHOOSING and self._offer
        title = f"Set {self._project.name} up" if choosing else f"Setting {self._project.name} up"
        self._sheet.border_title = content((title, Tone.STRONG))
        self._sheet.show(list(self._choices(choosing) if choosing else self._progress()))
        if self._stage is _Stage.CHECKING and eq(*self._checked()):
            self._open_on_what_is_stale()
        super().follow()

    def _choices(self, offer: Offer) -> Iterator[Line]:
        wishes, gap = self._wishes, [BLANK] if self.has_class("-tall") else []
        if offer.joins:
            yield line(f"The tasks are on the branch {DATA_BRANCH}, which is not checked out here yet.")
        else:
            yield line("aitboard keeps tasks in git, checks them against the code, and runs agents.")
        yield BLANK
        for each in offer.imports:
            yield from (*_import_rows(each, each.found.tracker.command in wishes.imports), *gap)
        if offer.lacks_tests:
            yield _box(_Row.TESTS, bool(wishes.commands), "Test work before it lands")
            yield from (line((_COMMAND_NAMES[key], Tone.MUTED), text, indent=4) for key, text in self._commands.items())
            if "test_command" not in self._commands:
                yield muted(f"No test command was found: {self.board.key_names.written('change_tests')} sets one.", 4)
            yield from gap
        if offer.is_new:
            advice = "recommended" if offer.remote else ""
            yield _box(_Row.DATA_BRANCH, wishes.data_branch, "Keep tasks on a branch of their own", advice)
            where = f"They go to {DATA_BRANCH}, and your own branch gets only code."
            instead = f"They go into {TASKS}/ on your branch, with a few commits for each."
            yield from (muted(where if wishes.data_branch else instead, 4), *gap)
            yield _box(_Row.WORKTREES, bool(wishes.worktree_dir), "Let agents work outside this folder", self._beside)
            yield from gap
        if offer.remote:
            note = f"pushes two small branches to {offer.remote}"
            yield from (_box(_Row.SHARED, wishes.shared, "Share claims with a team", note), *gap)
        yield from [] if gap else [BLANK]
        yield from (line(("! ", Tone.WARN), text) for text in offer.warnings)
        yield from [BLANK] if offer.warnings else []
        yield line(("Set it up", Tone.ACCENT), ("  Nothing has been written yet.", Tone.MUTED), target=_Row.GO)

    @property
    def _beside(self) -> str:
        return f"../{self._project.name}-worktrees"

    def _progress(self) -> Iterator[Line]:
        yield from (line(("✓ ", Tone.GOOD), text) for text in self._steps_done)
        if self._stage is _Stage.LOOKING:
            yield muted("Looking for a backlog and for tests…")
        elif self._stage is _Stage.WRITING:
            yield line(("• ", Tone.ACCENT), f"{self._controller.jobs.doing or 'Working'}…")
        elif self._stage is _Stage.SEARCHING:
            yield line(("✓ ", Tone.GOOD), f"Compared {count(self._open_tasks, 'open task')} with the code.")
            yield line(("• ", Tone.ACCENT), "Looking for tasks that are already done…")
        else:
            done, total = self._checked()
            filled = _BAR_WIDTH * done // max(total, 1)
            yield line(("• ", Tone.ACCENT), f"Comparing {count(self._open_tasks, 'open task')} with the code…")
            yield line(
                ("━" * filled, Tone.ACCENT), ("━" * (_BAR_WIDTH - filled), Tone.FAINT), f" {done} of {total}", indent=2
            )

    def _checked(self) -> tuple[int, int]:
        """Return how many of the open tasks have been compared with the code, and how many there are."""
        state = self.board.state
        waiting = awaits_triage(state.snapshot) if state.snapshot.complete else ()
        return sum(task.id in state.grades for task in waiting), max(len(waiting), self._open_tasks)

    def on_resize(self) -> None:
        self.call_after_refresh(self.follow)

    def on_lines_view_highlighted(self) -> None:
        self.follow()

    async def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        message.prevent_default()
        if message.target is _Row.GO:
            self._set_up()
        else:
            await self.action_tick_offer()

    async def action_tick_offer(self) -> None:
        wishes = self._wishes
        match self._sheet.target:
            case str(tracker):
                self._wishes = replace(wishes, imports=wishes.imports ^ {tracker})
            case _Row.TESTS if "test_command" not in self._commands and not wishes.commands:
                await self.action_change_tests()
            case _Row.TESTS:
                self._wishes = replace(wishes, commands={} if wishes.commands else dict(self._commands))
            case _Row.DATA_BRANCH:
                self._wishes = replace(wishes, data_branch=not wishes.data_branch)
            case _Row.SHARED:
                self._wishes = replace(wishes, shared=not wishes.shared)
            case _Row.WORKTREES:
                self._wishes = replace(wishes, worktree_dir="" if wishes.worktree_dir else self._beside)
            case _:
                pass
        self.follow()

    async def action_change_tests(self) -> None:
        def typed(text: str | None) -> None:
            if text and text.strip():
                self._commands["test_command"] = text.strip()
                self._wishes = replace(self._wishes, commands=dict(self._commands))

        if self._stage is _Stage.CHOOSING and self._offer and self._offer.lacks_tests:
            hint = "It runs on a task's work before that lands, and must exit with 0 if the tests pass."
            self._controller.open(PromptDialog("The test command", hint, self._commands.get("test_command", "")), typed)
            await self._controller.opened()

    def _set_up(self) -> None:
        context, offer, wishes = self._controller.context, self._offer, self._wishes
        if offer is None or self._stage is not _Stage.CHOOSING:
            return

        def work(asker: Asker) -> int:
            try:
                set_up(context, asker, offer, wishes, self._steps_done.append)
            except Exception:
                self._stage = _Stage.CHOOSING
                raise
            return len(awaits_triage(context.reader.read()))

        def written(open_tasks: int) -> None:
            self._stage, self._open_tasks = _Stage.CHECKING, open_tasks

        self._stage = _Stage.WRITING
        self._steps_done.clear()
        self._controller.jobs.run("Setting up", work, written)

    def _open_on_what_is_stale(self) -> None:
        context, snapshot = self._controller.context, self.board.state.snapshot

        async def leave(has_doubts: bool | None) -> None:
            if has_doubts is None or not self.is_active:
                if self.is_attached:
                    self.set_timer(_LOOK_AGAIN_SECONDS, self._open_on_what_is_stale)
                return
            await self.dismiss()
            self._controller.app.say(self._steps_done[-1] if self._steps_done else "Everything was already set up.")
            if has_doubts:
                self._controller.open(TriageScreen(self._controller))

        self._stage = _Stage.SEARCHING
        self._controller.jobs.look(
            lambda _: has_tasks_to_triage(context, snapshot), partial(self.board.call_later, leave)
        )


def _box(target: object, ticked: bool, label: str, note: str = "") -> Line:
    box = ("[x] ", Tone.GOOD) if ticked else ("[ ] ", Tone.MUTED)
    return line(box, (label, Tone.STRONG if ticked else Tone.PLAIN), (f"  {note}", Tone.MUTED), target=target)


def _import_rows(offered: OfferedImport, ticked: bool) -> list[Line]:
    found, tracker = offered.found, offered.found.tracker
    if offered.problem:
        return [line(("! ", Tone.WARN), f"{found.place} cannot be imported: {offered.problem}")]
    if offered.backlog is None:
        return [_box(tracker.command, ticked, f"Import the issues of {tracker.title}", "runs gh")]
    finished = len(offered.backlog.tasks) - offered.open_tasks
    name = found.place if tracker.command == "checklist" else tracker.title
    label = f"Import {count(offered.open_tasks, 'open task')} from {name}"
    return [_box(tracker.command, ticked, label, f"and {finished} that are finished" if finished else "")]
