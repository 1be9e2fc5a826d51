"""What each step in several parts writes down first, so that it can be finished or undone after a kill.

Each type is exactly the JSON that a run record holds under `detail`. A key added since format 1 is `NotRequired`.
"""

from typing import Any, NotRequired, TypedDict

# For each front matter key, its lines as they were before the step; empty for a key that was absent.
KeyLines = dict[str, str]
# A lock as the step saw it; empty if there was none.
SeenLock = dict[str, Any]


class ClaimDetail(TypedDict):
    path: str
    # These two are added just before the task file is written.
    lines: NotRequired[KeyLines]
    status: NotRequired[str]


class ApprovalDetail(TypedDict):
    path: str
    plan: str
    values: dict[str, str | None]  # None removes the key.
    lines: KeyLines
    parked: str
    lock: SeenLock


class LandingDetail(TypedDict):
    base: str
    before: str
    tip: str
    after: NotRequired[str]  # The commit that the branch moves to, once it is made.
    work: NotRequired[str]  # The frozen work: `tip`, or a private commit on it with the uncommitted files.
    method: NotRequired[str]
    unattended: NotRequired[bool]  # The queue began it.
    branch: NotRequired[str]  # For a pull request, the remote's branch that moves from `before` to `after`.
    upstream: NotRequired[str]  # The remote that the pull request goes to.
    fork: NotRequired[str]  # The remote that has its branch.


class ArchiveDetail(TypedDict):
    locks: dict[str, SeenLock]
    done: list[str]  # The files to mark Done.
    moves: list[str]
    parent: str
    tasks: list[str]
    lines: dict[str, KeyLines]
    carried: dict[str, str]  # The text of each new task for deferred items, by its path.
    landed: bool
    work: NotRequired[str]  # The frozen work that landed.
    also_on: NotRequired[list[str]]  # The branches that have the claim and are not checked out.
    record: NotRequired[str]  # The block that tells of the work, for the end of the first file in `done`.
    folded_from: NotRequired[list[str]]  # The other parents that list a task which leaves.


class AbortDetail(TypedDict):
    path: str
    lines: KeyLines
    lock: SeenLock
    also_on: NotRequired[list[str]]
