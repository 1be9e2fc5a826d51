"""What keeps work from landing unattended. The queue stops at the first of these, and a person is shown them all."""

import os
from collections.abc import Iterator

from ...store.errors import FormatError
from ...store.formats.nodes import one_line
from ...store.formats.schema import parse_settings
from ...store.git import Git
from ...store.layout import METADATA
from ...store.secrets import has_secret_name
from ...store.snapshot import Snapshot, run_of
from ...store.state.locks import LockStore
from ...store.task_work import TaskWork
from ...store.text import count, listed
from ...store.vcs.history.diffs import with_conflict_markers
from ...store.vcs.merging.landing_commits import text_at
from ...store.vcs.merging.merged_work import stashes_on
from ...store.vcs.merging.rewritten_bases import others_commits
from ...store.vcs.merging.side_commits import side_commits
from ...store.vcs.worktree.submodules import unpushed_submodules
from .errors import HeldBack, Hold
from .proposal import Proposal

# These would do harm, so a script must give --yes to land past them. The rest are only the queue's concern.
NEED_A_YES = (Hold.SETTINGS, Hold.CONFLICT_MARKERS, Hold.SECRETS)
_CONFIGS = (f"{METADATA}/project_config.yaml", f"{METADATA}/userconfig.yaml")
_DECIDING_KEYS = ("test_command", "setup_command", "teardown_command", "worktree_dir", "default_profiles")


def untested(task: str) -> HeldBack:
    return HeldBack(
        Hold.NO_TESTS,
        f't{task} is not tested, since the project sets no test_command. Set it to "true" if you want no tests',
    )


def holds_on(snapshot: Snapshot, proposal: Proposal) -> Iterator[HeldBack]:
    task, work, git = proposal.task, proposal.work, snapshot.project.git
    if work and proposal.candidate:
        yield from _in_the_files(snapshot, work)
        # A pull request has been refused for this already. A merge becomes public when the queue pushes the base.
        may_be_pushed = (
            git.has_origin() and LockStore(snapshot.project).branch.last_known().shared and not proposal.push
        )
        if may_be_pushed and (commits := others_commits(git, task.id, work.workspace, [proposal.candidate.onto])):
            theirs = f"{count(len(commits), 'unpushed commit')} of another branch, such as {commits[0][:10]}"
            yield HeldBack(Hold.OTHERS_COMMITS, f"t{task.id} brings along {theirs}")
    yield from (
        HeldBack(Hold.LEFT_OUT, text) for text in (_left_behind(snapshot, work, proposal.links) if work else ())
    )
    if not snapshot.profile.headless and (not task.plan_approved_at or run_of(snapshot, task).awaits_approval):
        what = "has a plan that nobody approved" if task.id in snapshot.plans else "has no approved plan"
        yield HeldBack(Hold.UNAPPROVED_PLAN, f"t{task.id} {what}")
    if work and not work.files:
        what = "only task notes" if work.committed or work.uncommitted else "no file"
        yield HeldBack(Hold.ONLY_NOTES, f"t{task.id} changed {what}")
    if not snapshot.settings.test_command and (proposal.change or not work):
        yield untested(task.id)


def _in_the_files(snapshot: Snapshot, work: TaskWork) -> Iterator[HeldBack]:
    git, task = snapshot.project.git, work.task
    if settings := _changed_settings(snapshot, work):
        yield HeldBack(Hold.SETTINGS, f"t{task} changes how work is tested or landed: {listed(settings, 5)}")
    named = (path for path in work.committed if has_secret_name(path) and git.object_id(f"{work.tree}:{path}"))
    if secrets := [path for path in named if not git.object_id(f"{work.fork}:{path}")]:
        yield HeldBack(Hold.SECRETS, f"t{task} has committed {listed(secrets, 5)}, which looks like a secret")
    if marked := listed(with_conflict_markers(git, work.fork, work.tree), 10):
        yield HeldBack(Hold.CONFLICT_MARKERS, f"t{task} adds conflict markers to {marked}")


def _left_behind(snapshot: Snapshot, work: TaskWork, links: tuple[str, ...]) -> Iterator[str]:
    """Name what may belong to the work, and would not reach the base or other clones with it."""
    workspace, task = work.workspace, f"t{work.task}"
    if workspace.missing:
        yield f"{workspace.missing} is gone. If it was moved, run `git worktree repair` in it first"
    if stashes := stashes_on(snapshot.project.git, workspace.left_branch, workspace.branch):
        yield f"What was stashed on the branch of {task} does not land: {listed(stashes)}"
    for side in side_commits(snapshot.project, workspace, [work.commit, *work.bases]):
        yield f"The worktree of {task} made the commit {side}, which does not land"
    for path in unpushed_submodules(workspace.folder) if workspace.folder and links else ():
        if path in links:
            yield f"The submodule {path} is on a commit that is not pushed, so other clones cannot fetch it"


def _changed_settings(snapshot: Snapshot, work: TaskWork) -> list[str]:
    """Name the settings and profiles that the work changes. Where one of those files is a link, so is its target."""
    root = snapshot.project.root
    profiles = (path.relative_to(root).as_posix() for path in root.glob(f"{METADATA}/profiles/**/*.yaml"))
    targets = {os.path.relpath(os.path.realpath(root / path), root): path for path in (*_CONFIGS, *profiles)}
    found: list[str] = []
    for path in sorted({*work.committed, *dict(work.uncommitted)}):
        name = targets.get(path, path).lower()  # Some disks take one letter case for another.
        if name in _CONFIGS:
            found += _changed_keys(snapshot.project.git, work, path)
        elif name == ".worktreeinclude" or name.startswith(f"{METADATA}/profiles") or METADATA.startswith(f"{name}/"):
            found.append(path)
    return found


def _changed_keys(git: Git, work: TaskWork, path: str) -> list[str]:
    try:
        old, new = (parse_settings(text_at(git, tree, path)) for tree in (work.fork, work.tree))
    except FormatError:
        return [path]
    return [key for key in _DECIDING_KEYS if one_line(old.get(key)) != one_line(new.get(key))]
