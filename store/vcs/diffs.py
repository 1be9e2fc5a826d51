"""Trees, renames and changed lines, each for many paths from one or two git processes."""

import os
import re
from collections.abc import Collection, Mapping

from ..formats.layout import DATA_FOLDERS
from ..project import Project
from .git import PLAIN_DIFF, Git, literal
from .merges import scratch_objects

# The first old line, the count of old lines and the count of new ones.
Hunk = tuple[int, int, int]
_HUNK = re.compile(rb"^(?:diff --git a/(\d+) |@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@|(Binary files) )", re.M)
_EVERYTHING = 10**9
_MAX_SHOWN = 2_000_000
_CODE_ONLY = tuple(f":(exclude){folder}" for folder in DATA_FOLDERS)


def tree_files(git: Git, commit: str | None) -> list[str]:
    return git.fields("ls-tree", "-r", "-z", "--name-only", commit) if commit else []


def renames(git: Git, commits: Collection[str]) -> dict[tuple[str, str], str]:
    """Where each of these commits moved files to, by commit and old path."""
    if not commits:
        return {}
    command = ("diff-tree", "--stdin", "-r", "-m", "-z", "-M", "--name-status", "--diff-filter=R")
    fields = iter(os.fsdecode(git.run(*command, data="".join(f"{id}\n" for id in commits).encode()).data).split("\0"))
    moves: dict[tuple[str, str], str] = {}
    commit = ""
    for text in fields:
        if text.startswith("R"):
            old, new = next(fields), next(fields)
            moves.setdefault((commit, old), new)
        else:
            commit = text
    return moves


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
    current: list[Hunk] = []
    for number, start, old, new, binary in _HUNK.findall(patch):
        if number:
            current = found[ordered[int(number)]]
        else:
            current.append((1, _EVERYTHING, 0) if binary else (int(start), int(old or 1), int(new or 1)))
    return found


def patch(git: Git, ends: list[str], paths: Collection[str] = (), env: Mapping[str, str] | None = None) -> str:
    """The diff between two commits, or from one to the working tree, cut short where it is huge."""
    text = git.run("diff", *PLAIN_DIFF, "-M", "--stat", "--patch", *ends, "--", *map(literal, paths), env=env).text
    return text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "\n… the rest is too long to show"


def code_of_commits(git: Git, commits: Collection[str]) -> str:
    """Return each commit's subject and what it changed outside the task data."""
    shown = ("show", *PLAIN_DIFF, "--stat", "--patch", "--format=commit %h %s")
    return git.text(*shown, *commits, "--", *_CODE_ONLY) if commits else ""


def patches_of_commits(git: Git, commits: Collection[str], paths: Collection[str]) -> str:
    return git.text("show", *PLAIN_DIFF, "--format=", *commits, "--", *map(literal, paths))
