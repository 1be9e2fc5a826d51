"""Merges made off to the side, so that one that fails leaves every checkout, index and branch as it was."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...errors import Refused, explain
from ...git import Git, GitError, literal
from ...layout import is_code
from ...project import Project
from ...text import listed
from ..overrides import NOBODY
from ..worktree.work import changed_paths, checkout_of, fork_point

HOOK_SECONDS = 1800  # A hook may run a linter, or the tests.
_BUILT_IN_DRIVERS = ("unspecified", "set", "unset", "text", "binary", "union")
# A fixed time makes equal work give an equal commit. A late one keeps git's search for a fork short.
_PRIVATE = {**NOBODY, "GIT_AUTHOR_DATE": "@4000000000 +0000", "GIT_COMMITTER_DATE": "@4000000000 +0000"}


@dataclass(frozen=True, slots=True)
class Trial:
    conflicts: tuple[str, ...] = ()
    untried: str = ""  # Why there is no answer.


class MergeConflict(Refused):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"the merge conflicts in {listed(paths, 10)}")
        self.paths = paths


def tree_of(git: Git, commit: str) -> str:
    if (tree := git.object_id(f"{commit}^{{tree}}")) is None:
        raise GitError(f"git has no commit {commit}")
    return tree


def private_commit(git: Git, tree: str, parents: Iterable[str], env: Mapping[str, str] | None = None) -> str:
    """Make a commit that never reaches a branch, and so needs no identity, hook or signature."""
    options = (word for parent in parents for word in ("-p", parent))
    return git.run("commit-tree", "--no-gpg-sign", "-m", "trial", *options, tree, env={**(env or {}), **_PRIVATE}).text


def merge_trees(git: Git, ours: str, theirs: str, env: Mapping[str, str] | None = None) -> tuple[str, list[str]]:
    """Merge two commits without a checkout, and return the tree with the paths that conflict in it."""
    result = git.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs, env=env)
    if result.code in (0, 1) and result.data:
        tree, *paths = result.text.split("\0")
        return tree, list(dict.fromkeys(filter(None, paths)))
    raise GitError(result.cause)


def merge_all_of(git: Git, ours: str, theirs: str) -> tuple[str, list[str]]:
    """Like `merge_trees`, but a change of `theirs` that a merge driver drops in silence counts as a conflict."""
    tree, conflicts = merge_trees(git, ours, theirs)
    if not any(key.startswith("merge.") and key.endswith(".driver") for key in git.settings):
        return tree, conflicts
    wanted = {*changed_paths(git, fork_point(git, ours, theirs), theirs)} & {*changed_paths(git, ours, theirs)}
    unchanged = os.fsencode("".join(f"{path}\0" for path in sorted(wanted - {*changed_paths(git, ours, tree)})))
    fields = git.run("check-attr", "-z", "--stdin", "merge", data=unchanged).text.split("\0")
    dropped = (path for path, driver in zip(fields[::3], fields[2::3], strict=False) if driver not in _BUILT_IN_DRIVERS)
    return tree, list(dict.fromkeys([*conflicts, *dropped]))


def merged_privately(git: Git, base: str, commits: Iterable[str]) -> str:
    """Return a private commit that holds the code of them all. A conflict in task data is left for a real merge."""
    for commit in commits:
        tree, conflicts = merge_all_of(git, base, commit)
        if code := list(filter(is_code, conflicts)):
            raise MergeConflict(code)
        base = private_commit(git, tree, dict.fromkeys([base, commit]))
    return base


def joined(git: Git, forks: Sequence[str], env: Mapping[str, str] | None = None) -> str:
    """Return one commit that stands for several forks, as git makes one for its own merges."""
    one, *others = forks
    for other in others:
        one = private_commit(git, merge_trees(git, one, other, env)[0], [one, other], env)
    return one


def apply_changes(git: Git, since: str, work: str, onto: str) -> tuple[str, list[str]]:
    """Apply what changed from `since` to `work` onto another commit. Return the tree and its conflicts."""
    ours, theirs = (private_commit(git, f"{commit}^{{tree}}", [since]) for commit in (onto, work))
    return merge_all_of(git, ours, theirs)


def advance(git: Git, branch: str, old: str, new: str) -> None:
    """Move `branch` forward, with its checkout if it has one. Git refuses where that would overwrite an edit."""
    folder = checkout_of(git, branch)
    if folder is None:
        git.run("update-ref", "-m", "aitboard: merge", f"refs/heads/{branch}", new, old)
    elif operation := Git(folder).unfinished_operation():
        raise Refused(f"a {operation} is under way in {folder}: finish it first")
    else:
        # The last two options undo what `branch.NAME.mergeOptions` may ask for.
        options = ("--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--commit")
        with all_or_nothing(Git(folder), old, new):
            Git(folder).patiently("merge", *options, new, timeout=HOOK_SECONDS)


def retreat(git: Git, branch: str, new: str, old: str) -> None:
    """Undo `advance`. Edits in the branch's checkout stay."""
    if folder := checkout_of(git, branch):
        Git(folder).patiently("reset", "--quiet", "--keep", old)
    else:
        git.run("update-ref", f"refs/heads/{branch}", old, new)


def refuse_if_rebasing(project: Project, branch: str) -> None:
    """A branch that is being rebased counts as not checked out, and aborting the rebase would drop a merge."""
    for pattern in ("rebase-*/head-name", "worktrees/*/rebase-*/head-name"):
        names = (os.fsdecode(path.read_bytes().strip()) for path in project.common.glob(pattern))
        if f"refs/heads/{branch}" in names:
            raise Refused(f"a rebase of {branch} is under way: finish it first")


@contextmanager
def all_or_nothing(git: Git, old: str, new: str) -> Generator[None]:
    """Guard a move of the checkout from the commit `old` to `new`. The way back is by copies, and needs no filter."""
    before = {path: _stamp(git.folder / path) for path in changed_paths(git, old, new)}
    with tempfile.TemporaryDirectory(prefix="aitboard-") as folder:
        copies = {path: Path(folder, str(number)) for number, path in enumerate(before) if before[path]}
        try:
            for path, copy in copies.items():
                shutil.copy2(git.folder / path, copy, follow_symlinks=False)
        except OSError as error:
            raise Refused(f"{git.folder} was not updated: {explain(error)}") from None
        try:
            yield
        except Refused as failure:
            touched = [path for path in before if _stamp(git.folder / path) != before[path]]
            try:
                _put_back(git, old, new, touched, copies)
            except (Refused, OSError) as error:
                raise Refused(f"{failure}. {git.folder} may be half updated: {explain(error)}") from None
            raise


def _stamp(file: Path) -> tuple[int, int] | None:
    """Return what changes when a file or a link is replaced, or None if there is neither."""
    with contextlib.suppress(OSError):
        if file.is_symlink() or file.is_file():
            return file.lstat().st_ino, file.lstat().st_ctime_ns
    return None


def _put_back(git: Git, old: str, new: str, touched: list[str], copies: dict[str, Path]) -> None:
    if not touched:
        return
    # Git writes the index last, so a path that it has staged belongs to an update that was completed.
    staged = set(git.fields("diff-index", "--cached", "--name-only", "--no-renames", "-z", old, "--"))
    paths = [path for path in touched if path not in staged]
    for path in [path for path in paths if _is_as_in(git, new, path)]:
        (git.folder / path).unlink()
        with contextlib.suppress(OSError):
            os.removedirs((git.folder / path).parent)
    # A file that is still there holds someone's edit.
    for path in (path for path in paths if path in copies and not os.path.lexists(git.folder / path)):
        (git.folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(copies[path], git.folder / path, follow_symlinks=False)


def _is_as_in(git: Git, commit: str, path: str) -> bool:
    file = git.folder / path
    if file.is_symlink():
        found = git.attempt("hash-object", "--stdin", data=os.fsencode(os.readlink(file)))
    else:
        found = git.attempt("hash-object", "--", path)
    return not found.code and found.text == git.text("ls-tree", "--object-only", commit, "--", literal(path))
