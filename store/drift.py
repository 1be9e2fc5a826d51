"""Whether files in the checkout still hold what they held at a commit."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass

from .errors import Refused, explain
from .project import Project
from .references import COMMIT_ID

_PATHS_PER_CALL = 200


@dataclass(frozen=True, slots=True)
class Drift:
    changed: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()  # What could not be compared, and why.


def drift_since(project: Project, commit: str, paths: Sequence[str]) -> Drift:
    """Uncommitted edits count. A path that is absent at both ends is unchanged."""
    git = project.git
    try:
        if not COMMIT_ID.fullmatch(commit):
            return Drift(unreadable=("no commit was recorded with it",))
        if not git.commit_id(commit):
            return Drift(unreadable=(f"the recorded commit {commit[:7]} is not in this repository",))
        then = git.object_ids([f"{commit}:{path}" for path in paths])
        now, unreadable = _contents(project, paths)
    except (Refused, OSError) as error:
        return Drift(unreadable=(explain(error),))
    return Drift(tuple(path for path, id in now.items() if id != then[f"{commit}:{path}"]), unreadable)


def _contents(project: Project, paths: Sequence[str]) -> tuple[dict[str, str | None], tuple[str, ...]]:
    """The id that each file would have if it were committed now. The index is not asked, so nothing can hide."""
    ids: dict[str, str | None] = {}
    unreadable: list[str] = []
    regular: list[str] = []
    for path in paths:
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
        else:
            unreadable.append(f"{path} is not a readable file")
    for start in range(0, len(regular), _PATHS_PER_CALL):
        batch = regular[start : start + _PATHS_PER_CALL]
        ids |= zip(batch, project.git.text("hash-object", "--", *batch).split(), strict=True)
    return {path: ids[path] for path in paths if path in ids}, tuple(unreadable)
