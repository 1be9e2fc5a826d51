"""These functions read what commits hold, for any number of paths from a few git processes."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum

from ...git import Git, GitError


def blob_size(git: Git, commit: str, path: str) -> int | None:
    """Return the size in bytes of what `commit` holds at `path`, or None if it holds nothing there."""
    size = git.attempt("cat-file", "-s", f"{commit}:{path}").text
    return int(size) if size.isdigit() else None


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
        folder, name = above[parent], os.fsencode(place[1].rpartition("/")[2])
        result[place] = _listed(trees.get(folder.id, b""), name, len(folder.id) // 2) if folder else None
    return result


def _ask(git: Git, places: list[Place]) -> dict[Place, TreeEntry]:
    # A line break cannot be sent, and `@{` would be read as a reflog entry.
    safe = [place for place in places if not re.search(r"[\r\n]|@\{", place[1])]
    if not safe:
        return {}
    names = os.fsencode("".join(f"{commit}:{'' if path == '.' else path}\n" for commit, path in safe))
    lines = git.run("cat-file", "--batch-check=%(objecttype) %(objectname)", "--buffer", data=names).text.split("\n")
    answers = (line.partition(" ") for line in lines)
    return {
        place: TreeEntry(id, Shape(kind))
        for place, (kind, _, id) in zip(safe, answers, strict=True)
        if kind in ("blob", "tree")
    }


def _listed(tree: bytes, name: bytes, id_size: int) -> TreeEntry | None:
    if name + b"\0" in tree:
        for mode, listed, id in re.findall(rb"([0-7]+) ([^\0]+)\0(.{%d})" % id_size, tree, re.S):
            if listed == name:
                return TreeEntry(id.hex(), _SHAPES.get(mode, Shape.FILE))
    return None


def contents(git: Git, ids: Collection[str]) -> list[bytes]:
    data = git.run("cat-file", "--batch", data="".join(f"{id}\n" for id in ids).encode()).data if ids else b""
    found: list[bytes] = []
    position = 0
    for id in ids:
        start = data.index(b"\n", position) + 1
        size = data[position:start].split()[-1]
        if not size.isdigit():
            raise GitError(f"git has no object {id}")
        found.append(data[start : start + int(size)])
        position = start + int(size) + 1
    return found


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
    answers = git.run("cat-file", "--batch-check", "--buffer", data="".join(f"{id}\n" for id in ids).encode()).text
    return {line.partition(" ")[0] for line in answers.split("\n") if line.endswith(" missing")}
