"""What each commit did to each file is read from git once, and then kept on disk."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...git import PLAIN_DIFF, Git, GitError, local_timeout
from ...hunks import Hunk, read_patch
from ...layout import DATA_FOLDERS
from ...project import Project
from ...record_cache import RecordCache
from ...words import words_in
from .objects import absent_objects

_CACHE_NAME = "changes-1"
_BATCH = 400
_DIFF = ("diff-tree", "--stdin", "--always", "-r", "--raw", "-z", "--no-abbrev", "--ignore-submodules")
_WITH_PATCHES = ("-M", "-p", "-U0", "--full-index", *PLAIN_DIFF)
_BUFFERED = {"GIT_FLUSH": "0"}

# An older commit and a newer one.
CommitPair = tuple[str, str]
_Patch = tuple[tuple[Hunk, ...], str, str]
_Row = tuple[Any, ...]  # The fields of a `FileDiff`, as plain values.


class FileDiff(NamedTuple):
    """The two paths differ where the file was renamed. A blob's id is empty where there is no file."""

    old_path: str
    path: str
    before: str
    after: str
    edits: tuple[Hunk, ...]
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


def _read(git: Git, pairs: Sequence[CommitPair]) -> dict[CommitPair, list[_Row]]:
    try:
        return _diff(git, pairs, _WITH_PATCHES)
    except GitError:
        # A repository may lack some blobs. Their files are listed without a patch, and cost the others nothing.
        listed = _diff(git, pairs, ("--no-renames",))
        every = [row for rows in listed.values() for row in rows]
        lacking = absent_objects(git, {id for row in every for id in row[2:4] if id})
        paths = {row[1] for row in every if not lacking.isdisjoint(row[2:4])}
        readable = _diff(git, pairs, _WITH_PATCHES, paths)
        return {pair: [*readable[pair], *(row for row in listed[pair] if row[1] in paths)] for pair in pairs}


def _diff(
    git: Git, pairs: Sequence[CommitPair], options: Sequence[str], left_out: Collection[str] = ()
) -> dict[CommitPair, list[_Row]]:
    lines = "".join(f"{new} {old}\n" for old, new in pairs).encode()
    excluded = (f":(exclude,literal){path.rstrip('/')}" for path in (*DATA_FOLDERS, *left_out))
    output = git.run(*_DIFF, *options, "--", *excluded, data=lines, timeout=5 * local_timeout(), env=_BUFFERED).data
    # Each commit's part opens with its id and a NUL byte, so the parts can be cut off from the end.
    found: dict[CommitPair, list[_Row]] = {}
    end = len(output)
    for pair in reversed(pairs):
        header = f"{pair[1]}\0".encode()
        start = output.rindex(header, 0, end)
        listing, _, patches = output[start + len(header) : end].partition(b"\0\0")
        found[pair], end = list(_rows(listing, dict(_patches(patches)))), start
    return found


def _rows(listing: bytes, patches: Mapping[tuple[str, str], _Patch]) -> Iterator[_Row]:
    fields = iter(os.fsdecode(listing).split("\0"))
    for text in filter(None, fields):
        *_, before, after, status = text.split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        blobs = (id if id.strip("0") else "" for id in (before, after))
        yield old_path, path, *blobs, *patches.get((before, after), ((), "", ""))


def _patches(output: bytes) -> Iterator[tuple[tuple[str, str], _Patch]]:
    """Yield each patch under its pair of blobs."""
    for patch in read_patch(output):
        if blobs := patch.blobs:
            sides = [body.partition(b"\n+") for body in patch.bodies]
            removed = words_in(b"".join(side[0] for side in sides).replace(b"\n-", b" "))
            added = words_in(b" ".join(side[2] for side in sides))
            yield blobs, (patch.hunks, " ".join(removed - added), " ".join(added - removed))
