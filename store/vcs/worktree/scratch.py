"""Scratch worktrees, in which tests run and commits are made without touching anyone's checkout."""

import contextlib
import itertools
import os
import shutil
import zlib
from collections.abc import Generator, Iterable
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...errors import Refused
from ...files import exclusive
from ...git import Git
from ...project import Project
from ..overrides import NO_HOOKS, overriding
from .lending import link_for_hooks
from .work import registered_worktrees
from .worktrees import CHECKOUT_SECONDS, remove_if_empty, worktree_path

_PREFIX = "aitboard-scratch-"


@contextmanager
def scratch_place(project: Project, worktree_dir: str) -> Generator[Path]:
    """Reserve a path beside the tasks' worktrees. Many test runners skip whatever lies inside git's own folder."""
    with ExitStack() as stack:
        name = next(name for number in itertools.count(1) if _reserve(stack, project, name := f"{_PREFIX}{number}"))
        place = worktree_path(project, worktree_dir, name + _suffix(project))
        stack.callback(remove_if_empty, place.parent)
        yield place


def _suffix(project: Project) -> str:
    """Several clones may share one `worktree_dir`."""
    return f"-{zlib.crc32(os.fsencode(project.common)):08x}"


def _reserve(stack: ExitStack, project: Project, name: str) -> bool:
    with contextlib.suppress(Refused):
        stack.enter_context(exclusive(project.state / "scratch" / f"{name}.lock", timeout=0))
        return True
    return False


def clear_abandoned_scratch(project: Project) -> None:
    """Remove the scratch worktrees of processes that were killed."""
    for folder in (each.folder for each in registered_worktrees(project.git)):
        with ExitStack() as stack:
            if folder.parent == project.state / "merging" and folder.name != "sync":
                clear_scratch(project.git, folder)  # An earlier release merged there.
            elif folder.name.startswith(_PREFIX) and _reserve(
                stack, project, folder.name.removesuffix(_suffix(project))
            ):
                clear_scratch(project.git, folder)
                remove_if_empty(folder.parent)


def clear_scratch(git: Git, scratch: Path) -> None:
    if not git.attempt("worktree", "remove", "--force", "--force", str(scratch), timeout=CHECKOUT_SECONDS).code:
        return
    # Git refuses a worktree whose link to the repository is broken, and takes one that is gone.
    if scratch.exists():
        shutil.rmtree(scratch, ignore_errors=True)
        git.attempt("worktree", "remove", "--force", "--force", str(scratch))


@contextmanager
def checked_out(git: Git, scratch: Path, commit: str, *, whole: bool = False) -> Generator[Git]:
    """Yield git in a worktree of `commit` at `scratch`, and remove that afterwards.

    It is as sparse as `git`'s checkout, unless it is wanted `whole` and that takes no download.
    """
    is_full_clone = whole and not git.succeeds("config", "--get-regexp", r"^remote\..*\.promisor$")
    env = overriding(NO_HOOKS, "submodule.recurse=false", *(["core.sparseCheckout=false"] if is_full_clone else []))
    clear_scratch(git, scratch)
    try:
        command = ("worktree", "add", "--quiet", "--detach", str(scratch), commit)
        git.run(*command, timeout=CHECKOUT_SECONDS, env=env)
        yield Git(scratch)
    finally:
        clear_scratch(git, scratch)


@contextmanager
def checked_out_with_hooks(git: Git, scratch: Path, commit: str, lenders: Iterable[Path] = ()) -> Generator[Git]:
    """Like `checked_out`, for making commits. Hooks find the ignored files of the `lenders` and of `git`'s checkout."""
    with checked_out(git, scratch, commit) as aside:
        link_for_hooks(git, scratch, lenders)
        yield aside
