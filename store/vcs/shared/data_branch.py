"""The data-branch layout, in which tasks and plans live on a branch of their own and the checkout links to them."""

import os

from ...errors import Refused
from ...git import literal
from ...layout import DATA_BRANCH, DATA_WORKTREE, PLANS, TASKS
from ...project import Project


def has_data_branch(project: Project) -> bool:
    return project.git.branch_tip(DATA_BRANCH) is not None


def start_data_branch(project: Project) -> None:
    """Make the branch, with one empty commit. A project that has already committed tasks is refused."""
    git = project.git
    if git.fields("ls-files", "-z", "--", literal(TASKS), literal(PLANS)):
        raise Refused(
            f"{TASKS}/ is already committed beside the code: run `git rm -r --cached --ignore-unmatch {TASKS} {PLANS}` "
            "and commit that, then try again. The files stay, and move to the new branch"
        )
    tree = git.run("mktree", data=b"").text
    git.run("branch", DATA_BRANCH, git.text("commit-tree", "-m", f"ait: Start {DATA_BRANCH}", tree))


def link_data_branch(project: Project) -> None:
    """Check the branch out, and link the task folders to it. A folder that is already here moves there first."""
    git, worktree = project.git, project.root / DATA_WORKTREE
    if not worktree.exists():
        git.run("worktree", "add", "--quiet", DATA_WORKTREE, DATA_BRANCH, timeout=600)
    git.exclude(f"/{DATA_WORKTREE}/", f"{DATA_WORKTREE}/")
    for name in (TASKS, PLANS):
        link = project.root / name
        if link.is_dir() and not link.is_symlink() and not (worktree / name).exists():
            link.rename(worktree / name)
        (worktree / name).mkdir(exist_ok=True)
        if not os.path.lexists(link):
            link.symlink_to(f"{DATA_WORKTREE}/{name}")
            # All worktrees share these patterns, so the link is ignored and the real folder is not.
            git.exclude(f"/{name}\n!/{name}/", name)
