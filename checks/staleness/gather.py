"""The staleness check is entered here. A result is kept on disk until the task, its plan or the code changes."""

import time
from collections.abc import Iterable
from dataclasses import astuple, replace
from typing import Any

from ...store.errors import explain
from ...store.formats.task import Task
from ...store.layout import is_code
from ...store.record_cache import RecordCache
from ...store.snapshot import Snapshot
from ...store.vcs.history.index import Commit
from ..code import Code
from .result import FindingKind, StaleFinding, StaleGrade, Staleness, TaskLine
from .starts import prerequisites

# Raise the number whenever a rule changes, so that no result of the old rules is shown.
_CACHE_NAME = "staleness-6"


def check_staleness(code: Code, snapshot: Snapshot, tasks: Iterable[Task]) -> dict[str, Staleness]:
    """Return a result for each task, by id. Whatever goes wrong, the grade is `unknown` and gives the cause."""
    tasks, head = list(tasks), snapshot.code_head
    found: dict[str, Staleness] = {}
    cause = "the repository has no commits yet"
    try:
        found = cached_staleness(code, snapshot, tasks)
        if head and (missing := [task for task in tasks if task.id not in found]):
            from .examine import examine  # With a full cache, none of the rules is loaded.

            for result in examine(code, snapshot, head, missing):
                found[result.task] = result
            keys = _keys(code, snapshot, missing)
            # A task that has no start may get one by being committed, which changes no key.
            _cache(code).save({id: (key, _to_row(found[id])) for id, key in keys.items() if found[id].since})
    except Exception as error:
        cause = f"the check failed: {explain(error)}"
    return {t.id: found.get(t.id) or Staleness(t.id, StaleGrade.UNKNOWN, checked=head, reason=cause) for t in tasks}


def cached_staleness(code: Code, snapshot: Snapshot, tasks: Iterable[Task]) -> dict[str, Staleness]:
    """Return the results that are on disk and still true. A failure of git raises."""
    keys = _keys(code, snapshot, tasks)
    rows = _cache(code).load(keys)
    current = {id: _from_row(row) for id, (key, row) in rows.items() if key == keys[id]}
    return {id: replace(result, checked=snapshot.code_head) for id, result in current.items()}


def _cache(code: Code) -> RecordCache:
    return RecordCache(code.project.state / "cache" / _CACHE_NAME)


def _keys(code: Code, snapshot: Snapshot, tasks: Iterable[Task]) -> dict[str, tuple[Any, ...]]:
    """Return all that each result depends on. A commit that changes only tasks leaves the others' keys as they are."""
    history = code.history(snapshot.code_head)
    numbers = range(len(history.ids) - 1, -1, -1)
    last = next((n for n in numbers if len(history.parents[n]) != 1 or any(map(is_code, history.changes[n]))), None)
    state = "" if last is None else history.ids[last], sorted(history.cut)
    return {
        task.id: (
            *state,
            task.path,
            task.checksum,
            task.created_at,
            # A plan that was written this instant has no stamp yet, and must match no earlier result.
            (plan.stamp or time.time_ns()) if (plan := snapshot.plans.get(task.id)) else None,
            sorted(prerequisites(task, snapshot.backlog, {})),
        )
        for task in tasks
    }


def _to_row(result: Staleness) -> tuple[Any, ...]:
    findings = [(finding.kind.value, *astuple(finding)[1:]) for finding in result.findings]
    since = result.since and astuple(result.since)
    return result.task, result.grade.value, result.score, findings, since, result.files, result.changed, result.reason


def _from_row(row: tuple[Any, ...]) -> Staleness:
    task, grade, score, rows, since, *rest = row
    findings = tuple(
        StaleFinding(FindingKind(kind), path, name, commit and Commit(*commit), TaskLine(*line), *more)
        for kind, path, name, commit, line, *more in rows
    )
    return Staleness(task, StaleGrade(grade), score, findings, Commit(*since), None, *rest)
