"""Filling the submodules of a new worktree, and keeping commits that only a worktree's submodules hold."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from .git import Git, GitError, literal
from .overrides import NO_HOOKS, overriding
from .working_tree import filled_submodules

_CLONE_SECONDS = 600


def _gitlinks(folder: Path) -> dict[str, str]:
    """Return the commit that the index wants for each submodule that a sparse checkout does not leave out."""
    rows = Git(folder).fields("ls-files", "--stage", "-z") if (folder / ".gitmodules").exists() else []
    links = (row.partition("\t") for row in rows if row.startswith("160000 "))
    return {path: entry.split()[1] for entry, _, path in links if (folder / path).is_dir()}


def fill_submodules(folder: Path, sources: Sequence[Path]) -> list[str]:
    """Check out each empty submodule, from a local copy if one of the `sources` has it. Return the failures."""
    failures: list[str] = []
    for path, commit in _gitlinks(folder).items():
        copies = [source / path for source in sources if (source / path / ".git").exists()]
        try:
            if not (folder / path / ".git").exists():
                _fill(folder, path, commit, copies)
            failures += fill_submodules(folder / path, copies)
        except GitError as error:
            failures.append(f"The submodule {path} was not filled: {error}")
    return failures


def _fill(folder: Path, path: str, commit: str, copies: Sequence[Path]) -> None:
    copy = next((copy for copy in copies if Git(copy).commit_id(commit)), None)
    if copy is None:
        Git(folder).run("submodule", "--quiet", "update", "--init", "--", literal(path), timeout=_CLONE_SECONDS)
        return
    # A local copy needs no network or password, and may have a commit that was never pushed.
    inner, env = Git(folder / path), overriding(NO_HOOKS, "protocol.file.allow=always")
    inner.run("clone", "--quiet", "--no-checkout", "--origin=origin", str(copy), ".", timeout=_CLONE_SECONDS, env=env)
    # From here on it is a clone of the copy's own remote, so that what counts as pushed is the same in both.
    inner.run("fetch", "--quiet", "--prune", "origin", "+refs/remotes/origin/*:refs/remotes/origin/*", env=env)
    if url := Git(copy).config("remote.origin.url"):
        inner.run("config", "remote.origin.url", url)
    inner.run("checkout", "--quiet", "--detach", commit, timeout=_CLONE_SECONDS, env=env)


def _all_filled(folder: Path) -> Iterator[str]:
    for path in filled_submodules(folder):
        yield path
        yield from (f"{path}/{inner}" for inner in _all_filled(folder / path))


def _unpushed_tips(git: Git) -> list[str]:
    """Return the commits at HEAD, the branches and the stash of a submodule that none of its remotes has."""
    tips = git.text("rev-list", "--no-walk", "--all").split()
    unpushed = set(git.text("rev-list", "--all", "--not", "--remotes").split())
    return [tip for tip in tips if tip in unpushed]


def unpushed_submodules(folder: Path) -> list[str]:
    """Return the submodules that are on a commit which nobody else can fetch."""
    heads = ((path, Git(folder / path)) for path in _all_filled(folder))
    return [path for path, git in heads if git.text("rev-list", "-1", "HEAD", "--not", "--remotes")]


def share_commits(folder: Path, root: Path) -> list[str]:
    """Copy the unpushed commits of each submodule to the same submodule in `root`. Return those that have no copy."""
    alone: list[str] = []
    for path in _all_filled(folder):
        if tips := _unpushed_tips(Git(folder / path)):
            refs = (f"{tip}:refs/aitboard/kept/{tip}" for tip in tips)
            fetch = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
            env = overriding("protocol.file.allow=always", "protocol.version=2")
            there = (root / path / ".git").exists()
            if not there or Git(root / path).attempt(*fetch, str(folder / path), *refs, env=env).code:
                alone.append(path)
    return alone
