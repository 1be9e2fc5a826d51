"""Where a project keeps things, found from any subfolder or worktree."""

import os
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from .errors import Refused
from .files import exclusive
from .git import Git, local_timeout
from .layout import DATA_WORKTREE, METADATA, PLANS, TASKS
from .records import RecordKind


@dataclass(frozen=True, slots=True)
class _Checkout:
    root: str = ""


_CHECKOUT = RecordKind(_Checkout, "the checkout of the last claim", "aitboard/checkout.json", is_cache=True)


@dataclass(frozen=True, slots=True)
class Project:
    root: Path  # The main checkout.
    common: Path  # Git's common directory.
    # The user's own linked worktree, if the command was started in one whose tasks are not the ones in use.
    other_tasks: Path | None = field(default=None, compare=False)

    @classmethod
    def find(cls, start: Path) -> "Project":
        if not start.is_dir():
            raise Refused(f"{start} is not a folder")
        start = start.resolve()
        if _is_ordinary_checkout(start):
            local_timeout()  # A wrong time limit is refused now, and not by the first git call.
            return cls(start, start / ".git")
        result = Git(start).attempt("rev-parse", "--show-toplevel", "--git-common-dir", "--absolute-git-dir")
        if result.code and Git(start).attempt("rev-parse", "--is-bare-repository").text == "true":
            common = Path(Git(start).text("rev-parse", "--absolute-git-dir"))
            if root := _checkout_of_bare(common):
                return cls(root, common)
        if result.code:
            raise Refused(f"{start} is not in a git checkout ({result.cause}): run `git init`, or try `aitboard demo`")
        top, common, own = ((start / line).resolve() for line in result.text.split("\n"))
        if common == own:
            return cls(top, common)
        project = cls(_main_checkout(top, common), common)
        has_its_own = (top / TASKS).is_dir() and (top / TASKS).resolve() != project.tasks_folder
        return replace(project, other_tasks=top) if has_its_own and not _is_made_by_aitboard(top) else project

    def remember_checkout(self) -> None:
        """A bare repository has no main checkout, so a claim records which one its agent's commands act on."""
        if (self.root / ".git").is_file():
            _CHECKOUT.write(self.common / _CHECKOUT.files, _Checkout(str(self.root)))

    @property
    def name(self) -> str:
        return self.root.name

    @property
    def which_tasks(self) -> str:
        """A sentence for a user whose own worktree has other tasks than those in use; otherwise nothing."""
        if self.other_tasks is None:
            return ""
        return f"The tasks in use are those of the main checkout, {self.root}, not those of {self.other_tasks}"

    @property
    def git(self) -> Git:
        return Git(self.root)

    @property
    def state(self) -> Path:
        """Caches and run state. It can be deleted at any time."""
        return self.common / "aitboard"

    @property
    def metadata(self) -> Path:
        return self.root / METADATA

    @property
    def tasks_folder(self) -> Path:
        """The folder that really holds the tasks, with links followed."""
        return Path(os.path.realpath(self.root / TASKS))

    @property
    def plans_folder(self) -> Path:
        return Path(os.path.realpath(self.root / PLANS))

    @property
    def data_git(self) -> Git:
        """Git in the working tree where the task files really live."""
        return Git(next((folder for folder in self.tasks_folder.parents if (folder / ".git").exists()), self.root))

    def writing(self) -> AbstractContextManager[None]:
        """Held while task files are changed or committed."""
        return exclusive(self.state / "write.lock")


def _is_ordinary_checkout(folder: Path) -> bool:
    """Say whether this is the top of the user's own plain checkout. The board then starts without waiting for git."""
    try:
        config, head = (folder / ".git/config").read_bytes(), (folder / ".git/HEAD").stat()
    except OSError:
        return False
    plain = not (folder / ".git").is_symlink() and not re.search(rb"(?im)^\s*(worktree|bare(?!\s*=\s*false))", config)
    return plain and head.st_uid == os.geteuid()


def _is_made_by_aitboard(worktree: Path) -> bool:
    return worktree.name == DATA_WORKTREE or bool(re.match(r"t\d+(?:[_-]|$)", worktree.name, re.I))


def _main_checkout(worktree: Path, common: Path) -> Path:
    """Find the checkout that a linked worktree belongs to. A submodule names it; a bare repository has none."""
    git = Git(common)
    if named := git.config("core.worktree"):
        return (common / named).resolve()
    if common.name == ".git" and git.attempt("rev-parse", "--is-bare-repository").text != "true":
        return common.parent
    if not _is_made_by_aitboard(worktree) and (worktree / TASKS).exists():
        return worktree
    owner = next((up for up in worktree.parents if (up / ".git").is_file() and (up / TASKS).exists()), None)
    return owner or _checkout_of_bare(common) or worktree


def _checkout_of_bare(common: Path) -> Path | None:
    """Choose among the worktrees that have tasks: the last to claim one, else that of the default branch."""
    git = Git(common)
    blocks = (block.split("\0") for block in git.text("worktree", "list", "--porcelain", "-z").split("\0\0"))
    folders = {Path(block[0].removeprefix("worktree ")): block for block in blocks if block[0] and "bare" not in block}
    usable = [folder for folder in folders if (folder / TASKS).exists() and not _is_made_by_aitboard(folder)]
    recorded = (_CHECKOUT.read(common / _CHECKOUT.files) or _Checkout()).root
    default = f"branch refs/heads/{git.branch()}"
    return min(usable, key=lambda folder: (str(folder) != recorded, default not in folders[folder]), default=None)
