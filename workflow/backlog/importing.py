"""This module imports another tracker's tasks. It leaves the source, and the tasks that are here, as they are."""

import hashlib
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...store import task_writes
from ...store.errors import Refused
from ...store.formats.finished import read_finished
from ...store.formats.ids import parent_of
from ...store.formats.task import Status
from ...store.project import Project
from ...store.text import count
from ...store.trackers.import_record import (
    IMPORT_RECORD,
    extend_import_record,
    read_import_record,
    reserve_ids,
    reserved_ids,
)
from ...store.trackers.imported_files import Placement, imported_files
from ...store.trackers.incoming import IncomingBacklog, IncomingTask
from ...store.trackers.origins import KnownOrigins
from ...store.vcs.shared import id_counter
from ...store.vcs.shared.data_branch import has_data_branch
from ..asking import Asker
from ..context import Context
from .children import list_in_parent
from .import_plan import ImportPlan, LocalTasks, plan_import

_HIGHEST_KEPT_NUMBER = 1_000_000  # Above this, a number is more likely a date than a count, and would use ids up.
_PROGRESS_STEP = 100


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


def preview_import(context: Context, source: IncomingBacklog) -> ImportResult:
    """Say what an import would do. Nothing is written, and no id is taken."""
    plan = plan_import(source, _local_tasks(context))
    return ImportResult(plan, tuple(map(ImportedTask, plan.new)), dry_run=True)


def import_tasks(context: Context, asker: Asker, source: IncomingBacklog) -> ImportResult:
    """Add the tasks of `source` that were not imported before, in one commit. If one cannot be written, none is.

    The ids are written down before any task is, so an import that is killed and run again gives the same result.
    """
    project = context.project
    # The lock is held from the first look, so that two imports at once do not both add a task.
    with project.writing():
        local = _local_tasks(context)
        plan = plan_import(source, local)
        if not plan.new:
            return ImportResult(plan, (), dry_run=False)
        reserved = reserved_ids(project)
        if reserved:
            for leftover in (
                file
                for folder in (project.tasks_folder, project.plans_folder)
                for file in folder.rglob(".aitboard-*.tmp")
            ):
                leftover.unlink()
        ids = _take_ids(project, plan, reserved, keep_numbers=not local.live and not local.archived)
        reserve_ids(project, reserved | ids)
        with task_writes.all_or_nothing(project) as log:
            imported, paths = _write(project, asker, plan, {**plan.known, **ids}, local)
            extend_import_record(project, ids)
        asker.progress("Committing the import")
        subject = f"Import {count(len(imported), 'task')} from {plan.tracker}"
        context.commit(asker, [*paths, IMPORT_RECORD, *(change.path for change in log.changes)], subject)
        reserve_ids(project, {origin: id for origin, id in reserved.items() if origin not in ids})
    return ImportResult(plan, imported, dry_run=False)


def _local_tasks(context: Context) -> LocalTasks:
    project = context.project
    if not project.tasks_folder.exists() and has_data_branch(project):
        raise Refused("this project keeps its tasks on a branch that is not checked out yet: run `aitboard init` first")
    snapshot = context.reader.read_tasks_only()
    finished = {each.task.id: each.task for each in read_finished(project.root).tasks}
    origins = {task.origin: id for id, task in {**finished, **snapshot.backlog.tasks}.items() if task.origin}
    unfinished = reserved_ids(project)
    origins |= read_import_record(project.root)
    known = KnownOrigins({origin: id for origin, id in origins.items() if origin not in unfinished})
    archived = {id: task.path for id, task in finished.items()}
    return LocalTasks(known, snapshot.backlog.tasks, archived, snapshot.settings.types)


def _numbered(tasks: Sequence[IncomingTask], depth: int) -> dict[str, int]:
    """Give each task the number that its id has at this depth, or else one above all the others."""
    owners = {task.number[-1]: task.origin for task in reversed(tasks) if len(task.number) == depth}
    kept = {origin: number for number, origin in owners.items() if 0 < number <= _HIGHEST_KEPT_NUMBER}
    spare = itertools.count(max(kept.values(), default=0) + 1)
    return {task.origin: kept.get(task.origin) or next(spare) for task in tasks}


def _take_ids(project: Project, plan: ImportPlan, reserved: Mapping[str, str], *, keep_numbers: bool) -> dict[str, str]:
    """Return an id for each new task. In a project that has given out no id yet, task 12 stays task 12."""
    ids = {task.origin: reserved[task.origin] for task in plan.new if task.origin in reserved}
    placed = {**plan.known, **ids}
    families: dict[str, list[IncomingTask]] = {}
    for task in plan.new:
        if task.origin not in ids:
            families.setdefault(task.parent, []).append(task)
    if tops := families.pop("", []):
        numbers = _numbered(tops, 1)
        purpose = f"import {hashlib.sha256(ascii(numbers).encode()).hexdigest()[:12]}"
        run = id_counter.next_ids(project, max(numbers.values()) if keep_numbers else len(tops), purpose)
        own = keep_numbers and run[0] == "1"
        ids |= {task.origin: str(numbers[task.origin]) if own else run[place] for place, task in enumerate(tops)}
    for parent, children in families.items():
        if parent in placed:
            top = placed[parent].partition("_")[0]
            for child in children:
                while (id := id_counter.next_child_id(project, top)) in reserved.values():
                    pass
                ids[child.origin] = id
        else:
            ids |= {origin: f"{ids[parent]}_{number}" for origin, number in _numbered(children, 2).items()}
    return {task.origin: ids[task.origin] for task in plan.new}


def _write(
    project: Project, asker: Asker, plan: ImportPlan, ids: dict[str, str], local: LocalTasks
) -> tuple[tuple[ImportedTask, ...], list[str]]:
    """Return the tasks, and the paths of their files. Those that a killed import has written are left as they are."""
    open_children: dict[str, list[str]] = {}
    for task in plan.new:
        if task.status is not Status.DONE and (parent := parent_of(ids[task.origin])):
            open_children.setdefault(parent, []).append(ids[task.origin])
    present = {**local.archived, **{id: task.path for id, task in local.live.items()}}
    imported: list[ImportedTask] = []
    paths: list[str] = []
    for done, task in enumerate(plan.new):
        if done % _PROGRESS_STEP == 0:
            asker.progress(f"Importing from {plan.tracker}: {done} of {len(plan.new)}")
        id = ids[task.origin]
        place = Placement(id, [ids[origin] for origin in task.depends], open_children.get(id, ()))
        files = imported_files(plan.tracker, task, place)
        imported.append(ImportedTask(task, id, present.get(id) or next(iter(files))))
        if imported[-1].path not in files:
            continue
        for path, text in files.items():
            if id not in present or not (project.root / path).exists():
                task_writes.create(project, path, text)
        paths += files
    for parent in open_children.keys() & local.live.keys():
        list_in_parent(project, local.live[parent].path, open_children[parent])
        paths.append(local.live[parent].path)
    return tuple(imported), paths
