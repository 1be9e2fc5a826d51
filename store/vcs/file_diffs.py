"""What each commit did to each file is read from git once, and then kept on disk."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..formats.layout import DATA_FOLDERS
from ..project import Project
from ..state.record_cache import RecordCache
from ..symbols.words import words_in
from .git import PLAIN_DIFF, Git, GitError, local_timeout
from .objects import absent_objects

_CACHE_NAME = "changes-1"
_BATCH = 400
_DIFF = ("diff-tree", "--stdin", "-r", "--full-index", "--no-abbrev", "--ignore-submodules")
_BLOBS = re.compile(rb"\nindex (\w+)\.\.(\w+)")
_HUNK = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@[^\n]*")

# The first old line, the count of old lines, the first new line and the count of new lines.
LineEdit = tuple[int, int, int, int]
# An older commit and a newer one.
CommitPair = tuple[str, str]
_Patch = tuple[tuple[LineEdit, ...], str, str]
_Row = tuple[str, tuple[Any, ...]]  # A commit, and the fields of a `FileDiff` in it.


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
    try:
        rows = _diffs(git, pairs, ())
    except GitError:
        # A repository may lack some blobs. Their files are listed without a patch, and cost the others nothing.
        plain = list(_listing(_run(git, pairs, ("--raw", "-z", "--no-renames"), ()), {}))
        lacking = absent_objects(git, {id for _, row in plain for id in row[2:4] if id})
        paths = {row[1] for _, row in plain if not lacking.isdisjoint(row[2:4])}
        rows = [*_diffs(git, pairs, paths), *((commit, row) for commit, row in plain if row[1] in paths)]
    by_commit: dict[str, list[tuple[Any, ...]]] = {new: [] for _, new in pairs}
    for commit, row in rows:
        by_commit[commit].append(row)
    return {pair: by_commit[pair[1]] for pair in pairs}


def _diffs(git: Git, pairs: Sequence[CommitPair], left_out: Collection[str]) -> list[_Row]:
    patches = dict(_patches(_run(git, pairs, ("-M", "-p", "-U0", "--no-commit-id", *PLAIN_DIFF), left_out)))
    return list(_listing(_run(git, pairs, ("-M", "--raw", "-z"), left_out), patches))


def _run(git: Git, pairs: Sequence[CommitPair], options: Sequence[str], left_out: Collection[str]) -> bytes:
    lines = "".join(f"{new} {old}\n" for old, new in pairs).encode()
    excluded = (f":(exclude,literal){path.rstrip('/')}" for path in (*DATA_FOLDERS, *left_out))
    return git.run(*_DIFF, *options, "--", *excluded, data=lines, timeout=5 * local_timeout()).data


def _listing(output: bytes, patches: Mapping[tuple[str, str], _Patch]) -> Iterator[_Row]:
    fields, commit = iter(os.fsdecode(output).split("\0")), ""
    for text in fields:
        if not text.startswith(":"):
            commit = text
            continue
        *_, before, after, status = text.split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        blobs = (id if id.strip("0") else "" for id in (before, after))
        yield commit, (old_path, path, *blobs, *patches.get((before, after), ((), "", "")))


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
