"""This module finds the folder in which Backlog.md, another tracker, keeps its tasks. It costs a few file look-ups."""

import os
from pathlib import Path

from ..errors import FormatError
from ..files import read_text
from ..formats import nodes
from ..formats.nodes import Node

_TOP_CONFIG = "backlog.config.yml"
_OWN_CONFIGS = ("config.yml", "config.yaml")


def read_config(path: Path) -> Node:
    try:
        return nodes.parse(read_text(path, follow=True))
    except FormatError as error:
        raise error.at(path) from None


def config_file(top: Path, folder: Path) -> Path | None:
    """Return the settings file of the backlog in `folder`, for the project at `top`."""
    return next(filter(os.path.isfile, (top / _TOP_CONFIG, *(folder / name for name in _OWN_CONFIGS))), None)


def holds_backlog_md(folder: Path) -> bool:
    return any(os.path.isdir(folder / name) for name in ("tasks", "completed", "drafts", "archive"))


def named_folder(top: Path) -> str:
    """Return the Backlog.md folder of the project at `top`, relative to it, or "" if there is none."""
    named = read_config(top / _TOP_CONFIG).get("backlog_directory").value if (top / _TOP_CONFIG).is_file() else ""
    present = [name for name in ([named] if named else ["backlog", ".backlog"]) if holds_backlog_md(top / name)]
    return min(present, key=lambda name: config_file(top, top / name) is None, default="").rstrip("/")


def backlog_md_folder(root: Path) -> str:
    """Return the project's Backlog.md folder if it has one with readable settings, and else ""."""
    try:
        folder = named_folder(root)
    except (FormatError, OSError):
        return ""
    return folder if folder and config_file(root, root / folder) else ""
