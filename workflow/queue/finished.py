"""Which tasks are finished, and whether their work has landed. A task can be archived or set Done without that."""

from ...store.errors import Refused, explain
from ...store.formats.backlog import archived_paths
from ...store.formats.task import Status
from ...store.layout import is_code
from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import Ending, QueueJob
from ...store.state.runs import Step
from ...store.task_work import WorkReader
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.merging.saved_work import SaveReason, saved_works
from ...store.vcs.worktree.work import changed_paths, find_workspaces
from ..context import Context
from .rows import QueueRow, QueueState


def finished_tasks(snapshot: Snapshot, among: set[str]) -> set[str]:
    """Return those of the tasks that are Done or archived."""
    live = snapshot.backlog.tasks
    gone = among - live.keys()
    done = {id for id in among - gone if live[id].status is Status.DONE}
    return done | (gone & archived_paths(snapshot.project).keys() if gone else set[str]())


def finished_row(context: Context, snapshot: Snapshot, job: QueueJob) -> QueueRow:
    """Return the row of a started task that is Done or archived. It has landed only if something shows that."""
    try:
        doubt = "" if job.ending is Ending.LANDED else _doubt(context, snapshot, job)
    except (Refused, OSError) as error:
        doubt = f"its work cannot be read: {explain(error)}"
    return QueueRow(job.task, job.title, QueueState.NOT_LANDED if doubt else QueueState.LANDED, detail=doubt, job=job)


def _doubt(context: Context, snapshot: Snapshot, job: QueueJob) -> str:
    """Say why the work cannot be called landed, or return nothing if it can."""
    project, since = snapshot.project, int(job.started_at)  # Git keeps whole seconds.
    run = snapshot.runs.get(job.task)
    if run and run.step is Step.ARCHIVE and run.detail.get("landed"):
        return ""
    if workspace := find_workspaces(project).get(job.task):
        work = WorkReader(snapshot).listed(job.task, workspace)
        if any(map(is_code, work.committed)):
            held = (holds_work(project.git, base, workspace.tip, work.fork) for base in work.bases)
            return "" if any(held) else f"{workspace.branch} has commits that were not merged"
    if any(each.reason is SaveReason.LANDED and each.saved_at >= since for each in saved_works(project, job.task)):
        return ""
    history = context.code.history(snapshot.head)
    # After a fast-forward, the branch's last commit is in the history whatever its subject says.
    tip = history.numbers.get(workspace.tip) if workspace else None
    own = (*history.of_family(job.task), *([] if tip is None else [tip]))
    commits = (each.id for each in map(history.commit, own) if each.time >= since)
    if any(is_code(path) for id in commits for path in changed_paths(project.git, f"{id}^", id)):
        return ""
    return "nothing shows that its work was merged"
