"""Putting a checkout's files back when git fails halfway through replacing them, as it does if a filter fails."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ...errors import Refused, explain
from ...git import Git, literal
from ..worktree.work import changed_paths


@contextmanager
def all_or_nothing(git: Git, old: str, new: str) -> Generator[None]:
    """Guard a move of the checkout from the commit `old` to `new`. The way back is by copies, and needs no filter."""
    before = {path: _stamp(git.folder / path) for path in changed_paths(git, old, new)}
    with tempfile.TemporaryDirectory(prefix="aitboard-") as folder:
        copies = {path: Path(folder, str(number)) for number, path in enumerate(before) if before[path]}
        try:
            for path, copy in copies.items():
                shutil.copy2(git.folder / path, copy, follow_symlinks=False)
        except OSError as error:
            raise Refused(f"{git.folder} was not updated: {explain(error)}") from None
        try:
            yield
        except Refused as failure:
            touched = [path for path in before if _stamp(git.folder / path) != before[path]]
            try:
                _put_back(git, old, new, touched, copies)
            except (Refused, OSError) as error:
                raise Refused(f"{failure}. {git.folder} may be half updated: {explain(error)}") from None
            raise


def _stamp(file: Path) -> tuple[int, int] | None:
    """Return what changes when a file or a link is replaced, or None if there is neither."""
    with contextlib.suppress(OSError):
        if file.is_symlink() or file.is_file():
            return file.lstat().st_ino, file.lstat().st_ctime_ns
    return None


def _put_back(git: Git, old: str, new: str, touched: list[str], copies: dict[str, Path]) -> None:
    if not touched:
        return
    # Git writes the index last, so a path that it has staged belongs to an update that was completed.
    staged = set(git.fields("diff-index", "--cached", "--name-only", "--no-renames", "-z", old, "--"))
    paths = [path for path in touched if path not in staged]
    for path in [path for path in paths if _is_as_in(git, new, path)]:
        (git.folder / path).unlink()
        with contextlib.suppress(OSError):
            os.removedirs((git.folder / path).parent)
    # A file that is still there holds someone's edit.
    for path in (path for path in paths if path in copies and not os.path.lexists(git.folder / path)):
        (git.folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(copies[path], git.folder / path, follow_symlinks=False)


def _is_as_in(git: Git, commit: str, path: str) -> bool:
    file = git.folder / path
    if file.is_symlink():
        found = git.attempt("hash-object", "--stdin", data=os.fsencode(os.readlink(file)))
    else:
        found = git.attempt("hash-object", "--", path)
    return not found.code and found.text == git.text("ls-tree", "--object-only", commit, "--", literal(path))
