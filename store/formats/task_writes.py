"""Changing task files, and committing exactly those files."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from ..clock import stamp
from ..errors import FormatError, Refused, explain
from ..files import Encoding, decode, read_bytes, read_text, require_within_limit, write_bytes
from ..project import Project
from ..vcs.commits import commit_only
from ..vcs.git import GitError
from . import frontmatter
from .frontmatter import Changes, Verbatim
from .nodes import Node
from .task import Task, parse_task

# Moving a card is no change to the task.
_LAYOUT_KEYS = {"boardcol", "boardidx"}
Decide = Callable[[Task, Node], Changes]


def update(project: Project, path: str, changes: Changes | Decide, body: str | None = None) -> bool:
    """Apply `changes` to the file as it is now. False if it already said all that."""
    file = project.root / path
    with project.writing():
        try:
            # An editor or an agent does not take our lock, so look again just before writing.
            for _ in range(5):
                data = read_bytes(file)
                text, encoding = decode(data)
                task, fields = parse_task(path, text), frontmatter.split(text).parse()
                wanted = dict(changes(task, fields) if callable(changes) else changes)
                new = frontmatter.edit(text, wanted, body)
                if new == text:
                    return False
                if (body is not None or wanted.keys() - _LAYOUT_KEYS) and task.updated_at is not None:
                    wanted.setdefault("updated_at", stamp())
                    new = frontmatter.edit(text, wanted, body)
                result = _checked(path, new, encoding)
                _refuse_read_only(file)
                if read_bytes(file) == data:
                    write_bytes(file, result)
                    return True
        except FormatError as error:
            raise error.at(path) from None
        except FileNotFoundError:
            raise Refused(f"{path} is gone: it was moved or archived in the meantime") from None
    raise Refused(f"{path} keeps changing under another program: try again")


def _checked(path: str, text: str, encoding: Encoding) -> bytes:
    """The new content, unless it would turn the task into a problem file."""
    data = encoding.encode(text)
    try:
        require_within_limit(len(data))
        parse_task(path, text)
    except FormatError as error:
        raise Refused(f"{path} is unchanged, since it could not be read afterwards: {error.cause}") from None
    return data


def lines_of(project: Project, path: str, keys: Collection[str]) -> dict[str, str]:
    """The lines that hold these keys now (empty for an absent key), for `restore`."""
    text = read_text(project.root / path)
    return {key: lines.text if (lines := frontmatter.verbatim(text, key)) else "" for key in (*keys, "updated_at")}


def restore(project: Project, path: str, lines: Mapping[str, str]) -> bool:
    return update(project, path, {key: Verbatim(text) if text else None for key, text in lines.items()})


def _refuse_read_only(file: Path) -> None:
    if not os.access(file, os.W_OK):
        raise Refused(f"{file} is read-only: make it writable first")


def move(project: Project, source: str, target: str) -> None:
    old, new = project.root / source, project.root / target
    if os.path.lexists(new):
        raise Refused(f"{target} already exists: move it away first")
    new.parent.mkdir(parents=True, exist_ok=True)
    old.rename(new)
    if old.parent.name[1:].isdigit() and not any(old.parent.iterdir()):
        old.parent.rmdir()


def commit(project: Project, paths: Collection[str], subject: str) -> str:
    """Commit these files and nothing else that is staged. If that fails the edits stay, and the cause is returned."""
    git = project.data_git
    real = [os.path.relpath(os.path.realpath(project.root / path), git.folder) for path in dict.fromkeys(paths)]
    try:
        with project.writing():
            commit_only(git, real, subject)
    except (GitError, OSError) as error:
        return f"The change is saved but not committed: {explain(error)}"
    return ""
