"""Keeping the cards' badges, and the selected card's report, in step with the latest round of facts."""

import time
from collections.abc import Callable, Sequence

from ...store.formats.task import Task
from ..context import Context
from .examining import Examiner, Round
from .loops import UNTIL_WOKEN, Pacer
from .state import Badge, Checks

_PUBLISH_SECONDS = 0.5


class Checking:
    """This publishes `badges` and `reports`. The monitor calls `sweep` and `report` from a loop each."""

    def __init__(self, context: Context, pacer: Pacer, publish: Callable[..., None]) -> None:
        self.round: Round | None = None
        self.on_screen: Sequence[str] = ()
        self.every_card = False  # Otherwise only the cards in view and the leading ones get a badge.
        self.near: Sequence[str] = ()  # The selected task, then those one key away.
        self.index_edition = 0  # It goes up when the search index has more to guess likely files from.
        self.examiner = Examiner(context)
        self._pacer, self._publish = pacer, publish
        self._badges: dict[str, Badge] = {}
        self._bases: dict[str, object] = {}
        self._reports: dict[str, tuple[object, Checks]] = {}

    def sweep(self) -> float:
        """Bring the wanted badges up to date, those on screen first, until a newer round comes."""
        if (round := self.round) is None:
            return UNTIL_WOKEN
        tasks = round.snapshot.backlog.tasks
        ids = tasks if self.every_card else (*self.on_screen, *round.leading)
        wanted = {id: tasks[id] for id in ids if id in tasks}
        outdated = {id for id in self._badges if id not in tasks or self._bases[id] != round.basis(tasks[id])}
        due = {id: task for id, task in reversed(wanted.items()) if id not in self._badges or id in outdated}
        for id in outdated - wanted.keys():
            del self._badges[id], self._bases[id]
        published = time.monotonic()
        while due and self.round is round:
            self._pacer.give_way(lambda: any(id in due for id in self.on_screen))
            due.update({id: tasks[id] for id in self.on_screen if id in tasks and id not in self._badges})
            shown = [id for id in self.on_screen if id in due]
            task = due.pop(shown[0]) if shown else due.popitem()[1]
            self._badges[task.id], self._bases[task.id] = self.examiner.badge(round, task), round.basis(task)
            if len(shown) == 1 or time.monotonic() - published > _PUBLISH_SECONDS:
                self._publish(badges=dict(self._badges), unchecked=len(due))
                published = time.monotonic()
        self._publish(badges=dict(self._badges), unchecked=len(due))
        return UNTIL_WOKEN

    def report(self) -> float:
        """Bring the selected card's panels up to date, and then its neighbours', so that a key need not wait."""
        round, near = self.round, self.near
        if round is None:
            return UNTIL_WOKEN
        self._reports = {id: known for id, known in self._reports.items() if id in near}
        for task in filter(None, map(round.snapshot.backlog.tasks.get, near)):
            if self._reports.get(task.id, (None,))[0] == (round.basis(task), self.index_edition):
                continue
            if task.id != near[0]:
                self._pacer.give_way()
            if self.near is not near or self.round is not round:
                break
            self._make_report(round, task)
        return UNTIL_WOKEN

    def _make_report(self, round: Round, task: Task) -> None:
        with self._pacer.urgent():
            self._reports[task.id] = (round.basis(task), self.index_edition), self.examiner.report(round, task)
        self._publish(reports={id: report for id, (_, report) in self._reports.items()})
