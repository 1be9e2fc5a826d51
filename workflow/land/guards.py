"""Refusing a landing because of what has happened to its base since the pick."""

from ...store.base_settings import commands_missed
from ...store.errors import Refused
from ...store.formats.profiles import LandingMethod
from ...store.layout import is_code
from ...store.snapshot import Snapshot
from ...store.task_work import WorkReader
from ...store.text import listed
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.worktree.work import changed_paths, find_workspaces, fork_point


def refuse_older_settings(snapshot: Snapshot, base: str) -> None:
    """Settings are read from the main checkout, which may be on an older branch or behind the remote."""
    by_request = snapshot.profile.land_by is LandingMethod.PULL_REQUEST
    name = f"{snapshot.project.git.remote()}/{base}" if by_request else base
    if missed := commands_missed(snapshot.project, base, f"refs/{'remotes' if by_request else 'heads'}/{name}"):
        remedy = f"merge {name} there" if snapshot.branch == base else f"switch it to {base}, or merge {name} there"
        raise Refused(
            f"{name} has a {missed[0]} that the main checkout's settings lack, so nothing was landed: {remedy}"
        )


def refuse_dropped_commits(snapshot: Snapshot, task: str, base: str) -> None:
    """A merge brings all that the task's branch is built on, even a commit that was since dropped from its base."""
    git, workspace, target = snapshot.project.git, find_workspaces(snapshot.project).get(task), f"refs/heads/{base}"
    for ref, fork in WorkReader(snapshot).listed(task, workspace).lost_forks if workspace else ():
        # After `git pull --rebase` the base has the same changes in other commits.
        if any(holds_work(git, each, fork) for each in {ref, target}):
            continue
        if paths := list(filter(is_code, changed_paths(git, fork_point(git, fork, target) or target, fork))):
            raise Refused(
                f"the branch of t{task} is built on commits that were dropped from {ref.split('/', 2)[2]}, and a merge "
                f"would bring back their changes to {listed(paths)}: run `git rebase --onto {base} {fork[:10]}` in its "
                "worktree, and land again"
            )
