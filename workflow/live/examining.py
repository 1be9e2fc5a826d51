"""Running both checks on a task for the board: in short for its card, and in full for the panels."""

import itertools
import threading
from dataclasses import dataclass

from ...checks.admission import report as admission_report
from ...checks.admission.gather import Survey, failure
from ...checks.admission.result import Admission, Verdict
from ...checks.premise import report as premise_report
from ...checks.premise.decide import not_checked
from ...checks.premise.gather import check_premise, check_premises
from ...checks.premise.inferred import Inferred
from ...checks.premise.result import Decision, Premise
from ...store.errors import explain
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import Span, Tone, line
from ..context import Context
from ..tasks.opt_in import inferred_view, may_adopt
from .badges import CHANGES_UNKNOWN, admission_fact, premise_fact
from .state import Badge, CheckPanels, Mark, Panel

_PREMISES_AT_ONCE = 100
_VERDICTS = {
    Verdict.CONFLICT: "conflict",
    Verdict.UNCHECKABLE: "unknown",
    Verdict.CLEAR_CAVEATED: "caveats",
    Verdict.CLEAR: "clear",
}
_MARKS = {
    Decision.ASK_STALE: Mark.STALE,
    Decision.FRESH: Mark.FRESH,
    Verdict.CONFLICT: Mark.CONFLICT,
    Verdict.UNCHECKABLE: Mark.UNCHECKABLE,
    Verdict.CLEAR_CAVEATED: Mark.CAVEATED,
    Verdict.CLEAR: Mark.CLEAR,
}


@dataclass(frozen=True, slots=True)
class Round:
    """The facts that a set of checks is run on."""

    snapshot: Snapshot
    survey: Survey | Exception
    edition: int  # Goes up when HEAD or anything in flight changes, which outdates every result.

    def basis(self, task: Task) -> object:
        """A task's results hold for as long as this stays equal."""
        return self.edition, task.checksum, self.snapshot.plans.get(task.id)


class Examiner:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._premises: dict[str, tuple[object, Premise]] = {}
        self._mutex = threading.Lock()

    def forget(self) -> None:
        self._premises = {}

    def badge(self, round: Round, task: Task) -> Badge:
        premise, admission = self._premise(round.snapshot, task), self._admission(round, task)
        view = self._inferred(round.snapshot, task, premise)
        marks = [_MARKS[found] for found in (premise.decision, admission.verdict) if found in _MARKS]
        marks += [Mark.MOVED] if isinstance(view, Inferred) and view.moved else []
        marks += [Mark.CLASH] if admission.likely_clashes else []
        fact = CHANGES_UNKNOWN if isinstance(view, str) else premise_fact(premise)
        return Badge(task.checksum, fact, admission_fact(admission), tuple(marks))

    def report(self, round: Round, task: Task) -> CheckPanels:
        premise, admission = self._premise(round.snapshot, task), self._admission(round, task)
        view = self._inferred(round.snapshot, task, premise)
        label = _premise_label(premise, view)
        if isinstance(view, Inferred):
            label = "inferred", Tone.MUTED
            first = Panel(label, premise_report.inferred_headline(view), premise_report.inferred_lines(view))
        elif view:
            first = Panel(label, view, [*premise_report.premise_lines(premise), line((view, Tone.WARN))])
        else:
            first = Panel(label, premise_report.headline(premise), premise_report.premise_lines(premise))
        verdict = _VERDICTS[admission.verdict], admission_report.TONES[admission.verdict]
        second = Panel(verdict, admission_report.display(admission), admission_report.admission_lines(admission))
        return CheckPanels(task.checksum, first, second, isinstance(view, Inferred) and bool(view.files))

    def _admission(self, round: Round, task: Task) -> Admission:
        if isinstance(round.survey, Exception):
            return failure(task.id, round.survey)
        return next(self._context.admission.check_many(round.snapshot, [task.id], round.survey))

    def _inferred(self, snapshot: Snapshot, task: Task, premise: Premise) -> Inferred | str | None:
        """The inferred view, or why there is none although there should be."""
        try:
            return inferred_view(self._context, snapshot, task) if may_adopt(premise) else None
        except Exception as error:
            return f"Nothing could be inferred: {explain(error)}"

    def _premise(self, snapshot: Snapshot, task: Task) -> Premise:
        """Many tasks cost as few git processes as one, so others are checked along with it."""
        if not_checked(task):
            return check_premise(self._context.code, snapshot.head, task)
        with self._mutex:
            known = self._premises

            def outdated(other: Task) -> bool:
                return known.get(other.id, (None,))[0] != (snapshot.head, other.checksum)

            if outdated(task):
                others = (t for t in snapshot.backlog.tasks.values() if not not_checked(t) and outdated(t))
                batch = [task, *itertools.islice(others, _PREMISES_AT_ONCE)]
                found = check_premises(self._context.code, snapshot.head, batch)
                known |= {each.id: ((snapshot.head, each.checksum), found[each.id]) for each in batch}
            return known[task.id][1]


def _premise_label(premise: Premise, view: Inferred | str | None) -> Span:
    if isinstance(view, Inferred):
        return premise_report.inferred_label(view)
    return ("unchecked", Tone.WARN) if view else premise_report.label(premise)
