"""Triage ends in a decision about a task: keep it, postpone it, or close it as done or as obsolete."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ...checks.redundancy.report import closing_note
from ...checks.redundancy.result import Redundancy
from ...checks.staleness.result import Staleness
from ...store import task_writes
from ...store.clock import stamp
from ...store.errors import Refused
from ...store.formats.backlog import read_description
from ...store.formats.frontmatter import Changes
from ...store.formats.ids import id_order
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot
from ...store.text import listed
from ..asking import Asker
from ..backlog.editing import Edit, edit_tasks
from ..backlog.undo import undoable
from ..context import Context
from ..finish.archive import archive


class Ruling(StrEnum):
    KEPT = "kept as still valid"
    POSTPONED = "postponed"
    CLOSED = "closed as obsolete"
    DONE = "closed as done"
    REWRITTEN = "rewritten as the agent proposed"
    NOT_REWRITTEN = "left as written"


@dataclass(frozen=True, slots=True)
class Triaged:
    ruling: Ruling
    tasks: tuple[str, ...]

    def __str__(self) -> str:
        return f"{task_list(self.tasks)} {'was' if len(self.tasks) == 1 else 'were'} {self.ruling}."


def task_list(ids: Sequence[str]) -> str:
    return listed([f"t{id}" for id in ids], 5)


def keep(context: Context, asker: Asker, results: Sequence[Staleness]) -> Triaged:
    """Move each task's baseline to the commit that it was checked at, so that only later changes count against it."""
    snapshot = context.reader.read_with_origin()
    ids = tuple(result.task for result in results)
    tasks = free_tasks(snapshot, ids)
    if unchecked := [result.task for result in results if not result.checked]:
        raise Refused(f"{task_list(unchecked)} cannot be kept, since the repository has no commit yet")
    with undoable(context, f"keeping {task_list(ids)}"), context.project.writing():
        with task_writes.all_or_nothing(context.project):
            for task, result in zip(tasks, results, strict=True):
                task_writes.update(context.project, task.path, kept_at(result))
        context.commit(asker, [task.path for task in tasks], f"Keep {task_list(ids)}: still valid")
    return Triaged(Ruling.KEPT, ids)


def kept_at(result: Staleness) -> Changes:
    """No file is added to those that the task watches, since a pick would then ask at any change to it."""
    return {"premise_baseline": f"{result.checked} @ {stamp()}"}


def postpone(context: Context, asker: Asker, ids: Sequence[str]) -> Triaged:
    free_tasks(context.reader.read_with_origin(), ids)
    with undoable(context, f"postponing {task_list(ids)}"):
        edit_tasks(context, asker, ids, Edit(status=Status.POSTPONED), commit=True)
    return Triaged(Ruling.POSTPONED, tuple(ids))


def close_as_obsolete(context: Context, asker: Asker, reasons: Mapping[str, str]) -> Triaged:
    return _close(context, asker, Ruling.CLOSED, reasons, {"closed_as": "obsolete"})


def close_as_done(context: Context, asker: Asker, found: Mapping[str, Redundancy], reason: str = "") -> Triaged:
    """Close these tasks with `reason` or, with none, with the commit or the report that makes each look done."""
    notes = {id: reason.strip() or closing_note(each.done) for id, each in found.items()}
    if unproven := [id for id, note in notes.items() if not note]:
        raise Refused(f"nothing makes {task_list(unproven)} look done: give a reason, or archive it")
    return _close(context, asker, Ruling.DONE, notes, {})


def _close(context: Context, asker: Asker, ruling: Ruling, reasons: Mapping[str, str], fields: Changes) -> Triaged:
    """Write its reason into each task, and archive it. A parent can be closed only with all its open children."""
    snapshot = context.reader.read_with_origin()
    tasks = free_tasks(snapshot, list(reasons))
    for task in tasks:
        if not reasons[task.id].strip():
            raise Refused(f"give a reason for closing t{task.id}")
        if left := [child.id for child in snapshot.backlog.open_children(task.id) if child.id not in reasons]:
            raise Refused(f"t{task.id} still has open children ({task_list(left)}): close them with it, or first")
    with undoable(context, f"closing {task_list(list(reasons))}"):
        # A family is noted as a whole before any of it moves, since the last child takes its parent along.
        for family in _families(tasks):
            with task_writes.all_or_nothing(context.project):
                for task in family:
                    text = read_description(context.project, task).rstrip()
                    note = f"{text}\n\n## {ruling.capitalize()}\n\n{reasons[task.id].strip()}\n".lstrip("\n")
                    task_writes.update(context.project, task.path, fields, note)
            for task in family:
                if task.id in context.reader.read_tasks_only().backlog.tasks:
                    archive(context, asker, task.id)
    return Triaged(ruling, tuple(reasons))


def _families(tasks: Sequence[Task]) -> list[list[Task]]:
    """Group the tasks by parent, with each parent after its children."""
    families: dict[str, list[Task]] = {}
    for task in sorted(tasks, key=lambda task: (task.parent is None, id_order(task.id))):
        families.setdefault(task.parent or task.id, []).append(task)
    return list(families.values())


def free_tasks(snapshot: Snapshot, ids: Sequence[str]) -> list[Task]:
    """Return these tasks, or refuse if any is in flight: only whoever works on a task may decide about it."""
    tasks = [snapshot.backlog.require(id) for id in ids]
    if busy := [task.id for task in tasks if task.id in snapshot.in_flight]:
        raise Refused(f"nothing was changed, because work on {task_list(busy)} is in flight: land or abort that first")
    return tasks


def awaits_triage(snapshot: Snapshot) -> list[Task]:
    """Return the tasks that someone may pick next, and that are therefore worth a decision."""
    tasks = snapshot.backlog.tasks.values()
    return [t for t in tasks if t.status in (Status.READY, Status.EDITING) and t.id not in snapshot.in_flight]
