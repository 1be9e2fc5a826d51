"""What the screens act through: the workflows, the monitor, and the jobs that run them."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from textual.screen import Screen

from ..store.formats.task import Problem, Task
from ..store.snapshot import Snapshot
from ..store.styled_text import Tone
from ..workflow.context import Context
from ..workflow.live.monitor import Monitor
from .actions import agents, project, reading, tasks
from .jobs import Jobs
from .screens.board import BoardScreen

if TYPE_CHECKING:
    from .board import BoardApp

_ON_THE_PROJECT: dict[str, Callable[["BoardController"], None]] = {
    "flight": agents.show_flight,
    "waiting": agents.next_waiting,
    "new": tasks.new,
    "browse": tasks.browse,
    "suggest": reading.suggestions,
    "conclusions": reading.all_conclusions,
    "messages": reading.show_messages,
    "help": reading.show_help,
    "sync": project.synchronize,
    "refresh": project.refresh,
    "theme": project.switch_theme,
}
_ON_A_DRAFT_TOO: dict[str, Callable[["BoardController", Task], None]] = {
    "details": reading.show_details,
    "status": tasks.choose_status,
    "priority": tasks.choose_priority,
    "effort": tasks.choose_effort,
    "labels": tasks.change_labels,
    "finalize": tasks.finalize_draft,
}
_ON_A_TASK: dict[str, Callable[["BoardController", Task], None]] = {
    "assess": reading.assessment,
    "diff": reading.diff,
    "opt": tasks.opt,
    "archive": tasks.archive_task,
    "pick": agents.pick_task,
    "approve": agents.review_plan,
    "jump": agents.jump,
    "send": agents.send,
    "land": agents.land_task,
    "abort": agents.abort_task,
    "restart": agents.restart_agent,
}


class BoardController:
    def __init__(self, app: "BoardApp") -> None:
        self.app = app
        self.context = Context(app.reader)
        self.monitor = Monitor(self.context, app.state.snapshot, app.state_changed, self._notice)
        self.jobs = Jobs(app, self.monitor.reread)
        self._opening: Awaitable[Any] | None = None

    @property
    def snapshot(self) -> Snapshot:
        return self.app.state.snapshot

    def start(self) -> None:
        self.monitor.start()
        project.offer_recovery(self)

    def _notice(self, news: str) -> None:
        self.app.say(news, Tone.WARN)
        self.app.call_later(self.app.bell)

    def open(self, screen: Screen[Any], then: Callable[[Any], Any] | None = None) -> None:
        self._opening = self.app.push_screen(screen, then)

    async def act(self, action: str, key: str | None) -> None:
        """Run an action, on the card with this key if it needs one. A screen that it opens is ready on return."""
        self._opening = None
        entry = self.snapshot.backlog.entry(key) if key else None
        if action in _ON_THE_PROJECT:
            _ON_THE_PROJECT[action](self)
        elif entry is None:
            self.app.say(f"t{key} has no task file in this checkout." if key else "No task is selected.")
        elif action == "edit":
            tasks.edit(self, entry.path)
        elif isinstance(entry, Problem):
            reading.show_problem(self, entry)
        elif action in _ON_A_DRAFT_TOO:
            _ON_A_DRAFT_TOO[action](self, entry)
        elif entry.id:
            _ON_A_TASK[action](self, entry)
        else:
            self.app.say(f"A draft has no id yet: {self.app.key_names.written('finalize')} gives it one.")
        await self.opened()

    async def opened(self) -> None:
        opening, self._opening = self._opening, None
        if opening:
            await opening

    def select_file(self, path: str) -> None:
        for screen in self.app.screen_stack:
            if isinstance(screen, BoardScreen):
                screen.wanted = path

    def follow_link(self, target: object, key: str | None) -> None:
        reading.follow_link(self, target, key)

    def move(self, key: str, across: int, down: int, *, in_columns: bool, shown: Callable[[Task], bool]) -> None:
        tasks.move(self, key, across, down, in_columns=in_columns, shown=shown)
