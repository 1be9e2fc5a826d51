"""This module finds the project's Backlog.md folder."""

from pathlib import Path


def backlog_md_folder(root: Path) -> str:
    from .backlog_md import TRACKER  # The board's first frame does not wait for it.

    return "".join(TRACKER.find(root)).rstrip("/")
