"""Finds the open tasks that ask for the same thing."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...store.clock import parse_time
from ...store.formats.ids import id_order
from ...store.formats.references import split_baseline
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ..search.index import SearchIndex, with_index
from ..search.indexing import index_tasks, open_tasks, own_text
from ..search.terms import DOCUMENT_WORDS, TEST_WORDS, cosine, is_name, term_list, term_set, weighted
from .result import Duplicate

ALIKE = 0.72
_CANDIDATES = 6
# A word that more tasks have tells of no duplicate, and looking through them all would cost the square of the tasks.
_MOST_WITH_A_WORD = 60
_SHORT_TEXT = 15
# Two people who report one thing choose among these words at will.
_INTERCHANGEABLE = term_set(
    "add fix implement support make create allow let enable update improve handle bug feature task issue problem "
    "fail failure crash error broken break wrong throw user"
)


class TaskTerms(NamedTuple):
    title: list[str]
    text: list[str]

    @property
    def subject(self) -> list[str]:
        return [term for term in self.title if not is_name(term) and term not in _INTERCHANGEABLE]


def duplicates_of_new(before: Snapshot, task: Task) -> list[Duplicate]:
    """Return the open tasks that a task which was just made repeats. It runs no git."""
    tasks, text = open_tasks(before), own_text(before.project, task)

    def search(index: SearchIndex) -> dict[str, float]:
        index_tasks(index, before.project, {**tasks, task.id: task})
        return alike_tasks(index, TaskTerms(term_list(task.title), term_list(text)), task.id)

    alike = with_index(before.project, search) if tasks else {}
    return [each for each in ranked(alike, tasks) if not told_apart(task, tasks[each.task])]


def ranked(alike: Mapping[str, float], tasks: Mapping[str, Task]) -> list[Duplicate]:
    ids = sorted(alike.keys() & tasks.keys(), key=lambda id: (-alike[id], id_order(id)))
    return [Duplicate(id, tasks[id].title) for id in ids]


def alike_tasks(index: SearchIndex, mine: TaskTerms, leave_out: str = "") -> dict[str, float]:
    """Return the tasks in the index that are worded like this, each with its likeness."""
    rarity = index.tasks.rarity
    rare = {term: 1.0 for term in mine.subject if rarity[term] and rarity.documents[term] <= _MOST_WITH_A_WORD}
    hits = (id for id, _ in index.tasks.search(rare, _CANDIDATES, heading_weight=8))
    others = {*hits, *index.tasks.headed(mine.subject, _CANDIDATES)} - {leave_out}
    scores = {id: _likeness(index, mine, TaskTerms(*index.tasks.get(id))) for id in others}
    return {id: round(score, 2) for id, score in scores.items() if score >= ALIKE}


def _likeness(index: SearchIndex, one: TaskTerms, other: TaskTerms) -> float:
    """The titles must share their rare words. Descriptions that are long enough to tell then add or take a little."""
    rarity, titles = index.tasks.rarity, (set(one.subject), set(other.subject))
    other_kind = any(bool(titles[0] & kind) != bool(titles[1] & kind) for kind in (TEST_WORDS, DOCUMENT_WORDS))
    if len(titles[0] & titles[1]) < 2 or other_kind or _from_one_template(one.subject, other.subject):
        return 0.0

    def covered(title: set[str], theirs: TaskTerms) -> float:
        credit = dict.fromkeys(title.intersection(theirs.text), 0.4) | dict.fromkeys(
            title.intersection(theirs.title), 1
        )
        return sum(share * rarity[term] for term, share in credit.items()) / rarity.total(title)

    shares = covered(titles[0], other), covered(titles[1], one)
    of_titles = (2 * min(shares) + max(shares)) / 3
    if min(len(one.text), len(other.text)) < _SHORT_TEXT:
        return of_titles
    mine, theirs = ({term: w * rarity[term] for term, w in weighted(*each).items()} for each in (one, other))
    return of_titles * min(1.1, 0.7 + cosine(mine, theirs))


def _from_one_template(one: list[str], other: list[str]) -> bool:
    """Say whether the titles differ by a swap in one place, as "Port it to Rust" and "Port it to Go" do."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    return bool(one and other) and set(one).isdisjoint(other)


def told_apart(one: Task, other: Task) -> bool:
    """Say whether someone has linked the two, numbered their titles differently, or kept one in triage."""
    pairs = (one, other), (other, one)
    is_known = any(a.id in (*b.depends, *b.verifies, b.parent) or _kept_beside(a, b) for a, b in pairs)
    numbers = {frozenset(found) for task in (one, other) if (found := re.findall(r"\d+", task.title))}
    return is_known or len(numbers) > 1


def _kept_beside(task: Task, other: Task) -> bool:
    kept_at = parse_time(split_baseline(task.baseline)[1])
    stamped_when_made = bool(task.references or task.verifies) and kept_at == task.created_at
    return kept_at is not None and not stamped_when_made and kept_at >= (other.created_at or 0)
