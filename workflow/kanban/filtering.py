"""A filter is words, and terms such as `label:ui` or `is:stale`. A card must match all, and `-` negates one.

A word is looked for in a task's id, title, labels, origin and description.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...store.formats.backlog import Entry
from ...store.formats.descriptions import searchable
from ...store.formats.task import Problem, Task
from ...store.text import fold
from ..live.state import LiveState, Mark

_TERM = re.compile(r'(-(?=\S))?(?:(label|type|status|priority|effort|is):)?("[^"]*"?|\S*)')
STATES = (*Mark, "blocked", "flight", "problem")


@dataclass(frozen=True, slots=True)
class Term:
    field: str
    text: str
    negated: bool


class Filter:
    def __init__(self, text: str = "", descriptions: Mapping[str, str] | None = None) -> None:
        """`descriptions` comes from a `DescriptionReader`. Without it, no description is searched."""
        self.text = text.strip()
        self._descriptions = descriptions or {}
        typed = ((minus, field, value.strip('"')) for minus, field, value in _TERM.findall(fold(text)))
        found = (Term(field, value if field else searchable(value), bool(minus)) for minus, field, value in typed)
        # Words come last, since they cost the most to look for.
        self._terms = sorted((term for term in found if term.text), key=lambda term: not term.field)

    @property
    def reads_descriptions(self) -> bool:
        return any(not term.field for term in self._terms)

    @property
    def needs_verdicts(self) -> bool:
        """This is true if a term asks what the checks found, which only the board knows."""
        asked = (term.text for term in self._terms if term.field == "is")
        return any(mark.startswith(text) for text in asked for mark in Mark)

    @property
    def reads_checks(self) -> bool:
        return any(term.field == "is" for term in self._terms)

    @property
    def mistake(self) -> str:
        wrong = [t.text for t in self._terms if t.field == "is" and not any(s.startswith(t.text) for s in STATES)]
        return f"is:{wrong[0]} is unknown: use {', '.join(STATES)}" if wrong else ""

    def keeps(self, state: LiveState, entry: Entry) -> bool:
        if not self._terms:
            return True
        description = self._descriptions.get(entry.path, "")
        return all(_matches(term, state, entry, description) != term.negated for term in self._terms)


def _matches(term: Term, state: LiveState, entry: Entry, description: str) -> bool:
    if isinstance(entry, Problem):
        if term.field:
            return term.field == "is" and "problem".startswith(term.text)
        return term.text in searchable(entry.title)
    if not term.field:
        return term.text in description or term.text in searchable(
            " ".join((f"t{entry.id}", entry.title, *entry.labels, entry.origin))
        )
    # A start is enough, so that the board does not go empty while a term is being typed.
    return any(fold(value).startswith(term.text) for value in _values(term.field, state, entry))


def _values(field: str, state: LiveState, task: Task) -> tuple[str, ...]:
    if field == "label":
        return task.labels
    if field != "is":
        return (
            {"type": task.issue_type, "status": task.status, "priority": task.priority, "effort": task.effort}[field],
        )
    badge, snapshot = state.badge(task), state.snapshot
    return (
        *(badge.marks if badge else ()),
        *(["blocked"] if snapshot.backlog.waits_on(task) else ()),
        *(["flight"] if task.id in snapshot.in_flight else ()),
    )
