"""Removing a task's worktree. Work that the base lacks is never removed unasked, and a copy is always saved first."""

from pathlib import Path

from ...store.errors import Refused, explain
from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.styled_text import Tone
from ...store.task_work import TaskWork, landing_branch, read_work
from ...store.text import listed
from ...store.vcs.merging import saved_work
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.merging.saved_work import SavedWork, SaveReason
from ...store.vcs.merging.side_commits import side_commits
from ...store.vcs.worktree import submodules, worktrees
from ...store.vcs.worktree.ignored_files import fits_within, is_reproducible
from ...store.vcs.worktree.nested_repositories import declared_submodules, repositories_with_work
from ..asking import Asker
from .worktrees import ignored_files, is_empty

_MOST_IGNORED_KEPT = 10_000_000  # A larger ignored entry is taken for a build's output.


def tidy(snapshot: Snapshot, asker: Asker, task: str, *, ignored_seen: bool = False, landed: str = "") -> None:
    """Remove the task's worktree and branch if they hold nothing of their own, and otherwise say that they stay.

    `landed` is the frozen work that has just landed, whatever commits it became.
    """
    try:
        work = read_work(snapshot, task)
        if work is None or work.workspace.remote:
            return
        if reason := _reason_to_keep(snapshot, work, landed, ignored_seen=ignored_seen):
            asker.note(reason, Tone.WARN)
            if work.workspace.missing:  # Git prunes such a worktree by itself, with the commits of a detached HEAD.
                base = landing_branch(snapshot, task, work.workspace)
                saved_work.save_work(snapshot.project, task, work.workspace, work.tree, base, SaveReason.TIDIED)
        else:
            discard_work(snapshot, work, SaveReason.LANDED if landed else SaveReason.TIDIED)
    except (Refused, OSError) as error:
        asker.note(f"The worktree of t{task} stays: {explain(error)}", Tone.WARN)


def is_merged(project: Project, work: TaskWork) -> bool:
    """Say whether a base has all the commits and edits of the work, by whatever way they got there."""
    held = (holds_work(project.git, base, work.commit, work.fork) for base in work.bases)
    return not work.parted and (is_empty(work) or any(held))


def work_in_git_folder(project: Project, work: TaskWork) -> list[str]:
    """Name the work that neither the worktree's files nor any branch shows, and that would go with its git folder."""
    found = [f"the autostash {commit[:10]}" for commit in saved_work.autostashes_of(work.workspace)]
    sides = side_commits(project, work.workspace, [work.commit, *work.bases])
    return [*found, *(f"the commit {side}" for side in sides if side.adrift)]


def _reason_to_keep(snapshot: Snapshot, work: TaskWork, landed: str, *, ignored_seen: bool) -> str:
    project, workspace = snapshot.project, work.workspace
    worktrees.require_removable(project, workspace)
    if work.parted or not (work.commit == landed or is_merged(project, work)):
        return f"{workspace.branch} has work that is not merged, so it stays, with its worktree."
    if workspace.folder is None:
        return ""
    if work.left_out:
        return f"{workspace.folder} stays, since it holds {listed([str(each) for each in work.left_out])}."
    if hidden := work_in_git_folder(project, work):
        return f"{workspace.folder} stays, since it holds {listed(hidden)}."
    if not ignored_seen and (ignored := ignored_files(work)):
        return f"{workspace.folder} stays, since it holds ignored files: {listed(ignored)}."
    if alone := submodules.share_commits(workspace.folder, project.root):
        return f"{workspace.folder} stays, since it has the only copy of commits of the submodule {listed(alone)}."
    return ""


def discard_work(snapshot: Snapshot, work: TaskWork, reason: SaveReason) -> SavedWork | None:
    """Save a copy of the work, then remove its worktree and branch. Return the copy, if there was anything to save."""
    project, workspace, task = snapshot.project, work.workspace, work.task
    untouched = reason is not SaveReason.LANDED and is_empty(work)
    base = landing_branch(snapshot, task, workspace)
    sides = [side.commit for side in side_commits(project, workspace, [work.commit, *work.bases])]
    worktrees.require_removable(project, workspace)
    folder, saved = workspace.folder, None
    aside = _beyond_git(work, folder) if folder else []
    inner = work.submodules
    # A submodule moves as a whole, since git fills no folder that has files in it.
    modules = any(Path(path).is_relative_to(each) for path in aside for each in inner)
    modules |= bool(inner) and not declared_submodules(project.git, work.tree).issuperset(inner)
    if place := folder or workspace.missing_git_dir:
        discarded = reason is SaveReason.DISCARDED and submodules.unpushed_submodules(place)
        modules |= bool(submodules.share_commits(place, project.root) or discarded)
    # An empty copy would hide an earlier one that matters.
    if not untouched or aside or modules or saved_work.commits_left_behind(workspace):
        saved = saved_work.save_work(project, task, workspace, work.tree, base, reason, sides)
        saved_work.set_aside(project, saved, workspace, {*aside, *(inner if modules else ())}, modules=modules)
    worktrees.remove_worktree(project, workspace)
    return saved


def _beyond_git(work: TaskWork, folder: Path) -> list[str]:
    """Return the entries of the worktree that a commit does not save, and that no command can make again."""
    paths = [*(each.path.rstrip("/") for each in work.left_out), *repositories_with_work(folder)]
    for entry in (folder / path for path in ignored_files(work)):
        if not is_reproducible(entry) and ((entry / ".git").exists() or fits_within(entry, _MOST_IGNORED_KEPT)):
            paths.append(entry.relative_to(folder).as_posix())
    return paths
