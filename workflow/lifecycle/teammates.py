"""Learning from the remote that someone has already taken or finished a task, before this clone has synced."""

from ...store.errors import Refused
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot
from ...store.styled_text import Tone
from ...store.vcs import remotes
from ...store.vcs.git import GitError
from ..asking import Asker
from ..context import Context

_REMEDY = "run `aitboard sync`, or give the command --force"


def require_free_on_remote(context: Context, asker: Asker, snapshot: Snapshot, task: Task) -> None:
    """Refuse a task that the remote's copy shows as taken, done or archived. A silent remote is only a warning."""
    git, data = context.project.git, context.project.data_git
    if not (remote := git.remote()):
        return
    refuse_if_archived_elsewhere(context, task)
    # Where tasks share a branch with code, a teammate's claim may be on another branch than the one checked out.
    shared = (snapshot.profile.base_branch, remotes.default_branch(git)) if data == git else ()
    for branch in filter(None, dict.fromkeys((data.branch(), *shared))):
        try:
            theirs = None if snapshot.locks.error else git.origin_tip(branch)
            change = remotes.remote_change(data, task.path, theirs or git.commit_id(f"refs/remotes/{remote}/{branch}"))
        except GitError as error:
            asker.note(f"It is not known whether t{task.id} is still free on {remote}: {error}", Tone.WARN)
            return
        if change and change.status is None:
            raise Refused(f"t{task.id} is already archived or deleted on {remote}/{branch}: {_REMEDY}")
        if change and change.status is not Status.READY:
            taker = f", taken by {change.assigned_to}" if change.assigned_to else ""
            raise Refused(f"t{task.id} is {change.status} on {remote}/{branch}{taker}: {_REMEDY}")


def refuse_if_archived_elsewhere(context: Context, task: Task) -> None:
    """The lock branch tells of an archiving at once, while the task files travel only with a sync."""
    if context.locks.says_archived(task.id) and not remotes.was_ever_archived(context.project.data_git, task.path):
        raise Refused(f"t{task.id} was finished in another clone, or on another branch: {_REMEDY}")
