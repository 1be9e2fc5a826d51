"""Commits that reach a branch. They are made in the trial checkout, with the user's hooks and signing."""

import shutil
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from ...errors import Refused
from ...files import decode, write_bytes
from ...formats.task_merge import merge_task
from ...git import Git, GitError, literal
from ...layout import TASKS
from ...project import Project
from ...text import listed
from ..commits import commit_only
from ..worktree.trial_checkout import for_commits
from ..worktree.work import changed_paths, fork_points
from .merges import HOOK_SECONDS, MergeConflict, tree_of


def own_commits(git: Git, tip: str, bases: Collection[str], *options: str) -> list[str]:
    """Return the commits of `tip` that none of the `bases` has, oldest first."""
    return git.text("rev-list", "--reverse", "--topo-order", *options, tip, "--not", *bases, "--").split()


def has_merges(git: Git, tip: str, bases: Collection[str]) -> bool:
    return bool(own_commits(git, tip, bases, "--merges"))


def subjects_and_trailers(git: Git, tip: str, bases: Collection[str]) -> tuple[list[str], list[str]]:
    """Return the subjects of those commits but for merges, and each trailer of any of them once."""
    rows = git.fields("log", "-z", "--reverse", "--format=%P%n%s%n%(trailers:only,unfold)", tip, "--not", *bases, "--")
    commits = [row.split("\n") for row in rows]
    subjects = [subject for parents, subject, *_ in commits if " " not in parents]
    return subjects, list(dict.fromkeys(trailer for commit in commits for trailer in commit[2:] if trailer))


def text_at(git: Git, commit: str, path: str) -> str:
    """Return a file's text in a commit, or nothing if the commit lacks it."""
    (found,) = git.objects([f"{commit}:{path}"], contents=True)
    return decode(found.data)[0] if found and found.kind == "blob" else ""


@dataclass(frozen=True, slots=True)
class CommitMaker:
    """Each method returns a new commit, and moves no branch."""

    project: Project
    lenders: Sequence[Path] = ()  # The checkouts whose ignored files the hooks may need, besides the main one.

    def _at(self, commit: str) -> AbstractContextManager[Git]:
        return for_commits(self.project, commit, self.lenders)

    def commit_tree(self, parent: str, tree: str, message: str) -> str:
        """Commit exactly `tree` on top of `parent`. It is refused if a hook rejects or rewrites it."""
        with self._at(parent) as aside:
            aside.run("read-tree", "-u", "--reset", "--no-recurse-submodules", tree, timeout=HOOK_SECONDS)
            commit = _commit(aside, message)
        if rewritten := changed_paths(self.project.git, tree, tree_of(self.project.git, commit)):
            raise Refused(f"a commit hook rewrote {listed(rewritten)}: commit the work in its worktree, then land it")
        return commit

    def merge(self, ours: str, theirs: str, subject: str) -> str:
        """Return a commit that holds both. If one already holds the other, it is that one."""
        if (forks := fork_points(self.project.git, ours, theirs)) in ([ours], [theirs]):
            return theirs if forks == [ours] else ours
        with self._at(ours) as aside:
            result = aside.attempt("merge", "--no-ff", "--no-edit", "-m", subject, theirs, timeout=HOOK_SECONDS)
            if not result.code:
                return _head(aside)
            _settle_task_files(aside, f"git merge failed: {result.cause}")
            return _commit(aside, subject)

    def squash(self, base: str, tip: str, message: str) -> str:
        with self._at(base) as aside:
            result = aside.attempt("merge", "--squash", "--ff", "--no-verify-signatures", tip, timeout=HOOK_SECONDS)
            if result.code:
                _settle_task_files(aside, f"git merge failed: {result.cause}")
            return _commit(aside, message)

    def replay(self, base: str, commits: Sequence[str]) -> str:
        """Apply these commits on top of `base`, with their authors and messages."""
        with self._at(base) as aside:
            options = ("--ff", "--allow-empty-message", "--keep-redundant-commits", "--cleanup=verbatim")
            result = aside.attempt("cherry-pick", *options, *commits, timeout=HOOK_SECONDS)
            if result.code:
                paths = _unmerged_paths(aside)
                raise MergeConflict(paths) if paths else Refused(f"git cherry-pick failed: {result.cause}")
            return _head(aside)

    def copy_files(self, base: str, paths: Collection[str], subject: str) -> str:
        """Commit these files on top of `base` as the main checkout has them now. An absent one is deleted."""
        with self._at(base) as aside:
            for path in paths:
                source, target = self.project.root / path, aside.folder / path
                target.unlink(missing_ok=True)
                if source.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(source, target)
            commit_only(aside, paths, subject)
            return _head(aside)


def _head(git: Git) -> str:
    return git.text("rev-parse", "HEAD")


def _commit(git: Git, message: str) -> str:
    git.run("commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "-m", message, timeout=HOOK_SECONDS)
    return _head(git)


def _unmerged_paths(git: Git) -> list[str]:
    return list(dict.fromkeys(entry.partition("\t")[2] for entry in git.fields("ls-files", "--unmerged", "-z")))


def _settle_task_files(git: Git, failure: str) -> None:
    """Resolve a failed merge's conflicts in task files key by key. Raise for any other conflict, or if it had none."""
    paths = _unmerged_paths(git)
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
