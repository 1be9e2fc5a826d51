"""The redundancy check in words."""

from ...store.clock import stamp
from ...store.styled_text import BLANK, Line, Span, Tone, line, muted, task_names
from ...store.vcs.history.index import Commit
from .result import Done, Duplicate, Redundancy

_MOST_SHOWN = 3


def label(found: Redundancy | None) -> Span | None:
    """Return a few words for a card or a row, or None if the task is not redundant."""
    if found and found.done and found.done.likely:
        return done_label(found.done), Tone.WARN
    if found and found.duplicates:
        return f"may repeat {task_names([each.task for each in found.duplicates], 2)}", Tone.PLAIN
    return None


def done_label(done: Done) -> str:
    return f"looks done by {done.commits[0].id[:7]}" if done.commits else "looks done"


def commit_line(commit: Commit) -> Line:
    when = stamp(commit.time)[:10]
    return line("• ", (commit.id[:7], Tone.ACCENT), (f" {when} ", Tone.MUTED), commit.subject, target=commit)


def done_lines(done: Done) -> list[Line]:
    lines = [line(f"Its agent found nothing to change: {done.reported}")] if done.reported else []
    if done.commits:
        why = "It carries this task's id." if done.by_id else "Its message and changes match the task's words."
        others = list(map(commit_line, done.commits[1:_MOST_SHOWN]))
        lines += [commit_line(done.commits[0]), muted(why, 2), *([muted("Also like it:"), *others] if others else [])]
    return lines


def duplicate_lines(duplicates: tuple[Duplicate, ...]) -> list[Line]:
    return [line("• ", (f"t{each.task} ", Tone.ACCENT), each.title, target=each) for each in duplicates[:_MOST_SHOWN]]


def sections(found: Redundancy | None) -> list[tuple[Span, list[Line]]]:
    """Return a heading and its lines for each way in which the task is redundant."""
    parts: list[tuple[Span, list[Line]]] = []
    if found and found.done and found.done.likely:
        parts.append(((done_label(found.done).capitalize(), Tone.WARN), done_lines(found.done)))
    if found and found.duplicates:
        parts.append((("May repeat another task", Tone.STRONG), duplicate_lines(found.duplicates)))
    return parts


def lines(found: Redundancy | None) -> list[Line]:
    return [text for heading, body in sections(found) for text in (line(heading), *body, BLANK)]


def closing_note(done: Done | None) -> str:
    """Return what is written into a task that is closed as done."""
    if not done or not done.likely:
        return ""
    notes = [f"Done by {commit.id[:10]}: {commit.subject}" for commit in done.commits[:1]]
    return "\n\n".join([*notes, *([f"Its agent found nothing to change: {done.reported}"] if done.reported else [])])
