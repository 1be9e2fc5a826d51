"""Where a project keeps things, found from any subfolder or worktree."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from .errors import Refused
from .files import exclusive
from .git import Git

DATA_WORKTREE = ".aitask-data"
# Task data, which is never part of a scope or a surface.
DATA_FOLDERS = ("aitasks/", "aiplans/", ".aitask-gates/")


def is_code(path: str) -> bool:
    """The folders' own names count as task data too, since in one layout they are links."""
    return not f"{path}/".startswith(DATA_FOLDERS)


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
        owner = next((up for up in top.parents if (up / ".git").is_file() and (up / "aitasks").exists()), top)
        return cls(owner if top.name == DATA_WORKTREE or top.parent.name == "aiwork" else top, common)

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
        return self.root / "aitasks" / "metadata"

    @property
    def data_git(self) -> Git:
        """Git in the working tree where the task files really live."""
        real = Path(os.path.realpath(self.root / "aitasks"))
        return Git(next((folder for folder in real.parents if (folder / ".git").exists()), self.root))

    def writing(self) -> AbstractContextManager[None]:
        """Held while task files are changed or committed."""
        return exclusive(self.state / "write.lock")
