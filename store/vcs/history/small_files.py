"""Reads many committed files with two git processes, and leaves out the contents of those that are huge."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

from ...files import MAX_FILE
from ...git import Git
from .objects import Place, contents


@dataclass(frozen=True, slots=True)
class StoredFile:
    id: str
    data: bytes | None  # None if the file is over 2 MB.


def read_small_files(git: Git, places: Iterable[Place]) -> dict[Place, StoredFile]:
    """Return the file at each pair of a commit and a path, leaving out the places that hold none."""
    # A line break cannot be sent, and `@{` would be read as a reflog entry.
    wanted = [place for place in dict.fromkeys(places) if not re.search(r"[\r\n]|@\{", place[1])]
    if not wanted:
        return {}
    names = os.fsencode("".join(f"{commit}:{path}\n" for commit, path in wanted))
    answers = git.run("cat-file", "--batch-check=%(objecttype) %(objectsize) %(objectname)", "--buffer", data=names)
    rows = {place: row.split() for place, row in zip(wanted, answers.text.split("\n"), strict=True)}
    blobs = {place: (row[2], int(row[1])) for place, row in rows.items() if row[0] == "blob"}
    small = list({id for id, size in blobs.values() if size <= MAX_FILE})
    data = dict(zip(small, contents(git, small), strict=True))
    return {place: StoredFile(id, data.get(id)) for place, (id, _) in blobs.items()}
