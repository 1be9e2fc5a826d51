"""Telling whether a branch already holds some work, however it got there: merged, squashed or rebased."""

import os
import re
from collections.abc import Collection

from ...git import Git, literal
from ...layout import is_code
from ..worktree.work import BRANCH_PREFIX, changed_paths, fork_point, task_of_branch
from .merges import apply_changes, merge_all_of, tree_of

_MOST_COMMITS_TRIED = 200
_SAYS_REVERT = ("--basic-regexp", "--grep=^[Rr]evert[ :(!]", "--grep=^This reverts commit")
_RENAME = re.compile(r"^(?:refs/heads/)?(\S+)@\{.*renamed refs/heads/(\S+)", re.M)


def _commits_touching(git: Git, span: str, paths: Collection[str], *options: str) -> list[str]:
    # The paths go through standard input, since there may be more than a command line holds.
    names = "".join(f"{literal(path)}\n" for path in paths if "\n" not in path)
    return git.run("rev-list", "--reverse", *options, "--stdin", data=os.fsencode(f"{span}\n--\n{names}")).text.split()


def holds_work(git: Git, base: str, work: str, since: str = "") -> bool:
    """Say whether the commit `base` has every change of the commit `work`, or had it and then built on it.

    With `since`, only the changes after that commit count, as for work that was moved onto another branch.
    """
    fork = fork_point(git, work, base)
    if not fork or fork == work:
        return bool(fork)
    start = fork if since in ("", work) else since

    def adds_nothing(commit: str) -> bool:
        tree, conflicts = merge_all_of(git, commit, work) if start == fork else apply_changes(git, start, work, commit)
        return not conflicts and tree == tree_of(git, commit)

    paths = changed_paths(git, start, work)
    if paths and set(paths).isdisjoint(changed_paths(git, start, base)):
        return False
    if adds_nothing(base):
        return True
    # A squashed commit has no link to the branch, so look for the moment at which the base had it all.
    carrier = next(filter(adds_nothing, _commits_touching(git, f"{fork}..{base}", paths)[:_MOST_COMMITS_TRIED]), None)
    return carrier is not None and not _was_reverted(git, start, work, carrier, base)


def _was_reverted(git: Git, start: str, work: str, carrier: str, base: str) -> bool:
    """Say whether `base` gave up code from `start` to `work` after the commit `carrier` had it all.

    Where the code was reverted it applies again, and where it was built on it conflicts.
    """
    paths = set(filter(is_code, changed_paths(git, start, work)))
    if not paths:
        return False
    later = _commits_touching(git, f"{carrier}..{base}", paths, "--ancestry-path", "--topo-order")
    for commit in reversed(later[:_MOST_COMMITS_TRIED]):
        tree, conflicts = apply_changes(git, start, work, commit)
        if any(map(is_code, conflicts)):
            continue
        lacking = set(filter(is_code, changed_paths(git, commit, tree)))
        if not lacking:
            carrier = commit
            break
        # Either all of the work is gone, or this commit does nothing but take some of it out.
        if lacking >= paths or not any(map(is_code, changed_paths(git, f"{commit}^", tree))):
            return True
    # A revert whose conflicts were resolved by hand is known only by its message.
    return bool(_commits_touching(git, f"{carrier}..{base}", paths, *_SAYS_REVERT))


def was_undone(git: Git, start: str, work: str, base: str) -> bool:
    """Say whether `base`, which has merged the commit `work`, has since given up its changes to code after `start`."""
    paths = set(filter(is_code, changed_paths(git, start, work)))
    if paths and paths.isdisjoint(changed_paths(git, start, base)):
        return True
    return git.is_ancestor(work, base) and _was_reverted(git, start, work, work, base)


def other_branches_of(git: Git, task: str, held_by: Collection[str]) -> list[str]:
    """Return the local branches with work on the task that none of the commits `held_by` holds.

    Such a branch was renamed from the task's own, or has a commit whose subject names the task.
    """
    pattern = f"--grep-reflog=renamed refs/heads/{BRANCH_PREFIX}"
    reflog = git.text("log", "--walk-reflogs", "--branches", pattern, "--format=%gD %gs")
    renamed = {name for name, old in _RENAME.findall(reflog) if task_of_branch(old) == task}
    commits = git.fields("log", "-z", "--branches", "--not", *held_by, "--format=%S %s", "--")
    tagged = {name for name, _, subject in (row.partition(" ") for row in commits) if f"(t{task})" in subject}
    tips = {name: git.commit_id(f"refs/heads/{name}") for name in sorted(renamed | tagged) if not task_of_branch(name)}
    # The branches of locks and of task data share no history with the code.
    code = {name: tip for name, tip in tips.items() if tip and fork_point(git, tip, *held_by)}
    return [name for name, tip in code.items() if not any(holds_work(git, each, tip) for each in held_by)]


def stashes_on(git: Git, *branches: str) -> list[str]:
    """Return the stashes that were made on these branches. All worktrees share them, so they outlive each one."""
    if git.commit_id("refs/stash") is None:
        return []
    made_on = tuple(f"{start} {branch}:" for start in ("WIP on", "On") for branch in branches)
    rows = (row.partition(" ") for row in git.text("stash", "list", "--format=%gd %gs").split("\n"))
    return [name for name, _, subject in rows if subject.startswith(made_on)]
