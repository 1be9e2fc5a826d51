"""The one answer to "what is this task's work?": what its worktree really holds, against its recorded base."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from .snapshot import Snapshot, base_branch
from .vcs.merging.merges import freeze, joined
from .vcs.merging.rewritten_bases import BaseHistory, lost_forks, read_base_history
from .vcs.worktree.work import Work, Workspace, existing_commits, find_workspaces, work_against
from .vcs.worktree.working_tree import LeftOut

_OUTPUT_BRANCH = re.compile(r"^Output branch:[ \t]*[`\"']?([^\s`\"']+)", re.M | re.I)
_TRUNKS = ("main", "master")


@dataclass(frozen=True, slots=True)
class FrozenWork:
    """A task's work at one moment, stored in git, so that what is shown, tested and landed is one and the same."""

    task: str
    workspace: Workspace
    work: Work
    tree: str
    commit: str  # The workspace's tip, or a private commit on top of it that holds the uncommitted files.
    left_out: tuple[LeftOut, ...] = ()
    bases: tuple[str, ...] = ()

    @property
    def has_uncommitted(self) -> bool:
        return self.commit != self.workspace.tip


def _recorded_base(snapshot: Snapshot, task: str, workspace: Workspace | None) -> str:
    """The worktree's mark stands in for a run record that was deleted."""
    run = snapshot.runs.get(task)
    return (run.base if run else "") or (workspace.base if workspace else "")


def _output_branch(snapshot: Snapshot, task: str) -> str:
    plan = snapshot.plan(task)
    # A plan without a header of its own has these lines above its first section.
    header = plan.text.removesuffix(plan.body) or plan.text.partition("\n## ")[0] if plan else ""
    named = _OUTPUT_BRANCH.search(header)
    return named[1] if named else snapshot.profile.output_branch


def landing_branch(snapshot: Snapshot, task: str, workspace: Workspace | None = None) -> str:
    """Return the branch that the task lands on: its plan's or the profile's output branch, or else its base."""
    return _output_branch(snapshot, task) or _recorded_base(snapshot, task, workspace) or base_branch(snapshot, task)


class WorkReader:
    """Reads the work of tasks at one moment, and asks git only once where each base is."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._git = snapshot.project.git
        self._commits: dict[frozenset[str], list[str]] = {}
        self._histories: dict[str, BaseHistory] = {}

    @cached_property
    def _places(self) -> tuple[str, str]:
        return "refs/heads", f"refs/remotes/{self._git.remote()}"

    def _tips(self, branches: set[str]) -> list[str]:
        names = frozenset(branches - {""})
        if names not in self._commits:
            refs = [f"{place}/{name}" for name in sorted(names) for place in self._places]
            self._commits[names] = existing_commits(self._git, refs)
        return self._commits[names]

    def _branches(self, task: str, workspace: Workspace) -> set[str]:
        base = _recorded_base(self._snapshot, task, workspace) or self._snapshot.profile.base_branch
        return {base, _output_branch(self._snapshot, task)} - {""} if base else set()

    def lost_forks(self, task: str, workspace: Workspace) -> list[tuple[str, str]]:
        """Return each ref of the base that was rewritten under the task, with the last commit that came from it."""
        refs = [f"{place}/{name}" for name in sorted(self._branches(task, workspace)) for place in self._places]
        for ref in set(refs) - self._histories.keys():
            self._histories[ref] = read_base_history(self._git, ref)
        run = self._snapshot.runs.get(task)
        start = run.start if run else ""
        return [(ref, fork) for ref in refs for fork in lost_forks(self._git, self._histories[ref], workspace, start)]

    def bases(self, task: str, workspace: Workspace) -> list[str]:
        """Return the commits whose history is no part of the task's work: its base's, here and on the remote.

        If the base was rewritten, the commits that the task got from it before that are among them.
        """
        snapshot = self._snapshot
        if tips := self._tips(self._branches(task, workspace)):
            return [*tips, *dict.fromkeys(fork for _, fork in self.lost_forks(task, workspace))]
        # With no base on record, or one that is gone, the branch was cut from the checkout or from the trunk.
        run = snapshot.runs.get(task)
        trunks = self._tips({snapshot.branch, *_TRUNKS} - {workspace.branch, workspace.left_branch})
        start = existing_commits(self._git, [run.start] if run and run.start else [])
        return [*trunks, *start] or existing_commits(self._git, ["HEAD"])

    def work_of(self, task: str, workspace: Workspace) -> Work:
        """Return the paths that the task has changed. No file is stored, so this is cheap enough to poll."""
        return work_against(self._git, workspace, self.bases(task, workspace))


def work_of(snapshot: Snapshot, task: str, workspace: Workspace) -> Work:
    return WorkReader(snapshot).work_of(task, workspace)


def freeze_work(snapshot: Snapshot, task: str, env: Mapping[str, str] | None = None) -> FrozenWork | None:
    """Return the task's work as an exact tree, or None if it has no branch. Equal work gives an equal commit."""
    workspace = find_workspaces(snapshot.project).get(task)
    if workspace is None:
        return None
    bases = WorkReader(snapshot).bases(task, workspace)
    work = work_against(snapshot.project.git, workspace, bases)
    work = replace(work, fork=joined(snapshot.project.git, [work.fork, *work.other_forks], env))
    frozen = freeze(snapshot.project.git, workspace, env)
    return FrozenWork(task, workspace, work, frozen.tree, frozen.commit, frozen.left_out, tuple(bases))
