"""Filling the submodules of a new worktree, and keeping commits that only a worktree's submodules hold."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...git import Git, GitError, git_folder, literal
from ..overrides import NO_HOOKS, overriding
from .copies import delete
from .git_folders import attempt_in, unpushed_tips
from .working_tree import nested_submodules

_CLONE_SECONDS = 600
_KEPT = "refs/aitboard/kept"


def _gitlinks(folder: Path) -> dict[str, str]:
    """Return the commit that the index wants for each submodule that a sparse checkout does not leave out."""
    rows = Git(folder).fields("ls-files", "--stage", "-z") if (folder / ".gitmodules").exists() else []
    links = (row.partition("\t") for row in rows if row.startswith("160000 "))
    return {path: entry.split()[1] for entry, _, path in links if (folder / path).is_dir()}


def fill_submodules(folder: Path, sources: Sequence[Path]) -> dict[str, str]:
    """Check out each empty submodule, from a local copy if one of the `sources` has it. Return each failure."""
    failures: dict[str, str] = {}
    for path, commit in _gitlinks(folder).items():
        copies = [source / path for source in sources if (source / path / ".git").exists()]
        try:
            if not (folder / path / ".git").exists():
                _fill(folder, path, commit, copies)
            failures |= {f"{path}/{inner}": why for inner, why in fill_submodules(folder / path, copies).items()}
        except GitError as error:
            failures[path] = f"The submodule {path} was not filled: {error}"
    return failures


def empty_submodules(folder: Path) -> None:
    """Delete what the submodules of a trial checkout hold."""
    for path in _gitlinks(folder):
        delete(folder / path)
        (folder / path).mkdir()


def _fill(folder: Path, path: str, commit: str, copies: Sequence[Path]) -> None:
    copy = next((copy for copy in copies if Git(copy).commit_id(commit)), None)
    # Git may still keep this worktree's own repository of the submodule, with commits that the copy lacks.
    if copy is None or (git_folder(folder) / "modules" / path / "HEAD").exists():
        Git(folder).run("submodule", "--quiet", "update", "--init", "--", literal(path), timeout=_CLONE_SECONDS)
        return
    # A local copy needs no network or password, and may have a commit that was never pushed.
    inner, env = Git(folder / path), overriding(NO_HOOKS, "protocol.file.allow=always")
    clone = ("clone", "--quiet", "--no-checkout", "--no-hardlinks", "--origin=origin", str(copy), ".")
    inner.run(*clone, timeout=_CLONE_SECONDS, env=env)
    # From here on it is a clone of the copy's own remote, so that what counts as pushed is the same in both.
    inner.run("fetch", "--quiet", "--prune", "origin", "+refs/remotes/origin/*:refs/remotes/origin/*", env=env)
    if url := Git(copy).config("remote.origin.url"):
        inner.run("config", "remote.origin.url", url)
    inner.run("checkout", "--quiet", "--detach", commit, timeout=_CLONE_SECONDS, env=env)


def _kept_under(git_dir: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    """Yield the repositories that git keeps for submodules, filled or not, by their names. A name is mostly a path."""
    for name, folders, files in os.walk(git_dir / "modules"):
        if "HEAD" in files:
            folders.clear()
            path = prefix + Path(name).relative_to(git_dir / "modules").as_posix()
            yield path, Path(name)
            yield from _kept_under(Path(name), f"{path}/")


def _repositories(folder: Path) -> dict[Path, str]:
    """Return the path of each submodule by its git folder. For a worktree that is gone, pass its own git folder."""
    if not (folder / ".git").exists():
        return {git_dir: path for path, git_dir in _kept_under(folder)}
    filled = {git_folder(folder / path).resolve(): path for path in nested_submodules(folder)}
    owners = {git_folder(folder): "", **{git_dir: f"{path}/" for git_dir, path in filled.items()}}
    kept = {git_dir.resolve(): path for owner, prefix in owners.items() for path, git_dir in _kept_under(owner, prefix)}
    return kept | filled


def unpushed_submodules(folder: Path) -> list[str]:
    """Return the submodules that are on a commit which nobody else can fetch."""
    command = ("rev-list", "-1", "HEAD", "--not", "--remotes")
    return [path for git_dir, path in _repositories(folder).items() if attempt_in(git_dir, *command).text]


def unshared_submodules(folder: Path, root: Path) -> list[str]:
    """Return the submodules with unpushed commits that the same submodule in `root` lacks."""

    def has(path: str, commit: str) -> bool:
        return (root / path / ".git").exists() and Git(root / path).commit_id(commit) is not None

    found = _repositories(folder).items()
    return [path for git_dir, path in found if not all(has(path, tip) for tip in unpushed_tips(git_dir))]


def share_commits(folder: Path, root: Path) -> list[str]:
    """Copy the unpushed commits of each submodule to the same submodule in `root`. Return those that have no copy."""
    alone: list[str] = []
    for git_dir, path in _repositories(folder).items():
        if tips := unpushed_tips(git_dir):
            refs = [f"{tip}:{_KEPT}/{tip}" for tip in tips]
            fetch = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
            env = overriding("protocol.file.allow=always", "protocol.version=2")
            there, copy = (root / path / ".git").exists(), Git(root / path)
            fetched = there and not copy.attempt(*fetch, str(git_dir), *refs, env=env).code
            # A fetch from a shallow repository may pass over a ref, and still report success.
            if not fetched or not all(copy.commit_id(f"{_KEPT}/{tip}") for tip in tips):
                alone.append(path)
    return alone
