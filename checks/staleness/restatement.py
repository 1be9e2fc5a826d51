"""This rule finds a later commit that says what the task's title says, in the files that the task relies on."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property

from ...store.file_kinds import is_document
from ...store.layout import is_code
from ...store.vcs.history.index import History
from .case import Case, Observation
from .reading import Mention
from .result import FindingKind, StaleFinding

_LABELS = re.compile(r"^\w+(?:\([^)]*\))?!?: |^[A-Za-z]+-[\d.]+\b|\([t#]\d[^)]*\)")  # `fix(ui): `, `APP-12`, `(t42)`.
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[^\W\x00-\x7f]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s)$")
_FILLER = frozenset(
    ("the", "and", "for", "with", "from", "into", "when", "that", "not", "add", "fix", "to", "in", "of")
)
_FEWEST_TERMS = 2
_WORTH_A_LOOK = 0.45
_SAME_FILES = 0.2  # What it adds to the likeness of two titles when the commit changes just the task's files.
_ALIKE = 0.65


def _terms(text: str) -> frozenset[str]:
    words = (word.lower() for word in _WORD.findall(_LABELS.sub("", text)))
    return frozenset(_ENDING.sub("", word) for word in words if word not in _FILLER)


class SubjectIndex:
    """It compares titles with the subjects of commits. A word counts for more the fewer subjects have it."""

    def __init__(self, history: History) -> None:
        self._subjects = history.subjects

    @cached_property
    def _commits(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, subject in enumerate(self._subjects):
            for term in _terms(subject):
                found.setdefault(term, []).append(number)
        return found

    def _weight(self, terms: Collection[str]) -> float:
        return sum(math.log(1 + len(self._subjects) / max(len(self._commits.get(term, ())), 1)) for term in terms)

    def like(self, title: str, among: Collection[int]) -> Iterator[tuple[int, float]]:
        """Yield those of these commits that share words with the title, each with a likeness from 0 to 1."""
        terms = _terms(title)
        shared = Counter(number for term in terms for number in self._commits.get(term, ()) if number in among)
        for number in (number for number, count in shared.items() if count >= _FEWEST_TERMS):
            others = _terms(self._subjects[number])
            yield number, self._weight(terms & others) / math.sqrt(self._weight(terms) * self._weight(others))


def observe_restatement(case: Case, subjects: SubjectIndex) -> None:
    history, title = case.period.history, case.reliance.title
    span = history.since(case.period.start)
    later = {*span.aside, *range(span.baseline + 1, len(history.ids))}
    own = {number for number in history.of_family(case.task.id) if case.task.id in history.commit(number).tasks} & later
    relied_on = {path for trail in case.trails for path in (trail.first_path, trail.path)}
    candidates: list[tuple[float, int, str]] = []
    for number, likeness in {**dict(subjects.like(title.text, later)), **dict.fromkeys(own, 1.0)}.items():
        commit = history.commit(number)
        if likeness < _WORTH_A_LOOK or case.of_prerequisite(commit) or (number not in own and case.foresees(commit)):
            continue
        paths = list(filter(is_code, history.changes[number]))
        shared = [path for path in paths if path in relied_on]
        # A commit that only records the task, here or in another tracker, restates it without doing it.
        if work := shared or [path for path in paths if number in own or not is_document(path)]:
            overlap = len(shared) / math.sqrt(len(paths) * len(relied_on)) if shared else 0.0
            elsewhere = 0.8 if relied_on and not shared and number not in own else 1.0
            candidates.append((min(likeness * elsewhere + _SAME_FILES * overlap, 1.0), -number, work[0]))
    likeness, number, path = max(candidates, default=(0.0, 0, ""))
    if likeness >= _ALIKE:
        mention = Mention(title.text, title.line_at(0), 1, central=True, in_title=True)
        finding = StaleFinding(FindingKind.RESTATED, path, "", history.commit(-number), mention.line)
        case.checked.append(mention)
        case.observations.append(Observation(finding, mention, likeness))
