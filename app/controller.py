"""What the screens act through: the workflows, the monitor, and the jobs that run them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pkgutil import resolve_name
from typing import Any, cast

from textual.screen import Screen

from ..store.formats.task import Problem, Task
from ..store.snapshot import Snapshot
from ..store.state.runs import Run
from ..store.styled_text import Tone
from ..store.trackers.import_record import has_unfinished_import
from ..workflow.context import Context
from ..workflow.kanban.panels import panel_parts
from ..workflow.live.monitor import Monitor
from .jobs import Jobs
from .keys import BY_ID, TAKES, Takes
from .shell import BoardShell


def action_function(name: str) -> Callable[..., object]:
    """Import and return an action, named as in "agents.pick_tasks", or a screen, as in "queue.QueueScreen"."""
    module, _, function = name.rpartition(".")
    return resolve_name(f"{__package__}.{'screens' if function[0].isupper() else 'actions'}.{module}:{function}")


class BoardController:
    """Every action is given this object. It reaches the actions by name only, so they may all import it."""

    # The board reaches this through here, since it loads the checks, which the first frame does not wait for.
    panel_parts = staticmethod(panel_parts)

    def __init__(self, app: BoardShell) -> None:
        self.app = app
        self.context = Context(app.reader)
        self.monitor = Monitor(self.context, app.state.snapshot, app.state_changed, self._notice)
        self.jobs = Jobs(app, self.monitor.reread)
        self.just_settled = ""  # The task whose answer or plan was last offered as a conclusion.
        self._opening: Awaitable[Any] | None = None

    @property
    def snapshot(self) -> Snapshot:
        return self.app.state.snapshot

    def _notice(self, news: str) -> None:
        self.app.say(news, Tone.WARN)
        self.app.call_later(self.app.bell)

    def open(self, screen: Screen[Any], then: Callable[[Any], Any] | None = None) -> None:
        """Show a screen. `then` gets its answer when it closes."""
        self._opening = self.app.push_screen(screen, then)

    async def opened(self) -> None:
        """Wait until the screen that was last opened can take keys."""
        opening, self._opening = self._opening, None
        if opening:
            await opening

    async def act(self, id: str, key: str | None, marked: Sequence[str] = ()) -> None:
        """Run an action on the cards with these keys, if it needs any. A screen that it opens is ready on return."""
        self._opening = None
        await self.load(BY_ID[id].runs)
        self.run(id, key, marked)
        await self.opened()

    async def load(self, name: str) -> Callable[..., object]:
        """Return an action. Its first use imports it, off the event loop; most are never used, and cost no memory."""
        return await asyncio.to_thread(action_function, name)

    def is_to_be_set_up(self) -> bool:
        """Say whether the project has no task folder, or an import that was cut off."""
        project = self.context.project
        return not project.tasks_folder.exists() or has_unfinished_import(project)

    def runs(self) -> list[Run]:
        return list(self.context.runs.all().values())

    def run(self, id: str, key: str | None, marked: Sequence[str] = ()) -> None:
        run, takes, backlog = action_function(BY_ID[id].runs), TAKES[id], self.snapshot.backlog
        entry = backlog.entry(key) if key else None
        chosen = [each for each in map(backlog.entry, marked) if isinstance(each, Task)]
        if type(self.app.screen) is run:  # The key that opened a screen closes it again.
            self.app.screen.dismiss()
        elif isinstance(run, type):
            self.open(cast("Screen[Any]", run(self)))
        elif takes is Takes.NOTHING:
            run(self)
        elif takes is Takes.MARKED and chosen:
            run(self, chosen)
        elif takes is Takes.KEY:
            run(self, key or "")
        elif entry is None and key in self.app.state.landed:
            self.app.say(f"t{key} has landed. {self.app.key_names.written('finished')} brings a task back.")
        elif entry is None:
            self.app.say(f"t{key} has no task file in this checkout." if key else "No task is selected.")
        elif takes is Takes.FILE:
            run(self, entry.path)
        elif isinstance(entry, Problem):
            action_function("reading.show_problem")(self, entry)
        elif takes is not Takes.TASK or self.have_ids([entry]):
            run(self, [entry] if takes is Takes.MARKED else entry)

    def have_ids(self, tasks: Sequence[Task]) -> bool:
        """Return whether none of these is a draft. If one is, the user is told how to give it an id."""
        if any(not task.id for task in tasks):
            self.app.say(f"A draft has no id yet: {self.app.key_names.written('finalize')} gives it one.")
        return all(task.id for task in tasks)

    def select_file(self, path: str) -> None:
        self.app.select_file(path)

    def follow_link(self, target: object, key: str | None) -> None:
        """Open what a row points at. `key` is the task that the row is about."""
        action_function("reading.follow_link")(self, target, key)

    def move(self, key: str, across: int, down: int, *, in_columns: bool, shown: Callable[[Task], bool]) -> None:
        action_function("tasks.move")(self, key, across, down, in_columns=in_columns, shown=shown)
