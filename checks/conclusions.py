"""May an earlier decision be reused? Only while the files that it cites are unchanged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from ..store.clock import duration, parse_duration, span, stamp
from ..store.formats.conclusions import Conclusion
from ..store.formats.plans import Plan
from ..store.formats.task import Task
from ..store.snapshot import Snapshot
from ..store.styled_text import Line, Tone, line, muted
from ..store.text import fold, listed
from ..store.vcs.history.drift import Drift, drift_since


class Outcome(StrEnum):
    REUSE = "reuse"
    REVIEW = "review"


class Reason(StrEnum):
    UNCHANGED = "unchanged"
    EVIDENCE_CHANGED = "evidence_changed"
    WINDOW_EXPIRED = "window_expired"
    EVIDENCE_UNVERIFIABLE = "evidence_unverifiable"
    NEW_EVIDENCE = "new_evidence"
    NO_PRIOR = "no_prior"


@dataclass(frozen=True, slots=True)
class Standing:
    conclusion: Conclusion | None
    reasons: tuple[Reason, ...]
    explanations: tuple[str, ...]  # One for each reason.
    changed: tuple[str, ...] = ()
    validated_head: str | None = None

    @property
    def outcome(self) -> Outcome:
        return Outcome.REUSE if self.reasons == (Reason.UNCHANGED,) else Outcome.REVIEW


def decide(record: Conclusion | None, drift: Drift, head: str | None, now: float, *, new_evidence: bool) -> Standing:
    found: dict[Reason, str] = {}
    if record is None:
        found[Reason.NO_PRIOR] = "nothing stands on this subject"
    if drift.changed:
        found[Reason.EVIDENCE_CHANGED] = f"changed since: {', '.join(drift.changed)}"
    if record and record.valid_for and now - record.recorded_at > parse_duration(record.valid_for):
        age = span(now - record.recorded_at)
        found[Reason.WINDOW_EXPIRED] = f"it is {age} old, past its window of {record.valid_for}"
    if drift.unreadable:
        found[Reason.EVIDENCE_UNVERIFIABLE] = f"it cannot be verified: {listed(drift.unreadable)}"
    if new_evidence:
        found[Reason.NEW_EVIDENCE] = "there is new evidence"
    if found:
        return Standing(record, tuple(found), tuple(found.values()), drift.changed)
    why = "the cited files are unchanged" if record and record.files else "it cites no file that could have changed"
    return Standing(record, (Reason.UNCHANGED,), (f"{why}, validated at {(head or '')[:7]}",), (), head)


def check(snapshot: Snapshot, record: Conclusion, now: float, *, new_evidence: bool = False) -> Standing:
    drift = drift_since(snapshot.project, record.head, record.files)
    unreadable = (
        *drift.unreadable,
        *(f"{path} is not in the recorded commit" for path in drift.absent),
        *_doubts(snapshot, record.subject, record),
    )
    return decide(record, replace(drift, unreadable=unreadable), snapshot.head, now, new_evidence=new_evidence)


def check_subject(snapshot: Snapshot, subject: str, now: float, *, new_evidence: bool = False) -> Standing:
    if record := snapshot.conclusions.standing().get(fold(subject)):
        return check(snapshot, record, now, new_evidence=new_evidence)
    drift = Drift(unreadable=_doubts(snapshot, subject, None))
    return decide(None, drift, snapshot.head, now, new_evidence=new_evidence)


def _doubts(snapshot: Snapshot, subject: str, record: Conclusion | None) -> tuple[str, ...]:
    problems = snapshot.conclusions.doubts(subject, record)
    return tuple(f"what may be the newest record cannot be read ({problem})" for problem in problems)


def check_plan(snapshot: Snapshot, task: Task, plan: Plan, cited: Sequence[str], now: float) -> Standing:
    """An approved plan is a conclusion whose evidence is every file that it names."""
    if task.plan_approved_at is None:
        return Standing(None, (Reason.NO_PRIOR,), ("the plan was never approved",))
    window = snapshot.profile.plan_window
    record = Conclusion(
        subject=f"the plan of t{task.id}",
        decision="approved",
        head=task.plan_approved_head,
        recorded_at=task.plan_approved_at,
        files=tuple(cited),
        task=task.id,
        valid_for="" if window is None else duration(window),
    )
    drift = drift_since(snapshot.project, record.head, record.files)
    if plan.problem:
        drift = replace(drift, unreadable=(*drift.unreadable, plan.problem))
    elif task.plan_approved_digest not in ("", plan.digest):
        drift = replace(drift, changed=(*drift.changed, plan.path))
    return decide(record, drift, snapshot.head, now, new_evidence=False)


def concerning(snapshot: Snapshot, task: Task, files: Sequence[str], now: float) -> list[Standing]:
    """The conclusions about this task, its parent or any of its files."""
    records = snapshot.conclusions.standing().values()
    about = [r for r in records if (r.task and r.task in (task.id, task.parent)) or not set(r.files).isdisjoint(files)]
    return [check(snapshot, record, now) for record in about]


def standing_lines(standing: Standing) -> list[Line]:
    record, tone = standing.conclusion, Tone.GOOD if standing.outcome is Outcome.REUSE else Tone.WARN
    if record is None:
        return [line((f"{standing.outcome}: ", tone), "; ".join(standing.explanations))]
    return [
        line((f"{standing.outcome} ", tone), (record.subject, Tone.STRONG), target=standing),
        line(record.decision, indent=2),
        *(line((text, tone), indent=2) for text in standing.explanations),
        muted(
            f"recorded {stamp(record.recorded_at)} at {record.head[:7]}; cites {listed(record.files) or 'no file'}", 2
        ),
    ]
