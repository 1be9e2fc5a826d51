"""This module lists task and plan files, each with a stamp that tells when one has changed."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# None for a file changed so lately that a second change could leave the same times.
Stamp = tuple[int, int, int, int] | None
_SETTLED_NS = 100_000_000
_COARSE_SETTLED_NS = 2_000_000_000


def stamp_of(status: os.stat_result, now_ns: int) -> Stamp:
    coarse = status.st_ctime_ns % 1_000_000_000 == 0
    if abs(now_ns - status.st_ctime_ns) < (_COARSE_SETTLED_NS if coarse else _SETTLED_NS):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _is_listed(name: str) -> bool:
    return name[0] != "." and name.lower() != "readme.md"


def markdown_file(root: Path, path: str, folder: str, subfolders: str) -> Iterator[tuple[str, Stamp]]:
    """Yield `path` and its stamp, if `markdown_files` would list it."""
    found = re.fullmatch(rf"{folder}/(?:(?:{subfolders})/)?([^/]+\.(?i:md))", path)
    if found and _is_listed(found[1]):
        with suppress(OSError):
            yield path, stamp_of(os.lstat(root / path), time.time_ns())


def markdown_files(root: Path, folder: str, subfolders: str = "") -> Iterator[tuple[str, Stamp]]:
    """Yield the Markdown files in `folder`, and in its subfolders whose names match the pattern."""
    now = time.time_ns()
    try:
        entries = list(os.scandir(root / folder))
    except (FileNotFoundError, NotADirectoryError):
        return
    for entry in entries:
        name = entry.name
        if name[-3:].lower() == ".md":
            if _is_listed(name):
                try:
                    yield f"{folder}/{name}", stamp_of(entry.stat(follow_symlinks=False), now)
                except FileNotFoundError:
                    continue
        elif subfolders and re.fullmatch(subfolders, name) and entry.is_dir(follow_symlinks=False):
            yield from markdown_files(root, f"{folder}/{name}")
