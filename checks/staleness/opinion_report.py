"""These functions put an agent's opinion into words, and always say that it is only that."""

import difflib

from ...store.styled_text import Line, Span, Tone, diff_lines, line, muted
from .opinions import AuditVerdict, Opinion

_TONES = {
    AuditVerdict.HOLDS: Tone.GOOD,
    AuditVerdict.SHIFTED: Tone.WARN,
    AuditVerdict.OBSOLETE: Tone.BAD,
    AuditVerdict.DONE: Tone.WARN,
}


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
