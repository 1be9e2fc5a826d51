"""Says where to look for changes: in which folders of a worktree, and in which of git's own files."""

import os
from collections.abc import Collection
from pathlib import Path

from ...git import Git, git_folder
from ...project import Project
from .work import BRANCH_PREFIX


def folders_to_watch(worktree: Path) -> set[str]:
    """Return the worktree and every folder in it, empty ones too, except those that git ignores."""
    listing = Git(worktree).fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    listed = [name.removesuffix("/") for name in listing if name.endswith("/")]
    # Git also lists a folder that merely holds nothing but ignored files, and a new file in that would count.
    ignored = {os.path.join(worktree, name) for name in Git(worktree).ignored(listed)}
    found: set[str] = set()
    for folder, below, _ in os.walk(worktree):
        found.add(folder)
        below[:] = (name for name in below if name != ".git" and os.path.join(folder, name) not in ignored)
    return found


def ref_stamp(project: Project, branches: Collection[str], remote: str) -> list[tuple[int, int] | None]:
    """Return a value that differs once HEAD, one of these branches, a task's branch or a lock has moved.

    It costs a few `stat` calls. Git replaces the file of a ref, or reftable's list of tables, which marks its folder.
    """
    own = git_folder(project.root)
    places = ("refs/heads", f"refs/remotes/{remote}")
    refs = (f"{place}/{below}" for place in places for below in ("", BRANCH_PREFIX, *branches))
    shared = ("packed-refs", "reftable", "reftable/tables.list", "shallow", "config", "worktrees", *refs)
    return [
        *(file_stamp(f"{own}/{name}") for name in ("HEAD", "reftable")),
        *(file_stamp(f"{project.common}/{n}") for n in shared),
    ]


def file_stamp(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_ino
