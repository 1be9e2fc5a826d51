"""The commits that a landing adds. They are made in a scratch worktree, with the user's hooks and signing."""

import shutil
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from ...errors import Refused
from ...files import decode
from ...git import Git
from ...text import listed
from ..commits import commit_only
from ..worktree.scratch import checked_out_with_hooks
from ..worktree.work import changed_paths
from .merges import HOOK_SECONDS, MergeConflict, merged, settle_task_files, tree_of, unmerged_paths


def own_commits(git: Git, tip: str, bases: Collection[str], *options: str) -> list[str]:
    """Return the commits of `tip` that none of the `bases` has, oldest first."""
    return git.text("rev-list", "--reverse", "--topo-order", *options, tip, "--not", *bases, "--").split()


def has_merges(git: Git, tip: str, bases: Collection[str]) -> bool:
    return bool(own_commits(git, tip, bases, "--merges"))


def own_subjects(git: Git, tip: str, bases: Collection[str]) -> list[str]:
    return git.fields("log", "-z", "--reverse", "--no-merges", "--format=%s", tip, "--not", *bases, "--")


def text_at(git: Git, commit: str, path: str) -> str:
    """Return a file's text in a commit, or nothing if the commit lacks it."""
    return decode(git.attempt("cat-file", "blob", f"{commit}:{path}").data)[0]


@dataclass(frozen=True, slots=True)
class CommitMaker:
    """Each method returns a new commit, and moves no branch."""

    git: Git
    scratch: Path
    lenders: Sequence[Path] = ()  # The checkouts whose ignored files the hooks may need, besides the main one.

    def _at(self, commit: str) -> AbstractContextManager[Git]:
        return checked_out_with_hooks(self.git, self.scratch, commit, self.lenders)

    def commit_tree(self, parent: str, tree: str, message: str) -> str:
        """Commit exactly `tree` on top of `parent`. It is refused if a hook rejects or rewrites it."""
        with self._at(parent) as aside:
            aside.run("read-tree", "-u", "--reset", "--no-recurse-submodules", tree, timeout=HOOK_SECONDS)
            commit = _commit(aside, message)
        if rewritten := changed_paths(self.git, tree, tree_of(self.git, commit)):
            raise Refused(f"a commit hook rewrote {listed(rewritten)}: commit the work in its worktree, then land it")
        return commit

    def merge(self, base: str, tip: str, subject: str) -> str:
        return merged(self.git, self.scratch, base, tip, subject, self.lenders)

    def squash(self, base: str, tip: str, message: str) -> str:
        with self._at(base) as aside:
            result = aside.attempt("merge", "--squash", "--ff", "--no-verify-signatures", tip, timeout=HOOK_SECONDS)
            if result.code:
                settle_task_files(aside, f"git merge failed: {result.cause}")
            return _commit(aside, message)

    def replay(self, base: str, commits: Sequence[str]) -> str:
        """Apply these commits on top of `base`, with their authors and messages."""
        with self._at(base) as aside:
            options = ("--ff", "--allow-empty-message", "--keep-redundant-commits", "--cleanup=verbatim")
            result = aside.attempt("cherry-pick", *options, *commits, timeout=HOOK_SECONDS)
            if result.code:
                paths = unmerged_paths(aside)
                raise MergeConflict(paths) if paths else Refused(f"git cherry-pick failed: {result.cause}")
            return aside.text("rev-parse", "HEAD")

    def copy_files(self, base: str, paths: Collection[str], subject: str) -> str:
        """Commit these files on top of `base` as the main checkout has them now. An absent one is deleted."""
        with self._at(base) as aside:
            for path in paths:
                source, target = self.git.folder / path, self.scratch / path
                target.unlink(missing_ok=True)
                if source.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(source, target)
            commit_only(aside, paths, subject)
            return aside.text("rev-parse", "HEAD")


def _commit(git: Git, message: str) -> str:
    git.run("commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "-m", message, timeout=HOOK_SECONDS)
    return git.text("rev-parse", "HEAD")
