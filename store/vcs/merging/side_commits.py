"""Commits that were made in a task's worktree, on a branch or a detached HEAD that it then left."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from ...project import Project
from ..worktree.git_folders import attempt_in, tips_outside
from ..worktree.work import Workspace, own_git_folder
from .merged_work import holds_work

_SWITCH = re.compile(r"checkout: moving from (\S+) to ")
# These entries of a reflog move HEAD to a commit that was there already.
_MOVE = re.compile(r"$|checkout: |reset: |[Bb]ranch: |[^:]*\((start|finish|abort)\): |.*: [Ff]ast-forward")


@dataclass(frozen=True, slots=True)
class SideCommit:
    commit: str
    branch: str  # Empty for a detached HEAD.
    adrift: bool  # It was made on a detached HEAD, and no branch or tag has it.

    def __str__(self) -> str:
        return f"{self.commit[:10]} on {self.branch or 'a detached HEAD'}"


def side_commits(project: Project, workspace: Workspace, held_by: Collection[str]) -> list[SideCommit]:
    """Return the last commit of each line of work that the worktree left, unless one of `held_by` has its changes.

    A commit that was amended, rebased or reset away was replaced on purpose, and does not count.
    """
    git_dir = own_git_folder(workspace)
    # The history of the main checkout is the user's own.
    if git_dir is None or workspace.folder == project.root:
        return []
    log = attempt_in(git_dir, "log", "--walk-reflogs", "-z", "--format=%H %gs", "HEAD", "--").text
    made, previous = set[str](), ""
    left: dict[str, str] = {}
    for commit, _, action in (row.partition(" ") for row in reversed(log.split("\0")[:-1])):
        if switch := _SWITCH.match(action):
            left[switch[1]] = previous
            left = {name: tip for name, tip in left.items() if tip != commit}
        elif not _MOVE.match(action):
            made.add(commit)
        previous = commit
    names = {tip: "" if name == tip else name for name, tip in left.items() if tip in made}
    tips = tips_outside(git_dir, list(names), *held_by)
    adrift = tips_outside(git_dir, [tip for tip in tips if not names[tip]], "--branches", "--tags", "--remotes")
    lacking = (tip for tip in tips if not any(holds_work(project.git, each, tip) for each in held_by))
    return [SideCommit(tip, names[tip], tip in adrift) for tip in lacking]
