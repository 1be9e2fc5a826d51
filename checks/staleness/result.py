"""The staleness check gives each task a grade, a score and the findings behind them."""

from dataclasses import dataclass
from enum import StrEnum

from ...store.vcs.history.index import Commit
from ..prose.mentions import TaskLine


class StaleGrade(StrEnum):
    BROKEN = "broken"
    DRIFTED = "drifted"
    TOUCHED = "touched"
    UNKNOWN = "unknown"
    UNTOUCHED = "untouched"

    @property
    def rank(self) -> int:
        """The worst grade has rank 0."""
        return list(StaleGrade).index(self)


class FindingKind(StrEnum):
    PATH_GONE = "path_gone"
    PATH_MOVED = "path_moved"
    FOLDER_GONE = "folder_gone"
    FOLDER_MOVED = "folder_moved"
    FILE_GUTTED = "file_gutted"
    NAME_GONE = "name_gone"
    NAME_RENAMED = "name_renamed"
    NAME_MOVED = "name_moved"
    SIGNATURE_CHANGED = "signature_changed"
    BODY_CHANGED = "body_changed"
    LINES_REWRITTEN = "lines_rewritten"
    QUOTE_GONE = "quote_gone"
    ALREADY_EXISTS = "already_exists"
    QUOTE_HOLDS = "quote_holds"  # This one speaks for the task.


@dataclass(frozen=True, slots=True)
class StaleFinding:
    kind: FindingKind
    path: str
    name: str  # The definition or the quoted code. It is empty where the finding concerns a whole path.
    commit: Commit | None  # The commit that made the change.
    line: TaskLine
    now: str = ""  # Where the thing went, or what it is called now.
    expected: bool = False  # A prerequisite of the task made the change.
    weight: float = 0.0  # From 0 to 1, how strongly this alone says that the task is stale.


@dataclass(frozen=True, slots=True)
class Staleness:
    task: str
    grade: StaleGrade
    score: float = 0.0
    findings: tuple[StaleFinding, ...] = ()  # The weightiest comes first.
    since: Commit | None = None  # The code as the task's author saw it.
    checked: str | None = None
    files: tuple[str, ...] = ()  # The files that the task relies on, at their present paths.
    changed: tuple[str, ...] = ()  # The files and folders that it names and that commits have touched since.
    reason: str = ""  # Why the grade is `unknown`.
    missing: tuple[str, ...] = ()  # Files that it speaks of as if they existed, but that never did in its time.

    @property
    def is_stale(self) -> bool:
        return self.grade in (StaleGrade.BROKEN, StaleGrade.DRIFTED)

    @property
    def against(self) -> tuple[StaleFinding, ...]:
        """The findings that count against the task."""
        return tuple(finding for finding in self.findings if finding.weight > 0)
