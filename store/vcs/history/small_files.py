"""Reads many committed files, and leaves out the contents of those that are huge."""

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
    wanted = list(dict.fromkeys(places))
    found = zip(wanted, git.objects([f"{commit}:{path}" for commit, path in wanted]), strict=True)
    blobs = {place: (each.id, each.size) for place, each in found if each and each.kind == "blob"}
    small = list({id for id, size in blobs.values() if size <= MAX_FILE})
    data = dict(zip(small, contents(git, small), strict=True))
    return {place: StoredFile(id, data.get(id)) for place, (id, _) in blobs.items()}
