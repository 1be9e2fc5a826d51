"""One file's diff as numbered rows, and the row to which each comment belongs."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ...store.hunks import read_patch
from ...store.state.reviews import Comment

_HEADERS = ("diff ", "index ", "--- ", "+++ ", "new file", "deleted file", "similarity", "rename ")


class RowKind(StrEnum):
    """The value is the sign with which a unified diff starts such a row."""

    SAME = " "
    ADDED = "+"
    REMOVED = "-"
    HUNK = "@"
    NOTE = "\\"  # A remark of git's, such as a change of mode or a missing final newline.


@dataclass(frozen=True, slots=True)
class DiffRow:
    kind: RowKind
    text: str
    number: int = 0  # A removed row counts in the old file, and every other row of code in the new one.
    earlier: tuple[str, ...] = ()  # What earlier rounds of the review said about it.

    def comment(self, path: str, text: str) -> Comment:
        """Return a comment on this row, or on the whole file if the row is no line of code."""
        return Comment(path, self.number, text, self.text if self.number else "", self.kind is RowKind.REMOVED)


def diff_rows(patch: str) -> list[DiffRow]:
    rows: list[DiffRow] = []
    for part in read_patch(os.fsencode(patch)):
        remarks = os.fsdecode(part.header).split("\n")
        rows += (DiffRow(RowKind.NOTE, text) for text in remarks if text and not text.startswith(_HEADERS))
        for (old, _, new, _), title, body in zip(part.hunks, part.titles, part.bodies, strict=True):
            rows.append(DiffRow(RowKind.HUNK, os.fsdecode(title)))
            for text in os.fsdecode(body).split("\n")[1:]:
                sign, code = text[:1] or " ", text[1:].removesuffix("\r")
                if sign in " +-":
                    rows.append(DiffRow(RowKind(sign), code, old if sign == RowKind.REMOVED else new))
                    old += sign != RowKind.ADDED
                    new += sign != RowKind.REMOVED
                else:
                    rows.append(DiffRow(RowKind.NOTE, text.removeprefix(RowKind.NOTE).strip()))
    return rows


def place_comments(rows: Sequence[DiffRow], comments: Iterable[Comment]) -> dict[int, list[Comment]]:
    """Group one file's comments by the index of their row.

    A comment follows its line when the work changes. One on the whole file, or on a line that is gone, has index -1.
    """
    placed: dict[int, list[Comment]] = {}
    for comment in comments:
        same = (
            (abs(row.number - comment.line), index)
            for index, row in enumerate(rows)
            if comment.line
            and row.number
            and (row.text, row.kind is RowKind.REMOVED) == (comment.code, comment.removed)
        )
        placed.setdefault(min(same, default=(0, -1))[1], []).append(comment)
    return placed
