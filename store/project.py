"""Where a project keeps things, found from any subfolder or worktree."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from .errors import Refused
from .files import exclusive
from .formats.layout import DATA_WORKTREE, METADATA, PLANS, TASKS, WORKTREES
from .vcs.git import Git


@dataclass(frozen=True, slots=True)
class Project:
    root: Path  # The main checkout.
    common: Path  # Git's common directory.

    @classmethod
    def find(cls, start: Path) -> "Project":
        if not start.is_dir():
            raise Refused(f"{start} is not a folder")
        start = start.resolve()
        result = Git(start).attempt("rev-parse", "--show-toplevel", "--git-common-dir", "--absolute-git-dir")
        if result.code:
            raise Refused(f"{start} is not in a git checkout ({result.cause}): run `git init`, or try `aitboard demo`")
        top, common, own = ((start / line).resolve() for line in result.text.split("\n"))
        if common == own:
            return cls(top, common)
        # In a linked worktree. A submodule names its checkout; a bare repository has none but its worktrees.
        named = Git(common).attempt("config", "--get", "core.worktree").text
        if named:
            return cls((common / named).resolve(), common)
        if common.name == ".git":
            return cls(common.parent, common)
        owner = next((up for up in top.parents if (up / ".git").is_file() and (up / TASKS).exists()), top)
        return cls(owner if top.name == DATA_WORKTREE or top.parent.name == WORKTREES else top, common)

    @property
    def name(self) -> str:
        return self.root.name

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
