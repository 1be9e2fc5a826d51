"""This module imports another tracker's tasks. It leaves the source, and the tasks that are here, as they are."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from ...store import task_writes
from ...store.errors import Refused
from ...store.formats.finished import read_finished
from ...store.formats.ids import parent_of
from ...store.formats.task import Status
from ...store.project import Project
from ...store.text import count
from ...store.trackers.backlog_md import TRACKER
from ...store.trackers.backlog_md_folder import backlog_md_folder
from ...store.trackers.import_record import KnownOrigins, extend_import_record, read_import_record
from ...store.trackers.imported_files import Placement, imported_files
from ...store.trackers.incoming import IncomingBacklog, IncomingTask
from ...store.vcs.shared import id_counter
from ...store.vcs.shared.data_branch import has_data_branch
from ..asking import Asker
from ..context import Context
from .children import list_in_parent
from .import_plan import ImportPlan, LocalTasks, plan_import

_HIGHEST_KEPT_NUMBER = 1_000_000  # Above this, a number is more likely a date than a count, and would use ids up.


@dataclass(frozen=True, slots=True)
class ImportedTask:
    task: IncomingTask
    id: str = ""  # It is empty in a dry run, as `path` is.
    path: str = ""


@dataclass(frozen=True, slots=True)
class ImportResult:
    plan: ImportPlan
    tasks: tuple[ImportedTask, ...]
    dry_run: bool


def importable_folder(project: Project) -> str:
    """Return the project's Backlog.md folder if nothing has been imported from one yet, and else ""."""
    folder = backlog_md_folder(project.root)
    imported = folder and any(origin.startswith(TRACKER) for origin in read_import_record(project.root))
    return "" if imported else folder


def preview_import(context: Context, source: IncomingBacklog) -> ImportResult:
    """Say what an import would do. Nothing is written, and no id is taken."""
    plan = plan_import(source, _local_tasks(context))
    return ImportResult(plan, tuple(map(ImportedTask, plan.new)), dry_run=True)


def import_tasks(context: Context, asker: Asker, source: IncomingBacklog) -> ImportResult:
    """Add the tasks of `source` that were not imported before, in one commit. If one cannot be written, none is."""
    project = context.project
    # The lock is held from the first look, so that two imports at once do not both add a task.
    with project.writing():
        local = _local_tasks(context)
        plan = plan_import(source, local)
        if not plan.new:
            return ImportResult(plan, (), dry_run=False)
        asker.progress(f"Importing {count(len(plan.new), 'task')}")
        new_ids = _take_ids(project, plan, keep_numbers=not local.live and not local.archived)
        with task_writes.all_or_nothing(project) as log:
            imported = _write(project, plan, {**plan.known, **new_ids}, local)
            extend_import_record(project, new_ids)
        subject = f"Import {count(len(imported), 'task')} from {plan.tracker}"
        context.commit(asker, [change.path for change in log.changes], subject)
    return ImportResult(plan, imported, dry_run=False)


def _local_tasks(context: Context) -> LocalTasks:
    project = context.project
    if not project.tasks_folder.exists() and has_data_branch(project):
        raise Refused("this project keeps its tasks on a branch that is not checked out yet: run `aitboard init` first")
    snapshot = context.reader.read_tasks_only()
    finished = {each.task.id: each.task for each in read_finished(project.root).tasks}
    origins = {task.origin: id for id, task in {**finished, **snapshot.backlog.tasks}.items() if task.origin}
    known = KnownOrigins(origins | read_import_record(project.root))
    return LocalTasks(known, snapshot.backlog.tasks, finished.keys(), snapshot.settings.types)


def _numbered(tasks: Sequence[IncomingTask], depth: int) -> dict[str, int]:
    """Give each task the number that its id has at this depth, or else one above all the others."""
    owners = {task.number[-1]: task.origin for task in reversed(tasks) if len(task.number) == depth}
    kept = {origin: number for number, origin in owners.items() if 0 < number <= _HIGHEST_KEPT_NUMBER}
    spare = itertools.count(max(kept.values(), default=0) + 1)
    return {task.origin: kept.get(task.origin) or next(spare) for task in tasks}


def _take_ids(project: Project, plan: ImportPlan, *, keep_numbers: bool) -> dict[str, str]:
    """Return an id for each new task. In a project that has given out no id yet, task 12 stays task 12."""
    families: dict[str, list[IncomingTask]] = {}
    for task in plan.new:
        families.setdefault(task.parent, []).append(task)
    tops = families.pop("", [])
    numbers = _numbered(tops, 1)
    run = id_counter.next_ids(project, max(numbers.values()) if keep_numbers else len(tops)) if tops else []
    own = keep_numbers and run[:1] == ["1"]
    ids = {task.origin: str(numbers[task.origin]) if own else run[place] for place, task in enumerate(tops)}
    for parent, children in families.items():
        if parent in plan.known:
            top = plan.known[parent].partition("_")[0]
            ids |= {child.origin: id_counter.next_child_id(project, top) for child in children}
        else:
            ids |= {origin: f"{ids[parent]}_{number}" for origin, number in _numbered(children, 2).items()}
    return ids


def _write(project: Project, plan: ImportPlan, ids: dict[str, str], local: LocalTasks) -> tuple[ImportedTask, ...]:
    open_children: dict[str, list[str]] = {}
    for task in plan.new:
        if task.status is not Status.DONE and (parent := parent_of(ids[task.origin])):
            open_children.setdefault(parent, []).append(ids[task.origin])
    imported: list[ImportedTask] = []
    for task in plan.new:
        id = ids[task.origin]
        place = Placement(id, [ids[origin] for origin in task.depends], open_children.get(id, ()))
        files = imported_files(plan.tracker, task, place)
        for path, text in files.items():
            task_writes.create(project, path, text)
        imported.append(ImportedTask(task, id, next(iter(files))))
    for parent in open_children.keys() & local.live.keys():
        list_in_parent(project, local.live[parent].path, open_children[parent])
    return tuple(imported)
