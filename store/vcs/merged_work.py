"""Telling whether a branch already holds some work, however it got there: merged, squashed or rebased."""

import os
import re
from collections.abc import Collection

from ..formats.layout import is_code
from .git import Git, literal
from .merges import merge_trees, tree_of
from .work import BRANCH_PREFIX, changed_paths, fork_point, task_of_branch

_MOST_COMMITS_TRIED = 200


def _commits_touching(git: Git, span: str, paths: Collection[str], *options: str) -> list[str]:
    # The paths go through standard input, since there may be more than a command line holds.
    names = "".join(f"{literal(path)}\n" for path in paths if "\n" not in path)
    return git.run("rev-list", "--reverse", *options, "--stdin", data=os.fsencode(f"{span}\n--\n{names}")).text.split()


def _adds_nothing(git: Git, commit: str, work: str) -> bool:
    tree, conflicts = merge_trees(git, commit, work)
    return not conflicts and tree == tree_of(git, commit)


def holds_work(git: Git, base: str, work: str) -> bool:
    """Say whether the commit `base` has every change of the commit `work`, or had it and then built on it."""
    fork = fork_point(git, work, base)
    if not fork or fork == work:
        return bool(fork)
    if _adds_nothing(git, base, work):
        return True
    paths = changed_paths(git, fork, work)
    if set(paths).isdisjoint(changed_paths(git, fork, base)):
        return False
    # A squashed commit has no link to the branch, so look for the moment at which the base had it all.
    candidates = _commits_touching(git, f"{fork}..{base}", paths)[:_MOST_COMMITS_TRIED]
    carrier = next((commit for commit in candidates if _adds_nothing(git, commit, work)), None)
    return carrier is not None and not _commits_touching(git, f"{carrier}..{base}", paths, "--grep=^Revert ")


def was_undone(git: Git, start: str, work: str, base: str) -> bool:
    """Say whether the code that changed from `start` to `work` is all back as it was at `start` in `base`."""
    paths = set(filter(is_code, changed_paths(git, start, work)))
    return bool(paths) and paths.isdisjoint(changed_paths(git, start, base))


def other_branches_of(git: Git, task: str, held_by: Collection[str]) -> list[str]:
    """Return the local branches with work on the task that none of the commits `held_by` holds.

    Such a branch was renamed from the task's own, or has a commit whose subject names the task.
    """
    renames = git.text(
        "log", "--walk-reflogs", "--branches", f"--grep-reflog=renamed refs/heads/{BRANCH_PREFIX}", "--format=%gD %gs"
    )
    found = {
        name.removeprefix("refs/heads/")
        for name, old in re.findall(r"^(\S+)@\{.*renamed refs/heads/(\S+)", renames, re.M)
        if task_of_branch(old) == task
    }
    tagged = git.text(
        "log", "--branches", "--not", *held_by, "--fixed-strings", f"--grep=(t{task})", "--format=%S", "--"
    )
    tips = {name: git.commit_id(f"refs/heads/{name}") for name in sorted({*found, *tagged.split()})}
    return [name for name, tip in tips.items() if tip and not any(holds_work(git, each, tip) for each in held_by)]
