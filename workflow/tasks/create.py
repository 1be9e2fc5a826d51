"""Making tasks and drafts, and turning drafts into tasks."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...store.clock import stamp
from ...store.errors import Refused
from ...store.files import MAX_FILE, read_text, write_text
from ...store.formats import frontmatter, task_writes
from ...store.formats.backlog import archived_paths, read_entry
from ...store.formats.conclusions import slug
from ...store.formats.frontmatter import Changes
from ...store.formats.ids import read_id, require_id, written
from ...store.formats.layout import DRAFTS, task_path
from ...store.formats.nodes import Node, Value, bare
from ...store.formats.references import require_reference
from ...store.formats.task import Level, Status, Task, draft_name, parse_task
from ...store.snapshot import Snapshot
from ...store.vcs import id_counter
from ..asking import Asker
from ..context import Context
from ..lifecycle.claim import baseline_at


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
    """The root of the topic that a follow-up joins."""
    id = require_id(text)
    path = None if id in snapshot.backlog.tasks else archived_paths(snapshot.project).get(id)
    source = read_entry(snapshot.project, path) if path else snapshot.backlog.require(id)
    return (source.anchor if isinstance(source, Task) else "") or id.partition("_")[0]


def _fields(snapshot: Snapshot, new: NewTask) -> dict[str, Value]:
    parent = _parent(snapshot, new.parent)
    anchor = _topic(snapshot, new.followup_of) if new.followup_of else parent.anchor if parent else ""
    optional: dict[str, Value] = {
        "file_references": [*dict.fromkeys(require_reference(text).typed.strip() for text in new.references)],
        "verifies": id_list(new.verifies),
        "anchor": bare(written(anchor)) if anchor else "",
    }
    return {
        "priority": new.priority,
        "effort": new.effort,
        "depends": id_list(new.depends),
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


def _checked(text: str) -> str:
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

    def with_child(_: Task, fields: Node) -> Changes:
        return {"children_to_implement": [*fields.get("children_to_implement").items(), bare(written(task.id))]}

    if parent:
        task_writes.update(context.project, parent.path, with_child)
    if commit:
        context.commit(asker, [path, *([parent.path] if parent else [])], f"Add task t{task.id}: {task.title}")


def create(context: Context, asker: Asker, new: NewTask, *, commit: bool) -> str:
    """Write the task, and return its path. Its baseline is stamped if it has a scope."""
    snapshot = context.reader.read()
    fields, name, parent = _fields(snapshot, new), _file_name(new.name), _parent(snapshot, new.parent)
    if (new.references or new.verifies) and snapshot.head:
        fields["premise_baseline"] = baseline_at(snapshot.head)
    text = _checked(frontmatter.render(fields, new.description))
    path = new_path(context, name, parent.id if parent else "")
    with context.project.writing():
        write_text(context.project.root / path, text, new=True)
        _enrol(context, asker, path, parent, commit=commit)
    return path


def create_draft(context: Context, new: NewTask) -> str:
    snapshot, project = context.reader.read_tasks_only(), context.project
    fields = _fields(snapshot, new)
    if new.parent:
        fields["parent"] = bare(require_id(new.parent))
    text = _checked(frontmatter.render(fields, new.description))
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
        if (task.references or task.verifies) and snapshot.head and not task.baseline:
            changes["premise_baseline"] = baseline_at(snapshot.head)
        task_writes.update(project, path, changes)
        _enrol(context, asker, path, parent, commit=commit)
    return path
