"""This module takes back a person's last edit to tasks. An undo never overwrites a later edit."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass

from ...store import task_writes
from ...store.errors import Refused
from ...store.formats.file_changes import FileChange, logging_changes
from ...store.formats.ids import id_and_name
from ...store.formats.task_merge import merge_task
from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.state.undo_journal import JournalEntry, UndoJournal
from ...store.text import listed
from ..asking import Asker
from ..context import Context


@dataclass(frozen=True, slots=True)
class Undone:
    label: str  # It is empty if the journal held no edit.
    restored: tuple[str, ...]  # The paths of the files that were put back.
    left: tuple[str, ...]  # The paths of the files that stay as they are, because of a later change.

    def __str__(self) -> str:
        if not self.label:
            return "There is nothing to undo."
        later = listed([f"t{named[0]}" if (named := id_and_name(path)) else path for path in self.left])
        if not self.restored:
            return f"Not undone: {self.label}. That would overwrite a later change to {later}."
        return f"Undone: {self.label}." + (f" A later change to {later} was left as it is." if later else "")


@contextmanager
def undoable(context: Context, label: str) -> Generator[None]:
    """Record every change to task files inside the block as one edit. `label` completes "Undone: …"."""
    with logging_changes() as log:
        try:
            yield
        finally:
            if log.changes:
                with context.project.writing():
                    UndoJournal(context.project).push(
                        JournalEntry(label, log.changes, log.committed, context.project.data_git.branch())
                    )


def undo_last(context: Context, asker: Asker) -> Undone:
    """Take back the newest edit in the journal, and remove it from there even if a later change stands in its way."""
    project, journal = context.project, UndoJournal(context.project)
    with project.writing():
        entry = journal.last()
        if entry is None:
            return Undone("", (), ())
        _require_its_branch(project, journal, entry)
        snapshot = context.reader.read()
        reversals = {change.path: _reversal(snapshot, change) for change in entry.changes}
        left = tuple(path for path, reversal in reversals.items() if reversal is None)
        # Half of a move would leave a task in two places, or in none.
        moves = any(None in (change.before, change.after) for change in entry.changes)
        steps = [] if left and moves else [reversal for reversal in reversals.values() if reversal]
        with task_writes.all_or_nothing(project):
            for step in sorted(steps, key=lambda step: step.after is None):
                task_writes.put(project, step)
        journal.drop_last()
        restored = tuple(step.path for step in steps)
        if restored and entry.committed:
            context.commit(asker, restored, f"Undo {entry.label}")
    return Undone(entry.label, restored, left)


def _require_its_branch(project: Project, journal: UndoJournal, entry: JournalEntry) -> None:
    """Another branch may have the same change for reasons of its own."""
    git = project.data_git
    if entry.branch in (None, git.branch()):
        return
    if entry.branch and git.commit_id(f"refs/heads/{entry.branch}"):
        raise Refused(f"the last edit, {entry.label}, was made on {entry.branch}: switch to that branch to undo it")
    journal.drop_last()
    place = f"{entry.branch}, which is gone" if entry.branch else "a detached HEAD"
    raise Refused(f"the last edit, {entry.label}, was made on {place}, so it stays: undo again for the one before")


def _reversal(snapshot: Snapshot, change: FileChange) -> FileChange | None:
    """Return the write that takes `change` back, or None if that would undo a later change too."""
    file = snapshot.project.root / change.path
    now = file.read_bytes() if file.exists() else None
    task_id = (id_and_name(change.path) or ("", ""))[0]
    if change.before is None and task_id in snapshot.locks.held:
        return None
    if now in (change.after, change.before):
        return FileChange(change.path, now, change.before)
    if now is None or change.before is None or change.after is None:
        return None
    merged = merge_task(change.path, change.after, now, change.before)
    return None if merged is None else FileChange(change.path, now, merged)
