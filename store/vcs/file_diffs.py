"""What each commit did to each file is read from git once, and then kept on disk."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..formats.layout import DATA_FOLDERS
from ..project import Project
from ..state.record_cache import RecordCache
from ..symbols.words import words_in
from .git import PLAIN_DIFF, Git, local_timeout

_CACHE_NAME = "changes-1"
_BATCH = 400
_DIFF = ("diff-tree", "--stdin", "-r", "-M", "--full-index", "--no-abbrev", "--ignore-submodules")
_ONLY_CODE = ("--", *(f":(exclude,top){folder.rstrip('/')}" for folder in DATA_FOLDERS))
_BLOBS = re.compile(rb"\nindex (\w+)\.\.(\w+)")
_HUNK = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@[^\n]*")

# The first old line, the count of old lines, the first new line and the count of new lines.
LineEdit = tuple[int, int, int, int]
# An older commit and a newer one.
CommitPair = tuple[str, str]
_Patch = tuple[tuple[LineEdit, ...], str, str]


class FileDiff(NamedTuple):
    """The two paths differ where the file was renamed. A blob's id is empty where there is no file."""

    old_path: str
    path: str
    before: str
    after: str
    edits: tuple[LineEdit, ...]
    lost: str  # The words that are in removed lines and in no added line, joined by spaces.
    gained: str  # The words that are in added lines and in no removed line.


def file_diffs(project: Project, pairs: Sequence[CommitPair]) -> list[list[FileDiff]]:
    """Return the changes to code between each pair of commits. No two pairs may end in the same commit."""
    cache = RecordCache(project.state / "cache" / _CACHE_NAME)
    keys = {pair: " ".join(pair) for pair in pairs}
    rows = cache.load(keys.values())
    unread = [pair for pair in pairs if keys[pair] not in rows]
    for start in range(0, len(unread), _BATCH):
        read = {keys[pair]: found for pair, found in _read(project.git, unread[start : start + _BATCH]).items()}
        cache.save(read)
        rows |= read
    return [list(map(FileDiff._make, rows[keys[pair]])) for pair in pairs]


def _read(git: Git, pairs: Sequence[CommitPair]) -> dict[CommitPair, list[tuple[Any, ...]]]:
    def diff(*options: str) -> bytes:
        lines = "".join(f"{new} {old}\n" for old, new in pairs).encode()
        return git.run(*_DIFF, *options, *_ONLY_CODE, data=lines, timeout=5 * local_timeout()).data

    patches = dict(_patches(diff("-p", "-U0", "--no-commit-id", *PLAIN_DIFF)))
    by_commit: dict[str, list[tuple[Any, ...]]] = {new: [] for _, new in pairs}
    fields, commit = iter(os.fsdecode(diff("--raw", "-z")).split("\0")), ""
    for text in fields:
        if not text.startswith(":"):
            commit = text
            continue
        *_, before, after, status = text.split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        blobs = (id if id.strip("0") else "" for id in (before, after))
        by_commit[commit].append((old_path, path, *blobs, *patches.get((before, after), ((), "", ""))))
    return {pair: by_commit[pair[1]] for pair in pairs}


def _patches(output: bytes) -> Iterator[tuple[tuple[str, str], _Patch]]:
    """Yield each patch under its pair of blobs, which, unlike its paths, git never quotes."""
    for text in output.split(b"\ndiff --git "):
        header, *parts = _HUNK.split(text)
        if not (blobs := _BLOBS.search(header)):
            continue
        numbers = zip(parts[0::5], parts[1::5], parts[2::5], parts[3::5], strict=True)
        edits = tuple((int(a), int(b or 1), int(c), int(d or 1)) for a, b, c, d in numbers)
        sides = [hunk.partition(b"\n+") for hunk in parts[4::5]]
        removed = words_in(b"".join(side[0] for side in sides).replace(b"\n-", b" "))
        added = words_in(b" ".join(side[2] for side in sides))
        yield (blobs[1].decode(), blobs[2].decode()), (edits, " ".join(removed - added), " ".join(added - removed))
