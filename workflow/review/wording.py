"""A review in words, for the screen and the command line alike."""

from collections.abc import Collection, Iterable, Sequence

from ...store.state.reviews import Comment
from ...store.state.test_runs import RunOutcome
from ...store.styled_text import Line, Span, Tone, line, muted
from ...store.text import count
from ...store.vcs.history.diffs import ChangedFile, FileChangeKind
from .diff_rows import DiffRow, RowKind, place_comments
from .feedback import SentBack, comment_place
from .reading import WorkReview

KIND_MARKS: dict[FileChangeKind, Span] = {
    FileChangeKind.ADDED: ("A", Tone.GOOD),
    FileChangeKind.MODIFIED: ("M", Tone.ACCENT),
    FileChangeKind.DELETED: ("D", Tone.BAD),
    FileChangeKind.RENAMED: ("R", Tone.ACCENT),
    FileChangeKind.SAME: ("=", Tone.MUTED),
}
ROW_TONES = {
    RowKind.SAME: Tone.PLAIN,
    RowKind.ADDED: Tone.GOOD,
    RowKind.REMOVED: Tone.BAD,
    RowKind.HUNK: Tone.ACCENT,
    RowKind.NOTE: Tone.MUTED,
}


def line_counts(added: int, removed: int) -> list[Span]:
    return [(f" +{added}" if added else "", Tone.GOOD), (f" −{removed}" if removed else "", Tone.BAD)]


def totals(review: WorkReview) -> list[Span]:
    """Say how large the work is, and how much of it is outside the plan."""
    since = review.shown_since
    files = since.files if since else review.files
    scope = f"Since round {since.round}: " if since else "All the work: " if review.since else ""
    spans: list[Span] = [
        (scope, Tone.ACCENT),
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
        (" · not changed since" if file.kind is FileChangeKind.SAME else "", Tone.MUTED),
        (" · uncommitted" if file.uncommitted else "", Tone.MUTED),
        (f" · {file.unread}" if file.unread else "", Tone.MUTED),
        (" · outside the plan" if review.is_outside_plan(file.path) else "", Tone.WARN),
    ]


def status_line(review: WorkReview) -> Line:
    status, check = review.status, review.status.check
    if check is None or check.run.outcome in (RunOutcome.NO_COMMAND, RunOutcome.UNTRUSTED):
        why = f"{review.untested.cause}." if review.untested else "The tests have not run on this work."
    elif status.work_changed:
        why = "They ran on other work than this, or with another test_command."
    elif status.base_changed:
        why = f"The code on {review.base} has changed since they ran."
    elif check.run.cause:
        why = f"{check.run.cause}."
    else:
        why = f"{check.command}, merged with {review.base}"
    return line(status.label, (f" · {why}", Tone.MUTED))


def summary_lines(review: WorkReview) -> list[Line]:
    return [line(text) for text in review.summary.splitlines()] or [muted("The agent gave no summary.")]


def failure_lines(review: WorkReview, most: int) -> list[Line]:
    output = review.status.check.run.lines if review.status.check and review.status.failed else ()
    return [muted(text.expandtabs(4)) for text in output[-most:]]


def comment_lines(comments: Sequence[Comment], *, with_place: bool = False, indent: int = 0) -> list[Line]:
    lines: list[Line] = []
    for comment in comments:
        texts = [*([f"On {comment_place(comment)}:"] if with_place else []), *comment.text.split("\n")]
        lines += [line(("» ", Tone.WARN), (text, Tone.WARN), indent=indent) for text in texts]
    return lines


def earlier_lines(texts: Iterable[str], indent: int = 0) -> list[Line]:
    return [line((f"« {part}", Tone.ACCENT), indent=indent) for text in texts for part in text.split("\n")]


def earlier_elsewhere(review: WorkReview, shown: Collection[str]) -> list[Line]:
    """Lay out the earlier comments that are on none of the files `shown`. Beside a round's changes, only its own."""
    since = review.shown_since
    others = (each for each in review.earlier if each.path not in shown and (not since or each.round == since.round))
    return earlier_lines(f"{each.path}: {each}" if each.path else str(each) for each in others)


def file_diff_lines(review: WorkReview, file: ChangedFile, rows: Sequence[DiffRow]) -> list[Line]:
    """Lay one file out for a terminal: its name, its numbered rows, and each comment under its row."""
    placed = place_comments(rows, review.comments_on(file.path))
    width = len(str(max((row.number for row in rows), default=0)))
    lines = [line((file.path, Tone.STRONG), *file_facts(review, file))]
    lines += comment_lines(placed.get(-1, ()), with_place=True)
    for index, row in enumerate(rows):
        number, sign = (f"{row.number:>{width}} ", row.kind.value) if row.number else ("", "")
        lines.append(line((number, Tone.MUTED), (sign + row.text.expandtabs(4), ROW_TONES[row.kind])))
        lines += earlier_lines(row.earlier, indent=width + 1)
        lines += comment_lines(placed.get(index, ()), indent=width + 1)
    return lines


def sent_back_text(sent: SentBack) -> str:
    what = count(sent.comments, "comment") if sent.comments else "the failure"
    return f"t{sent.task} goes back to its agent with {what}. {sent.told}".strip()
