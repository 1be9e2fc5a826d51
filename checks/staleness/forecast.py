"""Before a landing, this finds the open tasks that the work will break."""

import contextlib
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...store.errors import Refused
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot
from ..code import Code
from ..prose.scan import is_spelled_like_code
from .examine import examine
from .result import StaleGrade, Staleness
from .task_facts import prerequisites, task_texts

_WORD = re.compile(r"\w{3,}")


def broken_by(code: Code, snapshot: Snapshot, task: str, base: str, merged: str, diff: str) -> list[Staleness]:
    """Return the tasks that are broken at `merged`, which is `base` with the work of `task`, and not without it.

    Each result holds only the findings that the work causes. `diff` is the work, and spares most tasks a full check.
    """
    waiting = (each for each in snapshot.backlog.tasks.values() if each.status in (Status.READY, Status.EDITING))
    others = [each for each in waiting if task not in prerequisites(each, snapshot.backlog, {})]
    if not (suspects := list(_naming_what_goes(snapshot, others, diff))):
        return []
    # Another reader, since the shared one should not learn of a commit that may never land.
    results = (result for result, _ in examine(Code(code.project), snapshot, merged, suspects))
    broken = {result.task: result for result in results if result.grade is StaleGrade.BROKEN}
    if not broken:
        return []
    before = (result for result, _ in examine(code, snapshot, base, [t for t in suspects if t.id in broken]))
    return [_since(broken[old.task], old) for old in before if old.grade is not StaleGrade.BROKEN]


def _since(result: Staleness, earlier: Staleness) -> Staleness:
    known = {(finding.kind, finding.path, finding.name) for finding in earlier.against}
    new = tuple(finding for finding in result.against if (finding.kind, finding.path, finding.name) not in known)
    return replace(result, findings=new or result.against)


def _naming_what_goes(snapshot: Snapshot, tasks: Sequence[Task], diff: str) -> Iterator[Task]:
    """Yield the tasks that spell a file or folder which the diff takes away, or a word of code that it removes."""
    gone = re.findall(r"(?m)^(?:rename from (.+)|diff --git a/(.+) b/.+\ndeleted file)", diff)
    paths = [moved or deleted for moved, deleted in gone]
    places = {*map(posixpath.basename, paths), *(f"{folder}/" for path in paths if (folder := posixpath.dirname(path)))}
    removed = set(_WORD.findall("\n".join(re.findall(r"(?m)^-(?!-- (?:a/|/dev/null)).*", diff))))
    for task in tasks if places or removed else ():
        with contextlib.suppress(Refused, OSError):
            texts = (*(each.text for each in task_texts(snapshot, task)), *(each.path for each in task.references))
            text = "\n".join(texts)
            words = removed.intersection(_WORD.findall(text))
            if any(place in text for place in places) or any(_is_code(word, text) for word in words):
                yield task


def _is_code(word: str, text: str) -> bool:
    return is_spelled_like_code(word) or any(form in text for form in (f"`{word}", f"{word}`", f"{word}("))
