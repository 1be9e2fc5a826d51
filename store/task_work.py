"""The one answer to "what is this task's work?": what its worktree really holds, against its recorded base."""

import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from .git import Git, GitError, one_step
from .layout import DATA_WORKTREE, WORKTREES, is_code
from .snapshot import Snapshot, base_branch
from .vcs.merging.merges import joined, private_commit, tree_of
from .vcs.merging.publishing import route_for
from .vcs.merging.rewritten_bases import BaseHistory, lost_forks, read_base_history
from .vcs.worktree.work import Workspace, changed_paths, existing_commits, find_workspaces, fork_point, fork_points
from .vcs.worktree.working_tree import Checkout, LeftOut

_OUTPUT_BRANCH = re.compile(r"^Output branch:[ \t]*[`\"']?([^\s`\"']+)", re.M | re.I)
_TRUNKS = ("main", "master")
_CHECKOUTS = (f"{WORKTREES}/", f"{DATA_WORKTREE}/")


@dataclass(frozen=True, slots=True)
class TaskWork:
    """A task's work at one moment. What is shown, tested, landed and saved is one such value."""

    task: str
    workspace: Workspace
    fork: str  # The commit that the work is compared with.
    committed: tuple[str, ...] = ()
    uncommitted: tuple[tuple[str, str], ...] = ()  # Each path with `staged`, `unstaged` or `untracked`.
    bases: tuple[str, ...] = ()  # The commits whose history is no part of the work.
    # Each ref of the base that was rewritten under the task, with the last commit that the task got from it.
    lost_forks: tuple[tuple[str, str], ...] = ()
    parted: bool = False  # The branch that the worktree left has commits that neither it nor the base holds.
    unmerged: tuple[str, ...] = ()  # The files whose conflicts are not resolved.
    submodules: tuple[str, ...] = ()  # Those that are filled.
    # The rest is empty in work that was only listed.
    tree: str = ""  # It stays the same for exactly as long as the files do.
    commit: str = ""  # The workspace's tip, or a private commit on top of it that holds the uncommitted files.
    left_out: tuple[LeftOut, ...] = ()
    ignored: tuple[str, ...] = ()
    read_at: float = field(default_factory=time.time, compare=False)  # No file was read before this.

    @property
    def files(self) -> dict[str, str]:
        """The changed files that are not task data, each with how it was seen."""
        changes = {**dict.fromkeys(self.committed, "committed"), **dict(self.uncommitted)}
        return {path: how for path, how in changes.items() if is_code(path) and not f"{path}/".startswith(_CHECKOUTS)}

    @property
    def has_uncommitted(self) -> bool:
        """Whether `commit` holds more than the workspace's tip."""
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

    def __init__(self, snapshot: Snapshot, known: TaskWork | None = None) -> None:
        self._snapshot, self._known = snapshot, known
        self._git = snapshot.project.git
        self._commits: dict[tuple[str, ...], list[str]] = {}
        self._histories: dict[str, BaseHistory] = {}

    def _refs(self, branches: Iterable[str]) -> tuple[str, ...]:
        refs: list[str] = []
        for name in sorted(filter(None, branches)):
            remotes = dict.fromkeys(filter(None, [self._git.remote(), route_for(self._git, name).upstream]))
            refs += [f"refs/heads/{name}", *(f"refs/remotes/{remote}/{name}" for remote in remotes)]
        return tuple(refs)

    def _tips(self, refs: tuple[str, ...]) -> list[str]:
        if refs not in self._commits:
            self._commits[refs] = existing_commits(self._git, refs)
        return self._commits[refs]

    def _bases(self, task: str, workspace: Workspace) -> tuple[list[str], list[tuple[str, str]]]:
        """Return the tips of the task's base, here and on the remote, and the forks that those refs have lost."""
        snapshot, run = self._snapshot, self._snapshot.runs.get(task)
        base, start = (
            _recorded_base(snapshot, task, workspace) or snapshot.profile.base_branch,
            run.start if run else "",
        )
        refs = self._refs({base, _output_branch(snapshot, task)} if base else ())
        if workspace.tip in (tips := self._tips(refs)) and not workspace.left_tip:
            return tips, []  # It has no commit at all, so it has none that the base has lost.
        if tips:
            for ref in set(refs) - self._histories.keys():
                self._histories[ref] = read_base_history(self._git, ref)
            lost = {ref: lost_forks(self._git, self._histories[ref], workspace, start) for ref in refs}
            return tips, [(ref, fork) for ref in refs for fork in lost[ref]]
        # With no base on record, or one that is gone, the branch was cut from the checkout or from the trunk.
        trunks = self._tips(self._refs({snapshot.branch, *_TRUNKS} - {workspace.branch, workspace.left_branch}))
        found = [*trunks, *existing_commits(self._git, [start] if start else [])]
        return found or existing_commits(self._git, ["HEAD"]), []

    def _commits_of(self, task: str, workspace: Workspace, env: Mapping[str, str] | None = None) -> TaskWork:
        git, (tips, lost) = self._git, self._bases(task, workspace)
        bases = tuple(dict.fromkeys([*tips, *(fork for _, fork in lost)]))
        # There are several forks if the branch has merged several bases, such as a local one and the remote's.
        forks = fork_points(git, workspace.tip, *bases)
        if not forks:
            raise GitError(f"the branch {workspace.branch} shares no history with the code")
        committed = set[str].intersection(*({*changed_paths(git, fork, workspace.tip)} for fork in forks))
        left = workspace.left_tip
        if left_fork := fork_point(git, left, workspace.tip, *bases) if left else "":
            committed.update(changed_paths(git, left_fork, left))
        fork = forks[0] if env is None else joined(git, forks, env)
        return TaskWork(task, workspace, fork, tuple(sorted(committed)), (), bases, tuple(lost), left_fork != left)

    @one_step()
    def listed(self, task: str, workspace: Workspace) -> TaskWork:
        """Return the work with only its paths. No file is stored, so this is cheap enough to poll."""
        if self._known and (self._known.task, self._known.workspace) == (task, workspace):
            return self._known
        work = self._commits_of(task, workspace)
        return _with_paths(work, Checkout(workspace.folder)) if workspace.folder else work

    @one_step()
    def stored(self, task: str, workspace: Workspace, env: Mapping[str, str] | None = None) -> TaskWork:
        """Return the work as an exact tree. Equal work gives an equal commit."""
        return _with_files(self._git, self._commits_of(task, workspace, env or {}), env)


def _with_paths(work: TaskWork, checkout: Checkout) -> TaskWork:
    unmerged, submodules = tuple(checkout.unmerged), tuple(checkout.submodules)
    return replace(work, uncommitted=checkout.uncommitted, unmerged=unmerged, submodules=submodules)


def _with_files(git: Git, work: TaskWork, env: Mapping[str, str] | None = None) -> TaskWork:
    """Add what the worktree holds now to the work's commits."""
    tip, folder = work.workspace.tip, work.workspace.folder
    tree = committed = tree_of(git, tip)
    left_out: tuple[LeftOut, ...] = ()
    if folder:
        checkout = Checkout(folder, env)
        work = replace(_with_paths(work, checkout), ignored=tuple(checkout.ignored))
        tree, left_out = checkout.write_tree() if work.uncommitted else (tree, ())
    commit = tip if tree == committed else private_commit(git, tree, [tip], env)
    return replace(work, tree=tree, commit=commit, left_out=left_out)


@one_step()
def read_work(snapshot: Snapshot, task: str, env: Mapping[str, str] | None = None) -> TaskWork | None:
    """Return the task's work as an exact tree, or None if it has no branch."""
    workspace = find_workspaces(snapshot.project).get(task)
    return WorkReader(snapshot).stored(task, workspace, env) if workspace else None


def if_unchanged(snapshot: Snapshot, work: TaskWork) -> TaskWork | None:
    """Return the work with the ignored files that it has now, or None if anything else about it has changed."""
    work = replace(work, read_at=time.time())
    if find_workspaces(snapshot.project).get(work.task) != work.workspace:
        return None
    now = _with_files(snapshot.project.git, work)
    return now if (now.commit, now.left_out) == (work.commit, work.left_out) else None
