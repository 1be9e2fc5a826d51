"""Adding, moving and removing the worktrees and branches of tasks."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from ...errors import Refused
from ...git import Git, GitError, literal
from ...layout import WORKTREES, is_code
from ...project import Project
from ...runner import Command
from ..overrides import NO_HOOKS, overriding
from .work import Workspace, registered_worktrees, task_of_branch

CHECKOUT_SECONDS = 600


def worktree_path(project: Project, worktree_dir: str, name: str) -> Path:
    """Return the place for a worktree of this name, having made sure that `git status` will not show it."""
    parent = project.root / WORKTREES
    if worktree_dir:
        parent = (project.root / os.path.expanduser(worktree_dir)).resolve()
    if parent.is_relative_to(project.root):
        inside = parent.relative_to(project.root).as_posix()
        if inside == "." or not is_code(inside):
            raise Refused(f"worktree_dir cannot be {worktree_dir!r}: name a folder that holds only worktrees")
        project.git.exclude(f"/{inside}/", f"{inside}/{name}")
    return parent / name


def add_worktree(git: Git, folder: Path, branch: str, start: str = "") -> None:
    """Check `branch` out in `folder`, running no hook. With `start`, the branch is new and begins at that commit."""
    # A folder that was deleted by hand is still registered, and would be refused.
    force = [] if folder.exists() else ["--force"]
    what = ["--no-track", "-b", branch, str(folder), start] if start else [str(folder), branch]
    if start and folder.exists() and any(folder.iterdir()):
        # Git would make the branch first, and leave it behind.
        raise Refused(f"{folder} already exists, and is not a worktree of this task: move it away first")
    env = overriding(NO_HOOKS, "submodule.recurse=false")
    git.run("worktree", "add", "--quiet", *force, *what, timeout=CHECKOUT_SECONDS, env=env)


def revive_worktree(workspace: Workspace, folder: Path) -> None:
    """Check a worktree that is gone out again. `git worktree add` would drop its HEAD, reflog and submodules."""
    git_dir = workspace.missing_git_dir
    if git_dir is None or (git_dir / "locked").exists():
        raise Refused(f"{workspace.missing} is gone, and is locked: bring it back, or run `git worktree unlock` on it")
    if folder.exists() and any(folder.iterdir()):
        raise Refused(f"{folder} already exists, and is not a worktree of this task: move it away first")
    folder.mkdir(parents=True, exist_ok=True)
    # The files come first, so that a worktree is never found with all of them seemingly deleted.
    env = overriding(NO_HOOKS, env={"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(folder)})
    Git(folder).run("checkout-index", "--all", "--index", timeout=CHECKOUT_SECONDS, env=env)
    (git_dir / "gitdir").write_bytes(os.fsencode(folder / ".git") + b"\n")
    (folder / ".git").write_bytes(b"gitdir: %s\n" % os.fsencode(git_dir))


def run_checkout_hook(folder: Path) -> None:
    """Run the post-checkout hook as git does for a new worktree. It is left until the dependencies are there."""
    git = Git(folder)
    head = git.text("rev-parse", "HEAD")
    command = ("hook", "run", "--ignore-missing", "post-checkout", "--", "0" * len(head), head, "1")
    if (result := git.attempt(*command, timeout=CHECKOUT_SECONDS)).code:
        raise GitError(f"the post-checkout hook failed: {result.cause}")


def fast_forward(folder: Path, commit: str) -> None:
    Git(folder).run("merge", "--quiet", "--ff-only", "--no-overwrite-ignore", commit)


def edited_under(folder: Path, subfolder: str) -> list[str]:
    """Return the new and the modified files under `subfolder`, ignored ones too."""
    return Git(folder).fields("ls-files", "-z", "--others", "--modified", "--", literal(subfolder))


def is_tracked(file: Path) -> bool:
    return Git(file.parent).succeeds("ls-files", "--error-unmatch", "--", literal(file.name))


def require_removable(project: Project, workspace: Workspace) -> None:
    if workspace.folder == project.root:
        raise Refused(f"{workspace.branch} is checked out in the main checkout")
    for each in registered_worktrees(project.git) if workspace.folder or workspace.missing else ():
        if each.folder in (workspace.folder, workspace.missing) and each.locked:
            raise Refused(f"{each.folder} is locked: run `git worktree unlock` on it")
        if workspace.folder in each.folder.parents and each.present:
            raise Refused(f"it holds another worktree, {each.folder}")


def delete_in_background(project: Project, entries: Iterable[Path]) -> None:
    """Take folders away at once, since deleting installed packages takes seconds. Those on another disk stay."""
    trash = project.state / "trash"
    for entry in entries:
        if entry.is_dir() and not entry.is_symlink():
            trash.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(OSError):
                entry.rename(trash / os.urandom(6).hex())
    if waiting := [str(entry) for entry in trash.glob("*")]:
        Command(["nice", "rm", "-rf", "--", *waiting]).detach()


def remove_worktree(project: Project, workspace: Workspace) -> None:
    """Remove the worktree with all that it holds, and the branches that are named for its task. Others stay."""
    if workspace.folder:
        project.git.run("worktree", "remove", "--force", str(workspace.folder), timeout=CHECKOUT_SECONDS)
        remove_if_empty(workspace.folder.parent)
    registered = registered_worktrees(project.git)
    if any(each.folder == workspace.missing and not each.branch for each in registered):
        # Its detached HEAD would go on counting as the task's work.
        project.git.run("worktree", "remove", str(workspace.missing))
    in_use = {each.branch for each in registered if each.present}
    for branch, tip in {workspace.branch: workspace.tip, workspace.left_branch: workspace.left_tip}.items():
        if task_of_branch(branch) and branch not in in_use:
            # Given the tip, git deletes the branch only if nothing was committed to it in the meantime.
            project.git.run("update-ref", "-d", f"refs/heads/{branch}", tip)


def remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
