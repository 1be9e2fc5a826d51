"""These functions lay out what the triage screen shows: its list, a task, and the evidence against it."""

from collections.abc import Collection, Sequence

from ..checks.redundancy import report as redundancy_report
from ..checks.staleness import report
from ..checks.staleness.opinions import opinion_label, opinion_lines
from ..checks.staleness.result import StaleGrade
from ..store.styled_text import BLANK, Line, Span, Tone, line, muted
from ..workflow.triage.worklist import TriageItem
from .paint import fit, joined, width_of
from .prose import prose_lines

_MOST_FINDINGS = 40


def list_rows(items: Sequence[TriageItem], marked: Collection[str], width: int) -> list[Line]:
    """Return a row for each task: its mark, id and title, and on the right what is wrong."""
    id_width = max((len(item.task.id) for item in items), default=0)
    rows: list[Line] = []
    for item in items:
        tone = report.grade_label(item.result)[1]
        wrong = opinion_label(item.opinion) if item.opinion else report.card_label(item.result) or ("", tone)
        if item.redundancy.looks_done or not item.result.is_stale:
            wrong = redundancy_report.label(item.redundancy) or wrong
        start: list[Span] = [
            ("✓ " if item.task.id in marked else "  ", Tone.ACCENT),
            (f"t{item.task.id:<{id_width}} ", Tone.ACCENT),
        ]
        room = width - width_of([wrong]) - 1
        left = fit([*start, (item.task.title, Tone.PLAIN)], room)
        rows.append(line(*left, " " * (room - width_of(left) + 1), wrong, target=item.task.id))
    return rows


def task_lines(item: TriageItem) -> list[Line]:
    """Return the task's description. Code in it that a finding is about has the colour of the grade."""
    task, tone = item.task, report.grade_label(item.result)[1]
    suspects = {finding.name.rpartition(".")[2] or finding.path for finding in item.result.against}
    facts = (task.issue_type, f"{task.priority} priority", f"{task.effort} effort")
    lines = [line((task.title, Tone.STRONG)), Line(joined((fact, Tone.MUTED) for fact in facts)), BLANK]
    for each in prose_lines(item.description):
        spans = (
            (text, tone if was is Tone.ACCENT and any(suspect in text for suspect in suspects) else was)
            for text, was in each.spans
        )
        lines.append(line(*spans, indent=each.indent))
    return lines


def evidence_lines(item: TriageItem, rewrite_key: str) -> list[Line]:
    redundant, lines = redundancy_report.lines(item.redundancy), report.staleness_lines(item.result, _MOST_FINDINGS)
    if item.result.is_stale:  # The task's row has the first line's tally.
        lines[0] = line(("Stale" if item.result.grade is StaleGrade.BROKEN else "May be stale", lines[0].spans[0][1]))
    if item.opinion is None:
        return [*redundant, *lines]
    offer = [muted(f"It proposes a rewrite: {rewrite_key} shows it.", 2)] if item.opinion.rewrite else []
    return [*redundant, *opinion_lines(item.opinion), *offer, BLANK, *lines]
