"""The filter: words, and terms such as `label:ui` or `is:stale`. A card must match all; `-` before one negates it."""

import re
from dataclasses import dataclass

from ...store.formats.backlog import Entry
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
    def __init__(self, text: str = "") -> None:
        self.text = text.strip()
        found = (Term(field, value.strip('"'), bool(minus)) for minus, field, value in _TERM.findall(fold(text)))
        self._terms = [term for term in found if term.text]

    @property
    def reads_checks(self) -> bool:
        return any(term.field == "is" for term in self._terms)

    @property
    def mistake(self) -> str:
        wrong = [t.text for t in self._terms if t.field == "is" and not any(s.startswith(t.text) for s in STATES)]
        return f"is:{wrong[0]} is unknown: use {', '.join(STATES)}" if wrong else ""

    def keeps(self, state: LiveState, entry: Entry) -> bool:
        return not self._terms or all(_matches(term, state, entry) != term.negated for term in self._terms)


def _matches(term: Term, state: LiveState, entry: Entry) -> bool:
    if isinstance(entry, Problem):
        if term.field:
            return term.field == "is" and "problem".startswith(term.text)
        return term.text.replace("_", " ") in fold(entry.title.replace("_", " "))
    if not term.field:
        return term.text.replace("_", " ") in fold(
            f"t{entry.id} {entry.title} {' '.join(entry.labels)}".replace("_", " ")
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
