"""Trees, renames and changed lines, each for many paths from one or two git processes."""

import os
import re
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from ...git import PLAIN_DIFF, Git, literal
from ...hunks import Hunk, read_patch
from ...layout import DATA_FOLDERS, is_code
from ...project import Project
from ...text import too_large
from ..overrides import overriding, scratch_objects

_EVERYTHING = 10**9
_MAX_SHOWN = 2_000_000
# Git calls a file over this size binary, and does not read it.
_UNREAD_IF_HUGE = f"core.bigFileThreshold={_MAX_SHOWN}"
_SUBMODULES = ("--ignore-submodules=none", "--submodule=short")
_ADDED_MARKER = re.compile(rb"^\+(<{7,}|>{7,}) ", re.M)
_CODE_ONLY = tuple(f":(exclude){folder}" for folder in DATA_FOLDERS)


class FileChangeKind(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    RENAMED = "renamed"
    SAME = "same"  # A review lists such a file for the sake of its comments.


_KINDS = {"A": FileChangeKind.ADDED, "D": FileChangeKind.DELETED, "R": FileChangeKind.RENAMED}


@dataclass(frozen=True, slots=True)
class ChangedFile:
    path: str
    kind: FileChangeKind
    old_path: str = ""  # Set only for a renamed file.
    added: int = 0
    removed: int = 0
    size: int = 0  # The bytes of the larger of its two versions.
    unread: str = ""  # Why the file is only named, such as "binary".
    uncommitted: bool = False


def tree_files(git: Git, commit: str | None) -> list[str]:
    return git.fields("ls-tree", "-r", "-z", "--name-only", commit) if commit else []


def hunks(project: Project, pairs: Collection[tuple[str, str]]) -> Mapping[tuple[str, str], list[Hunk]]:
    """The changed lines between each pair of blobs. The pairs are laid out as two trees in a scratch store."""
    ordered = list(pairs)
    found: dict[tuple[str, str], list[Hunk]] = {pair: [] for pair in ordered}
    if not ordered:
        return found
    with scratch_objects(project) as env:
        sides = ("".join(f"100644 blob {pair[side]}\t{n}\n" for n, pair in enumerate(ordered)) for side in (0, 1))
        trees = project.git.run("mktree", "--batch", data="\n".join(sides).encode(), env=env).text.split()
        patch = project.git.run("diff-tree", "-p", "-U0", *PLAIN_DIFF, *trees, env=env).data
    for part in read_patch(patch):
        number = int(part.header.split(None, 3)[2].removeprefix(b"a/"))
        found[ordered[number]] = [(1, _EVERYTHING, 0, 0)] if part.is_binary else list(part.hunks)
    return found


def patch(git: Git, ends: list[str], paths: Collection[str] = (), env: Mapping[str, str] | None = None) -> str:
    """The diff between two commits, or from one to the working tree, cut short where it is huge."""
    command = ("diff", *PLAIN_DIFF, *_SUBMODULES, "-M", "--stat", "--patch", *ends, "--", *map(literal, paths))
    text = git.run(*command, env=overriding(_UNREAD_IF_HUGE, env=env)).text
    return text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "\n… the rest is too long to show"


def code_of_commits(git: Git, commits: Collection[str]) -> str:
    """Return each commit's subject and what it changed outside the task data."""
    shown = ("show", *PLAIN_DIFF, "--stat", "--patch", "--format=commit %h %s")
    return git.run(*shown, *commits, "--", *_CODE_ONLY, env=overriding(_UNREAD_IF_HUGE)).text if commits else ""


def patches_of_commits(git: Git, commits: Collection[str], paths: Collection[str]) -> str:
    return git.text("show", *PLAIN_DIFF, "--format=", *commits, "--", *map(literal, paths))


def changed_files(git: Git, old: str, new: str) -> list[ChangedFile]:
    """Return each file that differs between two trees or commits. A huge file is measured, and never read."""
    compare, env = ("diff-tree", "-r", "-z", "-M", "--ignore-submodules=none"), overriding(_UNREAD_IF_HUGE)
    fields = iter(git.run(*compare, "--raw", old, new, env=env).text.split("\0")[:-1])
    blobs: dict[ChangedFile, list[str]] = {}
    for header in fields:
        *ids, letter = header.split(" ")[2:]
        old_path = next(fields) if letter.startswith("R") else ""
        blobs[ChangedFile(next(fields), _KINDS.get(letter[0], FileChangeKind.MODIFIED), old_path)] = ids
    sizes = _sizes(git, [id for ids in blobs.values() for id in ids])
    sized = [replace(change, size=max(sizes.get(id, 0) for id in ids)) for change, ids in blobs.items()]
    huge = [path for change in sized if change.size > _MAX_SHOWN for path in (change.path, change.old_path) if path]
    others = (f":(exclude,literal){path}" for path in huge)
    counts = _line_counts(git.fields(*compare, "--numstat", old, new, "--", *others))
    return [_counted(change, *counts.get(change.path, ("-", "-"))) for change in sized]


def _sizes(git: Git, ids: list[str]) -> dict[str, int]:
    return {each.id: each.size for each in git.objects(ids) if each}


def _line_counts(numstat: list[str]) -> dict[str, tuple[str, str]]:
    counts: dict[str, tuple[str, str]] = {}
    fields = iter(numstat)
    for added, removed, path in (row.split("\t", 2) for row in fields):
        # A renamed file has its old and its new path in the next two fields.
        counts[path or (next(fields), next(fields))[1]] = added, removed
    return counts


def _counted(change: ChangedFile, added: str, removed: str) -> ChangedFile:
    if change.size > _MAX_SHOWN:
        return replace(change, unread=too_large(change.size))
    return replace(change, unread="binary") if added == "-" else replace(change, added=int(added), removed=int(removed))


def file_patch(git: Git, old: str, new: str, change: ChangedFile) -> str:
    """Return one file's unified diff, or nothing for a file that is only named."""
    if change.unread:
        return ""
    paths = map(literal, filter(None, [change.old_path, change.path]))
    return git.text("diff-tree", "-r", "-p", "-M", *PLAIN_DIFF, *_SUBMODULES, old, new, "--", *paths)


def paths_of_commits(git: Git, commits: Collection[str]) -> set[str]:
    command = ("diff-tree", "--stdin", "-r", "-z", "--root", "--name-only", "--no-commit-id", "--no-renames")
    return set(git.run(*command, data="".join(f"{id}\n" for id in commits).encode()).text.split("\0")) - {""}


def empty_tree(git: Git) -> str:
    return git.run("mktree", data=b"").text


def tree_of_code(git: Git, commit: str) -> str:
    """Return the commit's tree without the task data, so that it does not change with every claim."""
    entries = (row for row in git.fields("ls-tree", "-z", commit) if is_code(row.partition("\t")[2]))
    return git.run("mktree", "-z", data=os.fsencode("".join(f"{row}\0" for row in entries))).text


def code_differences(git: Git, one: str, other: str) -> list[str]:
    """Return the files, other than task data, in which two commits differ."""
    names = () if one == other else git.fields("diff-tree", "-r", "-z", "--name-only", _SUBMODULES[0], one, other)
    return list(filter(is_code, names))


def with_conflict_markers(git: Git, old: str, new: str) -> list[str]:
    """Return the files to which `new` adds a line that git writes around a conflict, whatever their attributes say."""
    command = ("diff-tree", "-r", "-p", "-U0", "-M", "--text", *PLAIN_DIFF, "-G^(<{7}|>{7})", old, new)
    parts = git.run(*command).data.split(b"\ndiff --git ")
    named = (re.search(rb'^\+\+\+ "?b/(.*?)"?\t?$', part, re.M) for part in parts if _ADDED_MARKER.search(part))
    return [os.fsdecode(name[1]) for name in named if name]


def before_all(git: Git, commits: Collection[str]) -> str:
    """Return the newest commit that comes before all of these, or the empty tree if one of them is the first."""
    return git.attempt("merge-base", "--octopus", *(f"{id}^" for id in commits)).text or empty_tree(git)


def tree_with_files(git: Git, old: str, new: str, paths: Collection[str]) -> str:
    """Return the tree of `old` in which these paths, and no others, are as they are in `new`."""
    fields = iter(git.fields("diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", old, new))
    rows = ((header.split(" "), next(fields)) for header in fields)
    entries = "".join(f"{header[1]} {header[3]}\t{path}\0" for header, path in rows if path in paths)
    with tempfile.TemporaryDirectory(prefix="aitboard-") as scratch:
        env = overriding("core.splitIndex=false", env={"GIT_INDEX_FILE": os.path.join(scratch, "index")})
        git.run("read-tree", old, env=env)
        git.run("update-index", "-z", "--index-info", data=os.fsencode(entries), env=env)
        return git.run("write-tree", env=env).text
