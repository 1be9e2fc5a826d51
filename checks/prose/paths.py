"""The files that a text names, found against the repository's real file list."""

import re
from dataclasses import dataclass

from .index import FileIndex
from .resolve import Match, PathStatus, is_own
from .scan import scan, words

__all__ = ["FileIndex", "NamedFile", "named_files", "names_paths"]

_LONGEST_LINE = 240
_CREATES = re.compile(r"(?i)\b(?:creat(?:e|es|ing)|new|add|scaffold|write|introduce)\b[^.;]{0,40}$")
_IS_NEW = re.compile(r"(?i)[`*\s|:(\[—–-]{1,8}(?:new|create)\b")
_ANY_EXTENSION = re.compile(r"(?:[\w-]++/)++[\w-]++\.[a-z]{1,8}[.,:]?")
_NO_FILES = FileIndex(())


@dataclass(frozen=True, slots=True)
class NamedFile:
    path: str
    exists: bool
    line_number: int
    line: str
    likelihood: float = 0.0


def named_files(text: str, index: FileIndex) -> tuple[NamedFile, ...]:
    """Return each distinct file that the text names, at its first naming."""
    found: dict[str, NamedFile] = {}
    line_number, counted = 1, 0
    for match in scan(text, index):
        if match.path in found or match.standing is PathStatus.AMBIGUOUS:
            continue
        if match.standing is PathStatus.UNPLACED and not _created(text, match):
            continue
        line_number += text.count("\n", counted, match.start)
        counted = match.start
        found[match.path] = NamedFile(
            match.path, match.standing is PathStatus.EXISTS, line_number, excerpt(text, match)
        )
    return tuple(found.values())


def names_paths(text: str) -> bool:
    """Say whether anything in the text looks like a file's path, whatever the repository holds."""
    return bool(scan(text, _NO_FILES)) or any(
        _ANY_EXTENSION.fullmatch(word) and not is_own(word) for _, word in words(text)
    )


def excerpt(text: str, match: Match) -> str:
    """Return the line that holds a match, cut down to the part around it."""
    low, high = max(match.start - _LONGEST_LINE, 0), match.start + _LONGEST_LINE + 1
    start = max(text.rfind("\n", low, match.start) + 1, low)
    end = text.find("\n", match.start, high)
    line = text[start : high if end < 0 else end]
    if len(line) <= _LONGEST_LINE:
        return line.strip()
    cut = max(min(match.start - start - _LONGEST_LINE // 3, len(line) - _LONGEST_LINE + 2), 0)
    rest = line[cut + _LONGEST_LINE - 2 :]
    return ("…" if cut else "") + line[cut : cut + _LONGEST_LINE - 2].strip() + ("…" if rest.strip() else "")


def _created(text: str, match: Match) -> bool:
    before = text[max(match.start - 60, 0) : match.start].rpartition("\n")[2]
    return bool(_CREATES.search(before) or _IS_NEW.match(text, match.end))
