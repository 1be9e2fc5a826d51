"""This module reads one file as a commit holds it."""

from .git import Git


def blob_size(git: Git, commit: str, path: str) -> int | None:
    """Return the size in bytes of what `commit` holds at `path`, or None if it holds nothing there."""
    size = git.attempt("cat-file", "-s", f"{commit}:{path}").text
    return int(size) if size.isdigit() else None


def blob_bytes(git: Git, commit: str, path: str) -> bytes:
    return git.run("cat-file", "blob", f"{commit}:{path}").data
