"""Guesses about tasks that have no plan: their likely files, and how likely two of them are to meet in one file.

A guess only orders work and tells an agent where to start. No verdict reads it.
"""

import math
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from ...store.errors import Refused
from ...store.formats.ids import id_order
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ..code import Code
from ..search.index import SearchIndex, with_index
from ..search.indexing import index_files, index_messages, last_work, own_text, version_of
from ..search.terms import cosine, term_list, weighted
from .likely_files import FileGuesser, best_files

# The log-odds that two tasks change the same lines. benchmarks/search/fit.py fits them.
PAIR_WEIGHTS = {
    "bias": -5.4,
    "alike_texts": 4.1,
    "written_together": 2.0,
    "shared_files": 1.5,
}
_FEWEST_SHARED_TERMS = 3


@dataclass(frozen=True, slots=True)
class Guess:
    files: Mapping[str, float] = field(default_factory=dict[str, float])  # Best first, each with its share of the odds.
    terms: Mapping[str, float] = field(default_factory=dict[str, float])  # Its words. Rare ones weigh more.


def ids_apart(task: str, other: str) -> int:
    """Return how far apart two tasks were written. Ids count that, and go on doing so when others are archived."""
    (parent, child), (other_parent, other_child) = id_order(task), id_order(other)
    return abs(parent - other_parent) or abs(child - other_child) or 1


def pair_signs(one: Guess, other: Guess, apart: int) -> dict[str, float]:
    """`apart` is 1 for tasks that were written one after the other."""
    mine, theirs = ({path: math.sqrt(share) for path, share in guess.files.items()} for guess in (one, other))
    return {
        "bias": 1,
        "alike_texts": math.sqrt(cosine(one.terms, other.terms)),
        "written_together": 1 / math.sqrt(apart),
        "shared_files": cosine(mine, theirs),
    }


def clash_chance(one: Guess, other: Guess, apart: int) -> float:
    """It is 0 for tasks that have next to nothing in common, so that those keep their order."""
    signs = pair_signs(one, other, apart)
    if len(one.terms.keys() & other.terms.keys()) < _FEWEST_SHARED_TERMS and not signs["shared_files"]:
        return 0.0
    return 1 / (1 + math.exp(-sum(PAIR_WEIGHTS[name] * value for name, value in signs.items())))


def telling_terms(index: SearchIndex, title: str, text: str) -> dict[str, float]:
    terms = weighted(term_list(title), term_list(text))
    return {term: weight * index.files.rarity[term] for term, weight in terms.items()}


class Guesses:
    """A guess is kept, in memory and on disk, until the task or the code changes."""

    def __init__(self, code: Code) -> None:
        # The board has another process extend the index. Until that is done, it guesses from what is there.
        self.extends_index = True
        self._code = code
        self._known: dict[str, tuple[tuple[str, str], Guess]] = {}
        self._mutex = threading.Lock()

    def likely_files(self, snapshot: Snapshot, ids: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """Return the likely files of those of these tasks that have no plan, best first."""
        guesses = self.of(snapshot, (id for id in ids if id not in snapshot.plans))
        return {id: tuple(guess.files) for id, guess in guesses.items()}

    def of(self, snapshot: Snapshot, ids: Iterable[str]) -> dict[str, Guess]:
        """Return a guess for each task that can be read. If the index fails there is none, which changes no verdict."""
        tasks = [task for id in ids if (task := snapshot.backlog.tasks.get(id))]
        found: dict[str, Guess] = {}
        with suppress(Refused, OSError), self._mutex:
            if not tasks or not (commit := last_work(self._code.history(snapshot.code_head))):
                return {}
            for task in tasks:
                if (known := self._known.get(task.id)) and known[0] == (version_of(task), commit):
                    found[task.id] = known[1]
            if missing := [task for task in tasks if task.id not in found]:
                found |= with_index(snapshot.project, lambda index: self._read(index, snapshot, commit, missing))
        return found

    def _read(self, index: SearchIndex, snapshot: Snapshot, commit: str, tasks: list[Task]) -> dict[str, Guess]:
        keys = {task.id: (version_of(task), commit) for task in tasks}
        found = {id: Guess(*rest) for id, (key, *rest) in index.notes("guess", keys).items() if key == keys[id]}
        if missing := [task for task in tasks if task.id not in found]:
            history = self._code.history(snapshot.code_head)
            if self.extends_index:
                index_messages(index, snapshot.project.git, history)
                index_files(index, snapshot.project.git, commit)
            is_current = index.note("files at") == commit
            guesser = FileGuesser(index, history, self._code.files(snapshot.code_head))
            for task in missing:
                with suppress(Refused, OSError):  # The task's file has just changed, and a newer snapshot follows.
                    words = task.title, _text(snapshot, task)
                    found[task.id] = Guess(best_files(guesser.signs(*words)), telling_terms(index, *words))
            if not is_current:
                return found
            index.keep("guess", {t.id: (keys[t.id], g.files, g.terms) for t in missing if (g := found.get(t.id))})
        self._known |= {id: (keys[id], guess) for id, guess in found.items()}
        return found


def _text(snapshot: Snapshot, task: Task) -> str:
    edits = "".join(f"Edit `{reference.path}`.\n\n" for reference in task.references if reference.path)
    return edits + own_text(snapshot.project, task)
