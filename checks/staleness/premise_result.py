"""The premise check gives a decision, with a row of evidence for each watched path that changed."""

from dataclasses import dataclass
from enum import StrEnum

from ...store.vcs.history.index import Commit


class Decision(StrEnum):
    FRESH = "FRESH"
    ASK_STALE = "ASK_STALE"
    SKIP = "SKIP"


class EvidenceKind(StrEnum):
    DELETED = "deleted"
    CHANGED = "changed"
    ADDED = "added"
    NEVER_EXISTED = "never_existed"
    INVALID_REFERENCE = "invalid_reference"
    UNCHECKED = "unchecked"


class Skip(StrEnum):
    NOT_READY = "not_ready"
    MANUAL_VERIFICATION = "manual_verification"
    NO_BASELINE = "no_baseline"
    BASELINE_DROPPED = "baseline_dropped"
    INVALID_BASELINE = "invalid_baseline"
    NOT_AN_ANCESTOR = "baseline_not_ancestor"
    EMPTY_SCOPE = "empty_scope"
    SCOPE_DELETED = "scope_deleted"
    UNREADABLE = "unreadable_task"


@dataclass(frozen=True, slots=True)
class Evidence:
    kind: EvidenceKind
    path: str
    commits: tuple[Commit, ...] = ()  # Newest first; for a deleted file, the first one removed it.
    lines_touched: bool | None = None
    renamed_to: str | None = None
    cause: str = ""

    @property
    def tasks(self) -> tuple[str, ...]:
        commits = self.commits[:1] if self.kind is EvidenceKind.DELETED else reversed(self.commits)
        return tuple(dict.fromkeys(task for commit in commits for task in commit.tasks))


@dataclass(frozen=True, slots=True)
class Premise:
    task: str
    decision: Decision
    reason: str
    skip: Skip | None = None
    baseline: str | None = None
    baseline_time: str = ""
    checked: str | None = None
    watched: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()

    def rows(self, kind: EvidenceKind) -> list[Evidence]:
        return [row for row in self.evidence if row.kind is kind]
