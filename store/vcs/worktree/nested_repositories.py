"""The repositories inside a worktree that are not its submodules, and whose history no commit of it can save."""

import os
from pathlib import Path

from ...git import Git, GitError, git_folder, literal
from .git_folders import unpushed_tips
from .working_tree import nested_submodules, uncommitted


def changed_links(git: Git, old: str, new: str, *, only_new: bool = False) -> list[str]:
    """Return the paths at which the tree `new` links to another repository's commit, and `old` is different."""
    fields = git.fields("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new)
    modes = {path: entry.removeprefix(":").split()[:2] for entry, path in zip(fields[::2], fields[1::2], strict=True)}
    return [path for path, (was, now) in modes.items() if now == "160000" and not (only_new and was == now)]


def declared_submodules(git: Git, tree: str) -> set[str]:
    """Return the paths that the tree's `.gitmodules` names. A clone can fill no other link."""
    listing = git.attempt("config", "-z", f"--blob={tree}:.gitmodules", "--get-regexp", r"^submodule\..*\.path$").text
    return {row.partition("\n")[2].rstrip("/") for row in listing.split("\0") if row}


def repositories_with_work(folder: Path) -> list[str]:
    """Return the repositories under a checkout, less its submodules, that have edits or unpushed commits.

    One that was started in a folder of tracked files is given as its `.git`, since the files are not its alone.
    """
    repositories: list[Path] = []
    for name, folders, files in os.walk(folder):
        if ".git" in folders:
            folders.remove(".git")
        elif ".git" not in files:
            continue
        repositories += [] if Path(name) == folder else [Path(name)]
    submodules = nested_submodules(folder) if repositories else []
    paths = (inner.relative_to(folder).as_posix() for inner in repositories)
    found = (path for path in paths if path not in submodules and _has_work(folder / path))
    return sorted(
        f"{path}/.git" if Git(folder).fields("ls-files", "-z", "--", literal(path)) else path for path in found
    )


def _has_work(folder: Path) -> bool:
    try:
        git_dir = git_folder(folder)
        return (git_dir / "HEAD").exists() and bool(unpushed_tips(git_dir, tags=False) or uncommitted(folder))
    except (GitError, OSError):
        return True
