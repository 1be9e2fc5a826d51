"""These functions read what commits hold, for any number of paths from a few git processes."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from ...files import MAX_FILE
from ...git import Git, GitError


def blob_size(git: Git, commit: str, path: str) -> int | None:
    """Return the size in bytes of what `commit` holds at `path`, or None if it holds nothing there."""
    (found,) = git.objects([f"{commit}:{path}"])
    return found and found.size


def blob_bytes(git: Git, commit: str, path: str) -> bytes:
    return git.run("cat-file", "blob", f"{commit}:{path}").data


# A commit and a path in it; "." is the whole tree.
Place = tuple[str, str]


class Shape(StrEnum):
    FILE = "blob"
    FOLDER = "tree"
    SUBMODULE = "commit"


@dataclass(frozen=True, slots=True)
class TreeEntry:
    id: str
    shape: Shape


_READABLE = (Shape.FILE, Shape.FOLDER)
_SHAPES = {b"40000": Shape.FOLDER, b"160000": Shape.SUBMODULE}


def entries(git: Git, places: Iterable[Place]) -> dict[Place, TreeEntry | None]:
    """Return what is at each place, or None where it is certain that nothing is. A damaged repository raises."""
    wanted = list(dict.fromkeys(places))
    found = _ask(git, wanted)
    # cat-file says "missing" of a submodule and of a lost object too, so the folder above has the last word.
    missing = {place: (place[0], place[1].rpartition("/")[0] or ".") for place in wanted if place not in found}
    if lost := [commit for commit, path in missing if path == "."]:
        raise GitError(f"the files of commit {lost[0][:7]} cannot be read")
    above = entries(git, missing.values()) if missing else {}
    ids = list({entry.id for entry in above.values() if entry and entry.shape is Shape.FOLDER})
    trees = dict(zip(ids, contents(git, ids), strict=True))
    result: dict[Place, TreeEntry | None] = {**found}
    for place, parent in missing.items():
        folder, name = above[parent], place[1].rpartition("/")[2]
        result[place] = _listed(trees.get(folder.id, b""), name, len(folder.id) // 2) if folder else None
    return result


def _ask(git: Git, places: list[Place]) -> dict[Place, TreeEntry]:
    found = git.objects([f"{commit}:{'' if path == '.' else path}" for commit, path in places])
    answers = zip(places, found, strict=True)
    return {place: TreeEntry(each.id, Shape(each.kind)) for place, each in answers if each and each.kind in _READABLE}


def _rows(tree: bytes, id_size: int) -> Iterator[tuple[str, str, TreeEntry]]:
    for mode, name, id in re.findall(rb"([0-7]+) ([^\0]+)\0(.{%d})" % id_size, tree, re.S):
        yield os.fsdecode(name), mode.decode(), TreeEntry(id.hex(), _SHAPES.get(mode, Shape.FILE))


def _listed(tree: bytes, name: str, id_size: int) -> TreeEntry | None:
    rows = _rows(tree, id_size) if os.fsencode(f"{name}\0") in tree else ()
    return next((entry for listed, _, entry in rows if listed == name), None)


def listing(git: Git, commit: str) -> Iterator[tuple[str, str, TreeEntry]]:
    """Yield the name, the mode and the entry of all that lies at the top of a commit."""
    return _rows(contents(git, [f"{commit}^{{tree}}"])[0], len(commit) // 2)


def contents(git: Git, ids: Collection[str]) -> list[bytes]:
    found = dict(zip(ids, git.objects(list(ids), contents=True), strict=True))
    if lost := [id for id, each in found.items() if each is None]:
        raise GitError(f"git has no object {lost[0]}")
    return [each.data for id in ids if (each := found[id])]


def changed_blobs(git: Git, old: str, new: str) -> dict[str, tuple[str | None, str | None]]:
    """Return each file that differs between two commits or trees, with its blob in each, or None where it is absent."""
    fields = git.fields("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", old, new, "--")
    found: dict[str, tuple[str | None, str | None]] = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, before, after, _ = header.removeprefix(":").split()
        found[path] = before if old_mode.startswith("100") else None, after if new_mode.startswith("100") else None
    return found


def files_with_words(git: Git, commit: str, words: Collection[str]) -> list[str]:
    """Return the text files of a commit that hold any of these whole words."""
    patterns = os.fsencode("".join(f"{word}\n" for word in words if word))
    if not patterns:
        return []
    result = git.attempt("grep", "-l", "-z", "-I", "-w", "-F", "--no-color", "-f", "-", commit, "--", data=patterns)
    if result.code > 1:
        raise GitError(f"git grep failed: {result.cause}")
    return [name.removeprefix(f"{commit}:") for name in os.fsdecode(result.data).split("\0")[:-1]]


def tree_blobs(git: Git, commit: str) -> dict[str, tuple[str, int]]:
    """Return the id and the size of every file in a commit, by path. One that git lacks has size 0."""
    rows = (row.split(None, 3) for row in git.fields("ls-tree", "-r", "-l", "-z", commit))
    found = ((kind, id, *rest.split("\t", 1)) for _, kind, id, rest in rows)
    return {path: (id, int(size) if size.isdigit() else 0) for kind, id, size, path in found if kind == Shape.FILE}


def absent_objects(git: Git, ids: Collection[str]) -> set[str]:
    """Return those of these ids whose objects the repository lacks."""
    return {id for id, found in zip(ids, git.objects(list(ids)), strict=True) if found is None}


@dataclass(frozen=True, slots=True)
class StoredFile:
    id: str
    data: bytes | None  # None if the file is over 2 MB.


def read_small_files(git: Git, places: Iterable[Place]) -> dict[Place, StoredFile]:
    """Return the file at each pair of a commit and a path, leaving out the places that hold none."""
    wanted = list(dict.fromkeys(places))
    found = zip(wanted, git.objects([f"{commit}:{path}" for commit, path in wanted]), strict=True)
    blobs = {place: (each.id, each.size) for place, each in found if each and each.kind == "blob"}
    small = list({id for id, size in blobs.values() if size <= MAX_FILE})
    data = dict(zip(small, contents(git, small), strict=True))
    return {place: StoredFile(id, data.get(id)) for place, (id, _) in blobs.items()}
