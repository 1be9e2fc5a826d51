"""Whether commits touched a cited line range, and where a deleted file went."""

import itertools
from dataclasses import dataclass

from ...store import diffs
from ...store.diffs import Hunk
from ...store.history import History
from ...store.project import Project

Ranges = tuple[tuple[int, int], ...]
_MAX_MOVES = 10


@dataclass(frozen=True, slots=True)
class Citation:
    ranges: Ranges  # Lines of `before`.
    before: str
    now: str
    between: tuple[str, ...]  # `commit:path` for each version in between, oldest first.


def follow(ranges: Ranges, hunks: list[Hunk]) -> Ranges | None:
    """Where the ranges stand after a diff, or None if it changed a line in one or put lines inside one."""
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
    # Lines that end up the same may have been changed and changed back, which only the steps between show.
    doubtful = [c for c in citations if not found[c] and len(c.between) > 1]
    blobs = project.git.object_ids([name for c in doubtful for name in c.between])
    steps = {c: list(itertools.pairwise([c.before, *map(blobs.get, c.between), c.now])) for c in doubtful}
    hunks = diffs.hunks(project, {(a, b) for pairs in steps.values() for a, b in pairs if a and b and a != b})
    for citation, pairs in steps.items():
        ranges: Ranges | None = citation.ranges
        for a, b in pairs:
            ranges = follow(ranges, hunks.get((a, b), [])) if ranges and a and b else None
        found[citation] = ranges is None
    return found


def destinations(project: Project, history: History, deleted: set[str]) -> dict[str, str]:
    """For each deleted file that git saw renamed, its path at HEAD, through any further renames."""
    found: dict[str, str] = {}
    trail = {path: path for path in deleted if path in history.touches}
    for _ in range(_MAX_MOVES):
        if not trail:
            break
        last = {path: history.ids[history.touching(path)[-1]] for path in trail.values()}
        moves = diffs.renames(project.git, set(last.values()))
        trail = {origin: new for origin, path in trail.items() if (new := moves.get((last[path], path)))}
        there = project.git.object_ids([f"{history.head}:{path}" for path in trail.values()])
        found |= {origin: path for origin, path in trail.items() if there[f"{history.head}:{path}"]}
        trail = {origin: path for origin, path in trail.items() if origin not in found and path in history.touches}
    return found
