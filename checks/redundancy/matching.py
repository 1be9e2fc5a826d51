"""Scores how well a commit matches a task, from the words of its message, its paths and the lines that it added."""

import itertools
import math
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from ...store.file_kinds import is_document, is_test
from ...store.vcs.history.index import History
from ..search.index import Documents, SearchIndex
from ..search.indexing import is_work, recent_commits
from ..search.terms import DOCUMENT_WORDS, TEST_WORDS, is_name, term_set, weighted, word_pairs

# The log-odds that a commit did a task. benchmarks/search/fit.py fits them.
WEIGHTS = {
    "bias": -7.9,
    "message_is_alike": 7.3,
    "message_covers_task": 1.3,
    "task_covers_subject": 3.0,
    "task_has_subject_phrases": 3.4,
    "added_lines_are_alike": 7.3,
    "commit_covers_task": 2.5,
    "only_documents": -3.4,
    "documents_not_asked_for": -1.9,
    "lacks_the_tests_or_documents": -0.9,
}
# A message such as "wip" says nothing either way, so such a commit is also scored by its changes alone.
CHANGE_WEIGHTS = {
    "bias": -7.2,
    "added_lines_are_alike": 14.7,
    "changes_cover_title": 3.0,
    "paths_cover_title": 1.6,
    "task_covers_paths": 5.5,
    "only_documents": -4.0,
}
_TERSE = 3  # Terms in the whole message.
_CHANGES_ALONE = -1.3  # They tell the work from its groundwork less well, so they must match better.
_ONLY_THE_SAME_CODE = -2.0  # The most that a commit scores which shares only paths and names with the task.
_HITS, _CANDIDATES, _NEAR_THE_BEST = 20, 8, 0.4
_OLD_CANDIDATES = 3  # Each costs a diff.
_TASKS_FOR_A_COMMIT = 5


class Signs(NamedTuple):
    whole: Mapping[str, float]
    of_changes: Mapping[str, float]  # It is empty unless the message is terse.
    shares_only_code: bool

    def score(self, weights: Mapping[str, float] = WEIGHTS, of_changes: Mapping[str, float] = CHANGE_WEIGHTS) -> float:
        score = sum(weights[name] * value for name, value in self.whole.items())
        if self.of_changes:
            score = max(
                score, _CHANGES_ALONE + sum(of_changes[name] * value for name, value in self.of_changes.items())
            )
        return round(min(score, _ONLY_THE_SAME_CODE) if self.shares_only_code else score, 2)


class TaskWords:
    def __init__(self, index: SearchIndex, task: str) -> None:
        title, text = index.tasks.get(task)
        self.title, self.weights = set(title), weighted(title, text)
        self.phrases = word_pairs(title) | word_pairs(text)
        in_messages, in_changes = index.messages.rarity, index.changes.rarity
        self.as_message = {term: weight * in_messages[term] ** 2 for term, weight in self.weights.items()}
        self.as_change = {term: weight * in_changes[term] for term, weight in self.weights.items()}
        self.message_length = math.hypot(*(weight * in_messages[term] for term, weight in self.weights.items()))
        self.message_total, self.change_total = sum(self.as_message.values()), sum(self.as_change.values())
        self.rarity_total = in_changes.total(self.weights)


class CommitWords:
    def __init__(self, index: SearchIndex, commit: str, paths: list[str]) -> None:
        subject, body = index.messages.get(commit)
        self.subject, self.message, self.phrases = set(subject), {*subject, *body}, word_pairs(subject)
        named, added = index.changes.get(commit)
        self.paths, self.added = set(named), {*named, *added}
        rarity = index.messages.rarity
        self.message_length = math.sqrt(1 + math.fsum(rarity[term] ** 2 for term in self.message))
        self.added_total = index.changes.rarity.total(self.added)
        self.only_documents = bool(paths) and all(map(is_document, paths))
        self.only_tests = bool(paths) and all(map(is_test, paths))


class Matcher:
    """It compares the tasks and the commits that are in the index. Commits are given by their number in history."""

    def __init__(self, index: SearchIndex, history: History) -> None:
        self._index, self._history = index, history
        self._task = lru_cache(maxsize=64)(partial(TaskWords, index))
        self._commit = lru_cache(maxsize=1000)(self._read_commit)

    def _read_commit(self, commit: int) -> CommitWords:
        return CommitWords(self._index, self._history.ids[commit], [*filter(is_work, self._history.changes[commit])])

    def does_work(self, commit: int) -> bool:
        """A merge counts, since its message may be the only one that says what its branch was for."""
        return len(self._history.parents[commit]) > 1 or any(map(is_work, self._history.changes[commit]))

    def commits_like(self, task: str, start: int) -> list[int]:
        """Return the commits since `start` that are worth comparing with the task. Some may lack their changes yet."""
        span, numbers = self._history.since(start), self._history.numbers
        first, terms = min(span.aside, default=start + 1), weighted(*self._index.tasks.get(task))
        if first == len(self._history.ids):
            return []
        found, recent = list[int](), recent_commits(self._history, 0)
        for documents, first_rows in self._first_rows:
            hits = documents.search(terms, _HITS, from_row=first_rows[first])
            known = ((numbers[id], score) for id, score in hits if id in numbers)
            later = [(n, score) for n, score in known if (n > start or n in span.aside) and self.does_work(n)]
            near = [n for n, score in later[:_CANDIDATES] if score >= _NEAR_THE_BEST * later[0][1]]
            found += (n for place, n in enumerate(near) if place < _OLD_CANDIDATES or n in recent)
        return list(dict.fromkeys(found))

    @cached_property
    def _first_rows(self) -> list[tuple[Documents, list[int]]]:
        """For the messages and the changes, by commit: the lowest row that it or any later commit has."""

        def lowest(rows: dict[str, int]) -> list[int]:
            newest_first = (rows.get(id, 2**62) for id in reversed(self._history.ids))
            return list(itertools.accumulate(newest_first, min))[::-1]

        return [(documents, lowest(documents.rows())) for documents in (self._index.messages, self._index.changes)]

    def tasks_like(self, commit: int) -> list[str]:
        """Return the tasks that are worth comparing with the commit."""
        words = self._commit(commit)
        queries = {term: 1.0 + (term in words.subject) for term in words.message}, dict.fromkeys(words.added, 1.0)
        return list({id: None for terms in queries for id, _ in self._index.tasks.search(terms, _TASKS_FOR_A_COMMIT)})

    def signs(self, task_id: str, number: int) -> Signs:
        """Each sign is from 0 to 1. A little is added to each divisor, so that a single shared word proves nothing."""
        task, commit = self._task(task_id), self._commit(number)
        in_messages, in_changes = self._index.messages.rarity, self._index.changes.rarity
        terms = task.weights.keys()
        said, added = terms & commit.message, terms & commit.added
        in_message = math.fsum(task.as_message[term] for term in said)
        alike_lines = in_changes.total(added) / math.sqrt((task.rarity_total + 0.3) * (commit.added_total + 3))

        def of_phrases(phrases: Iterable[tuple[str, str]]) -> float:
            return in_messages.total(itertools.chain(*phrases)) / 2

        wants_tests, wants_documents = bool(task.title & TEST_WORDS), bool(task.title & DOCUMENT_WORDS)
        lacks_tests = wants_tests and not (commit.only_tests or commit.subject & TEST_WORDS)
        lacks_documents = wants_documents and not (commit.only_documents or commit.subject & DOCUMENT_WORDS)
        whole = {
            "bias": 1,
            "message_is_alike": in_message / (task.message_length + 0.1) / commit.message_length,
            "message_covers_task": in_message / (task.message_total + 0.3),
            "task_covers_subject": in_messages.share(commit.subject, terms, 0.3),
            "task_has_subject_phrases": of_phrases(commit.phrases & task.phrases) / (of_phrases(commit.phrases) + 0.5),
            "added_lines_are_alike": alike_lines,
            "commit_covers_task": math.fsum(task.as_change[term] for term in said | added) / (task.change_total + 0.1),
            "only_documents": commit.only_documents,
            "documents_not_asked_for": commit.only_documents and not wants_documents,
            "lacks_the_tests_or_documents": lacks_tests or lacks_documents,
        }
        # Any edit to the code that a task names shares its paths and names. That does not say what the edit was for.
        shared = said | added
        code = commit.paths | term_set(" ".join(filter(is_name, shared)))
        shares_only_code = shared <= code and not task.title <= code
        if len(commit.message) > _TERSE or task.title.isdisjoint(commit.added - commit.paths):
            return Signs(whole, {}, shares_only_code)
        of_changes = {
            "bias": 1,
            "added_lines_are_alike": alike_lines,
            "changes_cover_title": in_changes.share(task.title, commit.added, 0.3),
            "paths_cover_title": in_changes.share(task.title, commit.paths, 0.3),
            "task_covers_paths": in_changes.share(commit.paths, terms, 1),
            "only_documents": commit.only_documents,
        }
        return Signs(whole, of_changes, shares_only_code)
