"""The check can run in a process of its own, where it neither stalls a screen nor leaves it large afterwards."""

import contextlib
import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ...store.errors import Refused, explain
from ...store.formats.task import Task
from ...store.project import Project
from ...store.runner import NOWHERE, PIPE, Command, own_module
from ...store.snapshot import Snapshot, SnapshotReader
from ..code import Code
from .gather import cached_staleness, check_staleness
from .result import Staleness

_Found = TypeVar("_Found")
Check = Callable[[Code, Snapshot, list[Task]], _Found]


def check_in_background(code: Code, snapshot: Snapshot, tasks: Iterable[Task]) -> dict[str, Staleness]:
    """Return what `check_staleness` would, after a child process has filled the cache."""
    tasks = list(tasks)
    with contextlib.suppress(Refused, OSError):  # The check below meets the same failure, and reports it.
        known = cached_staleness(code, snapshot, tasks)
        if len(known) == len(tasks):
            return known
        list(in_child(check_staleness, snapshot, [[task.id for task in tasks if task.id not in known]]))
    return check_staleness(code, snapshot, tasks)


def in_child(
    check: Check[_Found],
    snapshot: Snapshot,
    batches: Sequence[Sequence[str]],
    hear: Callable[..., None] = lambda *news: None,
    niceness: int = 10,
) -> Generator[_Found]:
    """Yield what `check` returns for each batch of task ids, from a process of low priority that ends with this one.

    `hear` is called with whatever the check passes to `tell_parent`. A command that waits gives `niceness` 0.
    """
    with Command(own_module(__name__)).start(PIPE, PIPE, NOWHERE, own_session=False) as child:
        assert child.stdin and child.stdout
        pickle.dump((niceness, check, snapshot.project.root, snapshot.code_head, batches), child.stdin)
        child.stdin.flush()
        for _ in batches:
            try:
                found, failure = pickle.load(child.stdout)
                while failure is None:
                    hear(*found)
                    found, failure = pickle.load(child.stdout)
            except (EOFError, pickle.UnpicklingError):
                raise Refused(f"the check's process ended with code {child.wait()}") from None
            if failure:
                raise Refused(failure)
            yield found


def tell_parent(*news: object) -> None:
    pickle.dump((news, None), sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _checked(check: Check[_Found], root: Path, head: str | None, batches: Sequence[Sequence[str]]) -> Iterator[_Found]:
    project = Project.find(root)
    code, snapshot = Code(project), replace(SnapshotReader(project).read(), base_tip=head)
    for ids in batches:
        yield check(code, snapshot, [*filter(None, map(snapshot.backlog.tasks.get, ids))])


def _leave_with_parent() -> None:
    """The parent's end of standard input closes when it stops waiting, and also when it is killed."""
    os.read(0, 1)
    os._exit(0)


def _main() -> None:
    gc.disable()  # The check makes millions of objects and hardly a cycle.
    (niceness, *order), answers = pickle.load(sys.stdin.buffer), sys.stdout.buffer
    os.nice(niceness)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    try:
        for found in _checked(*order):
            pickle.dump((found, ""), answers)
            answers.flush()
    except Exception as error:
        pickle.dump((None, explain(error)), answers)
        answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _main()
