"""Adding, moving and removing the worktrees and branches of tasks."""

import contextlib
from pathlib import Path

from ..errors import Refused
from ..formats.layout import WORKTREES
from ..project import Project
from .git import Git, literal
from .work import Workspace

CHECKOUT_SECONDS = 600


def worktree_path(project: Project, name: str) -> Path:
    """Return the place for a worktree of this name, having made sure that `git status` will not show it."""
    project.git.exclude(f"/{WORKTREES}/", f"{WORKTREES}/{name}")
    return project.root / WORKTREES / name


def add_worktree(git: Git, folder: Path, branch: str, start: str = "") -> None:
    """Check `branch` out in `folder`. With `start`, the branch is new and begins at that commit."""
    # A folder that was deleted by hand is still registered, and would be refused.
    force = [] if folder.exists() else ["--force"]
    what = ["--no-track", "-b", branch, str(folder), start] if start else [*force, str(folder), branch]
    git.run("worktree", "add", "--quiet", *what, timeout=CHECKOUT_SECONDS)


def fast_forward(folder: Path, commit: str) -> None:
    Git(folder).run("merge", "--quiet", "--ff-only", "--no-overwrite-ignore", commit)


def edited_under(folder: Path, subfolder: str) -> list[str]:
    """Return the new and the modified files under `subfolder`, ignored ones too."""
    return Git(folder).fields("ls-files", "-z", "--others", "--modified", "--", literal(subfolder))


def is_tracked(file: Path) -> bool:
    return Git(file.parent).succeeds("ls-files", "--error-unmatch", "--", literal(file.name))


def ignored_entries(folder: Path) -> list[str]:
    """Return the ignored files of a checkout. A folder that is ignored as a whole is one entry, ending in a slash."""
    command = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory")
    return Git(folder).fields(*command)


def commit_everything(folder: Path, subject: str) -> str:
    git = Git(folder)
    git.patiently("add", "--all")
    git.patiently("commit", "--quiet", "-m", subject)
    return git.text("rev-parse", "HEAD")


def remove_worktree(project: Project, workspace: Workspace, *, discard: bool = False) -> None:
    if workspace.folder == project.root:
        raise Refused(f"{workspace.branch} is checked out in the main checkout")
    if workspace.folder:
        force = ["--force"] if discard else []
        project.git.run("worktree", "remove", *force, str(workspace.folder), timeout=CHECKOUT_SECONDS)
    # Given the tip, git deletes the branch only if nothing was committed to it in the meantime.
    project.git.run("update-ref", "-d", f"refs/heads/{workspace.branch}", workspace.tip)
    with contextlib.suppress(OSError):
        (project.root / WORKTREES).rmdir()
