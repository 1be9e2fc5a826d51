"""Whether files in the checkout still hold what they held at a commit."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import Refused, explain
from ...formats.references import COMMIT_ID
from ...git import Git
from ...project import Project
from .objects import Shape, TreeEntry, entries

_PATHS_PER_CALL = 200


@dataclass(frozen=True, slots=True)
class Drift:
    changed: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()  # What could not be compared, and why.
    absent: tuple[str, ...] = ()  # At both ends.


def drift_since(project: Project, commit: str, paths: Sequence[str]) -> Drift:
    """Uncommitted edits count. The index is not asked, so no flag in it can hide one."""
    try:
        if not COMMIT_ID.fullmatch(commit):
            return Drift(unreadable=("no commit was recorded with it",))
        if not project.git.commit_id(commit):
            return Drift(unreadable=(f"the recorded commit {commit[:7]} is not in this repository",))
        found = entries(project.git, ((commit, path) for path in paths))
        then = {path: found[commit, path] for path in paths}
        now, unreadable = _contents(project, then)
    except (Refused, OSError) as error:
        return Drift(unreadable=(explain(error),))
    ids = {path: entry and entry.id for path, entry in then.items() if path in now}
    changed = tuple(path for path, id in ids.items() if id != now[path])
    return Drift(changed, unreadable, tuple(path for path, id in ids.items() if not id and not now[path]))


def _contents(project: Project, then: dict[str, TreeEntry | None]) -> tuple[dict[str, str | None], tuple[str, ...]]:
    """The id that each file would have if it were committed now."""
    ids: dict[str, str | None] = {}
    unreadable: list[str] = []
    regular: list[str] = []
    for path, old in then.items():
        file = project.root / path
        try:
            mode = file.lstat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            ids[path] = None
            continue
        if stat.S_ISLNK(mode):
            ids[path] = project.git.run("hash-object", "--stdin", data=os.fsencode(os.readlink(file))).text
        elif stat.S_ISREG(mode) and os.access(file, os.R_OK):
            regular.append(path)
        elif stat.S_ISDIR(mode) and old and old.shape is Shape.FILE:
            ids[path] = None
        elif old and old.shape is Shape.SUBMODULE and (file / ".git").exists():
            ids[path] = Git(file).commit_id("HEAD")
        else:
            unreadable.append(f"{path} is not a readable file")
    ids |= _hashed(project.git, regular)
    # Git leaves a file that was committed with CRLF alone, where hash-object would convert it.
    wanted = {path: old.id for path in regular if (old := then[path]) and old.id != ids[path]}
    ids |= {path: id for path, id in _hashed(project.git, list(wanted), "--no-filters").items() if id == wanted[path]}
    return ids, tuple(unreadable)


def _hashed(git: Git, paths: list[str], *options: str) -> dict[str, str]:
    ids: dict[str, str] = {}
    for start in range(0, len(paths), _PATHS_PER_CALL):
        batch = paths[start : start + _PATHS_PER_CALL]
        ids |= zip(batch, git.text("hash-object", *options, "--", *batch).split(), strict=True)
    return ids
