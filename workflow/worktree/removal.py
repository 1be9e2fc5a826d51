"""Removing a task's worktree. Work that the base lacks is never removed unasked, and a copy is always saved first."""

import contextlib
import time
from dataclasses import dataclass, replace
from pathlib import Path

from ...store.errors import Refused, explain
from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.styled_text import Tone
from ...store.task_work import TaskWork, landing_branch, read_work
from ...store.text import listed
from ...store.vcs.merging import saved_work
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.merging.saved_work import SavedWork, SaveReason, disk_size
from ...store.vcs.merging.side_commits import SideCommit, side_commits
from ...store.vcs.worktree import submodules, worktrees
from ...store.vcs.worktree.ignored_files import ignored_in, irreplaceable, is_touched_since
from ...store.vcs.worktree.nested_repositories import declared_submodules, repositories_with_work
from ...store.vcs.worktree.work import existing_commits, own_git_folder, pushed_branch
from ..asking import Asker
from ..commands import require_consent
from .stages import Stage, StageRunner
from .worktrees import ignored_files, is_empty


@dataclass(frozen=True, slots=True)
class _Hidden:
    """The work that neither the worktree's files nor any branch shows, and that would go with its git folder."""

    autostashes: tuple[str, ...]
    sides: tuple[SideCommit, ...]

    @classmethod
    def of(cls, project: Project, work: TaskWork) -> "_Hidden":
        sides = side_commits(project, work.workspace, [work.commit, *work.bases])
        return cls(tuple(saved_work.autostashes_of(work.workspace)), tuple(sides))

    def named(self) -> list[str]:
        found = [f"the autostash {commit[:10]}" for commit in self.autostashes]
        return [*found, *(f"the commit {side}" for side in self.sides if side.adrift)]


def tidy(
    snapshot: Snapshot,
    asker: Asker,
    task: str,
    *,
    landed: str = "",
    work: TaskWork | None = None,
) -> None:
    """Remove the task's worktree and branch if they hold nothing of their own, and otherwise say that they stay.

    `landed` is the work that has just landed, whatever commits it became. `work` spares reading it again.
    """
    try:
        work = _as_it_is_now(snapshot, work) if work else read_work(snapshot, task)
        if work is None or work.workspace.remote:
            return
        worktrees.require_removable(snapshot.project, work.workspace)
        hidden = _Hidden.of(snapshot.project, work)
        if reason := _reason_to_keep(snapshot.project, work, hidden, landed):
            asker.note(reason, Tone.WARN)
            if work.workspace.missing:  # Git prunes such a worktree by itself, with the commits of a detached HEAD.
                _save(snapshot, work, hidden, SaveReason.TIDIED, wanted=True)
        else:
            _remove(snapshot, asker, work, hidden, SaveReason.LANDED if landed else SaveReason.TIDIED)
    except (Refused, OSError) as error:
        asker.note(f"The worktree of t{task} stays: {explain(error)}", Tone.WARN)


def discard_work(snapshot: Snapshot, asker: Asker, work: TaskWork) -> SavedWork | None:
    """Save a copy of the work, then remove its worktree and branch. Return the copy, if there was anything to save."""
    worktrees.require_removable(snapshot.project, work.workspace)
    return _remove(snapshot, asker, work, _Hidden.of(snapshot.project, work), SaveReason.DISCARDED)


def _as_it_is_now(snapshot: Snapshot, work: TaskWork) -> TaskWork | None:
    folder = work.workspace.folder
    is_current = folder is not None and folder.exists() and not is_touched_since(folder, work.read_at)
    return work if is_current else read_work(snapshot, work.task)


def is_merged(project: Project, work: TaskWork) -> bool:
    """Say whether a base has all the commits and edits of the work, by whatever way they got there."""
    held = (holds_work(project.git, base, work.commit, work.fork) for base in work.bases)
    return not work.parted and (is_empty(work) or any(held))


def work_in_git_folder(project: Project, work: TaskWork) -> list[str]:
    return _Hidden.of(project, work).named()


def _reason_to_keep(project: Project, work: TaskWork, hidden: _Hidden, landed: str) -> str:
    folder = work.workspace.folder
    if work.parted or not (work.commit == landed or is_merged(project, work)):
        return f"{work.workspace.branch} has work that is not merged, so it stays, with its worktree."
    if folder is None:
        return ""
    if own := [*map(str, work.left_out), *hidden.named()]:
        return f"{folder} stays, since it holds {listed(own)}."
    # The next pick carries on with these. After a landing there is none, and they are moved aside.
    if not landed and (ignored := ignored_files(work)):
        return f"{folder} stays, since it holds ignored files: {listed(ignored)}."
    if _has_had_submodules(work) and (alone := submodules.share_commits(folder, project.root)):
        return f"{folder} stays, since it has the only copy of commits of the submodule {listed(alone)}."
    return ""


def _has_had_submodules(work: TaskWork) -> bool:
    git_dir = own_git_folder(work.workspace)
    return bool(work.submodules) or (git_dir is not None and (git_dir / "modules").exists())


def _remove(snapshot: Snapshot, asker: Asker, work: TaskWork, hidden: _Hidden, reason: SaveReason) -> SavedWork | None:
    project, folder = snapshot.project, work.workspace.folder
    if folder:
        _tear_down(snapshot, asker, work.task, folder)
        if Stage.TEARDOWN.command(snapshot):
            work = _as_it_is_now(snapshot, work) or work  # A database that is stopped writes its last files.
    aside, modules = _beyond_git(project, work, reason)
    # An empty copy would hide an earlier one that matters.
    wanted = reason is SaveReason.LANDED or bool(aside) or modules or not is_empty(work)
    if saved := _save(snapshot, work, hidden, reason, wanted=wanted):
        saved_work.set_aside(project, saved, work.workspace, aside, modules=modules)
        if aside:
            size, restore = disk_size(saved_work.kept_bytes(project, saved)), f"aitboard restore {work.task}"
            asker.note(
                f"From the worktree of t{work.task}, {size} that git does not hold is kept: {listed(sorted(aside))}. "
                f"`{restore}` brings it back, and `{restore} --forget` deletes it."
            )
    if folder:  # What is still there can be made again.
        worktrees.delete_in_background(project, (folder / path for path in ignored_in(folder, work.ignored)))
    worktrees.remove_worktree(project, work.workspace)
    return saved


def _tear_down(snapshot: Snapshot, asker: Asker, task: str, folder: Path) -> None:
    if command := Stage.TEARDOWN.command(snapshot):
        with contextlib.suppress(Refused):
            require_consent(snapshot.project, asker, Stage.TEARDOWN, command)
    log = snapshot.project.state / "tests" / f"teardown-t{task}.log"
    if failure := StageRunner(snapshot, folder, task, log, asker.progress).tear_down():
        asker.note(f"In the worktree of t{task}, {failure}.", Tone.WARN)


def _beyond_git(project: Project, work: TaskWork, reason: SaveReason) -> tuple[set[str], bool]:
    """Return the entries that no commit saves, and whether git's repositories of the submodules are among them."""
    folder, inner = work.workspace.folder, work.submodules
    entries = [*irreplaceable(folder, work.ignored), *repositories_with_work(folder)] if folder else []
    aside = {path.rstrip("/") for path in (*entries, *(each.path for each in work.left_out))}
    # A submodule moves as a whole, since git fills no folder that has files in it.
    modules = any(Path(path).is_relative_to(each) for path in aside for each in inner)
    modules |= bool(inner) and not declared_submodules(project.git, work.tree).issuperset(inner)
    if (place := folder or work.workspace.missing_git_dir) and _has_had_submodules(work):
        discarded = reason is SaveReason.DISCARDED and submodules.unpushed_submodules(place)
        modules |= bool(submodules.share_commits(place, project.root) or discarded)
    return aside | set(inner if modules else ()), modules


def _save(snapshot: Snapshot, work: TaskWork, hidden: _Hidden, reason: SaveReason, *, wanted: bool) -> SavedWork | None:
    """Save the work if that is `wanted`, or if its worktree has commits that nothing else leads to."""
    project, workspace = snapshot.project, work.workspace
    others = saved_work.commits_left_behind(workspace, hidden.autostashes)
    if not (wanted or others):
        return None
    others += existing_commits(project.git, [workspace.left_tip] if workspace.left_tip else [])
    others += saved_work.staged_version(workspace, work.tree) if work.uncommitted else []
    base, sides = landing_branch(snapshot, work.task, workspace), tuple(side.commit for side in hidden.sides)
    copy = SavedWork(work.task, 0, "", work.tree, workspace.tip, time.time(), workspace.branch, base, reason)
    pushed = pushed_branch(project.git, work.task) if reason is SaveReason.DISCARDED else None
    copy = replace(copy, autostashes=hidden.autostashes, side_commits=sides, pushed=pushed.tip if pushed else "")
    return saved_work.save_work(project, copy, others, has_folder=workspace.folder is not None)
