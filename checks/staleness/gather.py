"""The staleness check is entered here. A result is kept on disk until the task, or code that concerns it, changes."""

import contextlib
import marshal
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from functools import cache, partial
from typing import Any, NamedTuple

from ...store.errors import Refused, explain
from ...store.formats.task import Task
from ...store.layout import is_code
from ...store.record_cache import RecordCache
from ...store.snapshot import Snapshot
from ...store.vcs.history.index import Commit, History
from ..code import Code
from ..prose.mentions import TaskLine
from .footprint import Footprint, NewCommits
from .result import FindingKind, StaleFinding, StaleGrade, Staleness
from .task_facts import find_starts, is_finished, prerequisites, task_texts

# Raise the number whenever a rule changes, so that no result of the old rules is shown.
_CACHE_NAME = "staleness-7"


class _Entry(NamedTuple):
    key: tuple[Any, ...]  # All that the result depends on, but the code.
    code: str  # The last commit that had changed code when the result was last found to be true.
    result: tuple[Any, ...]
    footprint: bytes  # It is packed, since only a new commit makes it worth reading.


def check_staleness(code: Code, snapshot: Snapshot, tasks: Iterable[Task]) -> dict[str, Staleness]:
    """Return a result for each task, by id. Whatever goes wrong, the grade is `unknown` and gives the cause."""
    tasks, head = list(tasks), snapshot.code_head
    found: dict[str, Staleness] = {}
    cause = "the repository has no commits yet"
    try:
        found, older = _from_cache(code, snapshot, tasks)
        if head and len(found) < len(tasks):
            entries = _still_true(code, snapshot, [task for task in tasks if task.id in older], older)
            found |= {id: _from_row(entry.result, head) for id, entry in entries.items()}
            if missing := {task.id: task for task in tasks if task.id not in found}:
                from .examine import examine  # With a full cache, none of the rules is loaded.

                state = _last_code_commit(code.history(head))
                for result, footprint in examine(code, snapshot, head, list(missing.values())):
                    found[result.task] = result
                    if footprint:
                        key, packed = _key(code, snapshot, missing[result.task]), marshal.dumps(tuple(footprint))
                        entries[result.task] = _Entry(key, state, _to_row(result), packed)
            _cache(code).save({id: tuple(entry) for id, entry in entries.items()})
    except Exception as error:
        cause = f"the check failed: {explain(error)}"
    return {t.id: found.get(t.id) or Staleness(t.id, StaleGrade.UNKNOWN, checked=head, reason=cause) for t in tasks}


def cached_staleness(code: Code, snapshot: Snapshot, tasks: Iterable[Task]) -> dict[str, Staleness]:
    """Return the results that are known without reading any code. A failure of git raises."""
    return _from_cache(code, snapshot, list(tasks))[0]


def _from_cache(code: Code, snapshot: Snapshot, tasks: list[Task]) -> tuple[dict[str, Staleness], dict[str, _Entry]]:
    """Return the results that hold for this code, and the entries that held for older code."""
    head, history = snapshot.code_head, code.history(snapshot.code_head)
    stored = {id: _Entry(*row) for id, row in _cache(code).load(task.id for task in tasks).items()}
    entries = {t.id: stored[t.id] for t in tasks if t.id in stored and stored[t.id].key == _key(code, snapshot, t)}
    state = _last_code_commit(history)
    found = {id: _from_row(entry.result, head) for id, entry in entries.items() if entry.code == state}
    # A task with no date has nothing to be compared from until its file is committed, which changes no key.
    if head and (undated := [task for task in tasks if task.id not in entries and task.created_at is None]):
        for id, start in find_starts(code.project, history, undated).items():
            if start.commit is None:
                found[id] = Staleness(id, StaleGrade.UNKNOWN, checked=head, reason=start.gap)
    return found, {id: entry for id, entry in entries.items() if id not in found and entry.code in history.numbers}


def _still_true(code: Code, snapshot: Snapshot, tasks: Sequence[Task], older: dict[str, _Entry]) -> dict[str, _Entry]:
    """Return, brought up to date, the entries that the commits since do not concern."""
    history = code.history(snapshot.code_head)
    state, since = _last_code_commit(history), cache(partial(NewCommits, code, history))
    starts = find_starts(code.project, history, tasks) if tasks else {}

    def holds(task: Task, entry: _Entry) -> bool:
        def read_text() -> str:
            return "\n".join((*(each.text for each in task_texts(snapshot, task)), *(r.path for r in task.references)))

        start, compared_with = starts[task.id].commit, _from_row(entry.result, None).since
        if start is None or history.commit(start) != compared_with:
            return False
        return not since(entry.code).concern(Footprint(*marshal.loads(entry.footprint)), cache(read_text))

    with contextlib.suppress(Refused, OSError):  # Examining them all again shows which tasks the failure concerns.
        return {task.id: older[task.id]._replace(code=state) for task in tasks if holds(task, older[task.id])}
    return {}


def _cache(code: Code) -> RecordCache:
    return RecordCache(code.project.state / "cache" / _CACHE_NAME)


def _last_code_commit(history: History) -> str:
    """Return the commit that stands for the present code. One that changes only tasks leaves it as it is."""
    numbers = range(len(history.ids) - 1, -1, -1)
    changing = (n for n in numbers if len(history.parents[n]) != 1 or any(map(is_code, history.changes[n])))
    return next(map(history.ids.__getitem__, changing), "")


def _key(code: Code, snapshot: Snapshot, task: Task) -> tuple[Any, ...]:
    # A plan that was written this instant has no stamp yet, so its text stands for it.
    plan = (file.stamp or task_texts(snapshot, task)[-1].text) if (file := snapshot.plans.get(task.id)) else None
    waits_for = [(id, is_finished(snapshot.backlog, id)) for id in sorted(prerequisites(task, snapshot.backlog, {}))]
    return sorted(code.history(snapshot.code_head).cut), task.path, task.checksum, task.created_at, plan, waits_for


def _to_row(result: Staleness) -> tuple[Any, ...]:
    task, grade, score, findings, since, _, *rest = astuple(result)
    return task, grade.value, score, [(kind.value, *more) for kind, *more in findings], since, *rest


def _from_row(row: tuple[Any, ...], head: str | None) -> Staleness:
    task, grade, score, rows, since, *rest = row
    findings = tuple(
        StaleFinding(FindingKind(kind), path, name, commit and Commit(*commit), TaskLine(*line), *more)
        for kind, path, name, commit, line, *more in rows
    )
    return Staleness(task, StaleGrade(grade), score, findings, Commit(*since), head, *rest)
