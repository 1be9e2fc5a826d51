"""These functions say whether commits touched a cited range of lines."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...store.project import Project
from ...store.vcs import diffs
from ...store.vcs.diffs import Hunk
from ...store.vcs.objects import Place, Shape, entries

Ranges = tuple[tuple[int, int], ...]


@dataclass(frozen=True, slots=True)
class Citation:
    ranges: Ranges  # Lines of `before`.
    before: str
    now: str
    trunk: tuple[Place, ...]  # The versions in between that each build on the last, oldest first.
    aside: tuple[Place, ...]  # Those on parallel branches, which are each compared with `before`.


def follow(ranges: Ranges, hunks: list[Hunk]) -> Ranges | None:
    """Return where the ranges stand after a diff, or None if it changed a line in one or put lines inside one."""
    moved: list[tuple[int, int]] = []
    for first, last in ranges:
        shift = 0
        for start, removed, added in hunks:
            # A hunk that removes nothing inserts after line `start`.
            if (start <= last and start + removed > first) if removed else (first <= start < last):
                return None
            if start < first:
                shift += added - removed
        moved.append((first + shift, last + shift))
    return tuple(moved)


def touched(project: Project, citations: set[Citation]) -> dict[Citation, bool]:
    net = diffs.hunks(project, {(c.before, c.now) for c in citations if c.before != c.now})
    found = {c: follow(c.ranges, net.get((c.before, c.now), [])) is None for c in citations}
    # Lines that end up the same may have been changed and changed back, which only the versions between show.
    doubtful = [c for c in citations if not found[c] and len(c.trunk) + len(c.aside) > 1]
    versions = entries(project.git, (place for c in doubtful for place in (*c.trunk, *c.aside)))
    blobs = {place: entry.id for place, entry in versions.items() if entry and entry.shape is Shape.FILE}
    trails = {
        c: [[c.before, *map(blobs.get, c.trunk), c.now], *([c.before, blobs.get(place)] for place in c.aside)]
        for c in doubtful
    }
    steps = (step for group in trails.values() for trail in group for step in itertools.pairwise(trail))
    hunks = diffs.hunks(project, {(a, b) for a, b in steps if a and b and a != b})
    return found | {c: any(_touches(c.ranges, trail, hunks) for trail in group) for c, group in trails.items()}


def _touches(ranges: Ranges, trail: Sequence[str | None], hunks: Mapping[tuple[str, str], list[Hunk]]) -> bool:
    for old, new in itertools.pairwise(trail):
        moved = follow(ranges, hunks.get((old, new), [])) if old and new else None
        if moved is None:
            return True
        ranges = moved
    return False
