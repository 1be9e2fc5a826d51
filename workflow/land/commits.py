"""Turning a task's frozen work into the commits that land, by merging, squashing or rebasing."""

import contextlib
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass

from ...store.errors import Refused
from ...store.formats.profiles import LandingMethod
from ...store.formats.task import Task, title_in_name
from ...store.snapshot import Snapshot
from ...store.task_work import WorkReader
from ...store.text import listed
from ...store.vcs.history.diffs import tree_of_code
from ...store.vcs.merging import merges
from ...store.vcs.merging.landing_commits import CommitMaker, has_merges, own_commits, own_subjects
from ...store.vcs.merging.merges import MergeConflict
from ...store.vcs.worktree.scratch import scratch_place
from ...store.vcs.worktree.work import changed_paths, find_workspaces, fork_points
from ..context import Context


@dataclass(frozen=True, slots=True)
class LandingCommits:
    """Makes the commits for one task. `tip` is its last real commit, and `work` may add uncommitted files to it."""

    maker: CommitMaker
    context: Context
    task: Task
    tip: str
    work: str
    lost: tuple[str, ...] = ()  # The commits that it got from a base which has since been rewritten.

    def _subject(self, verb: str = "") -> str:
        # The file's name, unlike a typed title, cannot hold another task's number in brackets.
        return self.context.subject(f"{verb} {title_in_name(self.task.path)} (t{self.task.id})".strip())

    def _squash_message(self, bases: list[str]) -> str:
        subjects = own_subjects(self.maker.git, self.tip, [*bases, *self.lost])
        return "\n".join([self._subject(), "", *(f"* {text}" for text in subjects)]).strip()

    def _whole(self) -> str:
        """Return a real commit that holds all the work."""
        if self.work == self.tip:
            return self.tip
        return self.maker.commit_tree(self.tip, merges.tree_of(self.maker.git, self.work), self._subject("Finish"))

    def onto_base(self, method: LandingMethod, base: str, tested: str) -> str:
        """Return the commit that the base moves to. It has exactly the code of `tested`."""
        if method is LandingMethod.MERGE:
            made = self.maker.merge(base, self._whole(), self._subject("Merge"))
        else:
            made = self._rebased(base, tested) if method is LandingMethod.REBASE else ""
            made = made or self.maker.squash(base, self.work, self._squash_message([base]))
        git = self.maker.git
        if paths := changed_paths(git, tree_of_code(git, tested), tree_of_code(git, made)):
            raise Refused(
                f"a hook or a merge setting changed {listed(paths)} while the landing was committed, so nothing was "
                "landed: make that change in the task's worktree, and land again"
            )
        return made

    def _rebased(self, base: str, tested: str) -> str:
        """Return nothing where the commits do not give the same code one by one, as after a resolved conflict."""
        git, whole = self.maker.git, self._whole()
        if git.is_ancestor(base, whole) and not has_merges(git, whole, [base]):
            return whole
        with contextlib.suppress(MergeConflict):
            if commits := own_commits(git, f"{base}...{whole}", [], "--no-merges", "--right-only", "--cherry-pick"):
                made = self.maker.replay(base, commits)
                return made if tree_of_code(git, made) == tree_of_code(git, tested) else ""
        return ""

    def for_review(self, theirs: str, bases: list[str]) -> str:
        """Return a commit on top of the remote's base, `theirs`, that adds only what none of the `bases` has."""
        git, whole, bases = self.maker.git, self._whole(), [theirs, *bases]
        commits = own_commits(git, whole, bases)
        if git.is_ancestor(theirs, whole) and commits == own_commits(git, whole, [theirs]):
            return whole
        if not has_merges(git, whole, bases):
            with contextlib.suppress(MergeConflict):
                return self.maker.replay(theirs, commits)
        # A merge may hold the resolution of a conflict, which only the work as one commit carries over.
        tree, conflicts = merges.apply_changes(git, merges.joined(git, fork_points(git, whole, *bases)), whole, theirs)
        if conflicts:
            raise MergeConflict(conflicts)
        return self.maker.commit_tree(theirs, tree, self._squash_message(bases))


@contextmanager
def landing_commits(context: Context, snapshot: Snapshot, task: Task, tip: str, work: str) -> Generator[LandingCommits]:
    workspace = find_workspaces(context.project).get(task.id)
    lenders = [workspace.folder] if workspace and workspace.folder else []
    lost = tuple(fork for _, fork in WorkReader(snapshot).listed(task.id, workspace).lost_forks) if workspace else ()
    with scratch_place(context.project, snapshot.settings.worktree_dir) as place:
        yield LandingCommits(CommitMaker(context.project.git, place, lenders), context, task, tip, work, lost)
