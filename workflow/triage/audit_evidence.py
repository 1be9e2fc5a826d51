"""The files that an audit's verdict rests on. It may be stored only if a change to them would be noticed."""

import os
import re
from collections.abc import Sequence

from ...checks.code import Code
from ...store.errors import Refused
from ...store.formats.references import can_be_path, read_reference
from ...store.layout import DATA_WORKTREE, is_code
from ...store.project import Project
from ...store.text import listed
from ...store.vcs.history.drift import drift_since
from ..context import Context

_PLACE_IN_FILE = re.compile(r"(?::L?\d[\d:,^L–-]*+|::\w[\w.:]*+|#L\d[\dL-]*+)\Z")
_MOST_IN_A_FOLDER = 200


def from_the_top(project: Project, cited: str) -> str:
    """Return a cited path from the top of the repository, without its line numbers."""
    path = _PLACE_IN_FILE.sub("", cited.strip().strip("`").removeprefix("file://"))
    if os.path.isabs(path) and can_be_path(path):
        folder, name = os.path.split(path)
        path = os.path.relpath(os.path.join(os.path.realpath(folder), name), os.path.realpath(project.root))
    return (read_reference(path).path or cited).removeprefix(f"{DATA_WORKTREE}/")


def watched_files(
    context: Context, head: str | None, cited: Sequence[str], relied_on: Sequence[str], description: str
) -> tuple[str, ...]:
    """Return the files for the conclusion to cite. Raise `Refused` if the agent read any that differs from `head`.

    `cited` are the agent's paths, and `relied_on` the task's own. Task files are no evidence about the code.
    """
    code, index = context.code, context.code.files(head)
    found = (file for path in filter(is_code, cited) for file in _files_meant(code, head, path, description))
    files = list(dict.fromkeys((*found, *(path for path in relied_on if path in index.files))))
    drift = drift_since(context.project, head or "", files)
    if drift.changed:
        raise Refused(f"it rests on {listed(drift.changed)}, which has uncommitted or newer changes")
    if drift.unreadable:
        raise Refused(f"its evidence cannot be read: {listed(drift.unreadable)}")
    return tuple(path for path in files if path not in drift.absent)


def _files_meant(code: Code, head: str | None, path: str, description: str) -> list[str]:
    index = code.files(head)
    if exact := index.exact(path):
        return [exact]
    if inside := index.under(path):
        if len(inside) > _MOST_IN_A_FOLDER:
            raise Refused(f"it rests on the folder {path}, which has too many files to watch")
        return inside
    if read_reference(path).path:
        ever = code.files_ever(head)
        if os.path.lexists(code.project.root / path) or ever.exact(path) or ever.is_folder(path):
            return [path]
        if namesakes := index.ending_in(path):
            return namesakes
        if path in description:  # The task is to create it, and the evidence is that it has not.
            return [path]
    raise Refused(f"it rests on {path}, which is not a file of this repository")
