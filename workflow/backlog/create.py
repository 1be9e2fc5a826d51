"""This module makes tasks and drafts, and turns drafts into tasks."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...checks.redundancy.duplicates import duplicates_of_new
from ...store import task_writes
from ...store.clock import stamp
from ...store.errors import Refused
from ...store.files import MAX_FILE, read_text, write_text
from ...store.formats import frontmatter
from ...store.formats.backlog import archived_paths, read_entry
from ...store.formats.body_notes import BodyNote, one_line_of, with_notes
from ...store.formats.conclusions import slug
from ...store.formats.finished import FinishedTask, find_finished
from ...store.formats.ids import id_order, parent_of, read_id, require_id, written
from ...store.formats.nodes import Node, Value, bare
from ...store.formats.references import baseline_at, require_reference
from ...store.formats.task import Level, Status, Task, draft_name, parse_task, title_in_name
from ...store.layout import DRAFTS, task_path
from ...store.snapshot import Snapshot
from ...store.styled_text import Tone
from ...store.vcs.shared import id_counter
from ..asking import Asker
from ..context import Context
from .children import list_in_parent


@dataclass(frozen=True, slots=True)
class NewTask:
    name: str
    description: str = ""
    priority: Level = Level.MEDIUM
    effort: Level = Level.MEDIUM
    issue_type: str = ""
    status: Status = Status.READY
    labels: Sequence[str] = ()
    depends: Sequence[str] = ()
    parent: str = ""
    references: Sequence[str] = ()
    verifies: Sequence[str] = ()
    followup_of: str = ""
    after_sibling: bool = False  # A child also waits on the last child that its parent had before.
    assigned_to: str = ""


def id_list(ids: Sequence[str]) -> list[str | Node]:
    return [bare(written(id)) for id in dict.fromkeys(map(require_id, ids))]


def require_type(snapshot: Snapshot, issue_type: str) -> str:
    if issue_type.lower() not in snapshot.settings.types:
        raise Refused(f"unknown type {issue_type!r}: use {', '.join(snapshot.settings.types)}")
    return issue_type.lower()


def _parent(snapshot: Snapshot, text: str) -> Task | None:
    parent = snapshot.backlog.require(text) if text else None
    if parent and parent.parent:
        raise Refused(f"t{parent.id} is a child itself, and cannot have children: use t{parent.parent}")
    return parent


def _topic(snapshot: Snapshot, text: str) -> str:
    """Return the root of the topic that a follow-up of this task joins."""
    id = require_id(text)
    found = None if id in snapshot.backlog.tasks else find_finished(snapshot.project.root, id)
    if found and not isinstance(found, FinishedTask) and found.id != id:
        raise Refused(f"t{id} is not live, and the archive cannot be read: {found}")
    source = found.task if isinstance(found, FinishedTask) else found or snapshot.backlog.require(id)
    return (source.anchor if isinstance(source, Task) else "") or id.partition("_")[0]


def _last_child(snapshot: Snapshot, parent: Task) -> list[str]:
    ids = (*snapshot.backlog.tasks, *archived_paths(snapshot.project))
    return sorted((id for id in ids if parent_of(id) == parent.id), key=id_order)[-1:]


def _fields(snapshot: Snapshot, new: NewTask) -> dict[str, Value]:
    parent = _parent(snapshot, new.parent)
    anchor = _topic(snapshot, new.followup_of) if new.followup_of else parent.anchor if parent else ""
    optional: dict[str, Value] = {
        "file_references": [*dict.fromkeys(require_reference(text).typed.strip() for text in new.references)],
        "verifies": id_list(new.verifies),
        "assigned_to": new.assigned_to,
        "anchor": bare(written(anchor)) if anchor else "",
    }
    return {
        "priority": new.priority,
        "effort": new.effort,
        "depends": id_list([*(_last_child(snapshot, parent) if parent and new.after_sibling else ()), *new.depends]),
        "issue_type": require_type(snapshot, new.issue_type) if new.issue_type else "feature",
        "status": new.status,
        "labels": [*dict.fromkeys(new.labels)],
        **{key: value for key, value in optional.items() if value},
        "created_at": stamp(),
        "updated_at": stamp(),
    }


def _file_name(name: str) -> str:
    if not (safe := slug(name, "_")):
        raise Refused(f"the name {name!r} has no letter or digit to make a file name from")
    return safe


def _title(name: str) -> str:
    """A name such as `add_export`, which scripts pass, is a file name already and reads with spaces."""
    return name.replace("_", " ") if name == _file_name(name) else one_line_of(name)


def _text(fields: dict[str, Value], new: NewTask, file_name: str) -> str:
    """Return the content of the new file, and refuse one that could not be read back."""
    text, title = frontmatter.render(fields, new.description), _title(new.name)
    text = with_notes(text, {BodyNote.TITLE: "" if title == file_name.replace("_", " ") else title})
    if len(text.encode(errors="replace")) > MAX_FILE:
        raise Refused("the task would be over the limit of 2 MB: shorten its description")
    parse_task("t0.md", text)
    return text


def new_path(context: Context, name: str, parent: str) -> str:
    project = context.project
    return task_path(id_counter.next_child_id(project, parent) if parent else id_counter.next_id(project), name)


def _enrol(context: Context, asker: Asker, path: str, parent: Task | None, *, commit: bool) -> None:
    """List a new child in its parent, and commit."""
    task = read_entry(context.project, path)
    if parent:
        list_in_parent(context.project, parent.path, [task.id])
    if commit:
        context.commit(asker, [path, *([parent.path] if parent else [])], f"Add task t{task.id}: {title_in_name(path)}")


def create(context: Context, asker: Asker, new: NewTask, *, commit: bool) -> str:
    """Write the task, and return its path. Its baseline is stamped if it has a scope."""
    snapshot = context.reader.read()
    fields, name, parent = _fields(snapshot, new), _file_name(new.name), _parent(snapshot, new.parent)
    if (new.references or new.verifies) and snapshot.code_head:
        fields["premise_baseline"] = baseline_at(snapshot.code_head)
    text = _text(fields, new, name)
    path = new_path(context, name, parent.id if parent else "")
    with context.project.writing():
        task_writes.create(context.project, path, text)
        _enrol(context, asker, path, parent, commit=commit)
    _tell_of_duplicates(context, asker, snapshot, path)
    return path


def _tell_of_duplicates(context: Context, asker: Asker, before: Snapshot, path: str) -> None:
    with suppress(Refused, OSError):  # The task is made, and triage reports an index that cannot be used.
        if isinstance(task := read_entry(context.project, path), Task):
            for twin in duplicates_of_new(before, task)[:3]:
                asker.note(f"t{task.id} may repeat t{twin.task}: {twin.title}", Tone.ACCENT)


def create_draft(context: Context, new: NewTask) -> str:
    snapshot, project = context.reader.read_tasks_only(), context.project
    fields = _fields(snapshot, new)
    if new.parent:
        fields["parent"] = bare(require_id(new.parent))
    text = _text(fields, new, _file_name(new.name))
    stem = f"{DRAFTS}draft_{time.strftime('%Y%m%d_%H%M')}_{_file_name(new.name)}"
    with project.writing():
        if not (project.root / DRAFTS / ".gitignore").exists():
            write_text(project.root / DRAFTS / ".gitignore", "*\n")
        names = (f"{stem}{f'_{number}' if number > 1 else ''}.md" for number in range(1, 10_000))
        path = next(name for name in names if not os.path.lexists(project.root / name))
        write_text(project.root / path, text, new=True)
    return path


def finalize(context: Context, asker: Asker, draft: str, *, commit: bool) -> str:
    """Give a draft its id, and its baseline if it has a scope."""
    project, source = context.project, DRAFTS + Path(draft).name
    with project.writing():
        if not (project.root / source).exists():
            raise Refused(f"there is no draft {source}: see `aitboard ls --drafts`")
        snapshot, task = context.reader.read(), read_entry(project, source)
        if not isinstance(task, Task):
            raise Refused(f"the draft cannot be read: {task}")
        fields = frontmatter.split(read_text(project.root / source)).parse()
        parent = _parent(snapshot, read_id(fields.get("parent").value) or "")
        path = new_path(context, _file_name(draft_name(source)), parent.id if parent else "")
        task_writes.move(project, source, path)
        changes: dict[str, Value | None] = {"draft": None, "parent": None}
        if (task.references or task.verifies) and snapshot.code_head and not task.baseline:
            changes["premise_baseline"] = baseline_at(snapshot.code_head)
        task_writes.update(project, path, changes)
        _enrol(context, asker, path, parent, commit=commit)
    _tell_of_duplicates(context, asker, snapshot, path)
    return path
