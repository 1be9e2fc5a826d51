"""The pick's premise question, and what each of its four answers means for the claim."""

import time
from dataclasses import dataclass, replace

from ...checks.staleness.gather import check_staleness
from ...checks.staleness.premise_facts import check_premise
from ...checks.staleness.premise_report import headline as rows_line
from ...checks.staleness.premise_result import Decision, Evidence, EvidenceKind, Premise, Skip
from ...checks.staleness.report import brief_lines, closing_reason, headline
from ...checks.staleness.result import StaleGrade, Staleness
from ...store.formats.profiles import InferredMode
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot, base_branch
from ...store.state.runs import Run
from ...store.styled_text import Tone
from .. import locking
from ..agent.brief import evidence_text
from ..asking import UNASKED, YES, Asker
from ..backlog.editing import open_in_editor
from ..backlog.rewriting import apply_rewrite, propose_rewrite, rewrite_question
from ..context import Context
from . import questions as questions
from .claim import Terms, scope_of
from .questions import Answer, Remedy
from .result import PickOptions

_HOW_TO_BE_KNOWN = "For that, pick inside tmux or with AIT_AGENT_PID set."


class CheckAgain(Exception):
    """The user has mended the task, or meant to, so the pick starts again from its file."""


@dataclass(frozen=True, slots=True)
class Settled:
    """The claim that is to be made, now that the premise question is out of the way."""

    run: Run
    terms: Terms
    answer: Answer | Remedy | None = None  # None when the question was not asked.
    caveat: str = ""  # Why the baseline stays, although the answer would have moved it.


def settle_premise(context: Context, asker: Asker, snapshot: Snapshot, task: Task, options: PickOptions) -> Settled:
    """Check the task against the code, and ask a person if it is broken or its watched files have changed."""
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
    # Evidence in watched files, and a profile that asks, need an answer. A broken grade alone stops no script.
    also_drifted = premise.skip is Skip.NO_BASELINE and snapshot.profile.premise_inferred is InferredMode.ASK
    needs_answer = bool(premise.evidence) or (also_drifted and staleness.is_stale)
    if not needs_answer and staleness.grade is not StaleGrade.BROKEN:
        if staleness.is_stale:
            text = f"t{task.id} is {staleness.grade}: {headline(staleness)}. Its brief has the findings."
            asker.note(text, Tone.ACCENT)
        return Settled(run, terms)
    premise = premise if premise.evidence else _premise_from_findings(premise, staleness)
    rewrite = propose_rewrite(snapshot, task, staleness)
    remedies = [*([Remedy.REWRITE] if rewrite else []), Remedy.EDIT, *([Remedy.CLOSE] if options.close else [])]
    question = questions.premise(task, premise, staleness, remedies)
    if snapshot.profile.headless or options.queued:
        asker.show(question.title, [*question.lines, *question.more])
        return Settled(run, terms)
    chosen = asker.ask(question if needs_answer else replace(question, unattended=UNASKED))
    if chosen == UNASKED:
        return Settled(run, terms)
    if chosen == Remedy.CLOSE and options.close:
        options.close(
            context, asker, {task.id: closing_reason(staleness) or f"Its files changed: {rows_line(premise)}"}
        )
        return Settled(run, terms, Remedy.CLOSE)
    if chosen == Remedy.EDIT:
        open_in_editor(context, asker, task.path)
        raise CheckAgain
    if chosen == Remedy.REWRITE and rewrite:
        if asker.ask(rewrite_question(rewrite)) == YES:
            asker.note(apply_rewrite(context, asker, rewrite))
        raise CheckAgain
    settled = Settled(run, terms, answer := Answer(chosen))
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
    """Let the findings stand in for evidence, so that the four answers keep their rules."""
    paths = dict.fromkeys(finding.path.rstrip("/") for finding in staleness.against)
    rows = tuple(Evidence(EvidenceKind.CHANGED, path) for path in paths)
    asked = replace(skipped, decision=Decision.ASK_STALE, skip=None, reason=headline(staleness))
    return replace(asked, evidence=rows, checked=staleness.checked)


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
