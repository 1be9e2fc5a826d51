"""The pick's premise question, and what each of its four answers means for the claim."""

from dataclasses import dataclass, replace

from ...checks.premise.gather import check_premise
from ...checks.premise.report import premise_lines
from ...checks.premise.result import EvidenceKind, Premise
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot, base_branch
from ...store.state.runs import Run
from ..agent.brief import evidence_text
from ..asking import Asker
from ..context import Context
from . import locking
from . import pick_questions as questions
from .claim import Terms, scope_of
from .pick_questions import Answer
from .pick_result import PickOptions

_HOW_TO_BE_KNOWN = "For that, pick inside tmux or with AIT_AGENT_PID set."


@dataclass(frozen=True, slots=True)
class Settled:
    """The claim that is to be made, now that the premise question is out of the way."""

    run: Run
    terms: Terms
    answer: Answer | None = None  # None when the question was not asked.
    caveat: str = ""  # Why the baseline stays, although the answer would have moved it.


def settle_premise(context: Context, asker: Asker, snapshot: Snapshot, task: Task, options: PickOptions) -> Settled:
    """Check the premise, and ask about it if there is evidence and a person is there."""
    run = Run(task.id, base=base_branch(replace(snapshot, runs={}), task.id), start=snapshot.head or "")
    terms = Terms(force=options.force)
    asker.progress("Checking the premise")
    premise = None if options.autonomous else check_premise(context.code, snapshot.code_head, task)
    if premise is None or not premise.evidence:
        return Settled(run, terms)
    run = replace(run, evidence=evidence_text(premise))
    if snapshot.profile.headless or options.queued:
        asker.show(questions.premise_title(task, premise), premise_lines(premise))
        return Settled(run, terms)
    answer = Answer(asker.ask(questions.premise(task, premise)))
    settled = Settled(run, terms, answer)
    if answer is Answer.POSTPONE:
        return replace(settled, terms=replace(terms, status=Status.POSTPONED))
    if answer is Answer.DIFFERENT:
        return settled
    # Only the holder of a lock moves a baseline, and a lock that names no process has no holder.
    anonymous = not options.launch and locking.caller_process().pid is None
    if answer is Answer.REPLAN:
        return _replan(task, premise, settled, anonymous=anonymous)
    return _proceed(asker, task, premise, settled, anonymous=anonymous)


def _unchecked(premise: Premise) -> str:
    rows = premise.rows(EvidenceKind.UNCHECKED)
    return f"The baseline stays, since some evidence is unchecked: {rows[0].cause}." if rows else ""


def _replan(task: Task, premise: Premise, settled: Settled, *, anonymous: bool) -> Settled:
    caveat = _unchecked(premise)
    commit, rows = "" if caveat else premise.checked or "", tuple(row.path for row in premise.evidence)
    if anonymous and not caveat:
        caveat = f"The lock will name no process, so approving the plan cannot move the baseline. {_HOW_TO_BE_KNOWN}"
    run = replace(settled.run, replan_commit=commit, replan_scope=scope_of(task), replan_rows=rows)
    return replace(settled, run=run, caveat=caveat)


def _proceed(asker: Asker, task: Task, premise: Premise, settled: Settled, *, anonymous: bool) -> Settled:
    caveat, terms = _unchecked(premise), settled.terms
    if anonymous and not caveat:
        caveat = f"The baseline stays, since this caller cannot prove that it holds the lock. {_HOW_TO_BE_KNOWN}"
    unknown = premise.rows(EvidenceKind.NEVER_EXISTED)
    if unknown and asker.ask(questions.unknown_files(task, unknown)) == questions.REMOVE:
        terms = replace(terms, drop=frozenset(row.path for row in unknown))
    evidence = f"{settled.run.evidence}\n\nThe user saw this, and judged that the task still holds."
    terms = replace(terms, baseline="" if caveat else premise.checked or "")
    return replace(settled, run=replace(settled.run, evidence=evidence), terms=terms, caveat=caveat)
