"""What a card says about each check. It says nothing when the check ran and found nothing to act on."""

from ...checks.admission.decide import CLAIM_IS_OLD
from ...checks.admission.result import Admission, Verdict
from ...checks.staleness.premise_result import Decision, EvidenceKind, Premise, Skip
from ...checks.staleness.report import card_label
from ...checks.staleness.result import StaleGrade, Staleness
from ...store.styled_text import Span, Tone, task_names
from ...store.text import count
from .state import NOT_CHECKED

QUIET: Span = "", Tone.MUTED
_FAILED: Span = NOT_CHECKED[0], Tone.WARN  # Something is wrong, and the panel says what.
_EVIDENCE = {
    EvidenceKind.DELETED: ("file", "gone"),
    EvidenceKind.CHANGED: ("file", "changed"),
    EvidenceKind.ADDED: ("file", "added"),
    EvidenceKind.NEVER_EXISTED: ("file", "not found"),
}
_BROKEN_BASELINE = (Skip.INVALID_BASELINE, Skip.NOT_AN_ANCESTOR, Skip.EMPTY_SCOPE, Skip.SCOPE_DELETED)


def premise_fact(premise: Premise) -> Span:
    """Say what has happened to the files of a task that has opted in to the premise check."""
    if premise.skip in (Skip.BASELINE_DROPPED, *_BROKEN_BASELINE):
        return _FAILED
    if premise.decision is not Decision.ASK_STALE:
        return QUIET
    if len(premise.rows(EvidenceKind.UNCHECKED)) == len(premise.evidence):
        return _FAILED
    # The worst kind of evidence comes first, and the panel has the rest.
    kind = premise.evidence[0].kind
    noun, verb = _EVIDENCE.get(kind, ("reference", "wrong"))
    return f"stale: {count(len(premise.rows(kind)), noun)} {verb}", Tone.WARN


def staleness_fact(result: Staleness) -> Span:
    """Say the worst that has happened to the code that a task relies on. Only a broken task raises an alert."""
    if label := card_label(result):
        return (f"stale: {label[0]}", label[1]) if result.grade is StaleGrade.BROKEN else (label[0], Tone.PLAIN)
    return NOT_CHECKED if result.grade is StaleGrade.UNKNOWN else QUIET


def admission_fact(admission: Admission) -> Span:
    """Say which task in flight this one would run into. Old claims are left out, since the board names them once."""
    if clashes := admission.likely_clashes:
        return f"same code as {task_names([clash.task for clash in clashes], 2)}", Tone.BAD
    if admission.verdict is Verdict.CONFLICT:
        return f"same file as {task_names(admission.rivals(conflict=True), 2)}", Tone.WARN
    if admission.verdict is Verdict.UNCHECKABLE:
        # A task that names no file is common, and harmless until it is picked. A check that fails is neither.
        failed = any(cause.scope in ("checker", "locks") for cause in admission.causes)
        return _FAILED if failed else NOT_CHECKED
    old = {caveat.task for caveat in admission.caveats if caveat.code == CLAIM_IS_OLD}
    if near := [task for task in admission.rivals(conflict=False) if task not in old]:
        return f"may overlap {task_names(near, 2)}", Tone.MUTED
    return QUIET
