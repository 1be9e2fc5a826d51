"""A review in words, for the screen and the command line alike."""

from collections.abc import Sequence

from ...store.state.reviews import CheckState, Comment
from ...store.styled_text import Line, Span, Tone, line, muted
from ...store.text import count
from ...store.vcs.history.diffs import ChangedFile, FileChangeKind
from .diff_rows import DiffRow, RowKind, place_comments
from .feedback import SentBack, comment_place
from .reading import WorkReview
from .testing import SuiteStart

KIND_MARKS: dict[FileChangeKind, Span] = {
    FileChangeKind.ADDED: ("A", Tone.GOOD),
    FileChangeKind.MODIFIED: ("M", Tone.ACCENT),
    FileChangeKind.DELETED: ("D", Tone.BAD),
    FileChangeKind.RENAMED: ("R", Tone.ACCENT),
}
ROW_TONES = {
    RowKind.SAME: Tone.PLAIN,
    RowKind.ADDED: Tone.GOOD,
    RowKind.REMOVED: Tone.BAD,
    RowKind.HUNK: Tone.ACCENT,
    RowKind.NOTE: Tone.MUTED,
}
_WHY_UNTESTED = {
    SuiteStart.STARTS: "The tests have not run on this work.",
    SuiteStart.NO_COMMAND: "The project has no test_command.",
    SuiteStart.UNTRUSTED: "test_command is not confirmed in this clone yet.",
}


def line_counts(added: int, removed: int) -> list[Span]:
    return [(f" +{added}" if added else "", Tone.GOOD), (f" −{removed}" if removed else "", Tone.BAD)]


def totals(review: WorkReview) -> list[Span]:
    """Say how large the work is, and how much of it is outside the plan."""
    files = review.files
    spans: list[Span] = [
        (count(len(files), "file"), Tone.PLAIN),
        *line_counts(sum(file.added for file in files), sum(file.removed for file in files)),
    ]
    if review.outside_plan is None:
        return [*spans, (" · no plan", Tone.MUTED)]
    return [*spans, (f" · ! {len(review.outside_plan)} outside the plan" if review.outside_plan else "", Tone.WARN)]


def file_facts(review: WorkReview, file: ChangedFile) -> list[Span]:
    """Say what follows a file's name: its size in lines, its old name, and whether the plan has it."""
    return [
        *line_counts(file.added, file.removed),
        (f" · was {file.old_path}" if file.kind is FileChangeKind.RENAMED else "", Tone.MUTED),
        (" · uncommitted" if file.uncommitted else "", Tone.MUTED),
        (f" · {file.unread}" if file.unread else "", Tone.MUTED),
        (" · outside the plan" if review.is_outside_plan(file.path) else "", Tone.WARN),
    ]


def status_line(review: WorkReview) -> Line:
    status, check = review.status, review.status.check
    if check is None or (check.state is CheckState.PASSED and not check.command):
        why = _WHY_UNTESTED[review.suite]
    elif status.work_changed:
        why = "They ran on other work than this, or with another test_command."
    elif status.base_changed:
        why = f"The code on {review.base} has changed since they ran."
    elif check.cause:
        why = f"{check.cause}."
    else:
        why = f"{check.command}, merged with {review.base}"
    return line(status.label, (f" · {why}", Tone.MUTED))


def summary_lines(review: WorkReview) -> list[Line]:
    return [line(text) for text in review.summary.splitlines()] or [muted("The agent gave no summary.")]


def failure_lines(review: WorkReview, most: int) -> list[Line]:
    output = review.status.check.output if review.status.check and review.status.failed else ()
    return [muted(text.expandtabs(4)) for text in output[-most:]]


def comment_lines(comments: Sequence[Comment], *, with_place: bool = False, indent: int = 0) -> list[Line]:
    lines: list[Line] = []
    for comment in comments:
        texts = [*([f"On {comment_place(comment)}:"] if with_place else []), *comment.text.split("\n")]
        lines += [line(("» ", Tone.WARN), (text, Tone.WARN), indent=indent) for text in texts]
    return lines


def file_diff_lines(review: WorkReview, file: ChangedFile, rows: Sequence[DiffRow]) -> list[Line]:
    """Lay one file out for a terminal: its name, its numbered rows, and each comment under its row."""
    placed = place_comments(rows, review.comments_on(file.path))
    width = len(str(max((row.number for row in rows), default=0)))
    lines = [line((file.path, Tone.STRONG), *file_facts(review, file))]
    lines += comment_lines(placed.get(-1, ()), with_place=True)
    for index, row in enumerate(rows):
        number, sign = (f"{row.number:>{width}} ", row.kind.value) if row.number else ("", "")
        lines.append(line((number, Tone.MUTED), (sign + row.text.expandtabs(4), ROW_TONES[row.kind])))
        lines += comment_lines(placed.get(index, ()), indent=width + 1)
    return lines


def sent_back_text(sent: SentBack) -> str:
    what = count(sent.comments, "comment") if sent.comments else "the failure"
    return f"t{sent.task} goes back to its agent with {what}. {sent.told}".strip()
