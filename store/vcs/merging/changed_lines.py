"""Which lines of its files a task has changed."""

import os
import re
from collections.abc import Collection

from ...git import PLAIN_DIFF, Git, literal
from ...hunks import read_patch

_FILE = re.compile(rb"^--- a/(.*?)\t?$", re.M)


def changed_lines(git: Git, ends: list[str], paths: Collection[str]) -> dict[str, list[list[int]]]:
    """Return the first and last line of each change between two commits, or from one commit to the working tree.

    Lines are numbered as in the first commit, and an insertion counts as the line before it. New and binary files are
    left out.
    """
    if not paths:
        return {}
    options = ("-U0", "--inter-hunk-context=0", "--no-renames", "--src-prefix=a/", "--dst-prefix=b/", *PLAIN_DIFF)
    patch = git.run("diff", *options, *ends, "--", *map(literal, paths)).data
    found: dict[str, list[list[int]]] = {}
    for part in read_patch(patch):
        if named := _FILE.search(part.header):
            hunks = [(max(start, 1), max(length, 1)) for start, length, _, _ in part.hunks]
            found[os.fsdecode(named[1])] = [[start, start + length - 1] for start, length in hunks]
    return found
