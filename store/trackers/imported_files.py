"""This module turns an incoming task into the files that hold it here."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..clock import stamp
from ..files import Encoding, require_within_limit
from ..formats import frontmatter
from ..formats.body_notes import BodyNote, with_notes
from ..formats.conclusions import slug
from ..formats.ids import written
from ..formats.nodes import Value, bare
from ..formats.plans import plan_path
from ..formats.task import Level, Status, parse_task, title_in_name
from ..layout import archived_path, task_path
from .incoming import IncomingTask


@dataclass(frozen=True, slots=True)
class Placement:
    """This says which id an incoming task gets, and which ids its links become."""

    id: str
    depends: Sequence[str] = ()
    open_children: Sequence[str] = ()


def imported_files(tracker: str, task: IncomingTask, place: Placement) -> dict[str, str]:
    """Return the text of the task's file and then of its plan, by path. Raise if they could not be read back."""
    path, finished = task_path(place.id, slug(task.title, "_") or "task"), task.status is Status.DONE
    updated_at = task.updated_at or task.completed_at or task.created_at
    times = {"created_at": task.created_at, "updated_at": updated_at}
    times["completed_at"] = (task.completed_at or updated_at) if finished else None
    times["still_open_at"] = None if finished or task.updated_at == task.created_at else task.updated_at
    optional: dict[str, Value] = {
        "file_references": [*task.references],
        "children_to_implement": [] if finished else [bare(written(id)) for id in place.open_children],
        "issue": task.address,
        **{key: stamp(moment) for key, moment in times.items() if moment},
        "boardidx": task.position or 0,
    }
    fields: dict[str, Value] = {
        "priority": task.priority,
        "effort": Level.MEDIUM,
        "depends": [bare(written(id)) for id in place.depends],
        "issue_type": task.issue_type,
        "status": task.status,
        "labels": [*task.labels],
        **{key: value for key, value in optional.items() if value},
    }
    facts = "".join(f"\n- {key}: {value}" for key, value in task.facts)
    body = f"{task.description.rstrip()}\n\n## From {tracker}\n{facts}" if facts else task.description
    # The notes are set on an empty body, so that a comment at the top of the description is never taken for one.
    notes = {BodyNote.TITLE: "" if task.title == title_in_name(path) else task.title, BodyNote.ORIGIN: task.origin}
    head = with_notes(frontmatter.render(fields, "").removesuffix("\n"), notes)
    files = {path: f"{head}\n{body.strip(chr(10)).rstrip()}".rstrip() + "\n"}
    plan = plan_path(parse_task(path, files[path]))
    if task.plan.strip():
        files[plan] = f"# {task.title}\n\n{task.plan.rstrip()}\n"
    for text in files.values():
        require_within_limit(len(Encoding().encode(text)))
    return {archived_path(path) if finished else path: text for path, text in files.items()}
