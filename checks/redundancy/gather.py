"""The redundancy check is entered here. It keeps a shortlist for each task, which new commits only add to."""

import itertools
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from ...store.errors import Refused
from ...store.formats.task import Task
from ...store.git import Git
from ...store.snapshot import Snapshot
from ...store.vcs.history.index import History
from ..code import Code
from ..search.index import SearchIndex, with_index
from ..search.indexing import (
    Progress,
    index_changes,
    index_messages,
    index_tasks,
    last_work,
    open_tasks,
    own_text,
    quietly,
    recent_commits,
    version_of,
)
from ..staleness.opinions import AuditVerdict, standing_opinions
from ..staleness.result import StaleGrade, Staleness
from ..staleness.task_facts import find_starts
from .done import MOST_COMMITS, WORTH_SHOWING, Shortlist, decide_done
from .duplicates import TaskTerms, alike_tasks, ranked, told_apart
from .matching import Matcher
from .result import Done, Redundancy

# Every task is matched anew once history has grown by this share, since its words' rarities have then moved.
_GROWTH = 0.2
_CITED = re.compile(r"\b(?:t(\d+(?:_\d+)?)|([0-9a-f]{7,40}))\b")
_REPORT_EVERY = 25


def check_redundancy(code: Code, snapshot: Snapshot, progress: Progress = quietly) -> dict[str, Redundancy]:
    """Return, by id, what was found about the open tasks. Most have no entry. A failure raises."""

    def check(index: SearchIndex) -> dict[str, Redundancy]:
        tasks, history = open_tasks(snapshot), code.history(snapshot.code_head)
        kept = _Kept(index, history, tasks)
        if not kept.is_current:
            index_tasks(index, code.project, tasks)
            kept.update(snapshot, progress)
        return kept.results(snapshot)

    return with_index(code.project, check)


def cached_redundancy(code: Code, snapshot: Snapshot) -> dict[str, Redundancy] | None:
    """Return what `check_redundancy` would, or None if that needs any search."""

    def read(index: SearchIndex) -> dict[str, Redundancy] | None:
        kept = _Kept(index, code.history(snapshot.code_head), open_tasks(snapshot))
        return kept.results(snapshot) if kept.is_current else None

    return with_index(code.project, read)


def _reports(snapshot: Snapshot, tasks: Mapping[str, Task]) -> dict[str, str]:
    """Return why agents found nothing to change in these tasks, unless the task was edited or kept since."""
    reported = {record.task for record in snapshot.conclusions.records if record.decision == AuditVerdict.DONE}
    opinions = standing_opinions(snapshot, (Staleness(id, StaleGrade.UNKNOWN) for id in reported & tasks.keys()))
    return {id: each.why for id, each in opinions.items() if each.verdict is AuditVerdict.DONE and not each.overruled}


class _Kept:
    """What the last check left in the index, for the tasks that have not changed since."""

    def __init__(self, index: SearchIndex, history: History, tasks: Mapping[str, Task]) -> None:
        self._index, self._history, self._tasks = index, history, tasks
        note: tuple[Any, ...] = index.note("redundancy") or (None, 0, {}, {})
        self._commit: str | None = note[0]  # The shortlists take in the commits up to this one.
        self._size: int = note[1]  # The length of history when all were last made anew.
        same = {id for id, row in note[2].items() if id in tasks and row[0] == version_of(tasks[id])}
        self._shortlists = {id: Shortlist(*note[2][id]) for id in same}
        self._alike: dict[str, dict[str, float]] = {
            id: {other: score for other, score in note[3][id].items() if other in same} for id in same & note[3].keys()
        }

    @property
    def is_current(self) -> bool:
        return self._commit == last_work(self._history) and len(self._shortlists) == len(self._tasks)

    def update(self, snapshot: Snapshot, progress: Progress) -> None:
        index, history = self._index, self._history
        changed = [task for id, task in self._tasks.items() if id not in self._shortlists]
        for task in changed:
            if alike := alike_tasks(index, TaskTerms(*index.tasks.get(task.id)), task.id):
                self._alike[task.id] = alike
        new = self._new_commits()
        if new is None:
            changed, self._size = list(self._tasks.values()), len(history.ids)
        self._shortlists |= self._empty_shortlists(snapshot, changed)
        if history.ids and self._shortlists:
            self._match(snapshot.project.git, [task.id for task in changed], new or [], progress)
        self._commit = last_work(history)
        rows = {id: tuple(each) for id, each in self._shortlists.items()}
        index.keep("redundancy", {"": (self._commit, self._size, rows, self._alike)})

    def _new_commits(self) -> list[int] | None:
        """Return the commits since the last check, or None if it is better to start afresh."""
        history = self._history
        known = {self._commit, *(each.start for each in self._shortlists.values())}
        if not self._commit or not known <= history.numbers.keys() or len(history.ids) > self._size * (1 + _GROWTH):
            return None
        span = history.since(history.numbers[self._commit])
        new = [*span.aside, *range(span.baseline + 1, len(history.ids))]
        return new if len(new) <= len(self._tasks) else None

    def _empty_shortlists(self, snapshot: Snapshot, tasks: list[Task]) -> dict[str, Shortlist]:
        history, found = self._history, dict[str, Shortlist]()
        starts = find_starts(snapshot.project, history, tasks) if tasks and history.ids else {}
        for task in tasks:
            cited: list[str] = []
            # The code that its author saw is no newer than its file, nor than when it was first checked. Those are
            # more exact than `created_at`, and are all there is for a task with no date that git has never seen.
            bounds = [starts[task.id].commit if starts else None]
            with suppress(Refused, OSError):
                cited = sorted(set(map("".join, _CITED.findall(own_text(snapshot.project, task)))))
                saved = (snapshot.project.root / task.path).stat().st_mtime
                bounds.append(None if task.baseline else history.as_of(saved))
            bounds.append(history.numbers.get(known.start) if (known := self._shortlists.get(task.id)) else None)
            number = min((bound for bound in bounds if bound is not None), default=-1)
            found[task.id] = Shortlist(version_of(task), history.ids[number] if history.ids else "", tuple(cited), {})
        return found

    def _match(self, git: Git, tasks: list[str], commits: list[int], progress: Progress) -> None:
        """Compare these tasks with all commits since their starts, and these commits with all tasks."""
        index, history = self._index, self._history
        starts = {id: history.numbers[each.start] for id, each in self._shortlists.items()}
        index_messages(index, git, history, progress)
        index_changes(index, git, history, (*recent_commits(history, min(starts.values())), *commits), progress)
        matcher, due = Matcher(index, history), dict[str, list[int]]()
        # Tasks of one time look at the same commits, which can then be dropped from memory.
        for place, task in enumerate(sorted(tasks, key=starts.__getitem__)):
            if place % _REPORT_EVERY == 0:
                progress("tasks", place, len(tasks))
            due[task] = matcher.commits_like(task, starts[task])
        for commit in filter(matcher.does_work, commits):
            for task in matcher.tasks_like(commit):
                if task in starts and history.since(starts[task]).of([commit]):
                    due.setdefault(task, []).append(commit)
        index_changes(index, git, history, itertools.chain(*due.values()), progress)
        for task, numbers in due.items():
            self._add(matcher, task, numbers)

    def _add(self, matcher: Matcher, task: str, commits: Iterable[int]) -> None:
        ids, shortlist = self._history.ids, self._shortlists[task]
        new = {ids[number]: matcher.signs(task, number).score() for number in commits}
        scores = shortlist.scores | {commit: score for commit, score in new.items() if score >= WORTH_SHOWING}
        # Twice as many are kept as are shown, since some turn out to be the work of a prerequisite.
        best = sorted(scores, key=lambda commit: -scores[commit])[: 2 * MOST_COMMITS]
        self._shortlists[task] = shortlist._replace(scores={commit: scores[commit] for commit in best})

    def results(self, snapshot: Snapshot) -> dict[str, Redundancy]:
        done = decide_done(self._index, snapshot, self._history, self._shortlists) if self._history.ids else {}
        for id, reason in _reports(snapshot, self._tasks).items():
            commits = done[id].commits if id in done and done[id].likely else ()
            done[id] = Done(True, commits, bool(commits) and done[id].by_id, reason)
        pairs: dict[str, dict[str, float]] = {}
        for id, alike in self._alike.items():
            for other, score in alike.items():
                if other in self._tasks and not told_apart(self._tasks[id], self._tasks[other]):
                    pairs.setdefault(id, {})[other] = pairs.setdefault(other, {})[id] = score
        found = {*done, *pairs}
        return {id: Redundancy(done.get(id), tuple(ranked(pairs.get(id, {}), self._tasks))) for id in found}
