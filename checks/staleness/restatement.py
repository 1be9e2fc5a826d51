"""This rule finds a later commit that says in its subject what the task's title says."""

import math
import re
from collections import Counter
from functools import cached_property

from ...store.formats.layout import is_code
from ...store.vcs.history import History
from .case import Case, Observation
from .present import is_prose
from .reading import Mention
from .result import FindingKind, StaleFinding

_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[^\W\x00-\x7f]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s)$")
_FILLER = frozenset(("the", "and", "for", "with", "from", "into", "when", "that", "not", "add", "fix"))
_LIKENESS = 0.6
_FEWEST_TERMS = 2


def _terms(text: str) -> frozenset[str]:
    words = (word.lower() for word in _WORD.findall(text))
    return frozenset(_ENDING.sub("", word) for word in words if word not in _FILLER)


class Subjects:
    """It compares titles with the subjects of commits. A word counts for more the fewer subjects have it."""

    def __init__(self, history: History) -> None:
        self._history = history

    @cached_property
    def _commits(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, subject in enumerate(self._history.subjects):
            for term in _terms(subject):
                found.setdefault(term, []).append(number)
        return found

    def like(self, title: str) -> list[tuple[int, float]]:
        """Return the commits whose subjects cover most of the title, with the share covered, the best first."""
        size = len(self._history.ids)
        weights = {term: math.log(1 + size / max(len(self._commits.get(term, ())), 1)) for term in _terms(title)}
        covered: dict[int, float] = {}
        shared: Counter[int] = Counter()
        for term, weight in weights.items():
            for number in self._commits.get(term, ()):
                covered[number] = covered.get(number, 0) + weight
                shared[number] += 1
        total = sum(weights.values())
        shares = [(number, weight / total) for number, weight in covered.items() if shared[number] >= _FEWEST_TERMS]
        return sorted((item for item in shares if item[1] >= _LIKENESS), key=lambda item: (-item[1], item[0]))


def observe_restatement(case: Case, subjects: Subjects) -> None:
    history, title = case.period.history, case.reliance.title
    own = [(number, 1.0) for number in history.of_family(case.task) if case.task in history.commit(number).tasks]
    later = history.since(case.period.start)
    relied_on = {*case.homes, *case.files, *(trail.first_path for trail, _ in case.files.values())}
    for number, likeness in (*([] if case.under_way else own), *subjects.like(title.text)):
        commit, paths = history.commit(number), history.changes[number]
        is_own = case.task in commit.tasks
        if not later.of([number]) or (is_own and case.under_way) or case.of_prerequisite(commit):
            continue
        # A commit that only records the task, in this tracker or in another, restates it without doing it.
        work = [path for path in paths if path in relied_on] or [
            path for path in paths if is_code(path) and (is_own or not (relied_on or is_prose(path)))
        ]
        if work:
            mention = Mention(title.text, title.line_at(0), 1, central=True, in_title=True)
            finding = StaleFinding(FindingKind.RESTATED, work[0], "", commit, mention.line)
            case.checked.append(mention)
            case.observations.append(Observation(finding, mention, likeness))
            return
