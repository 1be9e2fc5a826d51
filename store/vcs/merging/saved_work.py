"""The copy of a task's work that is saved before its worktree is removed, and brought back by `aitboard restore`.

A ref keeps the commits. `git push --mirror` sends every ref, so all that was never committed lies on a shelf instead,
which is a folder beside the repository's objects. It holds a pack of the uncommitted files, and whatever git should
not store, such as ignored files and other repositories.
"""

import contextlib
import os
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from ...files import write_bytes
from ...formats.ids import read_id
from ...git import Git, GitError, git_folder
from ...project import Project
from ..overrides import NOBODY
from ..worktree.copies import delete
from ..worktree.git_folders import autostashes, tips_outside, visited_commits
from ..worktree.ignored_files import bytes_under
from ..worktree.work import Workspace, own_git_folder
from ..worktree.working_tree import index_copy
from ..worktree.worktrees import CHECKOUT_SECONDS, remove_if_empty
from .merges import private_commit, tree_of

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
    commit: str  # It holds `tree`, and its parents are all the commits that were saved.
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
    """Return what was saved of one task, or of all, oldest first.

    The first release kept uncommitted files under the ref itself. Such a copy is moved to its shelf here.
    """
    layout = "--format=" + "".join(f"%({name})%00" for name in _FIELDS)
    found: list[SavedWork] = []
    unshelved: list[tuple[SavedWork, list[str], str]] = []
    for row in project.git.text("for-each-ref", layout, f"{_REFS}/t{task}/" if task else f"{_REFS}/").split("\0\n"):
        with contextlib.suppress(ValueError):  # Another program may have put a ref there.
            ref, commit, tree, parents, date, body = row.split("\0")[: len(_FIELDS)]
            name, number = ref.split("/")[-2:]
            notes = {key: value for key, _, value in (text.partition(": ") for text in body.split("\n"))}
            whole = notes.get("Whole", commit), notes.get("Tree", tree), parents.partition(" ")[0], float(date)
            facts = notes.get("Branch", ""), notes.get("Base", ""), SaveReason(notes.get("Reason"))
            stashes, sides = (tuple(notes.get(key, "").split()) for key in ("Autostash", "Side"))
            saved = SavedWork(
                read_id(name) or name, int(number), *whole, *facts, stashes, sides, notes.get("Pushed", "")
            )
            found.append(saved)
            unshelved += [] if "Tree" in notes else [(saved, parents.split(), commit)]
    for saved, parents, commit in unshelved:
        with contextlib.suppress(GitError, OSError):  # It can still be restored from where it is.
            _store(project, saved, parents, replacing=commit)
    return sorted(found, key=lambda saved: (saved.saved_at, saved.number))


def was_discarded(project: Project, task: str, pushed: str) -> bool:
    """Say whether this commit of the task's branch on the remote has work that was discarded here."""
    discarded = (saved for saved in saved_works(project, task) if saved.reason is SaveReason.DISCARDED)
    return any(saved.pushed and project.git.is_ancestor(saved.pushed, pushed) for saved in discarded)


def autostashes_of(workspace: Workspace) -> list[str]:
    git_dir = own_git_folder(workspace)
    return autostashes(git_dir) if git_dir else []


def commits_left_behind(workspace: Workspace, stashes: Sequence[str]) -> list[str]:
    """Return the commits that only this worktree's reflog or its autostashes lead to."""
    git_dir = own_git_folder(workspace)
    commits = [commit for commit in (*visited_commits(git_dir), *stashes) if commit != workspace.tip] if git_dir else []
    return tips_outside(git_dir, commits, workspace.tip, "--branches", "--tags", "--remotes") if git_dir else []


def staged_version(workspace: Workspace, tree: str) -> list[str]:
    """Return a commit of the index, if that holds a version of some file that `tree` and the tip do not."""
    if workspace.folder:
        git = Git(workspace.folder)
        with index_copy(workspace.folder) as env, contextlib.suppress(GitError):  # An index with conflicts has no tree.
            staged = git.run("write-tree", env=env).text
            if staged not in (tree, tree_of(git, workspace.tip)):
                return [private_commit(git, staged, [workspace.tip])]
    return []


def save_work(project: Project, saved: SavedWork, others: Sequence[str], *, has_folder: bool) -> SavedWork:
    """Store a copy that has no number or commit yet, with the `others` commits that a removal would lose."""
    earlier = saved_works(project, saved.task)
    parents = list(dict.fromkeys([saved.tip, *saved.side_commits, *others]))
    # A removal that was cut short is run again, and must not hide the full copy behind one that has less.
    for last in earlier[-1:] if len(parents) == 1 else ():
        same = (last.tip, last.reason, last.pushed) == (saved.tip, saved.reason, saved.pushed)
        if same and (last.tree == saved.tree or not has_folder):
            return last
    number = max((each.number for each in earlier), default=0) + 1
    return _store(project, replace(saved, number=number), parents)


def _store(project: Project, saved: SavedWork, parents: Sequence[str], replacing: str = "") -> SavedWork:
    git, committed = project.git, list(dict.fromkeys([saved.tip, *saved.side_commits]))
    tree, whole = tree_of(git, saved.tip), ""
    if saved.tree != tree or len(parents) > len(committed):
        whole = saved.commit or _commit(git, saved, saved.tree, parents)
        (packs := _shelf(project, saved) / "commits").mkdir(parents=True, exist_ok=True)
        wanted = "".join(f"{row}\n" for row in (whole, "--not", *committed)).encode()
        git.run("pack-objects", "--quiet", "--revs", str(packs / "pack"), data=wanted, timeout=CHECKOUT_SECONDS)
    commit = _commit(git, saved, tree, committed, whole)
    git.run("update-ref", saved.ref, commit, replacing)
    return replace(saved, commit=whole or commit)


def _commit(git: Git, saved: SavedWork, tree: str, parents: Sequence[str], whole: str = "") -> str:
    notes = {"Branch": saved.branch, "Base": saved.base, "Reason": saved.reason, "Tree": saved.tree, "Whole": whole}
    notes |= {"Autostash": " ".join(saved.autostashes), "Side": " ".join(saved.side_commits), "Pushed": saved.pushed}
    message = f"Saved work of t{saved.task}\n\n" + "".join(f"{key}: {text}\n" for key, text in notes.items() if text)
    options = (word for parent in parents for word in ("-p", parent))
    env = {**NOBODY, "GIT_COMMITTER_DATE": f"@{int(saved.saved_at)} +0000"}
    return git.run("commit-tree", "--no-gpg-sign", "-m", message, *options, tree, env=env).text


def _shelf(project: Project, saved: SavedWork) -> Path:
    """It lies outside the run state, which may be deleted at any time."""
    return project.common / "aitboard-saved" / f"t{saved.task}" / str(saved.number)


def make_readable(project: Project, saved: SavedWork) -> None:
    """Give git the copy's uncommitted files again, since its garbage collection may have dropped them."""
    # Git takes a pack to be complete once its index is there.
    for file in sorted(_shelf(project, saved).glob("commits/pack-*"), key=lambda file: file.suffix == ".idx"):
        if not (target := project.common / "objects" / "pack" / file.name).exists():
            write_bytes(target, file.read_bytes())


def disk_size(size: int) -> str:
    unit, name = next((row for row in ((10**9, "GB"), (10**6, "MB")) if size >= row[0]), (1000, "kB"))
    return f"{max(0.1, size / unit):.1f} {name}" if 0 < size < 10 * unit else f"{size / unit:.0f} {name}"


def kept_bytes(project: Project, saved: SavedWork) -> int:
    """Return the size of all that the copy holds besides its commits."""
    return bytes_under(_shelf(project, saved))


def set_aside(
    project: Project, saved: SavedWork, workspace: Workspace, paths: Collection[str], *, modules: bool
) -> None:
    """Move these entries out of the worktree, and with `modules` the repositories that git keeps for its submodules."""
    shelf, folder, git_dir = _shelf(project, saved), workspace.folder, own_git_folder(workspace)
    moves = [(folder / path, shelf / "files" / path) for path in sorted(paths)] if folder else []
    for source, target in [*moves, *([(git_dir / "modules", shelf / "modules")] if modules and git_dir else [])]:
        if os.path.lexists(source):
            while os.path.lexists(target):  # The same work was saved before, and not all of it could be put back.
                target = target.with_name(f"{target.name}~")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)


def put_back(project: Project, saved: SavedWork, folder: Path) -> None:
    """Make a worktree with no work of its own hold the saved work, with what was uncommitted still uncommitted."""
    git, shelf = Git(folder), _shelf(project, saved)
    make_readable(project, saved)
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
    return shelf if (shelf / "files").exists() or (shelf / "modules").exists() else None


def forget_saved(project: Project, saved: SavedWork) -> None:
    delete(shelf := _shelf(project, saved))
    remove_if_empty(shelf.parent)
    project.git.run("update-ref", "-d", saved.ref)
