"""An agent's opinion of a task is kept as a standing conclusion, and stands until the task or its files change."""

import contextlib
import difflib
import hashlib
import time
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from ...store.errors import Refused
from ...store.formats.backlog import read_description
from ...store.formats.conclusions import Conclusion
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Span, Tone, diff_lines, line, muted
from ...store.text import fold
from .. import conclusions
from .result import Staleness

_REWRITE = "\n\n## Proposed rewrite\n\n"
# These start the notes of a record.
_AGENT, _READ, _BASELINE = "agent: ", "description read: ", "baseline then: "
_REJECTED = "the rewrite was rejected"


class AuditVerdict(StrEnum):
    HOLDS = "holds"
    SHIFTED = "shifted"
    OBSOLETE = "obsolete"
    DONE = "looks done"  # The agent that worked on the task found nothing to change.


_TONES = {
    AuditVerdict.HOLDS: Tone.GOOD,
    AuditVerdict.SHIFTED: Tone.WARN,
    AuditVerdict.OBSOLETE: Tone.BAD,
    AuditVerdict.DONE: Tone.WARN,
}


@dataclass(frozen=True, slots=True)
class Opinion:
    task: str
    verdict: AuditVerdict
    why: str  # The agent's reasons, and its evidence as a list.
    files: tuple[str, ...]
    rewrite: str = ""  # A whole new description. It is empty if there is none to accept or reject.
    agent: str = ""
    rejected: bool = False
    overruled: bool = False  # The person has kept the task as still valid since.


def as_conclusion(opinion: Opinion, task: Task, description: str) -> Conclusion:
    """Return the record of an opinion about a task that had this description."""
    rationale = opinion.why + (_REWRITE + opinion.rewrite if opinion.rewrite else "")
    notes = [_AGENT + opinion.agent, _READ + _digest(description)]
    notes += [_BASELINE + task.baseline] if task.baseline else []
    notes += [_REJECTED] if opinion.rejected else []
    return Conclusion(_subject(task.id), opinion.verdict.value, "", 0, rationale, opinion.files, tuple(notes), task.id)


def standing_opinions(snapshot: Snapshot, results: Iterable[Staleness]) -> dict[str, Opinion]:
    """Return, by id, the opinions about these tasks that still stand."""
    records = snapshot.conclusions.standing()
    found: dict[str, Opinion] = {}
    for result in results:
        if (record := records.get(_subject(result.task))) and record.decision in list(AuditVerdict):
            with contextlib.suppress(Refused, OSError):  # What cannot be verified does not stand.
                if opinion := _standing(snapshot, result, record):
                    found[result.task] = opinion
    return found


def _standing(snapshot: Snapshot, result: Staleness, record: Conclusion) -> Opinion | None:
    why, _, rewrite = record.rationale.partition(_REWRITE)
    task = snapshot.backlog.require(result.task)
    now = _digest(read_description(snapshot.project, task))
    accepted = bool(rewrite) and now == _digest(rewrite)
    # A record cannot cite a file that did not exist yet, so a later finding outdates it too.
    overtaken = any(finding.commit and finding.commit.time > record.recorded_at for finding in result.against)
    if overtaken or not (accepted or _READ + now in record.notes):
        return None
    if conclusions.check(snapshot, record, time.time()).reasons != (conclusions.Reason.UNCHANGED,):
        return None
    agent = next((note.removeprefix(_AGENT) for note in record.notes if note.startswith(_AGENT)), "")
    if accepted:
        return Opinion(result.task, AuditVerdict.HOLDS, "Its rewrite was accepted.", record.files, agent=agent)
    verdict, rejected = AuditVerdict(record.decision), _REJECTED in record.notes
    overruled = _BASELINE + task.baseline not in record.notes and bool(task.baseline)
    return Opinion(result.task, verdict, why.strip(), record.files, rewrite.strip(), agent, rejected, overruled)


def _subject(task: str) -> str:
    return f"audit of t{task}"


def _digest(description: str) -> str:
    return hashlib.sha256(fold(description).encode(errors="replace")).hexdigest()[:16]


def opinion_label(opinion: Opinion) -> Span:
    return f"agent: {opinion.verdict}", _TONES[opinion.verdict]


def opinion_lines(opinion: Opinion) -> list[Line]:
    verdict = opinion.verdict.value, _TONES[opinion.verdict]
    lines = [line((f"The opinion of {opinion.agent or 'an agent'}: ", Tone.STRONG), verdict)]
    lines += (line(text, indent=2) for text in opinion.why.split("\n") if text)
    return [*lines, *([muted("Its rewrite was rejected.", 2)] if opinion.rejected else [])]


def rewrite_lines(opinion: Opinion, description: str) -> list[Line]:
    """Return the proposed rewrite as a diff against the description."""
    diff = difflib.unified_diff(description.strip().splitlines(), opinion.rewrite.splitlines(), lineterm="", n=2)
    return diff_lines("\n".join(list(diff)[2:]))
