"""Finding the task that the calling agent works on, when its program has stripped the environment."""

from pathlib import Path

import psutil

from ...store.processes import Liveness
from ...store.snapshot import Snapshot
from ...store.vcs.worktree.work import find_workspaces


def own_task(snapshot: Snapshot, folder: Path) -> str:
    """Return the task whose agent started this process, or else the one whose worktree holds `folder`, if any."""
    locks = [lock for lock in snapshot.locks.held.values() if lock.here and lock.liveness() is not Liveness.DEAD]
    for parent in psutil.Process().parents():
        held = [lock.task for lock in locks if lock.process.pid == parent.pid]
        if len(held) == 1:
            return held[0]
    worktrees = {each.folder.resolve(): task for task, each in find_workspaces(snapshot.project).items() if each.folder}
    return next((worktrees[up] for up in (folder, *folder.parents) if up in worktrees), "")
