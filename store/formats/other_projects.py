"""A task can wait on tasks of another project, which it names with the keys `xdeps` and `xdeprepo`.

aitboard writes such a dependency as `12@web`, and finds the project where `ait projects add` recorded it.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import FormatError
from ..files import read_text
from ..layout import TASKS
from . import nodes
from .ids import id_and_name
from .scan import markdown_files
from .task import Status, parse_task


def _registered_projects() -> dict[str, str]:
    index = os.environ.get("AITASKS_PROJECTS_INDEX") or os.path.expanduser("~/.config/aitasks/projects.yaml")
    try:
        entries = nodes.parse(read_text(index, follow=True)).get("projects").items()
    except (FormatError, OSError):
        return {}
    return {entry.get("name").value: entry.get("path").value for entry in entries}


def finished_elsewhere(dependencies: Iterable[str]) -> frozenset[str]:
    """Return those of `dependencies` that are known to be done. A project that cannot be found has none."""
    wanted: dict[str, set[str]] = {}
    for dependency in dependencies:
        task_id, _, project = dependency.partition("@")
        wanted.setdefault(project, set()).add(task_id)
    registered = _registered_projects() if wanted else {}
    return frozenset(
        f"{task_id}@{project}"
        for project, ids in wanted.items()
        if (folder := registered.get(project) or os.environ.get(f"AITASKS_PROJECT_{project}"))
        for task_id in _done_in(Path(folder), ids)
    )


def _done_in(root: Path, ids: set[str]) -> list[str]:
    from .finished import FinishedTask, find_finished  # It loads tarfile, which the board's first frame can do without.

    def done(task_id: str, path: str | None) -> bool:
        if path:
            return parse_task(path, read_text(root / path)).status is Status.DONE
        return isinstance(find_finished(root, task_id), FinishedTask)

    try:
        live = {named[0]: path for path, _ in markdown_files(root, TASKS, r"[tT]\d+") if (named := id_and_name(path))}
        return [task_id for task_id in ids if done(task_id, live.get(task_id))]
    except (FormatError, OSError):
        return []
