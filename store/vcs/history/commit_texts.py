"""What commits say and what they changed, read for many commits from one git process."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...git import PLAIN_DIFF, Git
from ..overrides import overriding

_COMMIT_LINE = re.compile(rb"\n([0-9a-f]{40}|[0-9a-f]{64})(?=\n)")


class CountedCommit(NamedTuple):
    id: str
    parents: list[str]
    subject: str
    files: list[list[str]]  # For each file, the lines added, the lines removed and the path, as git words them.


def messages(git: Git, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each commit's id with its whole message."""
    log = ("log", "--stdin", "--no-walk=unsorted", "-z", "--format=%H%n%B", "--encoding=UTF-8")
    for entry in git.run(*log, data="\n".join(ids).encode()).data.decode(errors="replace").split("\0")[:-1]:
        id, _, message = entry.partition("\n")
        yield id, message


def patches(git: Git, ids: Sequence[str], skipped_folders: Sequence[str], largest_file: object) -> dict[str, bytes]:
    """Return each commit's diff. A merge has none, nor has a commit whose files git lacks."""
    if not ids:
        return {}
    as_binary = overriding(f"core.bigFileThreshold={largest_file}")
    options = ("diff-tree", "--stdin", "--root", "-r", "-p", "-U0", "-M100%", "--ignore-submodules", *PLAIN_DIFF)
    left_out = (f":(exclude){folder}" for folder in skipped_folders)
    result = git.attempt(*options, "--", *left_out, data="".join(f"{id}\n" for id in ids).encode(), env=as_binary)
    if result.code:
        halves = (ids[::2], ids[1::2]) if len(ids) > 1 else ()
        return {id: diff for half in halves for id, diff in patches(git, half, skipped_folders, largest_file).items()}
    _, *parts = _COMMIT_LINE.split(b"\n" + result.data)
    return {id.decode(): patch[1:] for id, patch in zip(parts[::2], parts[1::2], strict=True)}


def counted_commits(git: Git, revisions: Sequence[str]) -> Iterator[CountedCommit]:
    """Yield the commits with their counts of lines. A merge is compared with its first parent."""
    options = ("--format=%x00%H %P%x00%s", "--numstat", "--diff-merges=first-parent", "--no-renames")
    parts = git.attempt("log", *options, *revisions, "--").text.split("\0")[1:]
    for ids, text in zip(parts[::2], parts[1::2], strict=True):
        (id, *parents), (subject, *counts) = ids.split(), text.split("\n")
        yield CountedCommit(id, parents, subject, [row for each in counts if len(row := each.split("\t", 2)) == 3])


def subjects_since(git: Git, branch: str, moment: float) -> list[tuple[str, str]]:
    """Return the id and subject of each commit that the branch has gained since then, oldest first, less merges."""
    options = ("--reverse", "--no-merges", "--format=%H %s", f"--since=@{int(moment)}")
    rows = git.attempt("log", *options, f"refs/heads/{branch}", "--").text.split("\n")
    return [(id, subject) for id, _, subject in (row.partition(" ") for row in rows)]
