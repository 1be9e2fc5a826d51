"""What a checkout really holds, including the edits that git's settings and index flags hide from `git status`."""

import contextlib
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from ...git import Git, git_folder
from ...secrets import looks_secret
from ...text import too_large
from ..overrides import overriding

HUGE_BYTES = 20_000_000  # An untracked file over this size is named, and never read.
LOOKS_SECRET = "looks like a secret"
_SETTINGS = (
    *("core.fsmonitor=false", "core.untrackedCache=false", "core.ignoreStat=false", "core.splitIndex=false"),
    *("core.sparseCheckout=false", "index.sparse=false", "core.trustctime=true", "core.checkStat=default"),
    "core.safecrlf=false",
)
# In `ls-files -v --stage`, S marks skip-worktree, M a conflict, and a small letter marks assume-unchanged.
_FLAGGED_OR_SUBMODULE = re.compile(r"\0(?=[^H]|H 160000)(\S) (\d+) [^\t]*\t([^\0]*)")
_STATUS = (
    *("status", "--porcelain", "-z", "--no-renames"),
    *("--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty"),
)


@dataclass(frozen=True, slots=True)
class LeftOut:
    """Something in a checkout that a commit cannot hold, or should not."""

    path: str
    reason: str
    size: int = 0

    def __str__(self) -> str:
        return f"{self.path} ({self.reason})"


@cache
def _has_file_modes(folder: Path) -> bool:
    """Say whether execute bits mean something in this linked worktree, whatever `core.fileMode` claims."""
    with contextlib.suppress(OSError):
        if (folder / ".git").is_file() and not (folder / ".git").stat().st_mode & stat.S_IXUSR:
            with tempfile.TemporaryFile(dir=folder.parent) as probe:
                os.fchmod(probe.fileno(), 0o700)
                return bool(os.fstat(probe.fileno()).st_mode & stat.S_IXUSR)
    return False


@contextmanager
def index_copy(folder: Path, env: Mapping[str, str] | None = None) -> Generator[dict[str, str]]:
    """Yield an environment in which git changes a copy of the checkout's index."""
    with tempfile.TemporaryDirectory(prefix="aitboard-") as scratch:
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(git_folder(folder) / "index", scratch)  # Git needs its time, to know which entries to trust.
        yield {**(env or {}), "GIT_INDEX_FILE": os.path.join(scratch, "index")}


def _names(paths: list[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


class Checkout:
    """One look at a checkout. It takes two git processes, however much is then asked of it."""

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        self._folder, self._git = folder, Git(folder)
        self._env = overriding(*_SETTINGS, *(["core.fileMode=true"] if _has_file_modes(folder) else []), env=env)
        listing = self._git.run("ls-files", "-v", "--stage", "-z", env=self._env).text
        entries: list[tuple[str, str, str]] = _FLAGGED_OR_SUBMODULE.findall(f"\0{listing}")
        links = list(dict.fromkeys(path for _, mode, path in entries if mode == "160000"))
        self.submodules = [path for path in links if (folder / path / ".git").exists()]
        self._unfilled = [path for path in links if path not in self.submodules and not (folder / path).is_symlink()]
        self.unmerged = list(dict.fromkeys(path for flag, _, path in entries if flag in "Mm"))
        # A skipped file that is absent lies outside a sparse checkout. Nobody deleted it.
        self._skipped = [path for flag, _, path in entries if flag in "Ss" and os.path.lexists(folder / path)]
        self._assumed = [path for flag, _, path in entries if flag.islower()]

    @contextmanager
    def _unflagged(self) -> Generator[dict[str, str]]:
        """Yield an environment with a copy of the index, in which no flag makes git look away from a file."""
        with index_copy(self._folder, self._env) as env:
            for option, paths in (("--no-skip-worktree", self._skipped), ("--no-assume-unchanged", self._assumed)):
                if paths:
                    self._git.run("update-index", option, "-z", "--stdin", data=_names(paths), env=env)
            yield env

    @cached_property
    def _status(self) -> list[str]:
        with self._unflagged() if self._skipped or self._assumed else contextlib.nullcontext(self._env) as env:
            return self._git.run(*_STATUS, env=env).text.split("\0")[:-1]

    @property
    def _letters(self) -> dict[str, str]:
        """Each changed path, with git's letter for its state in the working tree."""
        return {row[3:]: row[1] for row in self._status if row[0] != "!"}

    @cached_property
    def _edited_submodules(self) -> list[str]:
        """Git never looks into the folder of a submodule that is not filled, so any file there is an edit."""
        written = (path for path in self._unfilled if any(files for _, _, files in os.walk(self._folder / path)))
        return [*(path for path in self.submodules if uncommitted(self._folder / path)), *written]

    @property
    def uncommitted(self) -> tuple[tuple[str, str], ...]:
        """Each path that differs from HEAD, with `staged`, `unstaged` or `untracked`."""
        letters = self._letters | dict.fromkeys(self._edited_submodules, "M")
        words = {"?": "untracked", " ": "staged"}
        return tuple((path, words.get(letter, "unstaged")) for path, letter in letters.items())

    @property
    def ignored(self) -> list[str]:
        """The ignored files, in submodules too. A wholly ignored folder is one entry, which ends in a slash."""
        inside = (f"{path}/{entry}" for path in self.submodules for entry in ignored_entries(self._folder / path))
        return [*(row[3:] for row in self._status if row[0] == "!"), *inside]

    def write_tree(self) -> tuple[str, tuple[LeftOut, ...]]:
        """Store the files as a tree, and return it with what it leaves out. The checkout does not change."""
        changed = {path: letter for path, letter in self._letters.items() if letter != " "}
        new = {row[3:]: row[0] == "A" for row in self._status if row[0] in "?A" or row[:2] == " A"}
        reasons = (_why_left_out(self._folder, path, staged=staged) for path, staged in new.items())
        left_out = {each.path: each for each in reasons if each}
        with self._unflagged() as private:
            if staged := [path for path in left_out if new[path]]:
                self._git.run("update-index", "--force-remove", "-z", "--stdin", data=_names(staged), env=private)
            if paths := [path for path in changed if path not in left_out]:
                update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
                self._git.run(*update, data=_names(paths), env=private)
            tree = self._git.run("write-tree", env=private).text
        inside = (LeftOut(path, "edits inside a submodule") for path in self._edited_submodules)
        return tree, (*left_out.values(), *inside)


def uncommitted(folder: Path) -> tuple[tuple[str, str], ...]:
    return Checkout(folder).uncommitted


def ignored_entries(folder: Path) -> list[str]:
    return Checkout(folder).ignored


def filled_submodules(folder: Path) -> list[str]:
    """Return the repositories that the index links to, whether or not `.gitmodules` names them."""
    return Checkout(folder).submodules


def nested_submodules(folder: Path) -> list[str]:
    """Return the filled submodules, each followed by its own."""
    found: list[str] = []
    for path in filled_submodules(folder):
        found += [path, *(f"{path}/{inner}" for inner in nested_submodules(folder / path))]
    return found


def _why_left_out(folder: Path, path: str, *, staged: bool) -> LeftOut | None:
    """Judge a file that no commit has. A huge one was meant if it is staged, but `git add -A` stages secrets too."""
    if path.endswith("/"):
        return LeftOut(path, "a repository of its own")
    with contextlib.suppress(FileNotFoundError):
        status = (folder / path).lstat()
        if status.st_size > HUGE_BYTES and not staged:
            return LeftOut(path, too_large(status.st_size), status.st_size)
        if stat.S_ISREG(status.st_mode) and not os.access(folder / path, os.R_OK):
            return LeftOut(path, "not readable", status.st_size)
        if stat.S_ISREG(status.st_mode) and looks_secret(folder / path):
            return LeftOut(path, LOOKS_SECRET, status.st_size)
    return None


def unignored_files(git: Git) -> list[str]:
    """List the files of a checkout, tracked or not, that git does not ignore."""
    return git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
