"""Giving a new worktree the ignored files that git does not check out: secrets, dependencies and hooks."""

import contextlib
import filecmp
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...files import write_bytes
from ...git import Git
from ...layout import DATA_WORKTREE, WORKTREES, is_code
from ...text import listed
from .marks import read_mark
from .working_tree import ignored_entries

INCLUDE_FILE = ".worktreeinclude"
# Package managers fill these folders, and tests only read them.
_DEPENDENCIES = {"node_modules", "bower_components", ".yarn", "vendor", ".bundle", "Pods", "deps", ".venv", "venv"}
# A cache that was made from other code could hide a failure.
_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".eslintcache", ".turbo"}
_MOST_COPIED_BYTES = 100_000_000
_NAMES_ITS_CHECKOUT = ("bin/*", *(f"lib/*/site-packages/{name}" for name in ("*.pth", "*.egg-link", "__editable__*")))


def is_cache(path: str) -> bool:
    return Path(path).name in _CACHES


def is_reproducible(entry: Path) -> bool:
    """Say whether this ignored entry holds dependencies or a cache, which a command can make again."""
    return entry.name in _DEPENDENCIES | _CACHES or (entry / "pyvenv.cfg").exists()


def fits_within(entry: Path, limit: int) -> bool:
    """Say whether a file, or the files under a folder, take at most `limit` bytes."""
    total = entry.lstat().st_size
    for folder, _, names in () if entry.is_symlink() else os.walk(entry):
        total += sum(os.lstat(os.path.join(folder, name)).st_size for name in names)
        if total > limit:
            break
    return total <= limit


def last_change(entry: Path) -> int:
    """Return when a file, or anything under a folder, last changed. A folder of dependencies is not walked."""
    inside = () if entry.is_symlink() or is_reproducible(entry) else entry.rglob("*")
    return max(path.lstat().st_mtime_ns for path in (entry, *inside))


def _can_be_lent(source: Path, target: Path, path: str) -> bool:
    """Task data and other checkouts are never lent, nothing is replaced, and nothing is written through a link."""
    ours = not is_code(path) or f"{path}/".startswith((f"{WORKTREES}/", f"{DATA_WORKTREE}/"))
    inside = (target / path).parent.resolve().is_relative_to(target.resolve())
    return inside and not (ours or os.path.lexists(target / path) or target.is_relative_to(source / path))


def _lendable(source: Path, target: Path) -> Iterator[str]:
    paths = (entry.rstrip("/") for entry in ignored_entries(source))
    return (path for path in paths if not is_cache(path) and _can_be_lent(source, target, path))


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def copy_included(root: Path, target: Path) -> list[str]:
    """Copy the ignored files of `root` that its `.worktreeinclude` names. Return a sentence for each failure."""
    patterns = next((file for file in (root / INCLUDE_FILE, target / INCLUDE_FILE) if file.is_file()), None)
    if patterns is None:
        return []
    git = Git(root)
    named = git.fields("ls-files", "-z", "--others", "--ignored", f"--exclude-from={patterns}")
    failures: list[str] = []
    # A name that ends in a slash is another repository, such as a task's worktree.
    ignored = git.ignored([path for path in named if not path.endswith("/")])
    # A file that the worktree's own rules do not ignore would be committed with the work.
    for path in sorted(Git(target).ignored(sorted(ignored))):
        try:
            if _can_be_lent(root, target, path):
                _copy(root / path, target / path)
        except OSError as error:
            failures.append(f"{path} was not copied: {error.strerror or error}")
    return failures


def borrow_for_tests(source: Path, target: Path, *, main: Path | None = None) -> list[str]:
    """Give `target` the dependencies of `source` that it lacks. Return a sentence for whatever it did not get.

    With `main`, the main checkout, it also gets the other ignored files that do not depend on a landing to reach the
    base: those that the worktree's set-up made, and those that `main` has too.
    """
    failures: list[str] = []
    withheld: list[str] = []
    for path in _lendable(source, target):
        entry = source / path
        try:
            if entry.is_dir() and is_reproducible(entry):
                _link_files(entry.resolve(), target / path)
                _move_environment(target / path, source, target)
            elif main and fits_within(entry, _MOST_COPIED_BYTES):
                withheld += _copy_shared(source, target, path, main)
            elif main:
                failures.append(f"{entry} is too large to copy, so the tests run without it")
        except OSError as error:
            failures.append(f"{entry} was not copied: {error.strerror or error}")
    if withheld:
        failures.append(
            f"the tests ran without the worktree's {listed(withheld, 10)}, which git ignores and so would not land. "
            "If they need such a file, commit it with `git add -f`, or make it in setup_command"
        )
    return failures


def _copy_shared(source: Path, target: Path, path: str, main: Path) -> list[str]:
    """Copy an ignored entry, less the files that are the worktree's own. Return those."""
    entry, mark = source / path, read_mark(source)
    if mark and last_change(entry) in (mark.provided.get(path), mark.provided.get(f"{path}/")):
        _copy(entry, target / path)
        return []
    own: list[str] = []
    for file in sorted(entry.rglob("*")) if entry.is_dir() and not entry.is_symlink() else [entry]:
        name = file.relative_to(source)
        if not _CACHES.isdisjoint(name.parts):
            continue
        if file.is_dir() and not file.is_symlink():
            (target / name).mkdir(parents=True, exist_ok=True)
        elif _is_same(file, main / name):
            _copy(file, target / name)
        else:
            own.append(name.as_posix())
    return own


def _is_same(one: Path, other: Path) -> bool:
    if one.is_symlink() and other.is_symlink() and one.readlink() == other.readlink():
        return True
    return one.exists() and other.exists() and (one.samefile(other) or filecmp.cmp(one, other, shallow=False))


def _link_files(source: Path, target: Path) -> None:
    """Copy a folder with hard links. A link to the folder would lead a monorepo's packages back to the old code."""

    def link(old: str, new: str) -> None:
        try:
            os.link(old, new)
        except OSError:
            shutil.copy2(old, new)

    shutil.copytree(source, target, symlinks=True, copy_function=link)


def _move_environment(environment: Path, old: Path, new: Path) -> None:
    """A Python environment names its checkout in its scripts and editable installs, and would import from there."""
    if not (environment / "pyvenv.cfg").exists():
        return
    for file in (file for pattern in _NAMES_ITS_CHECKOUT for file in environment.glob(pattern)):
        if file.is_file() and not file.is_symlink() and file.stat().st_size < 1_000_000:
            data = file.read_bytes()
            if os.fsencode(old) in data and b"\0" not in data:
                # It is replaced, since a write in place would reach the original through the hard link.
                write_bytes(file, data.replace(os.fsencode(old), os.fsencode(new)))


def link_for_hooks(git: Git, target: Path, lenders: Iterable[Path]) -> None:
    """Make the hooks of `git`'s checkout run in `target` as they do there, by links to what is not checked out."""
    hooks = git.text("rev-parse", "--git-path", "hooks")
    if all(file.suffix == ".sample" for folder in (git.folder, target) for file in (folder / hooks).glob("*")):
        return
    links = [(source, path) for source in (*lenders, git.folder) for path in _lendable(source, target)]
    if not os.path.isabs(hooks) and not hooks.startswith(".git/"):
        links = [*((git.folder, f"{hooks}/{file.name}") for file in (git.folder / hooks).glob("*")), *links]
    for source, path in links:
        if _can_be_lent(source, target, path):
            with contextlib.suppress(FileExistsError, NotADirectoryError):
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                (target / path).symlink_to(source / path)
