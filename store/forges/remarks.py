"""What a host says of a pull request."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from ..text import count, printable, visible_lines

_LONGEST_COMMENT = 4000
_LOG_LINES = 40
# A page does not show these, so whoever approved of a comment has not read them.
_UNSHOWN = re.compile(r"<!--.*?(-->|\Z)|[\u200b-\u200f\u2060\ufeff\U000e0000-\U000e007f]", re.S)


class RemarkKind(StrEnum):
    CHECK = "failing check"
    COMMENT = "review comment"


@dataclass(frozen=True, slots=True)
class Remark:
    """A failing check, or a comment that is neither hidden nor resolved, by someone with write access."""

    id: str
    kind: RemarkKind
    title: str  # The check's name, or the comment's author and place.
    text: str = ""


def summary(remarks: Iterable[Remark]) -> str:
    """Return such as "1 failing check and 2 review comments"."""
    return " and ".join(count(number, kind) for kind, number in Counter(each.kind for each in remarks).items())


def comment(id: object, author: str, body: str, path: str = "", line: int | None = None) -> Remark:
    place = f" on {path}{f':{line}' if line else ''}" if path else ""
    text = "\n".join(visible_lines(_UNSHOWN.sub("", body).strip()))
    cut = "\n(The comment goes on, on the pull request's page.)" if len(text) > _LONGEST_COMMENT else ""
    return Remark(f"comment {id}", RemarkKind.COMMENT, printable(author + place), text[:_LONGEST_COMMENT] + cut)


def failing_check(commit: str, name: str, *details: str) -> Remark:
    """A check that fails again on the same commit is the same remark."""
    return Remark(f"check {commit} {name}", RemarkKind.CHECK, printable(name), "\n".join(filter(None, details)))


def end_of_log(log: str) -> str:
    lines = filter(
        None, (printable(row.rstrip().rpartition("\r")[2])[:300] for row in log.split("\n")[-10 * _LOG_LINES :])
    )
    return "\n".join(list(lines)[-_LOG_LINES:])


class RequestState(StrEnum):
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"


@dataclass(frozen=True, slots=True)
class RequestStatus:
    state: RequestState
    merge_commit: str = ""  # The last commit that the merge gave the base, if the host names one.
