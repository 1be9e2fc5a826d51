"""The JSON that commands print. Other programs rely on every key here: add, but never rename or remove."""

from typing import TYPE_CHECKING, Any

from ...checks.admission import report
from ...checks.admission.assess import Assessment
from ...checks.admission.broken_names import BrokenName
from ...checks.admission.radar import BaseTrial, Collision
from ...checks.admission.result import Admission
from ...checks.admission.suggest import Suggestion
from ...checks.conclusions import Standing
from ...checks.staleness.inferred import Inferred
from ...checks.staleness.premise_result import Evidence, Premise
from ...store.clock import stamp
from ...store.formats.backlog import Backlog, Entry
from ...store.formats.conclusions import Conclusion
from ...store.formats.task import Problem
from ...store.state.flight_tests import FlightTests, JointFailure
from ...store.state.locks import Lock
from ...workflow.flight.outside_threats import threat_text

if TYPE_CHECKING:
    from ...workflow.finish.old_claims import OldClaim
    from ...workflow.flight.progress import Progress

Json = dict[str, Any]


def entry(backlog: Backlog, entry: Entry) -> Json:
    shared = {"id": entry.id or None, "title": entry.title, "path": entry.path}
    if isinstance(entry, Problem):
        unknown: Json = {"status": None, "priority": None, "effort": None, "type": None, "depends": [], "labels": []}
        return {**shared, **unknown, "blocked": False, "problem": str(entry), "warnings": []}
    return {
        **shared,
        "status": entry.status,
        "priority": entry.priority,
        "effort": entry.effort,
        "type": entry.issue_type,
        "depends": entry.depends,
        "labels": entry.labels,
        "blocked": bool(backlog.waits_on(entry)),
        "problem": None,
        "warnings": entry.warnings,
    }


def evidence(row: Evidence) -> Json:
    return {
        "kind": row.kind,
        "path": row.path,
        "commits": len(row.commits),
        "tasks": row.tasks,
        "lines_touched": row.lines_touched,
        "renamed_to": row.renamed_to,
        "cause": row.cause or None,
        "commit_ids": [commit.id for commit in row.commits],
        "subject": row.commits[0].subject if row.commits else None,
    }


def premise(result: Premise) -> Json:
    return {
        "task": result.task,
        "decision": result.decision,
        "reason": result.reason,
        "skip": result.skip,
        "baseline": result.baseline,
        "checked": result.checked,
        "evidence": list(map(evidence, result.evidence)),
    }


def inferred(view: Inferred) -> Json:
    return {
        "files": view.files,
        "moved": list(map(evidence, view.moved)),
        "commit_at_creation": view.creation.id if view.creation else None,
    }


def admission(result: Admission) -> Json:
    return {
        "task": result.task,
        "verdict": result.verdict,
        "display": report.display(result),
        "overlaps": [
            {
                "task": overlap.task,
                "path": overlap.path,
                "conflict": overlap.conflict,
                "mine": overlap.mine.source,
                "theirs": overlap.theirs.source,
                "mine_why": overlap.mine.why,
                "theirs_why": overlap.theirs.why,
                "likely_clash": overlap.likely_clash,
                "clash_likelihood": round(overlap.clash.likelihood, 2),
                "clash_basis": overlap.clash.basis,
                "clash_reason": report.clash_reason(overlap),
                "clash_names": overlap.clash.names,
            }
            for overlap in result.overlaps
        ],
        "caveats": [{"scope": each.scope, "code": each.code, "detail": each.detail} for each in result.caveats],
        "causes": [
            {"scope": cause.scope, "code": cause.code, "remedy": cause.remedy, "detail": cause.what}
            for cause in result.causes
        ],
        "compared": result.compared,
        "dead": result.dead,
        "likely_files": result.likely_files,
    }


def assessment(result: Assessment) -> Json:
    return {
        "task": result.admission.task,
        "recommendation": result.recommendation,
        "grades": [{"task": each.task, "grade": each.grade, "reason": each.reason} for each in result.grades],
        "gaps": result.gaps,
        "admission": admission(result.admission),
    }


def suggestion(each: Suggestion) -> Json:
    verdict = each.admission.verdict
    return {
        "task": each.task.id,
        "title": each.task.title,
        "verdict": verdict,
        "reason": each.reason,
        "gaps": each.gaps,
        "grade": each.staleness and each.staleness.grade,
        "likely_files": each.admission.likely_files,
    }


def collision(found: Collision) -> Json:
    trial = found.trial
    return {
        "task": found.other,
        "paths": found.paths,
        "merge_conflicts": trial.conflicts if trial and not trial.untried else None,
    }


def threats(task: str, progress: "Progress") -> Json:
    """Return the keys of a row of `flight` that say what threatens the task."""
    found = progress.threats
    on_base = [each.trial for each in found if isinstance(each, BaseTrial)]
    return {
        "likely_clashes": progress.likely_clashes,
        "base_conflicts": None if any(t.untried for t in on_base) else [path for t in on_base for path in t.conflicts],
        "broken_names": [_broken_name(each) for each in found if isinstance(each, BrokenName)],
        "failing_with": [[t for t in each.tasks if t != task] for each in found if isinstance(each, JointFailure)],
        "warnings": list(map(threat_text, found)),
    }


def _broken_name(broken: BrokenName) -> Json:
    gone = broken.removed
    return {
        "name": gone.definition.qualified,
        "path": gone.path,
        "removed_by": gone.task or None,
        "renamed_to": gone.renamed_to or None,
        "moved_to": gone.moved_to or None,
        "used_by": broken.user,
        "used_in": broken.used_in,
    }


def flight_tests(result: FlightTests) -> Json:
    return {
        "tasks": result.tasks,
        "failures": [
            {"tasks": each.tasks, "says": threat_text(each), "output": each.lines} for each in result.failures
        ],
        "problem": result.problem or None,
    }


def old_claim(claim: "OldClaim", released: bool) -> Json:
    return {
        "task": claim.task,
        "title": claim.title or None,
        "holder": claim.holder or None,
        "claimed_at": stamp(claim.claimed_at),
        "released": released,
    }


def lock(held: Lock) -> Json:
    return {
        "task": held.task,
        "locked_by": held.email,
        "locked_at": stamp(held.locked_at) if held.locked_at else None,
        "hostname": held.host,
        "pid": held.process.pid,
        "liveness": held.liveness(),
        "problem": held.problem or None,
    }


def conclusion(record: Conclusion) -> Json:
    return {
        "id": record.id,
        "path": record.path,
        "subject": record.subject,
        "decision": record.decision,
        "rationale": record.rationale,
        "evidence": record.files,
        "notes": record.notes,
        "head": record.head,
        "recorded_at": stamp(record.recorded_at),
        "task": record.task or None,
        "valid_for": record.valid_for or None,
        "supersedes": record.supersedes or None,
    }


def standing(result: Standing, review: str | None) -> Json:
    return {
        "outcome": result.outcome,
        "reasons": result.reasons,
        "review": review,
        "changed": result.changed,
        "validated_head": result.validated_head,
        "conclusion": conclusion(result.conclusion) if result.conclusion else None,
        "display": "; ".join(result.explanations),
    }
