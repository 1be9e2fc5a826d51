"""Making and removing a task's worktree. Work that is not on the base branch is never removed unasked."""

import contextlib
from pathlib import Path

from ...checks.admission.gather import work_of
from ...store.errors import Refused
from ...store.formats.ids import id_and_name
from ...store.formats.layout import PLANS
from ...store.formats.task import Task
from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Tone, line, muted
from ...store.text import listed
from ...store.vcs import worktrees
from ...store.vcs.git import Git
from ...store.vcs.work import BRANCH_PREFIX, Work, Workspace, find_workspaces, workspace_name
from ..asking import Asker


def start_point(snapshot: Snapshot) -> str:
    """The commit that a new worktree is cut from."""
    git, base = snapshot.project.git, snapshot.profile.base_branch
    start = snapshot.head
    if base:
        start = git.branch_tip(base)
    if start is None:
        cause = f"there is no branch {base!r}: correct base_branch" if base else "there is no commit yet: make one"
        raise Refused(f"a worktree cannot be made, since {cause}, or use a profile without create_worktree")
    return start


def working_folder(snapshot: Snapshot, task: Task) -> Path:
    """Where the task's agent works, made now if need be. Earlier work on its branch is carried on."""
    project = snapshot.project
    workspace = find_workspaces(project).get(task.id)
    if workspace and workspace.folder:
        return workspace.folder
    if not snapshot.profile.create_worktree:
        return project.root
    name = workspace.branch.removeprefix(BRANCH_PREFIX) if workspace else workspace_name(task)
    folder = worktrees.worktree_path(project, name)
    start = (workspace.tip if workspace.remote else "") if workspace else start_point(snapshot)
    worktrees.add_worktree(project.git, folder, BRANCH_PREFIX + name, start)
    return folder


def catch_up(snapshot: Snapshot, task: str) -> None:
    """A worktree left empty by an earlier claim moves to today's code, which is what the pick has checked."""
    with contextlib.suppress(Refused):
        if (found := local_work(snapshot, task)) and found[0].folder and is_empty(*found):
            worktrees.fast_forward(found[0].folder, start_point(snapshot))


def stray_plan(snapshot: Snapshot, task: Task) -> Path | None:
    """A plan that the agent wrote or changed in its worktree's own folder of plans, where nothing would read it."""
    workspace, work = local_work(snapshot, task.id) or (None, None)
    folder, root = workspace.folder if workspace else None, snapshot.project.root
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


def local_work(snapshot: Snapshot, task: str) -> tuple[Workspace, Work] | None:
    workspace = find_workspaces(snapshot.project).get(task)
    return (workspace, work_of(snapshot, task, workspace)) if workspace and not workspace.remote else None


def is_empty(workspace: Workspace, work: Work) -> bool:
    """Whether removing the worktree and its branch would lose no commit and no edit."""
    if workspace.folder and Git(workspace.folder).commit_id("HEAD") != workspace.tip:
        return False
    return work.fork == workspace.tip and not work.uncommitted


def ignored_files(workspace: Workspace) -> list[str]:
    return worktrees.ignored_entries(workspace.folder) if workspace.folder else []


def work_lines(workspace: Workspace, work: Work) -> list[Line]:
    changes = [*((path, "committed") for path in work.committed), *work.uncommitted]
    lines = [line((f"{how:<10}", Tone.MUTED if how == "committed" else Tone.WARN), path) for path, how in changes]
    if ignored := ignored_files(workspace):
        lines.append(muted(f"Ignored files that go with the worktree: {listed(ignored, 8)}"))
    return lines


def remove(project: Project, workspace: Workspace, *, discard: bool = False) -> None:
    worktrees.remove_worktree(project, workspace, discard=discard)


def tidy(snapshot: Snapshot, asker: Asker, task: str, *, ignored_seen: bool = False) -> None:
    """Remove the task's worktree and branch if they hold nothing of their own; otherwise say that they stay."""
    try:
        if found := local_work(snapshot, task):
            workspace, work = found
            if not is_empty(workspace, work):
                asker.note(
                    f"{workspace.branch} has work that is not merged, so it stays, with its worktree.", Tone.WARN
                )
            elif not ignored_seen and (ignored := ignored_files(workspace)):
                asker.note(f"{workspace.folder} stays, since it holds ignored files: {listed(ignored)}.", Tone.WARN)
            else:
                remove(snapshot.project, workspace)
    except Refused as error:
        asker.note(f"The worktree of t{task} stays: {error}", Tone.WARN)
