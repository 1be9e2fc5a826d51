"""The copy of a task's work that is saved before its worktree is removed, and brought back by `aitboard restore`.

The files and the commits go under a private ref. What git should not store, such as a huge file or another
repository, is moved to a folder beside the repository's objects.
"""

import contextlib
import os
import shutil
import time
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ..formats.ids import read_id
from ..project import Project
from .git import Git, GitError
from .merges import private_commit
from .overrides import NOBODY
from .work import Workspace, existing_commits
from .working_tree import git_folder, index_copy
from .worktrees import CHECKOUT_SECONDS, remove_if_empty

_REFS = "refs/aitboard/saved"
_FIELDS = ("refname", "objectname", "tree", "parent", "committerdate:unix", "contents:body")
_MOST_VISITED = 200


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
            found.append(SavedWork(read_id(name) or name, int(number), commit, tree, tip, float(date), *facts))
    return sorted(found, key=lambda saved: (saved.saved_at, saved.number))


def commits_left_behind(git: Git, workspace: Workspace) -> list[str]:
    """Return the commits that this worktree was once on, and that no branch, tag or current HEAD leads to."""
    if workspace.folder is None:
        return []
    visited = (
        Git(workspace.folder).attempt("rev-list", "--walk-reflogs", f"-{_MOST_VISITED}", "HEAD", "--").text.split()
    )
    kept = ("--not", workspace.tip, "--branches", "--tags", "--remotes", "--")
    loose = set(git.attempt("rev-list", *visited, *kept).text.split()) if visited else set[str]()
    return [commit for commit in dict.fromkeys(visited) if commit in loose]


def _staged(workspace: Workspace, tree: str) -> list[str]:
    """Return a commit of the index, if that holds a version of some file that `tree` and the tip do not."""
    if workspace.folder:
        git = Git(workspace.folder)
        with index_copy(workspace.folder) as env, contextlib.suppress(GitError):  # An index with conflicts has no tree.
            staged = git.run("write-tree", env=env).text
            if staged not in (tree, git.text("rev-parse", f"{workspace.tip}^{{tree}}")):
                return [private_commit(git, staged, [workspace.tip])]
    return []


def save_work(project: Project, task: str, workspace: Workspace, tree: str, base: str, reason: SaveReason) -> SavedWork:
    """Save `tree` with every commit that removing the workspace would lose."""
    git, earlier = project.git, saved_works(project, task)
    others = [*existing_commits(git, [workspace.left_tip] if workspace.left_tip else []), *_staged(workspace, tree)]
    parents = dict.fromkeys([workspace.tip, *others, *commits_left_behind(git, workspace)])
    # A removal that was cut short is run again, and must not hide the full copy behind one that has less.
    last = earlier[-1] if earlier and len(parents) == 1 else None
    if last and (last.tip, last.reason) == (workspace.tip, reason) and (last.tree == tree or not workspace.folder):
        return last
    message = f"Saved work of t{task}\n\nBranch: {workspace.branch}\nBase: {base}\nReason: {reason}\n"
    options = (word for parent in parents for word in ("-p", parent))
    commit = git.run("commit-tree", "--no-gpg-sign", "-m", message, *options, tree, env=NOBODY).text
    number = max((saved.number for saved in earlier), default=0) + 1
    saved = SavedWork(task, number, commit, tree, workspace.tip, time.time(), workspace.branch, base, reason)
    git.run("update-ref", saved.ref, commit, "")
    return saved


def _shelf(project: Project, saved: SavedWork) -> Path:
    """It lies outside the run state, which may be deleted at any time."""
    return project.common / "aitboard-saved" / f"t{saved.task}" / str(saved.number)


def set_aside(project: Project, saved: SavedWork, folder: Path, paths: Collection[str], *, modules: bool) -> None:
    """Move these entries out of the worktree, and with `modules` the repositories that git keeps for its submodules."""
    shelf = _shelf(project, saved)
    moves = [(folder / path, shelf / "files" / path) for path in sorted(paths)]
    for source, target in [*moves, *([(git_folder(folder) / "modules", shelf / "modules")] if modules else [])]:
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
    return (folder / ".git").exists() or (folder / "HEAD").exists()


def still_set_aside(project: Project, saved: SavedWork) -> Path | None:
    """Return the folder with the files that were moved out of the worktree, if there are any."""
    shelf = _shelf(project, saved)
    return shelf if shelf.exists() else None


def forget_saved(project: Project, saved: SavedWork) -> None:
    shutil.rmtree(_shelf(project, saved), ignore_errors=True)
    project.git.run("update-ref", "-d", saved.ref, saved.commit)
