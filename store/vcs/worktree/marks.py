"""The mark by which a worktree is known as a task's, wherever it is moved and whatever branch it is on.

It lies in the folder that git keeps for the worktree, so it goes when the worktree does.
"""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...git import git_folder
from ...project import Project
from ...records import RecordKind

_NAME = "aitboard.json"


@dataclass(frozen=True, slots=True)
class WorktreeMark:
    task: str
    base: str = ""
    prepared: bool = False  # Its ignored files were copied, and setup_command has passed there.
    # The ignored entries that the preparation made, each with the time of its last change.
    provided: Mapping[str, int] = field(default_factory=dict[str, int])


_MARK = RecordKind(
    WorktreeMark,
    "the mark of a task's worktree",
    f"worktrees/*/{_NAME}",
    "Move that file away, and the worktree is known by its branch",
)


def read_mark(folder: Path) -> WorktreeMark | None:
    return _MARK.read(git_folder(folder) / _NAME)


def write_mark(folder: Path, mark: WorktreeMark) -> None:
    _MARK.write(git_folder(folder) / _NAME, mark)


def all_marks(project: Project) -> dict[Path, WorktreeMark]:
    """Return the mark of each worktree, by the folder in which git last saw it."""
    found: dict[Path, WorktreeMark] = {}
    for file in project.common.glob(_MARK.files):
        with contextlib.suppress(OSError):
            if mark := _MARK.read(file):
                pointer = os.fsdecode(file.with_name("gitdir").read_bytes()).rstrip("\n")
                found[Path(os.path.normpath(file.parent / pointer)).parent] = mark
    return found
