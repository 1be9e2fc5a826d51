"""This module gives tasks their JSON form. Other programs rely on every key: add, but never rename or remove."""

from dataclasses import asdict

from ...store.clock import stamp
from ...store.formats.backlog import Backlog, Entry
from ...store.formats.finished import FinishedTask
from ...store.formats.task import Task
from ...store.formats.work_records import WorkRecord
from ...workflow.backlog.dependencies import Cycle, DependencyTree, TreeRow
from ...workflow.backlog.details import Details
from . import shapes
from .shapes import Json


def finished_entry(backlog: Backlog, finished: FinishedTask) -> Json:
    return {
        **shapes.entry(backlog, finished.task),
        "blocked": False,
        "archived": True,
        "completed_at": _time(finished.task.completed_at),
        "bundle": finished.file.bundle or None,
    }


def written_entry(backlog: Backlog, entry: Entry, cycle: Cycle | None) -> Json:
    """Return what `create` and `update` print for a task that they wrote."""
    return {**shapes.entry(backlog, entry), "task": entry.id or None, "cycle": cycle.ids if cycle else None}


def whole_task(backlog: Backlog, shown: Task | FinishedTask, found: Details) -> Json:
    task = shown if isinstance(shown, Task) else shown.task
    live = {**shapes.entry(backlog, task), "archived": False, "completed_at": _time(task.completed_at), "bundle": None}
    return {
        **(live if isinstance(shown, Task) else finished_entry(backlog, shown)),
        "assigned_to": task.assigned_to or None,
        "file_references": [reference.typed for reference in task.references],
        "verifies": task.verifies,
        "premise_baseline": task.baseline or None,
        "waits_on": backlog.waits_on(task) if isinstance(shown, Task) else (),
        "waiting_on_it": [other.id for other in backlog.waiting_for(task)],
        "children": [child.id for child in backlog.children(task.id)],
        "description": found.description.replace("\r\n", "\n").strip(),
        "plan": found.plan.path if found.plan else None,
        "created_at": _time(task.created_at),
        "updated_at": _time(task.updated_at),
        "origin": task.origin or None,
        "record": None if isinstance(shown, Task) else work_record(shown.record),
    }


def work_record(record: WorkRecord | None) -> Json | None:
    if record is None:
        return None
    times = {key: _time(getattr(record, key)) for key in ("started_at", "finished_at", "reverted_at")}
    facts = {("cost_usd" if key == "cost" else key): value for key, value in asdict(record).items()} | times
    return {key: None if value == "" else value for key, value in facts.items()}


def dependency_tree(tree: DependencyTree) -> Json:
    return {
        "task": tree.task.id,
        "waits_on": list(map(_tree_row, tree.waits_on)),
        "waiting_on_it": list(map(_tree_row, tree.waiting)),
        "cycles": [cycle.ids for cycle in tree.cycles],
    }


def _tree_row(row: TreeRow) -> Json:
    return {
        "id": row.id,
        "title": row.task.title if row.task else None,
        "status": row.task.status if row.task else None,
        "state": row.state,
        "via": row.via,
        "depth": row.depth,
    }


def _time(moment: float | None) -> str | None:
    return None if moment is None else stamp(moment)
