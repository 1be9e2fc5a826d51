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
from functools import cache
from pathlib import Path

from ...git import Git
from ...text import too_large
from ..overrides import overriding

HUGE_BYTES = 20_000_000  # An untracked file over this size is named, and never read.
_SETTINGS = (
    *("core.fsmonitor=false", "core.untrackedCache=false", "core.ignoreStat=false", "core.splitIndex=false"),
    *("core.sparseCheckout=false", "index.sparse=false", "core.trustctime=true", "core.checkStat=default"),
    "core.safecrlf=false",
)
# In `ls-files -v --stage`, S marks skip-worktree and a small letter marks assume-unchanged.
_FLAGGED_OR_SUBMODULE = re.compile(r"\0(?=[^H]|H 160000)(\S) (\d+) [^\t]*\t([^\0]*)")
_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")


@dataclass(frozen=True, slots=True)
class LeftOut:
    """Something in a checkout that a commit cannot hold, or should not."""

    path: str
    reason: str
    size: int = 0

    def __str__(self) -> str:
        return f"{self.path} ({self.reason})"


def git_folder(folder: Path) -> Path:
    """Return the folder in which git keeps the index and the HEAD of this checkout."""
    pointer = folder / ".git"
    if pointer.is_dir():
        return pointer
    return (folder / os.fsdecode(pointer.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")).resolve()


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


class _Inspection:
    """The index of one checkout, and the flags in it that make git look away from a file."""

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        self.git = Git(folder)
        self.env = overriding(*_SETTINGS, *(["core.fileMode=true"] if _has_file_modes(folder) else []), env=env)
        listing = self.git.run("ls-files", "-v", "--stage", "-z", env=self.env).text
        entries: list[tuple[str, str, str]] = _FLAGGED_OR_SUBMODULE.findall(f"\0{listing}")
        links = list(dict.fromkeys(path for _, mode, path in entries if mode == "160000"))
        self.submodules = [path for path in links if (folder / path / ".git").exists()]
        self._unfilled = [path for path in links if path not in self.submodules and not (folder / path).is_symlink()]
        # A skipped file that is absent lies outside a sparse checkout. Nobody deleted it.
        self._skipped = [path for flag, _, path in entries if flag in "Ss" and os.path.lexists(folder / path)]
        self._assumed = [path for flag, _, path in entries if flag.islower()]

    @property
    def hides_files(self) -> bool:
        return bool(self._skipped or self._assumed)

    @contextmanager
    def unflagged(self) -> Generator[dict[str, str]]:
        with index_copy(self.git.folder, self.env) as env:
            for option, paths in (("--no-skip-worktree", self._skipped), ("--no-assume-unchanged", self._assumed)):
                if paths:
                    self.git.run("update-index", option, "-z", "--stdin", data=_names(paths), env=env)
            yield env

    def status(self, env: Mapping[str, str]) -> dict[str, str]:
        """Return each changed path with git's letter for its state in the working tree."""
        rows = self.git.run(*_STATUS, env=env).text.split("\0")[:-1]
        return {row[3:]: row[1] for row in rows}

    def edited_submodules(self) -> list[str]:
        """Git never looks into the folder of a submodule that is not filled, so any file there is an edit."""
        folder = self.git.folder
        written = (path for path in self._unfilled if any(files for _, _, files in os.walk(folder / path)))
        return [*(path for path in self.submodules if uncommitted(folder / path)), *written]


def uncommitted(folder: Path) -> tuple[tuple[str, str], ...]:
    """Return each path that differs from HEAD, with `staged`, `unstaged` or `untracked`."""
    inspection = _Inspection(folder)
    with inspection.unflagged() if inspection.hides_files else contextlib.nullcontext(inspection.env) as env:
        letters = inspection.status(env) | dict.fromkeys(inspection.edited_submodules(), "M")
    return tuple((path, {"?": "untracked", " ": "staged"}.get(letter, "unstaged")) for path, letter in letters.items())


def filled_submodules(folder: Path) -> list[str]:
    """Return the repositories that the index links to, whether or not `.gitmodules` names them."""
    return _Inspection(folder).submodules


def nested_submodules(folder: Path) -> list[str]:
    """Return the filled submodules, each followed by its own."""
    found: list[str] = []
    for path in filled_submodules(folder):
        found += [path, *(f"{path}/{inner}" for inner in nested_submodules(folder / path))]
    return found


def write_tree(folder: Path, env: Mapping[str, str] | None = None) -> tuple[str, tuple[LeftOut, ...]]:
    """Store the checkout's files as a tree, and return it with what it leaves out. The checkout does not change."""
    inspection = _Inspection(folder, env)
    with inspection.unflagged() as private:
        changed = {path: letter for path, letter in inspection.status(private).items() if letter != " "}
        untracked = (_why_left_out(folder, path) for path, letter in changed.items() if letter in "?A")
        left_out = {each.path: each for each in untracked if each}
        if paths := [path for path in changed if path not in left_out]:
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            inspection.git.run(*update, data=_names(paths), env=private)
        tree = inspection.git.run("write-tree", env=private).text
    inside = (LeftOut(path, "edits inside a submodule") for path in inspection.edited_submodules())
    return tree, (*left_out.values(), *inside)


def _why_left_out(folder: Path, path: str) -> LeftOut | None:
    if path.endswith("/"):
        return LeftOut(path, "a repository of its own")
    with contextlib.suppress(FileNotFoundError):
        status = (folder / path).lstat()
        if status.st_size > HUGE_BYTES:
            return LeftOut(path, too_large(status.st_size), status.st_size)
        if stat.S_ISREG(status.st_mode) and not os.access(folder / path, os.R_OK):
            return LeftOut(path, "not readable", status.st_size)
    return None


def ignored_entries(folder: Path) -> list[str]:
    """Return the ignored files of a checkout and its submodules. A wholly ignored folder is one, ending in a slash."""
    command = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignored=matching")
    rows = Git(folder).fields(*command, "--ignore-submodules=all")
    inside = (f"{path}/{entry}" for path in filled_submodules(folder) for entry in ignored_entries(folder / path))
    return [*(row[3:] for row in rows if row.startswith("!!")), *inside]
