"""The search index is extended, and the redundancy check run, in a process of its own."""

from functools import partial

from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ..code import Code
from ..search.index import SearchIndex, with_index
from ..search.indexing import Progress, index_files, index_messages, last_work, quietly
from ..staleness.background import in_child, tell_parent
from .gather import cached_redundancy, check_redundancy
from .result import Duplicate, Redundancy

# With no more commits, files and tasks than this, all the work takes less time than starting a process.
_SMALL_PROJECT = 100


def search_in_background(
    code: Code, snapshot: Snapshot, progress: Progress = quietly, *, for_board: bool
) -> dict[str, Redundancy]:
    """Return what `check_redundancy` would. The board also needs the files indexed, and can wait its turn."""
    history, known = code.history(snapshot.code_head), cached_redundancy(code, snapshot)
    has_files = not for_board or with_index(code.project, lambda index: index.note("files at")) == last_work(history)
    if known is not None and has_files:
        return known
    if max(len(history.ids), len(history.touches), len(snapshot.backlog.tasks)) <= _SMALL_PROJECT:
        return _search(quietly, for_board, code, snapshot, [])
    (found,) = in_child(partial(_search, tell_parent, for_board), snapshot, [[]], progress, 10 if for_board else 0)
    return found


def redundant_in_background(code: Code, snapshot: Snapshot, progress: Progress) -> dict[str, Redundancy]:
    """Return only the redundant tasks. The results of thousands of others would stay in a board's memory for good."""
    if len(snapshot.backlog.tasks) <= _SMALL_PROJECT:
        return _only_redundant(search_in_background(code, snapshot, progress, for_board=True))
    (found,) = in_child(_search_for_redundant, snapshot, [[]], progress)
    return found


def _only_redundant(found: dict[str, Redundancy]) -> dict[str, Redundancy]:
    twins: dict[Duplicate, Duplicate] = {}  # Many tasks may name the same one, which is then held once.
    return {
        id: Redundancy(each.done if each.looks_done else None, tuple(twins.setdefault(d, d) for d in each.duplicates))
        for id, each in found.items()
        if each.is_redundant
    }


def _search_for_redundant(code: Code, snapshot: Snapshot, tasks: list[Task]) -> dict[str, Redundancy]:
    return _only_redundant(_search(tell_parent, True, code, snapshot, tasks))


def _search(
    progress: Progress, with_files: bool, code: Code, snapshot: Snapshot, _: list[Task]
) -> dict[str, Redundancy]:
    found, history = check_redundancy(code, snapshot, progress), code.history(snapshot.code_head)

    def extend(index: SearchIndex) -> None:
        if commit := last_work(history):
            index_messages(index, code.project.git, history, progress)
            index_files(index, code.project.git, commit, progress)

    if with_files:
        with_index(code.project, extend)
    return found
