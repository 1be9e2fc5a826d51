"""Guesses which files a task with no plan will change, from its words, the files' words and similar commits."""

import itertools
import math
import posixpath
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, lru_cache

from ...store.file_kinds import FileKind, is_document, is_test, kind_of, subject_of
from ...store.vcs.history.index import History
from ..prose.co_changes import CoChanges
from ..prose.paths import FileIndex
from ..prose.plan import read_plan
from ..search.index import SearchIndex
from ..search.indexing import is_work
from ..search.terms import DOCUMENT_WORDS, is_name, term_list, term_set, weighted

# They rank the files of one task. benchmarks/search/fit.py fits them.
WEIGHTS = {
    "named": 0.98,
    "named_with_no_folder": -0.33,
    "named_as_an_edit": 1.3,
    "named_and_new": 1.03,
    "search_score": 0.67,
    "title_score": 0.48,
    "name_is_in_title": 0.55,
    "contents_cover_title": 0.23,
    "changed_by_similar_commits": 0.46,
    "changed_often": 0.42,
    "name_is_in_task": 1.39,
    "folder_is_in_task": 0.9,
    "path_covers_title": 0.65,
    "contents_cover_names": 0.5,
    "test_or_subject_of_a_favourite": 0.4,
    "test_of_a_new_favourite": 0.49,
    "beside_the_favourites": 0.43,
    "document_not_asked_for": -1.34,
    "code_for_a_document_task": 0.65,
}
_MOST = 10
_FAVOURITES = 5
_RECENT_COMMITS, _HALF_LIFE = 600, 100

Signs = defaultdict[str, dict[str, float]]  # By path.


def best_files(signs: Mapping[str, Mapping[str, float]], weights: Mapping[str, float] = WEIGHTS) -> dict[str, float]:
    """Return the likeliest files, best first, each with its share of the odds."""
    odds = {path: math.exp(sum(weights[name] * value for name, value in each.items())) for path, each in signs.items()}
    total = sum(odds.values())
    return {path: odds[path] / total for path in sorted(odds, key=lambda path: (-odds[path], path))[:_MOST]}


class FileGuesser:
    """It gathers the signs for any number of tasks at one commit, whose files are `files`."""

    def __init__(self, index: SearchIndex, history: History, files: FileIndex) -> None:
        self._index, self._history, self._files = index, history, files
        self._contents = lru_cache(maxsize=200)(self._read_contents)

    def _read_contents(self, path: str) -> frozenset[str]:
        return frozenset(self._index.files.get(path)[1])

    def signs(self, title: str, text: str) -> Signs:
        title_terms = term_list(title)
        terms = {
            term: weight + (term in title_terms) for term, weight in weighted(title_terms, term_list(text)).items()
        }
        signs: Signs = defaultdict(dict)
        self._add_found(signs, terms, title_terms)
        self._add_similar_commits(signs, terms)
        self._add_named(signs, f"{title}\n\n{text}")
        if signs:  # A busy file is no guess for a task of which nothing at all is known.
            self._add_neighbours(signs)
            self._add_words(signs, terms, set(title_terms))
        return signs

    def _add_named(self, signs: Signs, text: str) -> None:
        """A new file that is named with no folder is put beside the best file of its language."""
        reading, found = read_plan(text, self._files, CoChanges([])), _favourites_first(signs)
        named = {file.path: file for file in (*reading.files, *reading.unplaced) if is_work(file.path)}
        nearby = [*(path for path, file in named.items() if file.exists), *found]
        for path, file in named.items():
            is_bare = not file.exists and "/" not in path
            if is_bare and (kin := [each for each in nearby if each.endswith(posixpath.splitext(path)[1])]):
                path = posixpath.join(posixpath.dirname(kin[0]), path)
            signs[path] |= {"named": 1, "named_as_an_edit": file.likelihood, "named_with_no_folder": is_bare}
            signs[path]["named_and_new"] = not file.exists and not is_bare and file in reading.files

    def _add_found(self, signs: Signs, terms: Mapping[str, float], title: list[str]) -> None:
        search, names = self._index.files.search, {term: weight for term, weight in terms.items() if is_name(term)}
        titled, present = dict.fromkeys(title, 1), self._files.files
        scored = search(terms, 40, width=40, heading_weight=3), search(titled, 15, heading_weight=6)
        for sign, hits in zip(("search_score", "title_score"), scored, strict=True):
            for path, score in (hit for hit in hits if hit[0] in present):
                signs[path][sign] = (score / hits[0][1]) ** 2
        # Documents that discuss a subject can crowd out the file that is named for it.
        for path, _ in search(titled, 20, headings_only=True) + search(names, 10, heading_weight=3):
            if path in present:
                signs.setdefault(path, {})

    def _add_similar_commits(self, signs: Signs, terms: Mapping[str, float]) -> None:
        history, votes = self._history, defaultdict[str, float](float)
        hits = [(history.numbers[id], s) for id, s in self._index.messages.search(terms, 20) if id in history.numbers]
        for number, score in hits:
            paths, freshness = self._present(number), 0.5 + 0.5 ** ((len(history.ids) - number) / (2 * _HALF_LIFE))
            for path in paths:
                votes[path] += (score / hits[0][1]) ** 2 * freshness / math.sqrt(len(paths))
        best = sorted(votes, key=lambda path: (-votes[path], path))[:20]
        for path in best:
            signs[path]["changed_by_similar_commits"] = votes[path] / votes[best[0]]

    def _present(self, commit: int) -> list[str]:
        return [path for path in self._history.changes[commit] if path in self._files.files and is_work(path)]

    def _add_neighbours(self, signs: Signs) -> None:
        """The best files so far vouch for their tests, or for what they test, and for their folders."""
        merit = _favourites_first(signs)
        favourites = list(merit)[:_FAVOURITES]
        folders = defaultdict[str, float](float)
        for favourite in reversed(favourites):
            share = merit[favourite] / (merit[favourites[0]] or 1)
            folders[posixpath.dirname(favourite)] += share / 3
            for path in () if is_document(favourite) else _by_subject(self._files).get(subject_of(favourite), [])[:6]:
                if is_test(path) != is_test(favourite):
                    signs[path]["test_or_subject_of_a_favourite"] = share
            if test := self._new_test(favourite):
                signs[test]["test_of_a_new_favourite"] = share
        heat = self._heat
        for path in {*signs, *list(heat)[:6]}:
            signs[path]["beside_the_favourites"] = folders[posixpath.dirname(path)]
            signs[path]["changed_often"] = math.log(heat.get(path, 0) + 0.1) if path in self._files.files else 0

    def _new_test(self, path: str) -> str | None:
        """Return the test that a new file will get, if its folder keeps tests beside the code."""
        folder, extension = posixpath.dirname(path), posixpath.splitext(path)[1]
        if not folder or path in self._files.files or kind_of(path) is not FileKind.CODE:
            return None
        names = (each.removeprefix(f"{folder}/") for each in self._files.under(folder) if each.endswith(extension))
        model = next((name for name in names if "/" not in name and is_test(name) and subject_of(name) in name), None)
        return model and f"{folder}/{model.replace(subject_of(model), subject_of(path), 1)}"

    @cached_property
    def _heat(self) -> dict[str, float]:
        """How often each file has changed of late, the busiest first."""
        heat = defaultdict[str, float](float)
        recent = filter(None, map(self._present, reversed(range(len(self._history.ids)))))
        for age, paths in enumerate(itertools.islice(recent, _RECENT_COMMITS)):
            for path in paths:
                heat[path] += 0.5 ** (age / _HALF_LIFE) / max(1, len(paths) / 10)
        return {path: heat[path] for path in sorted(heat, key=lambda p: (-heat[p], p))}

    def _add_words(self, signs: Signs, terms: Mapping[str, float], title: set[str]) -> None:
        rarity = self._index.files.rarity
        names = {term: rarity[term] ** 2 for term in terms if is_name(term)}
        all_names = sum(names.values()) + 1
        wants_documents = bool(title & DOCUMENT_WORDS)
        in_path = {path: rarity.share(title, term_set(path), 0.3) for path in signs}
        most_in_a_path = max(in_path.values()) + 0.05
        for path, each in signs.items():
            name, contents = term_set(subject_of(path)), self._contents(path)
            folder = term_set(posixpath.dirname(path)) - name
            each["name_is_in_task"] = rarity.share(name, terms.keys(), 0.2)
            each["folder_is_in_task"] = rarity.share(folder, terms.keys(), 0.3)
            each["path_covers_title"] = in_path[path] / most_in_a_path
            each["contents_cover_names"] = math.fsum(names[term] for term in contents.intersection(names)) / all_names
            each["document_not_asked_for"] = is_document(path) and not wants_documents and "named" not in each
            each["name_is_in_title"] = bool(name) and name <= title
            each["contents_cover_title"] = rarity.share(title, contents, 0.3)
            each["code_for_a_document_task"] = wants_documents and not is_document(path)


def _favourites_first(signs: Signs) -> dict[str, float]:
    """Return a rough merit for each file, from the signs that find files in the first place."""
    first = "named", "named_as_an_edit", "search_score", "title_score", "changed_by_similar_commits"
    merit = {path: sum(each.get(name, 0) for name in first) for path, each in signs.items()}
    return {path: merit[path] for path in sorted(merit, key=lambda path: (-merit[path], path))}


@lru_cache(maxsize=1)
def _by_subject(files: FileIndex) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sorted(path for path in files.files if is_work(path) and not is_document(path)):
        found.setdefault(subject_of(path), []).append(path)
    return found
