"""Merges made off to the side, so that one that fails leaves every checkout, index and branch as it was."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import Refused
from ...files import write_bytes
from ...formats.task_merge import merge_task
from ...git import Git, GitError, literal
from ...layout import TASKS, is_code
from ...project import Project
from ...text import listed
from ..overrides import NOBODY
from ..worktree.scratch import checked_out_with_hooks
from ..worktree.work import changed_paths, checkouts, fork_point
from .half_updates import all_or_nothing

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
    return git.text("rev-parse", "--verify", f"{commit}^{{tree}}")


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
    too_old = result.code == 129 or "--write-tree" in result.errors
    raise GitError("a trial merge needs git 2.38 or later" if too_old else result.cause)


def merge_all_of(git: Git, ours: str, theirs: str) -> tuple[str, list[str]]:
    """Like `merge_trees`, but a change of `theirs` that a merge driver drops in silence counts as a conflict."""
    tree, conflicts = merge_trees(git, ours, theirs)
    if not git.succeeds("config", "--get-regexp", r"^merge\..*\.driver$"):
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


def unmerged_paths(git: Git) -> list[str]:
    return list(dict.fromkeys(entry.partition("\t")[2] for entry in git.fields("ls-files", "--unmerged", "-z")))


def merged(git: Git, scratch: Path, ours: str, theirs: str, subject: str, lenders: Iterable[Path] = ()) -> str:
    """Return a commit that holds both, from a real `git merge` at `scratch`, with the user's hooks and signing."""
    if git.is_ancestor(theirs, ours):
        return ours
    if git.is_ancestor(ours, theirs):
        return theirs
    with checked_out_with_hooks(git, scratch, ours, lenders) as aside:
        result = aside.attempt("merge", "--no-ff", "--no-edit", "-m", subject, theirs, timeout=HOOK_SECONDS)
        if result.code:
            settle_task_files(aside, f"git merge failed: {result.cause}")
            aside.run("commit", "--quiet", "-m", subject, timeout=HOOK_SECONDS)
        return aside.text("rev-parse", "HEAD")


def settle_task_files(git: Git, failure: str) -> None:
    """Resolve a failed merge's conflicts in task files key by key. Raise for any other conflict, or if it had none."""
    paths = unmerged_paths(git)
    if not paths:
        raise GitError(failure)
    if conflicts := [path for path in paths if not _settle_task(git, path)]:
        raise MergeConflict(conflicts)


def _settle_task(git: Git, path: str) -> bool:
    if not path.startswith(f"{TASKS}/") or not path.endswith(".md"):
        return False
    sides = [git.attempt("cat-file", "blob", f":{stage}:{path}") for stage in (1, 2, 3)]
    data = None if any(side.code for side in sides) else merge_task(path, *(side.data for side in sides))
    if data is not None:
        write_bytes(git.folder / path, data)
        git.run("add", "--", literal(path))
    return data is not None


def advance(git: Git, branch: str, old: str, new: str) -> None:
    """Move `branch` forward, with its checkout if it has one. Git refuses where that would overwrite an edit."""
    folder = checkouts(git).get(branch)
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
    if folder := checkouts(git).get(branch):
        Git(folder).patiently("reset", "--quiet", "--keep", old)
    else:
        git.run("update-ref", f"refs/heads/{branch}", old, new)


def refuse_if_rebasing(project: Project, branch: str) -> None:
    """A branch that is being rebased counts as not checked out, and aborting the rebase would drop a merge."""
    for pattern in ("rebase-*/head-name", "worktrees/*/rebase-*/head-name"):
        names = (os.fsdecode(path.read_bytes().strip()) for path in project.common.glob(pattern))
        if f"refs/heads/{branch}" in names:
            raise Refused(f"a rebase of {branch} is under way: finish it first")
