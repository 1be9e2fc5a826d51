"""A plan's approval that another tool dropped from the task file is recovered from that file's history."""

import contextlib
from dataclasses import replace

from ...clock import parse_time
from ...errors import Refused
from ...formats.task import Task
from ...project import Project
from .dropped_fields import dropped_fields

_KEYS = ("plan_approved_digest", "plan_approved_head", "plan_approved_at")


def dropped_approval(project: Project, task: Task) -> dict[str, str]:
    """Return the approval's keys and values. There are none if it was never given, or was taken back on purpose."""
    with contextlib.suppress(Refused, OSError):  # With no approval the plan is verified again, which is safe.
        found = None if task.plan_approved_digest else dropped_fields(project, [task], _KEYS).get(task.id)
        if (
            found
            and (not found.alone or "Update task" in found.subject)
            and "Undo the approval" not in found.subject
            and len(found.values) == len(_KEYS)
        ):
            return found.values
    return {}


def with_approval(task: Task, values: dict[str, str]) -> Task:
    digest, head, time = (values[key] for key in _KEYS)
    return replace(task, plan_approved_at=parse_time(time), plan_approved_head=head, plan_approved_digest=digest)
