"""This module changes the fields of tasks. It checks every value first."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ...store import task_writes
from ...store.clock import parse_time, stamp
from ...store.errors import Refused
from ...store.formats.body_notes import one_line_of
from ...store.formats.frontmatter import Changes
from ...store.formats.ids import require_id
from ...store.formats.nodes import Node, Value
from ...store.formats.references import (
    COMMIT_ID,
    read_reference,
    reference_from,
    require_reference,
    split_baseline,
    squeezed,
)
from ...store.formats.task import Level, Status, Task
from ...store.processes import Liveness
from ...store.runner import Command
from ...store.snapshot import Snapshot
from ...store.text import fold, listed
from ...store.vcs.history.dropped_fields import note_opt_out
from .. import locking
from ..asking import Asker
from ..context import Context
from .create import id_list, require_type
from .dependencies import Cycle, cycle_through

POSITION_GAP = 1024


@dataclass(frozen=True, slots=True)
class Edit:
    """None leaves a field alone, and an empty text removes it."""

    status: Status | None = None
    priority: Level | None = None
    effort: Level | None = None
    issue_type: str | None = None
    depends: Sequence[str] | None = None
    verifies: Sequence[str] | None = None
    labels: Sequence[str] | None = None
    add_labels: Sequence[str] = ()
    remove_labels: Sequence[str] = ()
    add_references: Sequence[str] = ()
    remove_references: Sequence[str] = ()
    assigned_to: str | None = None
    baseline: str | None = None
    column: str | None = None
    position: int | None = None
    description: str | None = None
    title: str | None = None


@dataclass(frozen=True, slots=True)
class Edited:
    before: tuple[Task, ...]  # The tasks as they were.
    cycles: tuple[Cycle, ...] = ()  # The cycles that their new dependencies are part of.


def edit_task(context: Context, asker: Asker, key: str, edit: Edit, *, commit: bool) -> Task:
    """Change one task, and return it as it was. `key` is a task's id or a draft's path."""
    return edit_tasks(context, asker, [key], edit, commit=commit).before[0]


def edit_tasks(context: Context, asker: Asker, keys: Sequence[str], edit: Edit, *, commit: bool) -> Edited:
    """Make the same change to all of these tasks, in one commit. If one cannot be changed, none is."""
    project, snapshot = context.project, context.reader.read_tasks_only()
    drafts = {draft.path: draft for draft in snapshot.backlog.drafts}
    tasks = tuple(dict.fromkeys(drafts.get(key) or snapshot.backlog.require(key) for key in keys))
    title = None if edit.title is None else one_line_of(edit.title)
    if title == "":
        raise Refused("a title cannot be empty")
    values = [_plain_values(context, snapshot, task, edit) for task in tasks]

    def changes(plain: Changes, current: Task, fields: Node) -> Changes:
        return {**plain, **_labels(fields, edit), **_references(current, fields, edit)}

    # The lock is held until the commit, so that the commit holds this change under this subject.
    with project.writing():
        with task_writes.all_or_nothing(project):
            for task, plain in zip(tasks, values, strict=True):
                if edit.baseline is not None and not edit.baseline.strip():
                    note_opt_out(project, task)
                task_writes.update(project, task.path, partial(changes, plain), edit.description, title)
        if commit and (numbered := [task for task in tasks if task.id]):
            what = f"set status to {edit.status}" if edit.status else title or numbered[0].title
            names = listed([f"t{task.id}" for task in numbered], 5)
            subject = f"Update {names}: {what}" if edit.status or len(numbered) == 1 else f"Update {names}"
            context.commit(asker, [task.path for task in numbered], subject)
    if not edit.depends:
        return Edited(tasks)
    backlog = context.reader.read_tasks_only().backlog
    return Edited(tasks, tuple(dict.fromkeys(filter(None, (cycle_through(backlog, task.id) for task in tasks)))))


def _plain_values(context: Context, snapshot: Snapshot, task: Task, edit: Edit) -> dict[str, Value | None]:
    if edit.depends and task.id in map(require_id, edit.depends):
        raise Refused(f"t{task.id} cannot wait on itself")
    given: dict[str, Value | None] = {
        "status": edit.status,
        "priority": edit.priority,
        "effort": edit.effort,
        "issue_type": None if edit.issue_type is None else require_type(snapshot, edit.issue_type),
        "depends": None if edit.depends is None else id_list(edit.depends),
        "verifies": None if edit.verifies is None else id_list(edit.verifies),
        "assigned_to": edit.assigned_to,
        "premise_baseline": None if edit.baseline is None else _baseline(context, snapshot, task, edit.baseline),
        "boardcol": edit.column,
        "boardidx": edit.position,
    }
    return {key: None if value == "" else value for key, value in given.items() if value is not None}


def _baseline(context: Context, snapshot: Snapshot, task: Task, text: str) -> str:
    commit, time = split_baseline(text)
    if text.strip():
        if not COMMIT_ID.fullmatch(commit):
            raise Refused(f"{text!r} is not a full commit id, and a name or short id can move: use `git rev-parse`")
        if context.project.git.commit_id(commit) != commit:
            raise Refused(f"there is no commit {commit} in this repository")
    moment = parse_time(time) if "@" in text else None
    if "@" in text and moment is None:
        raise Refused(f"{time!r} is not a time: write <commit> @ YYYY-MM-DD HH:MM")
    lock = context.locks.read(ask_origin=True).held.get(task.id)
    if lock and lock.liveness() is not Liveness.DEAD and not locking.holds(context, lock, context.email(snapshot)):
        raise Refused(
            f"the baseline stays, since t{task.id} is locked by {lock} and this caller cannot prove that it is the "
            f"holder: run it as the holder, or after `aitboard lock --unlock {task.id}`"
        )
    return f"{commit} @ {stamp(moment)}" if commit else ""


def _labels(fields: Node, edit: Edit) -> Changes:
    if edit.labels is None and not edit.add_labels and not edit.remove_labels:
        return {}
    present: list[str | Node] = [*fields.get("labels").items()] if edit.labels is None else [*edit.labels]
    labels: dict[str, str | Node] = {}
    for label in (*present, *edit.add_labels):
        labels.setdefault(fold(label if isinstance(label, str) else label.text), label)
    unwanted = set(map(fold, edit.remove_labels))
    return {"labels": [label for name, label in labels.items() if name not in unwanted]}


def _references(task: Task, fields: Node, edit: Edit) -> Changes:
    if not edit.add_references and not edit.remove_references:
        return {}
    entries = fields.get("file_references").items(split_quoted=False)
    for text in edit.remove_references:
        kept = [entry for entry in entries if not _names(entry, text)]
        if len(kept) == len(entries) and not any(
            _names(entry, text) for entry in fields.get("file_references").items()
        ):
            raise Refused(f"t{task.id} has no file reference {text!r}: see `aitboard show {task.id}`")
        entries = kept
    result: list[str | Node] = [*entries]
    known = {(reference.path, reference.lines) for reference in map(reference_from, entries)}
    for reference in map(require_reference, edit.add_references):
        if (reference.path, reference.lines) not in known:
            known.add((reference.path, reference.lines))
            result.append(reference.typed.strip())
    return {"file_references": result}


def _names(entry: Node, text: str) -> bool:
    """Say whether `text` names this entry. A path with no lines names every reference to that path."""
    have, want = reference_from(entry), read_reference(text)
    same_path = bool(want.path) and have.path in (want.path, squeezed(want.path))
    return have.typed == text or (same_path and want.lines in ((), have.lines))


def positions_after_move(order: Sequence[Task], moved: Task, place: int) -> dict[str, int]:
    """Return the positions that put `moved` at `place` among `order`. Others move only where there is no room."""
    before, after = order[:place], order[place:]
    if all(task.position is not None for task in before):
        low, high = before[-1].position if before else None, after[0].position if after else None
        if low is None:
            return {moved.key: POSITION_GAP if high is None else high - POSITION_GAP}
        if high is None or high - low > 1:
            return {moved.key: low + POSITION_GAP if high is None else (low + high) // 2}
        # No room between the two: the cards above move up.
        run = [*before, moved]
        return {task.key: high - POSITION_GAP * (len(run) - index) for index, task in enumerate(run)}
    # Cards with no position come last, so those above the new place need one.
    last = max((task.position for task in before if task.position is not None), default=0)
    run = [*(task for task in before if task.position is None), moved]
    return {task.key: last + POSITION_GAP * index for index, task in enumerate(run, 1)}


def place_card(context: Context, order: Sequence[Task], moved: Task, place: int, column: str | None) -> None:
    """Write the card's new place without a commit. `sync`, or the task's next commit, takes it along."""
    paths = {task.key: task.path for task in (*order, moved)}
    for key, position in positions_after_move(order, moved, place).items():
        changes: dict[str, Value | None] = {"boardidx": position}
        if key == moved.key and column is not None:
            changes["boardcol"] = column or None
        task_writes.update(context.project, paths[key], changes)


def open_in_editor(context: Context, asker: Asker, path: str) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    command = Command(["/bin/sh", "-c", f"{editor} {shlex.quote(str(context.project.root / path))}"])
    with asker.step_aside():
        code = command.in_terminal().wait()
    if code:
        raise Refused(f"the editor ({editor}) exited with {code}: set $EDITOR to one that is installed")
