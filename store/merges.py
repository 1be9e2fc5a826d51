"""Trial merges, which touch no working tree, index or ref."""

import os
import shutil
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .git import Git, GitError
from .project import Project
from .work import Workspace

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
