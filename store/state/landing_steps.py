"""What a landing, an archiving and an abort write down first, so that each can be finished or undone after a kill.

Each type is exactly the JSON that a run record holds under `detail`. A key added since format 1 is `NotRequired`.
"""

from typing import NotRequired, TypedDict

from .steps import KeyLines, SeenLock


class LandingDetail(TypedDict):
    base: str
    before: str
    tip: str
    after: NotRequired[str]  # The merge commit, once it is made.


class ArchiveDetail(TypedDict):
    locks: dict[str, SeenLock]
    done: list[str]  # The files to mark Done.
    moves: list[str]
    parent: str
    tasks: list[str]
    lines: dict[str, KeyLines]
    carried: dict[str, str]  # The text of each new task for deferred items, by its path.
    landed: bool
    drop_ignored: bool


class ReleaseDetail(TypedDict):
    path: str
    lines: KeyLines
    lock: SeenLock
