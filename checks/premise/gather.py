"""The facts for the premise check, for any number of tasks from a fixed number of git processes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from ...store import diffs
from ...store.errors import Refused, explain
from ...store.history import History, Span
from ...store.project import Project, is_code
from ...store.references import split_baseline
from ...store.task import Task
from ..code import Code
from . import lines
from .decide import Facts, PathFacts, decide, not_checked
from .lines import Citation, Ranges
from .result import Premise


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
    except (Refused, OSError) as error:
        facts = {task.id: Facts(head, unchecked=_all_unchecked(task, explain(error))) for task in wanted}
    return {task.id: decide(task, facts.get(task.id) or Facts(head)) for task in tasks}


def check_premise(code: Code, head: str | None, task: Task) -> Premise:
    return check_premises(code, head, [task])[task.id]


def _all_unchecked(task: Task, cause: str) -> tuple[tuple[str, str], ...]:
    paths = [ref.path for ref in task.references if ref.path] if task.references else [f"t{id}" for id in task.verifies]
    return tuple((path, cause) for path in dict.fromkeys(paths))


def _scope(task: Task, history: History) -> tuple[dict[str, Ranges], tuple[tuple[str, str], ...]]:
    scope: dict[str, Ranges] = {}
    for reference in task.references:
        if reference.path:
            path = history.spelling(reference.path)
            scope[path] = scope.get(path, ()) + reference.lines
    if task.references:
        return scope, ()
    commits = {id: history.of_family(id) for id in task.verifies}
    paths = {path for numbers in commits.values() for number in numbers for path in history.changes[number]}
    missing = tuple((f"t{id}", "no commit in this history belongs to it") for id in commits if not commits[id])
    return dict.fromkeys(sorted(filter(is_code, paths)), ()), missing


def _gather(project: Project, history: History, tasks: list[Task]) -> dict[str, Facts]:
    baselines = {task.id: split_baseline(task.baseline)[0] for task in tasks}
    scopes = {task.id: _scope(task, history) for task in tasks if baselines[task.id] in history.numbers}
    watches = {id: [_Watch(baselines[id], *item) for item in scope.items()] for id, (scope, _) in scopes.items()}
    found = _look_up(project, history, {watch for group in watches.values() for watch in group})
    return {
        task.id: Facts(history.head, True, tuple(found[watch] for watch in watches[task.id]), scopes[task.id][1])
        if task.id in scopes
        else Facts(history.head, baseline_is_ancestor=False)
        for task in tasks
    }


def _look_up(project: Project, history: History, watches: set[_Watch]) -> dict[_Watch, PathFacts]:
    def name(commit: str | None, path: str) -> str:
        return f"{commit}:{'' if path == '.' else path}"

    @cache
    def span(baseline: str) -> Span:
        return history.since(history.numbers[baseline])

    touching, commit = cache(history.touching), cache(history.commit)
    names = [name(end, watch.path) for watch in watches for end in (watch.baseline, history.head)]
    module_edits = (history.ids[number] for number in history.touching(".gitmodules")[-20:])
    modules = {path for id in module_edits for path in diffs.submodule_paths(project.git, id)}
    objects = diffs.entries(project.git, names, modules)
    between = {watch: span(watch.baseline).of(touching(watch.path)) for watch in watches}
    facts = {
        watch: PathFacts(
            watch.path,
            objects[name(watch.baseline, watch.path)],
            objects[name(history.head, watch.path)],
            tuple(map(commit, reversed(between[watch]))),
            bool(touching(watch.path)),
        )
        for watch in watches
    }
    moved = lines.destinations(project, history, {path.path for path in facts.values() if path.before and not path.now})
    objects |= project.git.object_ids([name(history.head, path) for path in moved.values()])
    citations: dict[_Watch, Citation] = {}
    for watch, path in facts.items():
        target = None if path.now or not path.before else moved.get(path.path)
        now = objects[name(history.head, target)] if target else path.now
        cited = watch.ranges and path.path not in modules and not history.under(path.path)
        if cited and path.before and now:
            trunk = [] if target else [n for n in between[watch] if history.trunk[n]]
            versions = tuple(name(history.ids[number], path.path) for number in trunk)
            citations[watch] = Citation(watch.ranges, path.before, now, versions)
        if target or (cited and path.before):
            facts[watch] = replace(path, renamed_to=target, lines_touched=True if cited else None)
    touched = lines.touched(project, set(citations.values()))
    return facts | {watch: replace(facts[watch], lines_touched=touched[cited]) for watch, cited in citations.items()}
