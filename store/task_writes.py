"""This module makes, changes and moves task files, and commits exactly those files."""

import os
from collections.abc import Callable, Collection, Generator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from .clock import stamp
from .errors import FormatError, Refused, explain
from .files import Encoding, decode, read_bytes, read_text, require_within_limit, write_bytes
from .formats import frontmatter
from .formats.body_notes import BodyNote, read_notes, with_notes
from .formats.file_changes import ChangeLog, FileChange, log_change, log_commit, logging_changes
from .formats.frontmatter import Changes, Verbatim
from .formats.nodes import Node
from .formats.task import Task, parse_task, title_in_name
from .git import GitError
from .project import Project
from .vcs.commits import commit_only

# Moving a card is no change to the task.
_LAYOUT_KEYS = {"boardcol", "boardidx"}
Decide = Callable[[Task, Node], Changes]


def update(
    project: Project, path: str, changes: Changes | Decide, body: str | None = None, title: str | None = None
) -> bool:
    """Apply `changes`, a new description and a new title to the file as it is now. Return whether it changed."""
    file = project.root / path
    with project.writing():
        try:
            # An editor or an agent does not take our lock, so look again just before writing.
            for _ in range(5):
                data = read_bytes(file)
                text, encoding = decode(data)
                task, fields = parse_task(path, text), frontmatter.split(text).parse()
                wanted = dict(changes(task, fields) if callable(changes) else changes)
                notes = read_notes(frontmatter.split(text).body) | _title_note(path, title)
                new = with_notes(frontmatter.edit(text, wanted, body), notes)
                if new == text:
                    return False
                if (body is not None or title or wanted.keys() - _LAYOUT_KEYS) and task.updated_at is not None:
                    wanted.setdefault("updated_at", stamp())
                    new = with_notes(frontmatter.edit(text, wanted, body), notes)
                result = _checked(path, new, encoding)
                _refuse_read_only(file)
                if read_bytes(file) == data:
                    write_bytes(file, result)
                    log_change(path, data, result)
                    return True
        except FormatError as error:
            raise error.at(path) from None
        except FileNotFoundError:
            raise Refused(f"{path} is gone: it was moved or archived in the meantime") from None
    raise Refused(f"{path} keeps changing under another program: try again")


def rewrite(project: Project, path: str, edit: Callable[[str], str]) -> None:
    """Change the text of a task or a plan, keeping its encoding."""
    file = project.root / path
    with project.writing():
        text, encoding = decode(data := read_bytes(file))
        if (result := encoding.encode(edit(text))) != data:
            _refuse_read_only(file)
            write_bytes(file, result)
            log_change(path, data, result)


def _title_note(path: str, title: str | None) -> dict[BodyNote, str]:
    """A title that the file's name already spells needs no note."""
    return {} if title is None else {BodyNote.TITLE: "" if title == title_in_name(path) else title}


def _checked(path: str, text: str, encoding: Encoding) -> bytes:
    """Return the new content, and refuse it if it would turn the task into a problem file."""
    data = encoding.encode(text)
    try:
        require_within_limit(len(data))
        parse_task(path, text)
    except FormatError as error:
        raise Refused(f"{path} is unchanged, since it could not be read afterwards: {error.cause}") from None
    return data


def lines_of(project: Project, path: str, keys: Collection[str]) -> dict[str, str]:
    """Return the lines that hold these keys now (empty for an absent key), for `restore`."""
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
    with suppress(FormatError):  # A link, or a file over the limit, is moved but cannot be put back.
        log_change(target, None, data := read_bytes(new))
        log_change(source, data, None)
    _remove_empty_family(old.parent)


def create(project: Project, path: str, content: str | bytes) -> None:
    """Write a new task or plan. Refuse to replace one."""
    data = Encoding().encode(content) if isinstance(content, str) else content
    write_bytes(project.root / path, data, new=True)
    log_change(path, None, data)


def remove(project: Project, path: str) -> None:
    put(project, FileChange(path, read_bytes(project.root / path), None))


def put(project: Project, change: FileChange) -> None:
    """Give a file the content `change.after`. The caller holds the write lock, and has read `change.before`."""
    file = project.root / change.path
    if change.after is not None:
        write_bytes(file, change.after)
    elif change.before is not None:
        file.unlink()
        _remove_empty_family(file.parent)
    log_change(change.path, change.before, change.after)


def _remove_empty_family(folder: Path) -> None:
    if folder.name[1:].isdigit() and not any(folder.iterdir()):
        folder.rmdir()


@contextmanager
def all_or_nothing(project: Project) -> Generator[ChangeLog]:
    """Hold the write lock, and put every file back as it was if the block fails."""
    with project.writing(), logging_changes() as log:
        try:
            yield log
        except BaseException:
            for change in sorted(log.changes, key=lambda change: change.before is None):
                put(project, FileChange(change.path, change.after, change.before))
            raise


def commit(project: Project, paths: Collection[str], subject: str) -> str:
    """Commit these files and nothing else that is staged. If that fails the edits stay, and the cause is returned."""
    log_commit()
    git = project.data_git
    real = [os.path.relpath(os.path.realpath(project.root / path), git.folder) for path in dict.fromkeys(paths)]
    try:
        with project.writing():
            commit_only(git, real, subject)
    except (GitError, OSError) as error:
        return f"The change is saved but not committed: {explain(error)}"
    return ""
