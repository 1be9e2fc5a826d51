"""Keeping each waiting task's staleness grade in step with the code, without holding up the screen."""

from collections.abc import Callable, Sequence
from typing import Any

from ...checks.code import Code
from ...checks.staleness.background import in_child
from ...checks.staleness.gather import check_staleness
from ...checks.staleness.result import StaleGrade
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from .badges import staleness_fact
from .loops import UNTIL_WOKEN, Loop, Pacer
from .state import CardGrade, Mark, is_graded, pack

_BATCH = 500
_PACKED_TOGETHER = 20
_MARKS = {StaleGrade.BROKEN: (Mark.STALE, Mark.BROKEN), StaleGrade.DRIFTED: (Mark.STALE, Mark.DRIFTED)}


def grade_tasks(code: Code, snapshot: Snapshot, tasks: list[Task]) -> dict[str, CardGrade]:
    """Grade these tasks. This runs in the child process, so whatever it loads costs the board no memory."""
    results, grades = check_staleness(code, snapshot, tasks), dict[str, CardGrade]()
    shared: dict[object, Any] = {}  # Thousands of cards say the same few things.
    for start in range(0, len(tasks), _PACKED_TOGETHER):
        few = tasks[start : start + _PACKED_TOGETHER]
        packed = pack({task.id: results[task.id] for task in few})
        for task in few:
            result = results[task.id]
            marks = (*_MARKS.get(result.grade, ()), *([Mark.MOVED] if result.changed and not task.baseline else ()))
            fact, marks = (shared.setdefault(each, each) for each in (staleness_fact(result), marks))
            grades[task.id] = CardGrade(task.checksum, fact, marks, packed)
    return grades


class Grading:
    """A part of the monitor. It publishes `grades`, those of the cards in view first."""

    def __init__(self, pacer: Pacer, publish: Callable[..., None], trouble: Callable[[str, str], None]) -> None:
        self.on_screen: Sequence[str] = ()
        self._pacer, self._publish = pacer, publish
        self._snapshot: Snapshot | None = None
        self._graded_at: Snapshot | None = None
        self._grades: dict[str, CardGrade] = {}
        self.loop = Loop("staleness", self._grade, trouble)

    def follow(self, snapshot: Snapshot) -> None:
        """Grade whatever this snapshot has outdated."""
        self._snapshot = snapshot
        self.loop.wake()

    def forget(self) -> None:
        """Have every task graded again. Until then its last grade is shown."""
        self._graded_at = None

    def _grade(self) -> float:
        if (snapshot := self._snapshot) is None:
            return UNTIL_WOKEN
        self._pacer.give_way()
        flying, before = set(snapshot.in_flight), self._graded_at
        waiting = {t.id: t for t in snapshot.backlog.in_pick_order() if is_graded(t) and t.id not in flying}
        grades = self._grades = {id: grade for id, grade in self._grades.items() if id in waiting}

        def is_due(task: Task) -> bool:
            if task.id not in grades or grades[task.id].checksum != task.checksum or before is None:
                return True
            return before.code_head != snapshot.code_head or before.plans.get(task.id) != snapshot.plans.get(task.id)

        due = [id for id, task in waiting.items() if is_due(task)]
        self._graded_at = snapshot
        self._publish(grades=dict(grades), ungraded=len(waiting) - len(grades))
        in_view = set(self.on_screen) if len(due) > 2 * len(self.on_screen) else set[str]()
        rest = [id for id in due if id not in in_view]
        batches = [[id for id in due if id in in_view], *(rest[n : n + _BATCH] for n in range(0, len(rest), _BATCH))]
        try:
            for found in in_child(grade_tasks, snapshot, [batch for batch in batches if batch]) if due else ():
                if self.loop.is_stopped:
                    break
                grades |= found
                self._pacer.give_way()
                self._publish(grades=dict(grades), ungraded=len(waiting) - len(grades))
        except Exception:
            self._graded_at = None
            raise
        return UNTIL_WOKEN
