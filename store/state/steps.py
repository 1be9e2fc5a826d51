"""What a claim and an approval write down first, so that either can be finished or undone after a kill.

Each type is exactly the JSON that a run record holds under `detail`.
"""

from typing import Any, NotRequired, TypedDict

# For each front matter key, its lines as they were before the step; empty for a key that was absent.
KeyLines = dict[str, str]
# A lock as the step saw it; empty if there was none.
SeenLock = dict[str, Any]


class NoDetail(TypedDict):
    """No step is under way."""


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
