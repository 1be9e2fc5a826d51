"""Finds, for each open task, the commits that look like its work, and decides whether it looks done."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ...store.formats.ids import ids_in_subject, parent_of
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.vcs.history.index import History
from ..search.index import SearchIndex
from ..search.indexing import is_work
from ..search.owners import owners_in, tasks_by_old_id
from ..staleness.task_facts import prerequisites
from .result import Done

# A task looks done if its best commit scores this much. Where the commit fits another task better, most of the gap
# counts against it. benchmarks/search/fit.py shows what each threshold would give.
LIKELY, RIVALRY = -0.8, 0.8
WORTH_SHOWING = -6.0
MOST_COMMITS = 5
_CLOSE_BEHIND = 3.0  # Another commit is named too if it scores within this, and fits no other task better.
_DAY = 86400
_REVERT = re.compile(r'Revert "(.*)"')


class Shortlist(NamedTuple):
    version: str  # Of the task.
    start: str  # The commit that its author saw, or at which it was last kept.
    cited: tuple[str, ...]  # The tasks and the commits that its text speaks of.
    scores: dict[str, float]  # By commit.


def best_matches(
    scores: Mapping[str, Mapping[int, float]], likely: float = LIKELY
) -> dict[str, tuple[bool, list[int]]]:
    """Return for each task that has scores whether it looks done, and its commits from the best down."""
    best_fit: dict[int, float] = {}
    for commit, score in (pair for of_task in scores.values() for pair in of_task.items()):
        best_fit[commit] = max(score, best_fit.get(commit, score))
    found: dict[str, tuple[bool, list[int]]] = {}
    for task, of_task in scores.items():
        if ranked := sorted(of_task, key=lambda commit: (-of_task[commit], commit)):
            score = of_task[ranked[0]]
            others = [n for n in ranked[1:] if of_task[n] >= max(score - _CLOSE_BEHIND, best_fit[n])]
            found[task] = score - RIVALRY * (best_fit[ranked[0]] - score) >= likely, [ranked[0], *others]
    return found


def decide_done(
    index: SearchIndex, snapshot: Snapshot, history: History, shortlists: Mapping[str, Shortlist]
) -> dict[str, Done]:
    commits, backlog = _Commits(index, snapshot, history), snapshot.backlog
    scores = {id: commits.eligible(backlog.tasks[id], each) for id, each in shortlists.items() if each.scores}
    matches, found = best_matches(scores), dict[str, Done]()
    for id, shortlist in shortlists.items():
        # The commits of a task that is in flight are expected, and a parent is not done before its children are.
        own = [] if id in snapshot.in_flight else commits.own(backlog.tasks[id], shortlist)
        likely, alike = matches.get(id, (False, []))
        # Whoever edited the task in its old tracker after that commit, and left it open, knew better than a word match.
        likely = likely and history.times[alike[0]] > (backlog.tasks[id].still_open_at or 0)
        if numbers := list(dict.fromkeys((*own, *alike)))[:MOST_COMMITS]:
            likely = (likely or bool(own)) and not backlog.open_children(id)
            found[id] = Done(likely, tuple(map(history.commit, numbers)), by_id=bool(own))
    return found


class _Commits:
    """It knows which tasks each commit belongs to, and which commits were taken back."""

    def __init__(self, index: SearchIndex, snapshot: Snapshot, history: History) -> None:
        self._snapshot, self._history = snapshot, history
        self._old_owners = owners_in(index, tasks_by_old_id(snapshot))
        self._by_old_id: dict[str, list[int]] = {}
        for commit in self._old_owners.keys() & history.numbers.keys():
            for task in self._old_owners[commit]:
                self._by_old_id.setdefault(task, []).append(history.numbers[commit])
        reverts = ((n, _REVERT.match(text)) for n, text in enumerate(history.subjects) if text.startswith("Revert"))
        self._reverted_by = {key: n for n, found in reverts if found for key in (found[1], *ids_in_subject(found[1]))}

    def _stands(self, number: int) -> bool:
        """A landing is reverted as a whole, under the task's id, whatever the subjects of its commits were."""
        subject = self._history.subjects[number]
        reverts = (self._reverted_by.get(key, 0) for key in (subject, *ids_in_subject(subject)))
        return not _REVERT.match(subject) and max(reverts) <= number

    def _owners(self, number: int) -> tuple[str, ...]:
        return (*self._history.commit(number).tasks, *self._old_owners.get(self._history.ids[number], ()))

    def own(self, task: Task, shortlist: Shortlist) -> list[int]:
        """Return the commits that carry the task's id and do some work, the newest first."""
        history = self._history
        present = [n for n in history.of_family(task.id) if task.id in history.commit(n).tasks]
        old = sorted(self._by_old_id.get(task.id, ()))
        if not present and not old:
            return []
        span = history.since(history.numbers[shortlist.start])
        # An import may not know when a task was written, but an id from long before that meant another task.
        earliest = (task.created_at or 0) - _DAY
        old = span.of(old) if task.baseline else [number for number in old if history.times[number] >= earliest]
        numbers = filter(self._stands, sorted({*span.of(present), *old}, reverse=True))
        return [n for n in numbers if len(history.parents[n]) > 1 or any(map(is_work, history.changes[n]))]

    def eligible(self, task: Task, shortlist: Shortlist) -> dict[int, float]:
        """Leave out the work that the task builds on or speaks of, since that shares its words and does not do it."""
        expected = {*prerequisites(task, self._snapshot.backlog, {}), *shortlist.cited, task.parent, task.anchor} - {
            None
        }

        def is_expected(commit: str, owners: Collection[str]) -> bool:
            is_cited = any(commit.startswith(cited) for cited in shortlist.cited if len(cited) >= 7)
            return is_cited or any(not expected.isdisjoint((id, parent_of(id))) for id in owners)

        numbers = {self._history.numbers[commit]: commit for commit in shortlist.scores}
        kept = (n for n, commit in numbers.items() if self._stands(n) and not is_expected(commit, self._owners(n)))
        return {number: shortlist.scores[numbers[number]] for number in kept}
