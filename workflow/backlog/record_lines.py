"""The record of a task's work, in words."""

from ...store.clock import span, stamp
from ...store.formats.work_records import WorkRecord
from ...store.state.agent_records import Usage
from ...store.styled_text import Line, Span, Tone, line, muted, section
from ...store.text import count, visible_lines

_SHORT_ID = 7


def size_spans(record: WorkRecord) -> list[Span]:
    return [(f"+{record.added}", Tone.GOOD), (f" -{record.removed}", Tone.BAD)] if record.commits else []


def time_taken(record: WorkRecord) -> str:
    return "" if record.started_at is None else span(record.finished_at - record.started_at)


def record_lines(record: WorkRecord) -> list[Line]:
    """Return what became of the work, then the agent's summary, its questions and the commits."""
    lines: list[Line] = []
    if record.reverted_at:
        why = f": {record.revert_reason}" if record.revert_reason else "."
        lines += (line((row, Tone.WARN)) for row in visible_lines(f"Reverted {stamp(record.reverted_at)}{why}"))
    seconds = "" if record.test_seconds is None else f" in {span(record.test_seconds)}"
    usage = Usage(record.tokens, cost=record.cost)
    work = (record.agent, time_taken(record), usage)
    facts: dict[str, list[Span]] = {
        "landed": [(f"{stamp(record.finished_at)} on {record.base}", Tone.PLAIN)] if record.base else [],
        "request": [(record.pull_request, Tone.ACCENT)] if record.pull_request else [],
        "changed": [(f"{count(record.files, 'file')}, ", Tone.PLAIN), *size_spans(record)] if record.commits else [],
        "tests": [(record.tests + seconds, Tone.GOOD if record.tests == "passed" else Tone.WARN)]
        if record.tests
        else [],
        "work": [(" · ".join(str(fact) for fact in work if fact), Tone.PLAIN)] if any(work) else [],
    }
    lines += (line((f"{name:<10}", Tone.MUTED), *spans) for name, spans in facts.items() if spans)
    if record.summary:
        lines += [*section(("Summary", Tone.STRONG)), *map(line, visible_lines(record.summary))]
    lines += section(("Questions", Tone.STRONG)) if record.questions else []
    for each in record.questions:
        lines += map(line, visible_lines(each.question))
        answer = (line((row, Tone.ACCENT), indent=2) for row in visible_lines(each.answer))
        lines += answer if each.answer else [muted("No answer was recorded.", 2)]
    lines += section(("Commits", Tone.STRONG)) if record.commits else []
    return [*lines, *(line((f"{each.id[:_SHORT_ID]}  ", Tone.MUTED), each.subject) for each in record.commits)]
