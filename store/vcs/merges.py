"""Merges made off to the side, so that one that fails leaves every checkout, index and branch as it was."""

import os
import shutil
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import Refused
from ..files import write_bytes
from ..formats.task_merge import merge_task
from ..project import Project
from ..text import listed
from .git import Git, GitError, literal
from .work import Workspace, checkouts

_NOBODY = {f"GIT_{role}_{key}": "aitboard" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


@dataclass(frozen=True, slots=True)
class Trial:
    conflicts: tuple[str, ...] = ()
    untried: str = ""  # Why there is no answer.


@contextmanager
def scratch_objects(project: Project) -> Generator[dict[str, str]]:
    """An environment in which git reads the project's objects and writes new ones to a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="aitboard-") as scratch:
        Path(scratch, "info").mkdir()
        Path(scratch, "info", "alternates").write_bytes(os.fsencode(project.common / "objects") + b"\n")
        yield {"GIT_OBJECT_DIRECTORY": scratch}


def as_it_stands(workspace: Workspace, env: dict[str, str]) -> str:
    """A scratch commit of the worktree with its uncommitted and untracked files, made through a copy of its index."""
    if workspace.folder is None:
        return workspace.tip
    git = Git(workspace.folder)
    copy = Path(env["GIT_OBJECT_DIRECTORY"], f"index-{os.urandom(4).hex()}")
    index = Path(git.text("rev-parse", "--absolute-git-dir"), "index")
    if index.exists():
        shutil.copy2(index, copy)
    env = {**env, **_NOBODY, "GIT_INDEX_FILE": str(copy)}
    git.run("add", "--all", env=env)
    tree = git.run("write-tree", env=env).text
    return git.run("commit-tree", "--no-gpg-sign", "-m", "trial", "-p", "HEAD", tree, env=env).text


def trial_merge(project: Project, one: Workspace, other: Workspace) -> Trial:
    try:
        with scratch_objects(project) as env:
            ends = as_it_stands(one, env), as_it_stands(other, env)
            command = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *ends)
            result = project.git.attempt(*command, env=env)
    except (GitError, OSError) as error:
        return Trial(untried=str(error))
    if result.code in (0, 1) and result.data:
        return Trial(tuple(dict.fromkeys(filter(None, result.text.split("\0")[1:]))))
    too_old = result.code == 129 or "--write-tree" in result.errors
    return Trial(untried="a trial merge needs git 2.38 or later" if too_old else result.cause)


class MergeConflict(Refused):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"the merge conflicts in {listed(paths, 10)}")
        self.paths = paths


def merged(git: Git, scratch: Path, ours: str, theirs: str, subject: str) -> str:
    """A commit that holds both, from a real `git merge` in a scratch worktree, with the user's hooks and signing."""
    if git.is_ancestor(theirs, ours):
        return ours
    if git.is_ancestor(ours, theirs):
        return theirs
    clear_scratch(git, scratch)
    try:
        git.run("worktree", "add", "--quiet", "--detach", str(scratch), ours, timeout=600)
        aside = Git(scratch)
        result = aside.attempt("merge", "--no-ff", "--no-edit", "-m", subject, theirs)
        if result.code:
            paths = dict.fromkeys(entry.partition("\t")[2] for entry in aside.fields("ls-files", "--unmerged", "-z"))
            if not paths:
                raise GitError(f"git merge failed: {result.cause}")
            if conflicts := [path for path in paths if not _settle_task(aside, path)]:
                raise MergeConflict(conflicts)
            aside.run("commit", "--quiet", "-m", subject)
        return aside.text("rev-parse", "HEAD")
    finally:
        clear_scratch(git, scratch)


def _settle_task(git: Git, path: str) -> bool:
    if not path.startswith("aitasks/") or not path.endswith(".md"):
        return False
    sides = [git.attempt("cat-file", "blob", f":{stage}:{path}") for stage in (1, 2, 3)]
    data = None if any(side.code for side in sides) else merge_task(path, *(side.data for side in sides))
    if data is not None:
        write_bytes(git.folder / path, data)
        git.run("add", "--", literal(path))
    return data is not None


def clear_scratch(git: Git, scratch: Path) -> None:
    git.attempt("worktree", "remove", "--force", "--force", str(scratch))
    shutil.rmtree(scratch, ignore_errors=True)


def advance(git: Git, branch: str, old: str, new: str) -> None:
    """Move `branch` forward, with its checkout if it has one. Git refuses where that would overwrite an edit."""
    folder = checkouts(git).get(branch)
    if folder is None:
        git.run("update-ref", "-m", "aitboard: merge", f"refs/heads/{branch}", new, old)
    elif operation := Git(folder).unfinished_operation():
        raise Refused(f"a {operation} is under way in {folder}: finish it first")
    else:
        Git(folder).patiently("merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", new)


def retreat(git: Git, branch: str, new: str, old: str) -> None:
    """Undo `advance`. Edits in the branch's checkout stay."""
    if folder := checkouts(git).get(branch):
        Git(folder).patiently("reset", "--quiet", "--keep", old)
    else:
        git.run("update-ref", f"refs/heads/{branch}", old, new)


def refuse_if_rebasing(project: Project, branch: str) -> None:
    """A branch that is being rebased counts as not checked out, and aborting the rebase would drop a merge."""
    for pattern in ("rebase-*/head-name", "worktrees/*/rebase-*/head-name"):
        names = (os.fsdecode(path.read_bytes().strip()) for path in project.common.glob(pattern))
        if f"refs/heads/{branch}" in names:
            raise Refused(f"a rebase of {branch} is under way: finish it first")
