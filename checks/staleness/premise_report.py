"""These functions put the result of the premise check into words."""

import time

from ...store.clock import parse_time, span, stamp
from ...store.styled_text import BLANK, Line, Span, Tone, line, muted, task_names
from ...store.text import count
from .inferred import Inferred
from .premise_result import Decision, Evidence, EvidenceKind, Premise, Skip

_TONES = {EvidenceKind.DELETED: Tone.BAD, EvidenceKind.INVALID_REFERENCE: Tone.BAD}


def label(premise: Premise) -> Span:
    if premise.skip is Skip.BASELINE_DROPPED:
        return "baseline dropped", Tone.WARN
    if premise.decision is Decision.SKIP:
        return "skipped", Tone.MUTED
    if premise.decision is Decision.FRESH:
        return "fresh", Tone.GOOD
    if len(premise.rows(EvidenceKind.UNCHECKED)) == len(premise.evidence):
        return "unchecked", Tone.WARN
    return f"stale {len(premise.evidence)}", Tone.WARN


def headline(premise: Premise) -> str:
    if premise.evidence:
        return "; ".join(f"{_kind(row)} {row.path}" for row in premise.evidence[:3]) + (
            f"; and {len(premise.evidence) - 3} more" if len(premise.evidence) > 3 else ""
        )
    return premise.reason


def _kind(row: Evidence) -> str:
    return row.kind.replace("_", " ")


def says(row: Evidence) -> str:
    if row.kind is EvidenceKind.NEVER_EXISTED:
        return "no commit ever had it: a file to be created, or a typo"
    if row.cause:
        return row.cause
    if not row.commits:
        return "a merge took the other side's version"
    if row.kind is EvidenceKind.DELETED:
        by = f"by {task_names(row.tasks)} " if row.tasks else ""
        return f"{by}in {row.commits[0].id[:7]}: {row.commits[0].subject}"
    return count(len(row.commits), "commit") + (f": {task_names(row.tasks)}" if row.tasks else "")


def row_lines(row: Evidence) -> list[Line]:
    kind = (f"{_kind(row)} ", _TONES.get(row.kind, Tone.WARN))
    lines = [line(kind, (row.path or "(empty)", Tone.STRONG), target=row if row.commits else None), muted(says(row), 2)]
    if row.renamed_to:
        lines.append(line("moved to ", (row.renamed_to, Tone.ACCENT), indent=2))
    if row.lines_touched:
        lines.append(line(("cited lines touched", Tone.WARN), indent=2))
    elif row.lines_touched is False:
        lines.append(muted("cited lines not touched", 2))
    return lines


def range_line(premise: Premise) -> Line:
    moment = parse_time(premise.baseline_time)
    age = "" if moment is None else f" (set {span(time.time() - moment)} ago)"
    return muted(f"since {(premise.baseline or '')[:7]}{age}, checked at {(premise.checked or '')[:7]}")


def premise_lines(premise: Premise) -> list[Line]:
    if premise.decision is Decision.SKIP:
        return [line(f"Not checked: {premise.reason}.")]
    if premise.decision is Decision.FRESH:
        watched = [muted(path, 2) for path in premise.watched]
        return [range_line(premise), line((f"{premise.reason.capitalize()}.", Tone.GOOD)), *watched]
    return [range_line(premise), *(text for row in premise.evidence for text in row_lines(row))]


def inferred_headline(inferred: Inferred) -> str:
    if not inferred.files:
        return "Not opted in, and its description names no file of this repository."
    names = f"Not opted in. It names {count(len(inferred.files), 'file')}"
    if inferred.since is None:
        return f"{names}, but has no created_at to compare from."
    return f"{names}; {len(inferred.moved) or 'none'} changed since it was written on {stamp(inferred.since)[:10]}."


def inferred_lines(inferred: Inferred) -> list[Line]:
    moved = {row.path for row in inferred.moved}
    still = [
        muted(path if inferred.since is None else f"no commits {path}") for path in inferred.files if path not in moved
    ]
    rows = [*(text for row in inferred.moved for text in row_lines(row)), *still]
    return [line(inferred_headline(inferred)), *([BLANK, *rows] if rows else [])]
