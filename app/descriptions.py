"""The descriptions that the board shows beside its cards, and those that its filter searches."""

import asyncio
from collections.abc import Callable, Mapping, Sequence

from ..store.errors import Refused, explain
from ..store.formats.backlog import Backlog, read_description
from ..store.formats.descriptions import DescriptionReader
from ..store.formats.task import Task
from ..store.project import Project
from ..store.styled_text import Line, Tone, line, muted
from ..widgets.prose import prose_lines

_MOST_CHARACTERS = 40_000  # The details page shows the rest.


class Descriptions:
    """Keeps the descriptions of the selected card and its neighbours, which it reads off the event loop."""

    def __init__(self, project: Project, arrived: Callable[[], None]) -> None:
        self._project, self._arrived = project, arrived
        self._known: dict[tuple[str, int], Sequence[Line]] = {}
        self._wanted: Sequence[Task] = ()
        self._reading: asyncio.Task[None] | None = None
        self.searchable: Mapping[str, str] = {}
        self._search_reader = DescriptionReader(project)
        self._searched: Backlog | None = None
        self._reading_all: asyncio.Task[None] | None = None

    def of(self, task: Task) -> Sequence[Line]:
        """Return a task's description as it now is, or nothing if that has not been read yet."""
        return self._known.get(_version(task), ())

    def want(self, tasks: Sequence[Task]) -> None:
        """Have these read, and forget all others. `arrived` is called when the first one comes in."""
        self._wanted = tasks
        self._known = {version: self._known[version] for version in map(_version, tasks) if version in self._known}
        if self._missing() and (self._reading is None or self._reading.done()):
            self._reading = asyncio.create_task(self._read_missing())

    def read_all(self, backlog: Backlog, then: Callable[[], None]) -> None:
        """Bring `searchable` up to date with the backlog and call `then`, unless that is done or under way."""

        async def read() -> None:
            self.searchable = await asyncio.to_thread(self._search_reader.read, backlog)
            then()

        if backlog is not self._searched and (self._reading_all is None or self._reading_all.done()):
            self._searched, self._reading_all = backlog, asyncio.create_task(read())

    def _missing(self) -> Task | None:
        return next((task for task in self._wanted if _version(task) not in self._known), None)

    async def _read_missing(self) -> None:
        while task := self._missing():
            lines = await asyncio.to_thread(self._read, task)
            self._known[_version(task)] = lines
            if task in self._wanted[:1]:
                self._arrived()

    def _read(self, task: Task) -> Sequence[Line]:
        try:
            text = read_description(self._project, task)
        except (Refused, OSError) as error:
            return [line((explain(error), Tone.BAD))]
        rest = [muted("… The details page has the rest.")] if len(text) > _MOST_CHARACTERS else []
        return [*prose_lines(text[:_MOST_CHARACTERS]), *rest] or [muted("It has no description.")]


def _version(task: Task) -> tuple[str, int]:
    return task.path, task.checksum
