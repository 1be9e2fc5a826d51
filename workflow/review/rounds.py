"""Earlier rounds of a review: what has changed since the last one, and where each of their comments belongs now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from ...store.git import Git
from ...store.state.reviews import Comment, ReviewRound
from ...store.task_work import TaskWork
from ...store.vcs.history.diffs import ChangedFile, changed_files
from ...store.vcs.history.objects import read_small_files
from ...store.vcs.merging.merges import apply_changes
from .diff_rows import DiffRow, RowKind

_CONTEXT = 2


@dataclass(frozen=True, slots=True)
class EarlierComment:
    """A comment that was sent, with the place that its line has in the work as it is now."""

    sent: Comment
    round: int  # It counts from 1.
    path: str
    line: int = 0  # It is 0 for a comment on a whole file, and for one whose line has no place now.
    changed: bool = False  # Its line is no longer as the reviewer saw it.

    def __str__(self) -> str:
        code = f"`{self.sent.code.strip()[:80]}`"
        if not self.sent.line:
            about = ""
        elif self.sent.removed:
            about = f", on the removal of {code}"
        else:
            about = f", when the line was {code}" if self.changed else " (the line has not changed)"
        return f"Round {self.round}{about}: {self.sent.text}"


@dataclass(frozen=True, slots=True)
class SinceLastRound:
    tree: str  # The work as it was last reviewed, carried over to the base that it has now.
    files: tuple[ChangedFile, ...]
    round: int  # The number of that last round.


def since_last_round(git: Git, work: TaskWork, rounds: Sequence[ReviewRound]) -> SinceLastRound | None:
    """Return None in a first round, and where git no longer has what was reviewed."""
    if not rounds or not all(git.objects([rounds[-1].tree, rounds[-1].fork])):
        return None
    tree, fork = rounds[-1].tree, rounds[-1].fork
    if fork != work.fork and git.commit_id(fork) == fork and git.commit_id(work.fork):
        tree, _ = apply_changes(git, fork, tree, work.fork)  # What the agent merged from its base is not its work.
    return SinceLastRound(tree, tuple(changed_files(git, tree, work.tree)), len(rounds))


def text_in(git: Git, tree: str, path: str) -> str:
    """Return a file's text in a tree. One that is absent or too large is empty."""
    found = read_small_files(git, [(tree, path)]).get((tree, path))
    return ((found.data if found else None) or b"").decode(errors="surrogateescape")


def _lines(text: str) -> list[str]:
    return [each.removesuffix("\r") for each in text.removesuffix("\n").split("\n")] if text else []


def earlier_comments(git: Git, work: TaskWork, rounds: Sequence[ReviewRound]) -> tuple[EarlierComment, ...]:
    found: list[EarlierComment] = []
    for number, sent in enumerate(rounds, 1):
        files = changed_files(git, sent.tree, work.tree) if git.object_id(sent.tree) else []
        renamed = {file.old_path: file.path for file in files if file.old_path}
        for comment in sent.comments:
            earlier = EarlierComment(comment, number, renamed.get(comment.path, comment.path))
            if comment.line:
                then = _lines(text_in(git, sent.fork if comment.removed else sent.tree, comment.path))
                line, is_there = _follow(comment, then, _lines(text_in(git, work.tree, earlier.path)))
                earlier = replace(earlier, line=line, changed=is_there == comment.removed)
            found.append(earlier)
    return tuple(found)


def _follow(comment: Comment, then: list[str], now: list[str]) -> tuple[int, bool]:
    """Return the number of the comment's line now, or of what took its place, and whether it is that very line."""
    same = (index for index, text in enumerate(then) if text == comment.code)
    old = min(same, key=lambda index: abs(index + 1 - comment.line), default=-1)
    for change, start, end, new_start, new_end in SequenceMatcher(None, then, now).get_opcodes():
        if start <= old < end:
            in_step = end - start == new_end - new_start
            return (new_start + old - start + 1 if in_step else max(new_end, min(1, len(now)))), change == "equal"
    return 0, False


def with_earlier(rows: Sequence[DiffRow], comments: Sequence[EarlierComment], text: str) -> list[DiffRow]:
    """Put one file's earlier comments under their rows. A line that the diff lacks is added from the file's `text`."""
    rows, lines = list(rows), _lines(text)
    for comment in comments:
        if 0 < comment.line <= len(lines) and comment.line not in _numbers(rows):
            _add_around(rows, comment.line, lines)
    loose = tuple(str(comment) for comment in comments if comment.line not in _numbers(rows))
    for comment in comments:
        if (index := _numbers(rows).get(comment.line)) is not None:
            rows[index] = replace(rows[index], earlier=(*rows[index].earlier, str(comment)))
    return [*([DiffRow(RowKind.NOTE, "On this file:", earlier=loose)] if loose else []), *rows]


def _numbers(rows: Sequence[DiffRow]) -> dict[int, int]:
    """Return the index of the row that shows each line of the file as it is now."""
    return {row.number: index for index, row in enumerate(rows) if row.number and row.kind is not RowKind.REMOVED}


def _add_around(rows: list[DiffRow], line: int, lines: list[str]) -> None:
    shown = _numbers(rows)
    before, after = max((n for n in shown if n < line), default=0), min((n for n in shown if n > line), default=0)
    numbers = range(max(before + 1, line - _CONTEXT), min(after or len(lines) + 1, line + _CONTEXT + 1))
    starts = (index for index, row in enumerate(rows[: shown[after]]) if row.kind is RowKind.HUNK) if after else ()
    place = max(starts, default=len(rows))
    same = (DiffRow(RowKind.SAME, lines[number - 1], number) for number in numbers)
    rows[place:place] = [DiffRow(RowKind.HUNK, "@@ not changed @@"), *same]
