"""The mark by which a worktree is known as a task's, wherever it is moved and whatever branch it is on.

It lies in the folder that git keeps for the worktree, so it goes when the worktree does.
"""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ...files import read_state, write_state
from ...project import Project
from .working_tree import git_folder

_FORMAT = 1
_NAME = "aitboard.json"


@dataclass(frozen=True, slots=True)
class WorktreeMark:
    task: str
    base: str = ""
    prepared: bool = False  # Its ignored files were copied, and setup_command has passed there.
    # The ignored entries that the preparation made, each with the time of its last change.
    provided: Mapping[str, int] = field(default_factory=dict[str, int])


def _read(file: Path) -> WorktreeMark | None:
    raw = read_state(file)
    with contextlib.suppress(KeyError, TypeError, ValueError):
        if raw["format"] == _FORMAT:
            return WorktreeMark(str(raw["task"]), str(raw["base"]), bool(raw["prepared"]), dict(raw["provided"]))
    return None


def read_mark(folder: Path) -> WorktreeMark | None:
    return _read(git_folder(folder) / _NAME)


def write_mark(folder: Path, mark: WorktreeMark) -> None:
    write_state(git_folder(folder) / _NAME, {"format": _FORMAT, **asdict(mark)})


def all_marks(project: Project) -> dict[Path, WorktreeMark]:
    """Return the mark of each worktree, by the folder in which git last saw it."""
    found: dict[Path, WorktreeMark] = {}
    for file in project.common.glob(f"worktrees/*/{_NAME}"):
        with contextlib.suppress(OSError):
            if mark := _read(file):
                pointer = os.fsdecode(file.with_name("gitdir").read_bytes()).rstrip("\n")
                found[Path(os.path.normpath(file.parent / pointer)).parent] = mark
    return found
