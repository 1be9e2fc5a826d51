"""A task that never opted in gets an inferred view: the files that it names, and the commits to them since."""

from dataclasses import dataclass

from ...store.formats.task import Task
from ...store.vcs.history.index import Commit, History
from .premise_result import Evidence, EvidenceKind


@dataclass(frozen=True, slots=True)
class Inferred:
    files: tuple[str, ...] = ()
    moved: tuple[Evidence, ...] = ()
    since: float | None = None  # None when the task has no created_at.
    creation: Commit | None = None  # The commit that the branch was at then.
    checked: str | None = None


def infer(task: Task, named: list[str], present: frozenset[str], history: History) -> Inferred:
    """Return the view. A named file that history has never seen is left out, since it may be no file at all."""
    files = tuple(path for path in dict.fromkeys(named) if path in history.touches)
    if task.created_at is None:
        return Inferred(files, checked=history.head)
    rows: list[Evidence] = []
    for path in files:
        commits = history.touching(path)
        later = [number for number in reversed(commits) if history.times[number] > task.created_at]
        if later:
            born = len(later) == len(commits) and history.ids[later[-1]] not in history.cut
            kind = EvidenceKind.DELETED if path not in present else EvidenceKind.ADDED if born else EvidenceKind.CHANGED
            rows.append(Evidence(kind, path, tuple(map(history.commit, later))))
    rows.sort(key=lambda row: (row.kind is not EvidenceKind.DELETED, -len(row.commits)))
    creation = history.as_of(task.created_at)
    commit = None if creation is None else history.commit(creation)
    return Inferred(files, tuple(rows), task.created_at, commit, history.head)
