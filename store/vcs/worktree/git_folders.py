"""Commits that only one git folder leads to. They are read without its checkout, which may be gone."""

import contextlib
import os
from pathlib import Path

from ...git import Git
from ...runner import Result


def _pinned(git_dir: Path) -> dict[str, str]:
    """A submodule's settings name its checkout, and git would fail where that is gone."""
    return {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(git_dir)}


def attempt_in(git_dir: Path, *words: str) -> Result:
    return Git(git_dir).attempt(*words, env=_pinned(git_dir))


def autostashes(git_dir: Path) -> list[str]:
    """Return the commits in which an unfinished rebase or merge holds the edits that it found."""
    found = attempt_in(git_dir, "rev-parse", "--quiet", "--verify", "MERGE_AUTOSTASH").text.split()
    for file in git_dir.glob("rebase-*/autostash"):
        found += file.read_text("ascii", "replace").split()
    return found


def visited_commits(git_dir: Path) -> list[str]:
    """Return the commits that HEAD has been on, newest first."""
    return list(dict.fromkeys(attempt_in(git_dir, "rev-list", "--walk-reflogs", "HEAD", "--").text.split()))


def tips_outside(git_dir: Path, commits: list[str], *holders: str) -> list[str]:
    """Return the fewest of these commits that lead to all of them, less what the `holders` lead to."""
    command = ("rev-list", "--ignore-missing", "--parents", "--stdin", "--not", *holders, "--")
    names = os.fsencode("".join(f"{commit}\n" for commit in commits))
    listing = Git(git_dir).run(*command, data=names, env=_pinned(git_dir)).text if commits else ""
    rows = [row.split() for row in listing.splitlines()]
    parents = {parent for row in rows for parent in row[1:]}
    return [row[0] for row in rows if row[0] not in parents]


def unpushed_tips(git_dir: Path, *, tags: bool = True) -> list[str]:
    """Return the commits of a repository that none of its remotes has, even those that only a reflog names."""
    git, env = Git(git_dir), _pinned(git_dir)
    refs = ("--exclude=refs/remotes/*", *([] if tags else ["--exclude=refs/tags/*"]), "--all")
    listings = (git.run("rev-list", walk, *refs, env=env).text for walk in ("--no-walk", "--walk-reflogs"))
    commits = [*(commit for listing in listings for commit in listing.split()), *autostashes(git_dir)]
    fetched: list[str] = []
    with contextlib.suppress(FileNotFoundError):  # A shallow clone of a tag has no remote branch to show for it.
        fetched = (git_dir / "shallow").read_text("ascii", "replace").split()
    return tips_outside(git_dir, commits, "--remotes", *fetched)
