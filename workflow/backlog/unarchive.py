"""This module finds finished tasks, and brings them back to the live backlog."""

from collections.abc import Callable
from dataclasses import dataclass

from ...store import task_writes
from ...store.errors import Refused
from ...store.formats.finished import FinishedTask, find_finished, find_finished_plan
from ...store.formats.ids import parent_of
from ...store.formats.task import Problem, Status, Task
from ...store.snapshot import Snapshot
from ..asking import Asker
from ..context import Context, carrying_out
from .children import list_in_parent


@dataclass(frozen=True, slots=True)
class BroughtBack:
    task: str
    path: str
    parent: str = ""  # The id of its parent, if that had to come back too.

    def __str__(self) -> str:
        along = f", with its parent t{self.parent}" if self.parent else ""
        return f"t{self.task} is back in the backlog as Ready{along}."


def _is_live(snapshot: Snapshot, task_id: str) -> bool:
    return task_id in snapshot.backlog.tasks or any(problem.id == task_id for problem in snapshot.backlog.problems)


def live_or_finished(snapshot: Snapshot, task_id: str) -> Task | FinishedTask:
    """Return the live task with this id, or else the archived one. Refuse if there is none that can be read."""
    found = None if _is_live(snapshot, task_id) else find_finished(snapshot.project.root, task_id)
    if isinstance(found, Problem):
        raise Refused(f"t{task_id} is not live, and the archive cannot be read: {found}")
    return found or snapshot.backlog.require(task_id)


def unarchive(
    context: Context, asker: Asker, task_id: str, also: Callable[[str, str], None] | None = None
) -> BroughtBack:
    """Make an archived task Ready again, with its plan. An archived parent comes back with its child.

    `also` is given the paths of the task and its plan, and what it writes to them goes into the same commit.
    """
    project = context.project
    with carrying_out(context, task_id), project.writing():
        snapshot = context.reader.read_tasks_only()
        if _is_live(snapshot, task_id):
            raise Refused(f"t{task_id} is not archived: reopen it with `aitboard update {task_id} --status Ready`")
        finished = find_finished(project.root, task_id)
        if not isinstance(finished, FinishedTask):
            missing = f"there is no archived task t{task_id}: see `aitboard ls --archived`"
            raise Refused(f"t{task_id} cannot be read: {finished}" if finished else missing)
        parent_id = parent_of(task_id)
        parent = live_or_finished(snapshot, parent_id) if parent_id else None
        with task_writes.all_or_nothing(project) as log:
            path, plan = _reopen(context, finished)
            if also:
                also(path, plan)
            if parent:
                parent_path = _reopen(context, parent)[0] if isinstance(parent, FinishedTask) else parent.path
                list_in_parent(project, parent_path, [task_id])
        context.commit(asker, [change.path for change in log.changes], f"Bring t{task_id} back from the archive")
    return BroughtBack(task_id, path, parent.task.id if isinstance(parent, FinishedTask) else "")


def _reopen(context: Context, finished: FinishedTask) -> tuple[str, str]:
    plan = find_finished_plan(context.project.root, finished.task.id)
    if isinstance(plan, Problem):
        raise Refused(f"the plan of t{finished.task.id} cannot be read: {plan}")
    project, files = context.project, [finished.file, *filter(None, [plan])]
    for file in files:
        if file.bundle:  # A bundle is never rewritten, so its copy stays in it.
            task_writes.create(project, file.path, file.data)
    changes = {"status": Status.READY, "completed_at": None, "assigned_to": None, "folded_into": None}
    task_writes.update(project, finished.file.path, changes)
    for file in files:
        task_writes.move(project, file.path, file.live_path)
    return finished.file.live_path, plan.live_path if plan else ""
