"""What a landing, an archiving and an abort write down first, so that each can be finished or undone after a kill.

Each type is exactly the JSON that a run record holds under `detail`. A key added since format 1 is `NotRequired`.
"""

from typing import NotRequired, TypedDict

from .steps import KeyLines, SeenLock


class LandingDetail(TypedDict):
    base: str
    before: str
    tip: str
    after: NotRequired[str]  # The commit that the branch moves to, once it is made.
    work: NotRequired[str]  # The frozen work: `tip`, or a private commit on it with the uncommitted files.
    method: NotRequired[str]
    drop_ignored: NotRequired[bool]
    branch: NotRequired[str]  # For a pull request, the remote's branch that moves from `before` to `after`.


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
    work: NotRequired[str]  # The frozen work that landed.
    also_on: NotRequired[list[str]]  # The branches that have the claim and are not checked out.
    folded_from: NotRequired[list[str]]  # The other parents that list a task which leaves.


class ReleaseDetail(TypedDict):
    path: str
    lines: KeyLines
    lock: SeenLock
    also_on: NotRequired[list[str]]
