"""These functions find which commit removed a file, and where the file went."""

from collections.abc import Collection

from ...store.project import Project
from ...store.vcs import diffs
from ...store.vcs.history import History
from ...store.vcs.objects import TreeEntry, entries

_MAX_MOVES = 10


def removers(project: Project, history: History, paths: Collection[str]) -> dict[str, int]:
    """Return the last commit that removed each path. An edit on a parallel branch may be later than that."""
    found = {path: numbers[-1] for path in paths if (numbers := history.touching(path))}
    unsure = {path: history.touching(path) for path, last in found.items() if not history.trunk[last]}
    there = entries(project.git, ((history.ids[n], path) for path, numbers in unsure.items() for n in numbers))
    for path, numbers in unsure.items():
        found[path] = max((n for n in numbers if not there[history.ids[n], path]), default=found[path])
    return found


def destinations(project: Project, history: History, removed: dict[str, int]) -> dict[str, tuple[str, TreeEntry]]:
    """Return the present path and content of each removed file that git saw renamed, through any further renames."""
    found: dict[str, tuple[str, TreeEntry]] = {}
    head = history.head or ""
    trail = {path: path for path in removed}
    for _ in range(_MAX_MOVES):
        if not trail:
            break
        last = {path: history.ids[number] for path, number in removed.items()}
        moves = diffs.renames(project.git, set(last.values()))
        trail = {origin: new for origin, path in trail.items() if (new := moves.get((last.get(path, ""), path)))}
        there = entries(project.git, ((head, path) for path in trail.values()))
        found |= {origin: (path, entry) for origin, path in trail.items() if (entry := there[head, path])}
        trail = {origin: path for origin, path in trail.items() if origin not in found}
        removed = removers(project, history, set(trail.values()))
    return found
