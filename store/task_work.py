"""The one answer to "what is this task's work?": what its worktree really holds, against its recorded base."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from .snapshot import Snapshot, base_branch
from .vcs.merges import freeze
from .vcs.work import Work, Workspace, existing_commits, find_workspaces, work_against
from .vcs.working_tree import LeftOut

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


def base_refs(snapshot: Snapshot, task: str, workspace: Workspace) -> list[str]:
    """Return the refs whose commits are no part of the task's work. Some of them may not exist."""
    base = _recorded_base(snapshot, task, workspace) or snapshot.profile.base_branch
    return _refs(snapshot, {base, _output_branch(snapshot, task)}) if base else _guessed_refs(snapshot, task, workspace)


def _refs(snapshot: Snapshot, branches: set[str]) -> list[str]:
    places = ("heads", f"remotes/{snapshot.project.git.remote()}")
    return [f"refs/{place}/{name}" for name in sorted(branches - {""}) for place in places]


def _guessed_refs(snapshot: Snapshot, task: str, workspace: Workspace) -> list[str]:
    """With no base on record, the branch was cut from the checkout or from the trunk."""
    run = snapshot.runs.get(task)
    branches = {snapshot.branch, *_TRUNKS} - {workspace.branch, workspace.left_branch}
    return [*_refs(snapshot, branches), *([run.start] if run and run.start else [])]


def work_of(snapshot: Snapshot, task: str, workspace: Workspace) -> Work:
    """Return the paths that the task has changed. No file is stored, so this is cheap enough to poll."""
    git = snapshot.project.git
    bases = (
        existing_commits(git, base_refs(snapshot, task, workspace))
        or existing_commits(git, _guessed_refs(snapshot, task, workspace))
        or existing_commits(git, ["HEAD"])
    )
    return work_against(git, workspace, bases)


def freeze_work(snapshot: Snapshot, task: str, env: Mapping[str, str] | None = None) -> FrozenWork | None:
    """Return the task's work as an exact tree, or None if it has no branch. Equal work gives an equal commit."""
    workspace = find_workspaces(snapshot.project).get(task)
    if workspace is None:
        return None
    work = work_of(snapshot, task, workspace)
    frozen = freeze(snapshot.project.git, workspace, env)
    return FrozenWork(task, workspace, work, frozen.tree, frozen.commit, frozen.left_out)
