"""The pick's premise question, and what each of its four answers means for the claim."""

import time
from dataclasses import dataclass, replace

from ...checks.staleness.gather import check_staleness
from ...checks.staleness.premise_facts import check_premise
from ...checks.staleness.premise_report import premise_lines
from ...checks.staleness.premise_result import Decision, Evidence, EvidenceKind, Premise, Skip
from ...checks.staleness.report import brief_lines, headline
from ...checks.staleness.result import Staleness
from ...store.formats.profiles import InferredMode
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot, base_branch
from ...store.state.runs import Run
from ...store.styled_text import Tone
from .. import locking
from ..agent.brief import evidence_text
from ..asking import Asker
from ..context import Context
from . import questions as questions
from .claim import Terms, scope_of
from .questions import Answer
from .result import PickOptions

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
    run, terms = replace(run, claimed_at=time.time()), Terms(force=options.force)
    asker.progress("Checking the premise")
    if options.autonomous:
        return Settled(run, terms)
    premise = check_premise(context.code, snapshot.code_head, task)
    if premise.skip is Skip.BASELINE_DROPPED:
        asker.note(f"The premise of t{task.id} is not checked: {premise.reason}.", Tone.WARN)
    staleness = check_staleness(context.code, snapshot, [task])[task.id]
    run = replace(run, evidence="\n\n".join(filter(None, (_findings_text(staleness), evidence_text(premise)))))
    if (
        premise.skip is Skip.NO_BASELINE
        and snapshot.profile.premise_inferred is InferredMode.ASK
        and staleness.is_stale
    ):
        premise = _premise_from_findings(premise, staleness)
    if not premise.evidence:
        if staleness.is_stale:
            asker.note(
                f"t{task.id} is {staleness.grade}: {headline(staleness)}. Its brief has the findings.", Tone.ACCENT
            )
        return Settled(run, terms)
    question = questions.premise(task, premise, staleness)
    if snapshot.profile.headless or options.queued:
        rows = premise_lines(premise) if premise.baseline else []
        asker.show(question.title, [*questions.finding_lines(staleness), *rows])
        return Settled(run, terms)
    answer = Answer(asker.ask(question))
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


def _findings_text(staleness: Staleness) -> str:
    found = brief_lines(staleness)
    return "\n".join(["What the task relies on has changed:", "", *found]) if found else ""


def _premise_from_findings(skipped: Premise, staleness: Staleness) -> Premise:
    """Let the findings of a task with no baseline stand in for evidence, so that the four answers keep their rules."""
    paths = dict.fromkeys(finding.path.rstrip("/") for finding in staleness.against)
    rows = tuple(Evidence(EvidenceKind.CHANGED, path) for path in paths)
    asked = replace(skipped, decision=Decision.ASK_STALE, skip=None, reason=headline(staleness))
    return replace(asked, evidence=rows, checked=staleness.checked, watched=staleness.files)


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
    if terms.baseline and not (task.baseline or task.references or task.verifies):
        terms = replace(terms, watch=premise.watched)
    return replace(settled, run=replace(settled.run, evidence=evidence), terms=terms, caveat=caveat)
