"""The triage screen works through a list of the waiting tasks, each with all that is known against it."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...checks.redundancy.result import Redundancy
from ...checks.staleness.gather import cached_staleness
from ...checks.staleness.opinions import AuditVerdict, Opinion, standing_opinions
from ...checks.staleness.report import closing_reason, worst_first
from ...checks.staleness.result import Staleness
from ...store.errors import Refused
from ...store.formats.backlog import read_description
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ..context import Context
from .rulings import awaits_triage


@dataclass(frozen=True)
class TriageItem:
    task: Task
    description: str
    result: Staleness
    opinion: Opinion | None = None
    redundancy: Redundancy = field(default_factory=Redundancy)

    @cached_property
    def is_doubtful(self) -> bool:
        """It is stale or redundant, or an agent thinks so and the person has not kept it since."""
        opinion = self.opinion
        is_doubted = bool(opinion and opinion.verdict is not AuditVerdict.HOLDS and not opinion.overruled)
        return self.result.is_stale or self.redundancy.is_redundant or is_doubted

    @property
    def cause(self) -> object:
        """Tasks that went stale for the same reason have equal causes: their grade, and the commit most to blame."""
        if self.redundancy.looks_done:
            return "looks done"
        return self.result.grade, self.result.against[0].commit if self.result.is_stale else None

    @property
    def closing_reason(self) -> str:
        if self.opinion and self.opinion.verdict is AuditVerdict.OBSOLETE:
            return self.opinion.why.partition("\n")[0]
        twin = next(iter(self.redundancy.duplicates), None)
        return f"It repeats t{twin.task}: {twin.title}" if twin else closing_reason(self.result)


def triage_item(
    task: Task, description: str, result: Staleness, opinion: Opinion | None, found: Redundancy | None
) -> TriageItem:
    """An agent's "nothing to change" is told once, as what makes the task look done."""
    is_report = opinion and opinion.verdict is AuditVerdict.DONE
    return TriageItem(task, description, result, None if is_report else opinion, found or Redundancy())


def read_worklist(
    context: Context, snapshot: Snapshot, earlier: Mapping[str, TriageItem], redundant: Mapping[str, Redundancy]
) -> dict[str, TriageItem]:
    """Return the waiting tasks by id, the done and then the worst first, from the cached results of the grading.

    A task whose new result is still to come keeps its earlier item, and is left out if it has none.
    """
    tasks = {task.id: task for task in awaits_triage(snapshot)}
    results = cached_staleness(context.code, snapshot, tasks.values())
    opinions = standing_opinions(snapshot, results.values())
    items = {id: item for id, item in earlier.items() if id in tasks}
    for id, result in results.items():
        with contextlib.suppress(Refused, OSError):  # The file has just changed, and a new snapshot follows.
            known = items[id].description if id in items and items[id].task == tasks[id] else None
            description = read_description(context.project, tasks[id]) if known is None else known
            items[id] = triage_item(tasks[id], description, result, opinions.get(id), redundant.get(id))
    ordered = (items[result.task] for result in worst_first(item.result for item in items.values()))
    return {item.task.id: item for item in sorted(ordered, key=lambda item: not item.redundancy.looks_done)}
