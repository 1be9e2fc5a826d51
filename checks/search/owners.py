"""Says which commits belong to an imported task, by the id that it had in its old tracker."""

from collections.abc import Mapping
from contextlib import suppress

from ...store.errors import Refused
from ...store.snapshot import Snapshot
from ...store.trackers.import_record import old_ids
from ..code import Code
from .index import SearchIndex, with_index
from .indexing import index_messages
from .old_ids import OLD_IDS, comparable


def commit_owners(code: Code, snapshot: Snapshot) -> dict[str, tuple[str, ...]]:
    """Return, by commit, the tasks whose old ids it carries. A project with no imported task costs nothing."""
    if not (tasks := tasks_by_old_id(snapshot)):
        return {}

    def read(index: SearchIndex) -> dict[str, tuple[str, ...]]:
        index_messages(index, code.project.git, code.history(snapshot.code_head))
        return owners_in(index, tasks)

    return with_index(code.project, read)


def owners_in(index: SearchIndex, tasks: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    carried: dict[str, tuple[str, ...]] = index.notes(OLD_IDS) if tasks else {}
    return {commit: own for commit, ids in carried.items() if (own := tuple(tasks[id] for id in ids if id in tasks))}


def tasks_by_old_id(snapshot: Snapshot) -> dict[str, str]:
    """Return the task, live or archived, that each old id means."""
    with suppress(Refused, OSError):  # An import names what is wrong with its record.
        imported = (task for task in snapshot.backlog.tasks.values() if task.origin)
        return {comparable(name): task for name, task in old_ids(snapshot.project.root, imported).items()}
    return {}
