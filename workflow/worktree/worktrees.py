"""Finding and making a task's worktree."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from ...store.errors import Refused
from ...store.formats.ids import id_and_name
from ...store.formats.profiles import LandingMethod
from ...store.formats.task import Task
from ...store.git import Git
from ...store.layout import PLANS
from ...store.snapshot import Snapshot, base_branch
from ...store.styled_text import Line, Tone, line, muted
from ...store.task_work import TaskWork, WorkReader
from ...store.text import listed
from ...store.vcs.merging.publishing import route_for
from ...store.vcs.merging.saved_work import was_discarded
from ...store.vcs.worktree import worktrees
from ...store.vcs.worktree.ignored_files import irreplaceable
from ...store.vcs.worktree.marks import WorktreeMark, write_mark
from ...store.vcs.worktree.nested_repositories import repositories_with_work
from ...store.vcs.worktree.work import BRANCH_PREFIX, find_workspaces, task_of_branch, workspace_name


def start_point(snapshot: Snapshot) -> str:
    """Return the commit that a new worktree is cut from."""
    git, base = snapshot.project.git, snapshot.profile.base_branch
    start = git.branch_tip(base) if base else snapshot.head
    if start is None:
        cause = f"there is no branch {base!r}: correct base_branch" if base else "there is no commit yet: make one"
        raise Refused(f"a worktree cannot be made, since {cause}, or use a profile without create_worktree")
    if snapshot.profile.land_by is LandingMethod.PULL_REQUEST:
        # Pull requests are merged on the remote, so the local branch may lack work that this task depends on.
        name = base or snapshot.branch
        theirs = git.commit_id(route_for(git, name).base_ref(name))
        return theirs if theirs and not git.is_ancestor(theirs, start) else start
    return start


def branch_for(task: Task) -> str:
    return BRANCH_PREFIX + workspace_name(task)


def working_folder(snapshot: Snapshot, task: Task, note: Callable[[str], None] = lambda _: None) -> Path:
    """Return the folder in which the task's agent works, made now if need be. Earlier work is carried on."""
    workspace = find_workspaces(snapshot.project).get(task.id)
    if workspace and workspace.folder:
        return workspace.folder
    if not snapshot.profile.create_worktree:
        return snapshot.project.root
    if workspace and workspace.remote and was_discarded(snapshot.project, task.id, workspace.tip):
        workspace = None
    branch = workspace.branch if workspace else branch_for(task)
    name = branch.removeprefix(BRANCH_PREFIX) if task_of_branch(branch) else workspace_name(task)
    start = (workspace.tip if workspace.remote else "") if workspace else start_point(snapshot)
    folder = make_worktree(snapshot, WorktreeMark(task.id, base_branch(snapshot, task.id)), name, branch, start)
    if workspace and workspace.remote:
        note(f"t{task.id} carries on from the work on the remote's branch {branch}.")
    return folder


def make_worktree(snapshot: Snapshot, mark: WorktreeMark, name: str, branch: str, start: str) -> Path:
    """Check `branch` out in a new worktree, and mark that as its task's. With `start`, the branch is new."""
    folder = worktrees.worktree_path(snapshot.project, snapshot.settings.worktree_dir, name)
    earlier = None if start else find_workspaces(snapshot.project).get(mark.task)
    if earlier and earlier.missing_git_dir and earlier.branch == branch:
        worktrees.revive_worktree(earlier, folder)
    else:
        worktrees.add_worktree(snapshot.project.git, folder, branch, start)
    write_mark(folder, mark)
    return folder


def catch_up(snapshot: Snapshot, task: str) -> None:
    """A worktree left empty by an earlier claim moves to today's code, which is what the pick has checked."""
    with contextlib.suppress(Refused):
        if (work := local_work(snapshot, task)) and work.workspace.folder and is_empty(work):
            worktrees.fast_forward(work.workspace.folder, start_point(snapshot))


def stray_plan(snapshot: Snapshot, task: Task) -> Path | None:
    """Return a plan that the agent wrote or changed inside its worktree, where nothing would read it."""
    work = local_work(snapshot, task.id)
    folder, root = work.workspace.folder if work else None, snapshot.project.root
    if folder is None or work is None or folder == root or (folder / PLANS).is_symlink():
        return None
    known = snapshot.plans.get(task.id)
    written_at = (root / known.path).stat().st_mtime_ns if known else 0
    for path in (*worktrees.edited_under(folder, PLANS), *work.committed):
        named = id_and_name(path, "p") if path.startswith(f"{PLANS}/") and path.endswith(".md") else None
        file = folder / path
        if named and named[0] == task.id and file.is_file() and file.stat().st_mtime_ns >= written_at:
            return file
    return None


def drop_if_untracked(file: Path) -> None:
    if not worktrees.is_tracked(file):
        file.unlink()


def local_work(snapshot: Snapshot, task: str) -> TaskWork | None:
    workspace = find_workspaces(snapshot.project).get(task)
    return WorkReader(snapshot).listed(task, workspace) if workspace and not workspace.remote else None


def is_empty(work: TaskWork) -> bool:
    """Say whether removing the worktree and its branch would lose no commit and no edit."""
    workspace = work.workspace
    if workspace.folder and Git(workspace.folder).commit_id("HEAD") != workspace.tip:
        return False
    return work.fork == workspace.tip and not work.uncommitted and not work.parted


def ignored_files(work: TaskWork) -> list[str]:
    """Return the worktree's ignored entries that cannot be made again, and its repositories that no commit shows."""
    folder = work.workspace.folder
    if folder is None:
        return []
    inside = (f"{path}/" for path in repositories_with_work(folder))
    folders = tuple(path for path in work.ignored if path.endswith("/"))
    unseen = [path for path in inside if path.endswith("/.git/") or path.startswith(folders)]
    return list(dict.fromkeys([*irreplaceable(folder, work.ignored), *unseen]))


def work_lines(work: TaskWork) -> list[Line]:
    changes = [*((path, "committed") for path in work.committed), *work.uncommitted]
    lines = [line((f"{how:<10}", Tone.MUTED if how == "committed" else Tone.WARN), path) for path, how in changes]
    if ignored := ignored_files(work):
        lines.append(muted(f"Ignored files, which are saved if the worktree goes: {listed(ignored, 8)}"))
    return lines
