"""Running both checks on a task for the board: in short for its card, and in full for the panels."""

import itertools
import threading
from dataclasses import dataclass
from functools import cached_property

from ...checks.admission.gather import Survey, failure
from ...checks.admission.result import Admission, Verdict
from ...checks.staleness import premise_report as premise_report
from ...checks.staleness.premise import not_checked
from ...checks.staleness.premise_facts import check_premise, check_premises
from ...checks.staleness.premise_result import Decision, Premise
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ..context import Context
from .badges import admission_fact, premise_fact
from .state import Badge, Checks, Mark

_PREMISES_AT_ONCE = 100
_LEADING = 40
_MARKS = {
    Decision.ASK_STALE: Mark.STALE,
    Decision.FRESH: Mark.FRESH,
    Verdict.CONFLICT: Mark.CONFLICT,
    Verdict.UNCHECKABLE: Mark.UNCHECKABLE,
    Verdict.CLEAR_CAVEATED: Mark.CAVEATED,
    Verdict.CLEAR: Mark.CLEAR,
}


@dataclass(frozen=True)
class Round:
    """A round holds the facts that a set of checks is run on."""

    snapshot: Snapshot
    survey: Survey | Exception
    edition: int  # Goes up when HEAD or anything in flight changes, which outdates every result.

    @cached_property
    def leading(self) -> list[str]:
        """These are checked even when out of view: the next to be picked, and those that count as stale by a badge."""
        ordered = self.snapshot.backlog.in_pick_order()
        return [task.id for place, task in enumerate(ordered) if place < _LEADING or task.baseline]

    def basis(self, task: Task) -> object:
        """Return a value that stays equal for as long as the task's results hold."""
        return self.edition, task.checksum, self.snapshot.plans.get(task.id)


class Examiner:
    """This runs the premise and admission checks on one task, and words them."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._premises: dict[str, tuple[object, Premise]] = {}
        self._mutex = threading.Lock()

    def forget(self) -> None:
        self._premises = {}

    def badge(self, round: Round, task: Task) -> Badge:
        premise, admission = self._premise(round.snapshot, task), self._admission(round, task)
        marks = [_MARKS[found] for found in (premise.decision, admission.verdict) if found in _MARKS]
        marks += [Mark.CLASH] if admission.likely_clashes else []
        return Badge(task.checksum, premise_fact(premise), admission_fact(admission), tuple(marks))

    def report(self, round: Round, task: Task) -> Checks:
        (admission,) = self._context.admission.with_likely_files(round.snapshot, [self._admission(round, task)])
        return Checks(task.checksum, self._premise(round.snapshot, task), admission)

    def _admission(self, round: Round, task: Task) -> Admission:
        if isinstance(round.survey, Exception):
            return failure(task.id, round.survey)
        return next(self._context.admission.check_many(round.snapshot, [task.id], round.survey))

    def _premise(self, snapshot: Snapshot, task: Task) -> Premise:
        """Return a task's premise. Others are checked along with it, since that costs no more git processes."""
        if not_checked(task):
            return check_premise(self._context.code, snapshot.code_head, task)
        with self._mutex:
            known = self._premises

            def outdated(other: Task) -> bool:
                return known.get(other.id, (None,))[0] != (snapshot.code_head, other.checksum)

            if outdated(task):
                others = (t for t in snapshot.backlog.tasks.values() if not not_checked(t) and outdated(t))
                batch = [task, *itertools.islice(others, _PREMISES_AT_ONCE)]
                found = check_premises(self._context.code, snapshot.code_head, batch)
                known |= {each.id: ((snapshot.code_head, each.checksum), found[each.id]) for each in batch}
            return known[task.id][1]
