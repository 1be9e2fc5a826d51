"""Finding each task's worktree and branch, and comparing commits."""

import contextlib
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ...formats.ids import read_id
from ...formats.task import Task
from ...git import Git, git_folder
from ...layout import WORKTREES
from ...project import Project
from .marks import all_marks

BRANCH_PREFIX = "aitask/"


@dataclass(frozen=True, slots=True)
class Workspace:
    """Where a task's work is. If it has a worktree, `branch` and `tip` are what that worktree is on now."""

    branch: str
    tip: str
    folder: Path | None = None  # None for a branch that is not checked out.
    remote: bool = False  # Only the remote has the branch.
    base: str = ""  # The base branch that the worktree's mark names.
    # The branch made for the task, if the worktree has since moved to another branch or to a detached HEAD.
    left_branch: str = ""
    left_tip: str = ""
    missing: Path | None = None  # Git expects its worktree here, and it is gone.
    missing_git_dir: Path | None = None  # What git still keeps of that worktree: its HEAD, index and submodules.


@dataclass(frozen=True, slots=True)
class RegisteredWorktree:
    folder: Path
    head: str  # Empty if its branch has no commit.
    branch: str  # Empty if its HEAD is detached.
    locked: bool

    @property
    def present(self) -> bool:
        return (self.folder / ".git").exists()


def workspace_name(task: Task) -> str:
    """Return the task's file name, less what a branch name cannot hold."""
    name = re.sub(r"[^\w-]+", "_", task.stem).rstrip("_")
    # At the top level, t42_3_name is task 42; its branch must not read as that of child 42_3.
    return name if _task_of(name) == task.id else name.replace("_", "__", 1)


def _task_of(name: str) -> str | None:
    match = re.match(r"t\d+(?:_\d+(?=[_-]|$))?(?=[_-]|$)", name, re.I)
    return read_id(match[0]) if match else None


def task_of_branch(branch: str) -> str | None:
    """Return the task that a branch is named for, if it is named for one."""
    return _task_of(branch.removeprefix(BRANCH_PREFIX)) if branch.startswith(BRANCH_PREFIX) else None


def registered_worktrees(git: Git) -> list[RegisteredWorktree]:
    found: list[RegisteredWorktree] = []
    for block in filter(None, git.text("worktree", "list", "--porcelain", "-z").split("\0\0")):
        entry = {key: value for key, _, value in (row.partition(" ") for row in block.split("\0"))}
        head, branch = entry.get("HEAD", ""), entry.get("branch", "").removeprefix("refs/heads/")
        found.append(RegisteredWorktree(Path(entry["worktree"]), head.strip("0") and head, branch, "locked" in entry))
    return found


def checkout_of(git: Git, branch: str) -> Path | None:
    """Return the folder in which the branch is checked out, which is most often the one that `git` runs in."""
    if git.branch() == branch:
        return git.folder
    return next((w.folder for w in registered_worktrees(git) if w.branch == branch and w.folder.is_dir()), None)


def find_workspaces(project: Project) -> dict[str, Workspace]:
    """Return each task's workspace. A worktree made for the task comes before a branch that is named for it."""
    found = _task_branches(project.git)
    if not found and not (project.common / "worktrees").exists():
        return found
    marks, named = all_marks(project), dict(found)
    ranked: list[tuple[bool, bool, str, Workspace]] = []
    for worktree in (each for each in registered_worktrees(project.git) if each.head):
        mark, folder = marks.get(worktree.folder), worktree.folder
        owner = mark.task if mark else _task_of(folder.name) if folder.parent == project.root / WORKTREES else None
        task = owner or task_of_branch(worktree.branch)
        if task:
            workspace = replace(_in_worktree(project, worktree, named.get(task)), base=mark.base if mark else "")
            ranked.append((worktree.present, bool(owner), task, workspace))
    return found | {task: workspace for _, _, task, workspace in sorted(ranked, key=lambda row: row[:2])}


def pushed_branch(git: Git, task: str) -> Workspace | None:
    """Return the task's branch on the remote, as it was last fetched."""
    return _task_branches(git, local=False).get(task)


def _task_branches(git: Git, *, local: bool = True) -> dict[str, Workspace]:
    patterns = (*([f"refs/heads/{BRANCH_PREFIX}"] if local else []), f"refs/remotes/*/{BRANCH_PREFIX}*")
    listing = git.text("for-each-ref", "--sort=-refname", "--format=%(objectname) %(refname)", *patterns)
    theirs = f"refs/remotes/{git.remote()}/" if " refs/remotes/" in listing else ""
    found: dict[str, Workspace] = {}
    # The remote's branches come first, so a local one replaces them.
    for tip, _, ref in (row.partition(" ") for row in listing.split("\n")):
        branch = ref.removeprefix(theirs).removeprefix("refs/heads/")
        if task := task_of_branch(branch):
            found[task] = Workspace(branch, tip, remote=not ref.startswith("refs/heads/"))
    return found


def _in_worktree(project: Project, worktree: RegisteredWorktree, named: Workspace | None) -> Workspace:
    folder = worktree.folder
    own = named if named and not named.remote else None
    branch = worktree.branch or (own.branch if own else f"{folder.parent.name}/{folder.name}")
    workspace = Workspace(branch, worktree.head, folder if worktree.present else None)
    if not worktree.present:
        workspace = replace(workspace, missing=folder, missing_git_dir=_git_folder_left_by(project, folder))
    if own is None or own.branch == worktree.branch:
        return workspace
    if not worktree.branch and (git_dir := own_git_folder(workspace)) and any(git_dir.glob("rebase-*")):
        return replace(workspace, tip=own.tip)  # Halfway through a rebase, HEAD has only some of the commits.
    if not worktree.branch and not worktree.present and project.git.is_ancestor(worktree.head, own.tip):
        return replace(workspace, tip=own.tip)  # Nobody can switch it back, and the branch has all that it had.
    return replace(workspace, left_branch=own.branch, left_tip=own.tip)


def _git_folder_left_by(project: Project, folder: Path) -> Path | None:
    for file in project.common.glob("worktrees/*/gitdir"):
        with contextlib.suppress(OSError):
            pointer = os.fsdecode(file.read_bytes()).rstrip("\n")
            if Path(os.path.normpath(file.parent / pointer)).parent == folder:
                return file.parent
    return None


def own_git_folder(workspace: Workspace) -> Path | None:
    """Return the folder with the HEAD, index and reflog of the workspace's worktree, even if that is gone."""
    return git_folder(workspace.folder) if workspace.folder else workspace.missing_git_dir


def existing_commits(git: Git, names: Collection[str]) -> list[str]:
    """Return the commits that these refs or ids name, passing over those that do not exist."""
    return list(dict.fromkeys(each.id for each in git.objects([f"{name}^{{commit}}" for name in names]) if each))


def changed_paths(git: Git, old: str, new: str, env: Mapping[str, str] | None = None) -> list[str]:
    command = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
    return git.run(*command, old, new, env=env).text.split("\0")[:-1] if old != new else []


def fork_points(git: Git, tip: str, *others: str) -> list[str]:
    """Return the newest commits that `tip` shares with the others. There may be none, or after a merge several."""
    if tip in others:
        return [tip]
    return git.attempt("merge-base", "--all", tip, *others).text.split() if others else []


def fork_point(git: Git, tip: str, *others: str) -> str:
    return next(iter(fork_points(git, tip, *others)), "")
