"""The copy of a task's work that is saved before its worktree is removed, and brought back by `aitboard restore`.

The files and the commits go under a private ref. What git should not store, such as a huge file or another
repository, is moved to a folder beside the repository's objects.
"""

import contextlib
import os
import shutil
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from ...formats.ids import read_id
from ...git import Git, GitError
from ...project import Project
from ..overrides import NOBODY
from ..worktree.git_folders import autostashes, tips_outside, visited_commits
from ..worktree.work import Workspace, existing_commits, own_git_folder, pushed_branch
from ..worktree.working_tree import git_folder, index_copy
from ..worktree.worktrees import CHECKOUT_SECONDS, remove_if_empty
from .merges import private_commit

_REFS = "refs/aitboard/saved"
_FIELDS = ("refname", "objectname", "tree", "parent", "committerdate:unix", "contents:body")


class SaveReason(StrEnum):
    DISCARDED = "discarded"
    LANDED = "landed"
    TIDIED = "tidied"  # The worktree held nothing that the base lacks.


@dataclass(frozen=True, slots=True)
class SavedWork:
    task: str
    number: int  # It counts from 1 for each task.
    commit: str
    tree: str
    tip: str  # The last real commit. The rest of the tree was uncommitted.
    saved_at: float
    branch: str
    base: str
    reason: SaveReason
    autostashes: tuple[str, ...] = ()  # The edits that an unfinished rebase or merge had put aside.
    side_commits: tuple[str, ...] = ()  # Other lines of work that the worktree had left.
    pushed: str = ""  # The commit that the task's branch had on the remote.

    @property
    def ref(self) -> str:
        return f"{_REFS}/t{self.task}/{self.number}"


def saved_works(project: Project, task: str = "") -> list[SavedWork]:
    """Return what was saved of one task, or of all, oldest first."""
    layout = "--format=" + "".join(f"%({name})%00" for name in _FIELDS)
    found: list[SavedWork] = []
    for row in project.git.text("for-each-ref", layout, f"{_REFS}/t{task}/" if task else f"{_REFS}/").split("\0\n"):
        with contextlib.suppress(ValueError):  # Another program may have put a ref there.
            ref, commit, tree, parents, date, body = row.split("\0")[: len(_FIELDS)]
            name, number = ref.split("/")[-2:]
            notes = {key: value for key, _, value in (text.partition(": ") for text in body.split("\n"))}
            facts = notes.get("Branch", ""), notes.get("Base", ""), SaveReason(notes.get("Reason"))
            tip = parents.partition(" ")[0]
            stashes, sides = (tuple(notes.get(key, "").split()) for key in ("Autostash", "Side"))
            saved = SavedWork(read_id(name) or name, int(number), commit, tree, tip, float(date), *facts)
            found.append(replace(saved, autostashes=stashes, side_commits=sides, pushed=notes.get("Pushed", "")))
    return sorted(found, key=lambda saved: (saved.saved_at, saved.number))


def was_discarded(project: Project, task: str, pushed: str) -> bool:
    """Say whether this commit of the task's branch on the remote has work that was discarded here."""
    discarded = (saved for saved in saved_works(project, task) if saved.reason is SaveReason.DISCARDED)
    return any(saved.pushed and project.git.is_ancestor(saved.pushed, pushed) for saved in discarded)


def autostashes_of(workspace: Workspace) -> list[str]:
    git_dir = own_git_folder(workspace)
    return autostashes(git_dir) if git_dir else []


def commits_left_behind(workspace: Workspace) -> list[str]:
    """Return the commits that only this worktree's reflog or autostash leads to."""
    git_dir = own_git_folder(workspace)
    if git_dir is None:
        return []
    commits = [*visited_commits(git_dir), *autostashes(git_dir)]
    return tips_outside(git_dir, commits, workspace.tip, "--branches", "--tags", "--remotes")


def _staged(workspace: Workspace, tree: str) -> list[str]:
    """Return a commit of the index, if that holds a version of some file that `tree` and the tip do not."""
    if workspace.folder:
        git = Git(workspace.folder)
        with index_copy(workspace.folder) as env, contextlib.suppress(GitError):  # An index with conflicts has no tree.
            staged = git.run("write-tree", env=env).text
            if staged not in (tree, git.text("rev-parse", f"{workspace.tip}^{{tree}}")):
                return [private_commit(git, staged, [workspace.tip])]
    return []


def save_work(
    project: Project,
    task: str,
    workspace: Workspace,
    tree: str,
    base: str,
    reason: SaveReason,
    sides: Sequence[str] = (),
) -> SavedWork:
    """Save `tree` with every commit that removing the workspace would lose. A restore names the `sides`."""
    git, earlier = project.git, saved_works(project, task)
    others = [*existing_commits(git, [workspace.left_tip] if workspace.left_tip else []), *_staged(workspace, tree)]
    parents = dict.fromkeys([workspace.tip, *others, *sides, *commits_left_behind(workspace)])
    pushed = remote.tip if (remote := pushed_branch(git, task)) else ""
    # A removal that was cut short is run again, and must not hide the full copy behind one that has less.
    last = earlier[-1] if earlier and len(parents) == 1 and earlier[-1].pushed == pushed else None
    if last and (last.tip, last.reason) == (workspace.tip, reason) and (last.tree == tree or not workspace.folder):
        return last
    stashes = tuple(autostashes_of(workspace))
    message = f"Saved work of t{task}\n\nBranch: {workspace.branch}\nBase: {base}\nReason: {reason}\n"
    notes = {"Autostash": " ".join(stashes), "Side": " ".join(sides), "Pushed": pushed}
    message += "".join(f"{key}: {value}\n" for key, value in notes.items() if value)
    options = (word for parent in parents for word in ("-p", parent))
    commit = git.run("commit-tree", "--no-gpg-sign", "-m", message, *options, tree, env=NOBODY).text
    number = max((saved.number for saved in earlier), default=0) + 1
    facts = workspace.branch, base, reason, stashes, tuple(sides), pushed
    saved = SavedWork(task, number, commit, tree, workspace.tip, time.time(), *facts)
    git.run("update-ref", saved.ref, commit, "")
    return saved


def _shelf(project: Project, saved: SavedWork) -> Path:
    """It lies outside the run state, which may be deleted at any time."""
    return project.common / "aitboard-saved" / f"t{saved.task}" / str(saved.number)


def set_aside(
    project: Project, saved: SavedWork, workspace: Workspace, paths: Collection[str], *, modules: bool
) -> None:
    """Move these entries out of the worktree, and with `modules` the repositories that git keeps for its submodules."""
    shelf, folder, git_dir = _shelf(project, saved), workspace.folder, own_git_folder(workspace)
    moves = [(folder / path, shelf / "files" / path) for path in sorted(paths)] if folder else []
    for source, target in [*moves, *([(git_dir / "modules", shelf / "modules")] if modules and git_dir else [])]:
        if os.path.lexists(source):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)


def put_back(project: Project, saved: SavedWork, folder: Path) -> None:
    """Make a worktree with no work of its own hold the saved work, with what was uncommitted still uncommitted."""
    git, shelf = Git(folder), _shelf(project, saved)
    git.run("reset", "--quiet", "--keep", "--no-recurse-submodules", saved.tip, timeout=CHECKOUT_SECONDS)
    command = ("read-tree", "-m", "-u", "--no-sparse-checkout", "--no-recurse-submodules", saved.tip, saved.tree)
    git.run(*command, timeout=CHECKOUT_SECONDS)
    git.run("reset", "--quiet")
    _move_back(shelf / "files", folder)
    _move_back(shelf / "modules", git_folder(folder) / "modules")
    for empty in (shelf, shelf.parent):
        remove_if_empty(empty)


def _move_back(source: Path, target: Path) -> None:
    """Move what `target` lacks. A file or a repository that is there already stays, and so does its saved copy."""
    if not os.path.lexists(source):
        return
    if not os.path.lexists(target):
        shutil.move(source, target)
    elif source.is_dir() and target.is_dir() and not source.is_symlink() and not _is_repository(source):
        for entry in source.iterdir():
            _move_back(entry, target / entry.name)
        remove_if_empty(source)
    elif target.is_dir() and not any(target.iterdir()):
        target.rmdir()
        shutil.move(source, target)


def _is_repository(folder: Path) -> bool:
    """A folder with nothing but `.git` stands for one of tracked files, and its `.git` moves back by itself."""
    return (folder / "HEAD").exists() or ((folder / ".git").exists() and os.listdir(folder) != [".git"])


def still_set_aside(project: Project, saved: SavedWork) -> Path | None:
    """Return the folder with the files that were moved out of the worktree, if there are any."""
    shelf = _shelf(project, saved)
    return shelf if shelf.exists() else None


def forget_saved(project: Project, saved: SavedWork) -> None:
    shutil.rmtree(_shelf(project, saved), ignore_errors=True)
    project.git.run("update-ref", "-d", saved.ref, saved.commit)
