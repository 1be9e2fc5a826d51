"""A checkout's ignored files: which are dependencies, which a new checkout needs, and which can be made again."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...git import Git
from ...layout import DATA_WORKTREE, WORKTREES, is_code
from .copies import NODE_CACHES
from .marks import WorktreeMark, read_mark
from .working_tree import ignored_entries

INCLUDE_FILE = ".worktreeinclude"
# Package managers fill these. The last three are written beside the code by an editable install.
_DEPENDENCIES = (
    *("node_modules", "bower_components", ".yarn", ".pnp.*", "vendor", ".bundle", "Pods", "deps", ".venv", "venv"),
    *("*.egg-info", "_version.py", "__version__.py"),
)
_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".eslintcache", ".turbo"}
# A package manager writes one of these when it has installed something.
_RECEIPTS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", "lib/*/site-packages/*.dist-info/RECORD")
_CLOCK_LAG_SECONDS = 0.02  # The clock that stamps files is a little behind the one that programs read.


def _is_environment(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").is_file()


def ignored_in(folder: Path, known: Iterable[str] | None = None) -> list[str]:
    """Return a checkout's ignored entries, less caches. A Python environment that ignores itself is one entry."""

    def whole(entry: str) -> str:
        parent = Path(entry).parent
        return f"{parent}/" if parent.name and _is_environment(folder / parent) else entry

    entries = dict.fromkeys(map(whole, ignored_entries(folder) if known is None else known))
    return [entry for entry in entries if not _is_cache(folder, entry)]


def _is_cache(checkout: Path, entry: str) -> bool:
    """A cache is known by its name or its tag. One that ignores its own files is listed file by file."""
    places = (checkout / path for path in (Path(entry), Path(entry).parent) if path.name)
    return any(p.name in _CACHES or ((p / "CACHEDIR.TAG").is_file() and not _is_environment(p)) for p in places)


def may_be_copied(path: str) -> bool:
    """Task data and other checkouts are never copied."""
    return is_code(path) and path.partition("/")[0] not in (WORKTREES, DATA_WORKTREE)


def active_environment(root: Path) -> list[str]:
    """Return the activated Python environment, if it lies in this checkout and git ignores it."""
    active = Path(os.environ.get("VIRTUAL_ENV") or "/")
    active = active.parent.resolve() / active.name
    path = active.relative_to(root).as_posix() if root in active.parents and _is_environment(active) else ""
    return [path] if path and may_be_copied(path) and Git(root).ignored([f"{path}/pyvenv.cfg", path]) else []


def dependencies(root: Path) -> list[str]:
    """Return the checkout's ignored entries that hold what was installed, as opposed to built from its own code."""

    def is_installed(path: Path) -> bool:
        return _is_environment(root / path) or any(Path(part).match(n) for part in path.parts for n in _DEPENDENCIES)

    found = (entry.rstrip("/") for entry in ignored_in(root) if may_be_copied(entry) and is_installed(Path(entry)))
    return list(dict.fromkeys([*found, *active_environment(root)]))


def included(root: Path, target: Path) -> list[str]:
    """Return the ignored files of `root` that `.worktreeinclude` names for `target`.

    A folder of dependencies is given as a whole, since the links inside it work only among the rest.
    """
    patterns = next((file for file in (root / INCLUDE_FILE, target / INCLUDE_FILE) if file.is_file()), None)
    if patterns is None:
        return []
    named = Git(root).fields("ls-files", "-z", "--others", "--ignored", f"--exclude-from={patterns}")
    # A name that ends in a slash is another repository, such as a task's worktree.
    files = Git(root).ignored([path for path in named if may_be_copied(path) and not path.endswith("/")])
    # A file that the target's own rules do not ignore would be committed with the work.
    wanted, folders = Git(target).ignored(sorted(files)), dependencies(root) if files else []
    return sorted({next((each for each in folders if path.startswith(f"{each}/")), path) for path in wanted})


def _files(entry: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield a file, or the files and links under a folder, less caches."""
    if entry.is_symlink() or not entry.is_dir():
        yield "", entry.lstat()
        return
    for folder, folders, names in os.walk(entry):
        caches = _CACHES | NODE_CACHES if folder.endswith("/node_modules") else _CACHES
        folders[:] = sorted(name for name in folders if name not in caches)
        for name in sorted(names):
            yield f"{folder.removeprefix(str(entry))}/{name}", os.lstat(f"{folder}/{name}")


def fingerprint(entry: Path) -> int:
    """Return a number that changes when a file, or any file under a folder, is added, removed or written."""
    rows = ascii([(name, status.st_size, status.st_mtime_ns) for name, status in _files(entry)])
    return int.from_bytes(hashlib.sha256(rows.encode()).digest()[:6])


def _is_as_installed(entry: Path) -> bool:
    installed = max((file.stat().st_ctime_ns for pattern in _RECEIPTS for file in entry.glob(pattern)), default=0)
    return installed > 0 and all(max(each.st_mtime_ns, each.st_ctime_ns) <= installed for _, each in _files(entry))


def irreplaceable(worktree: Path, known: Iterable[str] | None = None) -> list[str]:
    """Return the worktree's ignored entries that no command is known to make again.

    That is all but caches, and what the set-up or a package manager made and nobody has written to since.
    """
    provided = (read_mark(worktree) or WorktreeMark("")).provided

    def can_be_made_again(path: str) -> bool:
        entry = worktree / path
        return (path in provided and provided[path] == fingerprint(entry)) or _is_as_installed(entry)

    return [path for path in ignored_in(worktree, known) if not can_be_made_again(path)]


def is_touched_since(folder: Path, moment: float) -> bool:
    """Say whether anything in a checkout was written, made or removed since then."""
    for parent, _, names in os.walk(folder):
        paths = (parent, *(f"{parent}/{name}" for name in names))
        if any(os.lstat(path).st_ctime >= moment - _CLOCK_LAG_SECONDS for path in paths):
            return True
    return False


def bytes_under(entry: Path) -> int:
    """Return how much of the disk the files under a folder take."""
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(entry) for name in names)
    return sum(os.lstat(path).st_size for path in paths)
