"""This module decides what an import adds, and how the new tasks are linked. It reads and writes nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...store.errors import FormatError
from ...store.formats.ids import parent_of
from ...store.formats.task import Status, Task
from ...store.text import fold
from ...store.trackers.imported_files import Placement, imported_files
from ...store.trackers.incoming import ImportGap, IncomingBacklog, IncomingTask
from ...store.trackers.origins import KnownOrigins

_SAME_TYPE = {"docs": "documentation", "task": "feature", "epic": "feature"}
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class LocalTasks:
    """This is what an import must know about the project."""

    origins: KnownOrigins
    live: Mapping[str, Task]
    archived: Mapping[str, str]  # The path of each archived task.
    types: Sequence[str]


@dataclass(frozen=True, slots=True)
class ImportPlan:
    tracker: str
    # Each new task's `parent` is a task with no parent, and each of its links leads to a new or a known task.
    new: tuple[IncomingTask, ...]
    known: Mapping[str, str]  # It maps the origins that were imported before, and that the source names, to their ids.
    unchanged: int  # This many of the source's tasks were imported before.
    gaps: tuple[ImportGap, ...]


def plan_import(source: IncomingBacklog, local: LocalTasks) -> ImportPlan:
    links = (origin for task in source.tasks for origin in (task.parent, *task.depends) if origin)
    known = local.origins.ids_of([*(task.origin for task in source.tasks), *links])
    old = [task for task in source.tasks if task.origin in known]
    fresh = [task for task in source.tasks if task.origin not in known]
    settled = {task.name for task in old} - {task.name for task in fresh}
    gaps = [gap for gap in source.gaps if gap.where not in settled]
    for task in old:
        here = local.live.get(known[task.origin])
        if task.status is Status.DONE and here and here.status is not Status.DONE:
            gaps.append(ImportGap(f"it is finished in {source.tracker}, and stays open here", task.name))
    stray = "its file is not UTF-8; the bytes are kept, but some letters will not show"
    gaps += (
        ImportGap(stray, task.name) for task in fresh if _STRAY_BYTE.search(task.title + task.description + task.plan)
    )
    typed = (_with_type(task, local.types, gaps) for task in fresh)
    new = {task.origin: task for task in typed if _can_be_written(source.tracker, task, gaps)}
    linker = _Linker(new, known, local, gaps)
    # Ids are given in this order, so that they rise with the source's own.
    ordered = sorted(new.values(), key=lambda task: (0, task.number) if any(task.number[:1]) else (1, ()))
    linked = tuple(map(linker.linked, ordered))
    undated = "it has no date of creation, so triage cannot tell what has changed since"
    gaps += (ImportGap(undated, task.name) for task in linked if not task.created_at and task.status is not Status.DONE)
    return ImportPlan(source.tracker, linked, known, len(old), tuple(dict.fromkeys(gaps)))


def _with_type(task: IncomingTask, types: Sequence[str], gaps: list[ImportGap]) -> IncomingTask:
    """Give the task one of the project's types: its own, or else the first of its labels that is one."""
    own = fold(task.issue_type)
    names = (own, _SAME_TYPE.get(own)) if own else map(fold, task.labels)
    issue_type = next((name for name in names if name and name in types), "")
    if own and not issue_type:
        gaps.append(ImportGap(f"the type {task.issue_type!r} is not in task_types.txt, and becomes feature", task.name))
        task = replace(task, facts=(*task.facts, ("type", task.issue_type)))
    return replace(task, issue_type=issue_type or "feature")


def _can_be_written(tracker: str, task: IncomingTask, gaps: list[ImportGap]) -> bool:
    try:
        imported_files(tracker, task, Placement("0"))
    except FormatError as error:
        gaps.append(ImportGap(f"the task is not imported: {error.cause}", task.name, left_out=True))
        return False
    return True


@dataclass(frozen=True, slots=True)
class _Linker:
    new: Mapping[str, IncomingTask]
    known: dict[str, str]
    local: LocalTasks
    gaps: list[ImportGap]

    def linked(self, task: IncomingTask) -> IncomingTask:
        """Return the task with only the links that can be kept. The others become text."""
        depends = tuple(
            o for o in dict.fromkeys(task.depends) if o != task.origin and (o in self.new or o in self.known)
        )
        lost = [origin for origin in dict.fromkeys(task.depends) if origin not in (*depends, task.origin)]
        if task.origin in task.depends:
            self.gaps.append(ImportGap("it depends on itself, and that link is left out", task.name))
        facts = [("depends on", ", ".join(lost))] if lost else []
        self.gaps.extend(
            ImportGap(f"its dependency {o} is no other imported task, and does not block", task.name) for o in lost
        )
        parent = self._top_ancestor(task)
        if task.parent and (parent != task.parent or parent_of(self.known.get(parent, ""))):
            facts.append(("parent", self.new[task.parent].name if task.parent in self.new else task.parent))
            outcome = "children go one level deep, so it joins its top ancestor" if parent else "it stands alone"
            cause = "its parent is a child itself" if parent else "its parent is not among the tasks"
            self.gaps.append(ImportGap(f"{cause}; {outcome}", task.name))
        return replace(task, depends=depends, parent=parent, facts=(*task.facts, *facts))

    def _top_ancestor(self, task: IncomingTask) -> str:
        """Return the origin of the task's highest ancestor that is here or is coming. In a ring of parents none is."""
        line = [task.origin]
        while line[-1] in self.new and self._is_present(above := self.new[line[-1]].parent):
            if above in line:
                return "" if above == task.origin else above
            line.append(above)
        return line[-1] if line[1:] else ""

    def _is_present(self, origin: str) -> bool:
        id = self.known.get(origin, "")
        return origin in self.new or id in self.local.live or id in self.local.archived
