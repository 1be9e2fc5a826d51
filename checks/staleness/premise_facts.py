"""The facts for the strict mode, in which any commit to a watched file counts.

It asks the history index, the cached diffs and the line tracking that grading uses, but only about the watched paths,
so that a pick never waits for the diff of every commit.
"""

import contextlib
import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePosixPath

from ...store.errors import Refused, explain
from ...store.formats.references import split_baseline
from ...store.formats.task import Task
from ...store.hunks import Hunk, LineRange, carry
from ...store.layout import archived_path, is_code
from ...store.project import Project
from ...store.vcs.history import diffs
from ...store.vcs.history.dropped_fields import dropped_baselines
from ...store.vcs.history.file_diffs import file_diffs
from ...store.vcs.history.index import CommitRange, History, fork_points
from ...store.vcs.history.objects import Place, Shape, TreeEntry, entries
from ..code import Code
from .premise import Facts, PathFacts, decide, not_checked
from .premise_result import Premise, Skip

Ranges = tuple[LineRange, ...]


@dataclass(frozen=True, slots=True)
class _Citation:
    ranges: Ranges  # Lines of `before`.
    before: str
    now: str
    trunk: tuple[Place, ...]  # The versions in between that each build on the last, oldest first.
    aside: tuple[Place, ...]  # Those on parallel branches, which are each compared with `before`.


def _touched(project: Project, citations: set[_Citation]) -> dict[_Citation, bool]:
    net = diffs.hunks(project, {(c.before, c.now) for c in citations if c.before != c.now})
    found = {c: _touches(c.ranges, [c.before, c.now], net) for c in citations}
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
        carried = [carry(lines, hunks.get((old or "", new or ""), ()), may_grow=False) for lines in ranges]
        if not (old and new) or any(edited for _, edited in carried):
            return True
        ranges = tuple(lines for lines, _ in carried)
    return False


_MAX_MOVES = 10


def _removers(project: Project, history: History, paths: Collection[str]) -> dict[str, int]:
    """Return the last commit that removed each path. An edit on a parallel branch may be later than that."""
    found = {path: numbers[-1] for path in paths if (numbers := history.touching(path))}
    unsure = {path: history.touching(path) for path, last in found.items() if not history.trunk[last]}
    there = entries(project.git, ((history.ids[n], path) for path, numbers in unsure.items() for n in numbers))
    for path, numbers in unsure.items():
        found[path] = max((n for n in numbers if not there[history.ids[n], path]), default=found[path])
    return found


def _moves(project: Project, history: History, removed: dict[str, int]) -> dict[str, str]:
    """Return where each path went in the commit that removed it. The diffs hold only code; task data gets archived."""
    steps = [step for step in {step for path, step in removed.items() if is_code(path)} if history.parents[step]]
    changes = file_diffs(project, [(history.ids[history.parents[step][0]], history.ids[step]) for step in steps])
    return {path: archived_path(path) for path in removed if not is_code(path) and "/archived/" not in path} | {
        change.old_path: change.path
        for step, found in zip(steps, changes, strict=True)
        for change in found
        if change.old_path != change.path and removed.get(change.old_path) == step
    }


def _destinations(project: Project, history: History, removed: dict[str, int]) -> dict[str, tuple[str, TreeEntry]]:
    """Return the present path and content of each removed file that git saw renamed, through any further renames."""
    found: dict[str, tuple[str, TreeEntry]] = {}
    head = history.head or ""
    trail = {path: path for path in removed}
    for _ in range(_MAX_MOVES):
        if not trail:
            break
        moves = _moves(project, history, removed)
        trail = {origin: moves[path] for origin, path in trail.items() if path in moves}
        there = entries(project.git, ((head, path) for path in trail.values()))
        found |= {origin: (path, entry) for origin, path in trail.items() if (entry := there[head, path])}
        trail = {origin: path for origin, path in trail.items() if origin not in found}
        removed = _removers(project, history, set(trail.values()))
    return found


@dataclass(frozen=True, slots=True)
class _Watch:
    baseline: str
    path: str
    ranges: Ranges


def check_premises(code: Code, head: str | None, tasks: Iterable[Task]) -> dict[str, Premise]:
    tasks = list(tasks)
    wanted = [task for task in tasks if not_checked(task) is None]
    try:
        facts = _gather(code.project, code.history(head), wanted) if wanted else {}
    except Exception as error:  # Whatever went wrong, the answer is no all-clear.
        facts = {task.id: Facts(head, unchecked=_all_unchecked(task, explain(error))) for task in wanted}
    with contextlib.suppress(Refused, OSError):  # Such a task is skipped either way, and only the reason differs.
        unset = [task for task in tasks if not_checked(task) is Skip.NO_BASELINE]
        facts |= dict.fromkeys(dropped_baselines(code.project, unset), Facts(head, baseline_dropped=True))
    return {task.id: decide(task, facts.get(task.id) or Facts(head)) for task in tasks}


def check_premise(code: Code, head: str | None, task: Task) -> Premise:
    return check_premises(code, head, [task])[task.id]


def _all_unchecked(task: Task, cause: str) -> tuple[tuple[str, str], ...]:
    paths = [ref.path for ref in task.references if ref.path] if task.references else [f"t{id}" for id in task.verifies]
    return tuple((path, cause) for path in dict.fromkeys(paths))


def _submodules(project: Project, history: History, tasks: list[Task]) -> dict[str, str]:
    """Return the submodule that each cited path lies in, if any. This history knows only when that moved as a whole."""
    cited = {history.spelling(reference.path) for task in tasks for reference in task.references if reference.path}
    above = [
        (path, (history.head or "", str(folder)))
        for path in cited
        if path not in history.touches
        for folder in PurePosixPath(path).parents
        if str(folder) in history.touches
    ]
    found = entries(project.git, (place for _, place in above))
    return {path: place[1] for path, place in above if (entry := found[place]) and entry.shape is Shape.SUBMODULE}


def _scope(
    task: Task, history: History, submodules: dict[str, str]
) -> tuple[dict[str, Ranges], tuple[tuple[str, str], ...]]:
    scope: dict[str, Ranges] = {}
    for reference in task.references:
        if reference.path:
            path = history.spelling(reference.path)
            path = submodules.get(path, path)
            scope[path] = scope.get(path, ()) + reference.lines
    if task.references:
        return scope, ()
    commits = {id: history.of_family(id) for id in task.verifies}
    paths = {path for numbers in commits.values() for number in numbers for path in history.changes[number]}
    missing = tuple((f"t{id}", "no commit in this history belongs to it") for id in commits if not commits[id])
    return dict.fromkeys(sorted(filter(is_code, paths)), ()), missing


def _gather(project: Project, history: History, tasks: list[Task]) -> dict[str, Facts]:
    baselines = {task.id: split_baseline(task.baseline)[0] for task in tasks}
    # A baseline may lie on the checked-out branch, ahead of the base branch that is checked.
    forks = fork_points(project.git, history, baselines.values())
    baselines = {id: forks.get(commit, commit) for id, commit in baselines.items()}
    submodules = _submodules(project, history, tasks)
    scopes = {task.id: _scope(task, history, submodules) for task in tasks if baselines[task.id] in history.numbers}
    watches = {id: [_Watch(baselines[id], *item) for item in scope.items()] for id, (scope, _) in scopes.items()}
    found = _look_up(project, history, {watch for group in watches.values() for watch in group})
    return {
        task.id: Facts(history.head, True, tuple(found[watch] for watch in watches[task.id]), scopes[task.id][1])
        if task.id in scopes
        else Facts(history.head, baseline_is_ancestor=False)
        for task in tasks
    }


def _look_up(project: Project, history: History, watches: set[_Watch]) -> dict[_Watch, PathFacts]:
    @cache
    def span(baseline: str) -> CommitRange:
        return history.since(history.numbers[baseline])

    head = history.head or ""
    touching, commit, ancestry = cache(history.touching), cache(history.commit), cache(history.ancestry)
    # A path that no commit touched is in no tree, so git need not be asked.
    places = [(end, watch.path) for watch in watches if touching(watch.path) for end in (watch.baseline, head)]
    found = entries(project.git, places)
    between = {watch: span(watch.baseline).of(touching(watch.path)) for watch in watches}
    gone = {watch for watch in watches if found.get((watch.baseline, watch.path)) and not found[head, watch.path]}
    removed_by = _removers(project, history, {watch.path for watch in gone})
    moved = _destinations(project, history, removed_by)
    facts: dict[_Watch, PathFacts] = {}
    citations: dict[_Watch, _Citation] = {}
    for watch, numbers in between.items():
        path, before, now = watch.path, found.get((watch.baseline, watch.path)), found.get((head, watch.path))
        newest_first = numbers[::-1]
        target, after = None, now
        if watch in gone:
            # The commit that removed it leads.
            newest_first.sort(key=lambda number, remover=removed_by[path]: number != remover)
            target, after = moved.get(path, (None, None))
        cited = bool(watch.ranges and before and before.shape is Shape.FILE)
        if cited and before and after and after.shape is Shape.FILE:
            start, steps = history.numbers[watch.baseline], [] if target else numbers
            trunk = tuple((history.ids[n], path) for n in steps if history.trunk[n])
            aside = tuple((history.ids[n], path) for n in steps if not history.trunk[n] and ancestry(n)(start))
            citations[watch] = _Citation(watch.ranges, before.id, after.id, trunk, aside)
        commits = tuple(map(commit, newest_first))
        ids = before and before.id, now and now.id
        facts[watch] = PathFacts(path, *ids, commits, bool(touching(path)), True if cited else None, target)
    hit = _touched(project, set(citations.values()))
    return facts | {watch: replace(facts[watch], lines_touched=hit[cited]) for watch, cited in citations.items()}
