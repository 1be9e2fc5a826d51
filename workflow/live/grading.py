"""Keeping each waiting task's staleness grade in step with the code, without holding up the screen."""

import itertools
import threading
from collections.abc import Callable, Sequence

from ...checks.staleness.background import check_in_background
from ...checks.staleness.result import StaleGrade, Staleness
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ..context import Context
from .badges import staleness_fact
from .loops import UNTIL_WOKEN, Loop, Pacer
from .state import Grade, Mark, is_graded

# Each batch costs a process that reads the history first. Between batches, the cards in view can go ahead.
_BATCH = 500
_MARKS = {StaleGrade.BROKEN: (Mark.STALE, Mark.BROKEN), StaleGrade.DRIFTED: (Mark.STALE, Mark.DRIFTED)}


class Grading:
    """A part of the monitor. It publishes `grades`, and leaves the parsing to a process of low priority."""

    def __init__(
        self, context: Context, pacer: Pacer, publish: Callable[..., None], trouble: Callable[[str, str], None]
    ) -> None:
        self.on_screen: Sequence[str] = ()
        self._context, self._pacer, self._publish = context, pacer, publish
        self._snapshot: Snapshot | None = None
        self._grades: dict[str, Grade] = {}
        self._bases: dict[str, object] = {}
        self._stopping = threading.Event()
        self._loop = Loop("staleness", self._grade_a_batch, trouble)

    def start(self) -> None:
        self._loop.start()

    def stop(self) -> None:
        self._stopping.set()
        self._loop.stop()

    def follow(self, snapshot: Snapshot) -> None:
        """Grade whatever this snapshot has outdated."""
        self._snapshot = snapshot
        self._loop.wake()

    def forget(self) -> None:
        """Have every task graded again. Until then its last grade is shown."""
        self._bases = {}

    def _grade_a_batch(self) -> float:
        if (snapshot := self._snapshot) is None:
            return UNTIL_WOKEN
        self._pacer.give_way()
        flying = set(snapshot.in_flight)
        waiting = {id: task for id, task in snapshot.backlog.tasks.items() if is_graded(task) and id not in flying}
        due = {id: task for id, task in waiting.items() if self._bases.get(id) != _basis(snapshot, task)}
        self._publish(ungraded=len(due.keys() - self._grades.keys()))
        unseen = [due[id] for id in self.on_screen if id in due and id not in self._grades]
        batch = unseen if unseen and len(due) > 2 * len(unseen) else list(itertools.islice(due.values(), _BATCH))
        results = check_in_background(self._context.code, snapshot, batch, self._stopping) if batch else {}
        for id, result in results.items():
            self._grades[id], self._bases[id] = _graded(due[id], result), _basis(snapshot, due[id])
        self._grades = {id: grade for id, grade in self._grades.items() if id in waiting}
        self._publish(grades=dict(self._grades), ungraded=len(waiting) - len(self._grades))
        return 0 if len(due) > len(results) else UNTIL_WOKEN


def _basis(snapshot: Snapshot, task: Task) -> object:
    return snapshot.code_head, task.checksum, snapshot.plans.get(task.id)


def _graded(task: Task, result: Staleness) -> Grade:
    marks = (*_MARKS.get(result.grade, ()), *([Mark.MOVED] if result.changed and not task.baseline else ()))
    return Grade(task.checksum, staleness_fact(result), marks, result)
