"""A task's worktree and branch, and what has really changed there."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ..formats.ids import read_id
from ..formats.layout import DATA_WORKTREE, is_code
from ..formats.task import Task
from ..project import Project
from .git import Git, GitError

BRANCH_PREFIX = "aitask/"
_CHECKOUTS = ("aiwork/", f"{DATA_WORKTREE}/")


@dataclass(frozen=True, slots=True)
class Workspace:
    branch: str
    tip: str
    folder: Path | None = None  # None for a branch that is not checked out.
    remote: bool = False  # Only origin has the branch.


@dataclass(frozen=True, slots=True)
class Work:
    """Changed paths since the fork, each with how it was seen: committed, staged, unstaged or untracked."""

    fork: str
    committed: tuple[str, ...]
    uncommitted: tuple[tuple[str, str], ...]

    @property
    def files(self) -> dict[str, str]:
        changes = {**dict.fromkeys(self.committed, "committed"), **dict(self.uncommitted)}
        return {path: how for path, how in changes.items() if is_code(path) and not f"{path}/".startswith(_CHECKOUTS)}


def workspace_name(task: Task) -> str:
    """The task's file name, less what a branch name cannot hold."""
    name = re.sub(r"[^\w-]+", "_", task.stem).rstrip("_")
    # At the top level, t42_3_name is task 42; its branch must not read as that of child 42_3.
    return name if _task_of(name) == task.id else name.replace("_", "__", 1)


def _task_of(name: str) -> str | None:
    match = re.match(r"t\d+(?:_\d+(?=[_-]|$))?(?=[_-]|$)", name, re.I)
    return read_id(match[0]) if match else None


def checkouts(git: Git) -> dict[str, Path]:
    """Where each branch is checked out."""
    found: dict[str, Path] = {}
    for block in git.text("worktree", "list", "--porcelain").split("\n\n"):
        entry = {key: value for key, _, value in (line.partition(" ") for line in block.split("\n"))}
        if "branch" in entry and os.path.isdir(entry["worktree"]):
            found[entry["branch"].removeprefix("refs/heads/")] = Path(entry["worktree"])
    return found


def find_workspaces(project: Project) -> dict[str, Workspace]:
    prefixes = ("refs/remotes/origin/", "refs/heads/")
    patterns = (prefix + BRANCH_PREFIX for prefix in prefixes)
    listing = project.git.text("for-each-ref", "--sort=-refname", "--format=%(objectname) %(refname)", *patterns)
    if not listing:
        return {}
    folders = checkouts(project.git)
    found: dict[str, Workspace] = {}
    for tip, _, ref in (line.partition(" ") for line in listing.split("\n")):
        remote = ref.startswith(prefixes[0])
        branch = ref.removeprefix(prefixes[0]).removeprefix(prefixes[1])
        name = branch.removeprefix(BRANCH_PREFIX)
        folder = None if remote else folders.get(branch)
        usual = project.root / "aiwork" / name
        if not remote and not folder and (usual / ".git").exists():
            folder = usual  # Its HEAD is detached, as it is during a rebase.
        task = _task_of(name)
        if task and (folder or task not in found or not found[task].folder):
            found[task] = Workspace(branch, tip, folder, remote)
    return found


def stray_worktrees(project: Project, known: Collection[str]) -> dict[str, Workspace]:
    """The worktrees in `aiwork/` of tasks that have no branch of their own name. They are read, and never landed."""
    found: dict[str, Workspace] = {}
    for mark in sorted(project.root.glob("aiwork/*/.git")):
        folder, task = mark.parent, _task_of(mark.parent.name)
        if task and task not in known and (tip := Git(folder).attempt("rev-parse", "-q", "--verify", "HEAD").text):
            found[task] = Workspace(Git(folder).branch() or f"aiwork/{folder.name}", tip, folder)
    return found


def uncommitted(folder: Path) -> tuple[tuple[str, str], ...]:
    lines = Git(folder).fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    how = {"?": "untracked", " ": "staged"}
    return tuple((line[3:], how.get(line[1], "unstaged")) for line in lines)


def read_work(project: Project, workspace: Workspace, bases: list[str]) -> Work:
    """What `workspace` holds that none of the `bases` does. A base that does not exist is passed over."""
    git = project.git
    ids = git.attempt("rev-list", "--no-walk", "--ignore-missing", *bases, "--").text.split() if bases else []
    fork = git.attempt("merge-base", workspace.tip, *ids).text if ids else ""
    if not fork:
        raise GitError(f"the branch {workspace.branch} shares no history with the code")
    names = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", fork, workspace.tip)
    committed = tuple(git.fields(*names)) if fork != workspace.tip else ()
    return Work(fork, committed, uncommitted(workspace.folder) if workspace.folder else ())
