"""Surfaces, the tasks in flight, and the result of the admission check."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from ...store.file_kinds import FileKind, is_changelog, kind_of
from ...store.processes import Liveness
from ...store.state.locks import Lock, Locks
from ...store.vcs.worktree.work import Workspace
from ..prose.code_names import CodeName
from ..prose.extents import Extent
from ..prose.scan import is_spelled_like_code


class Source(StrEnum):
    OBSERVED = "observed"
    DECLARED = "declared"
    PLANNED = "planned"
    MENTIONED = "mentioned"
    DESCRIBED = "described"

    @property
    def strong(self) -> bool:
        return self not in (Source.MENTIONED, Source.DESCRIBED)


@dataclass(frozen=True, slots=True)
class Touch:
    """A touch says why a file is in a surface."""

    source: Source
    likelihood: float
    line_number: int  # In the plan or the description; 0 for an observed file.
    why: str


class Gap(StrEnum):
    NO_SURFACE = "no_surface"
    PATHS_MISSING = "plan_paths_missing"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class PlanWords:
    """What a plan says besides which files it edits."""

    names: Mapping[str, CodeName] = field(default_factory=dict[str, CodeName])
    length: int = 0
    extents: Mapping[str, Extent] = field(default_factory=dict[str, Extent])

    @cached_property
    def dotted(self) -> dict[str, list[str]]:
        """The names that are written with an owner, such as `Cart.total`, by their last part."""
        found: dict[str, list[str]] = {}
        for name in filter(lambda name: "." in name, self.names):
            found.setdefault(name.rpartition(".")[2], []).append(name)
        return found

    @cached_property
    def distinctive(self) -> dict[str, float]:
        """The intent for each name that two plans are unlikely to share by chance, as they might a plain word."""
        rising = sorted(self.names.items(), key=lambda item: item[1].intent)
        bare = {name.rpartition(".")[2]: said.intent for name, said in rising}
        return {name: intent for name, intent in bare.items() if is_spelled_like_code(name)}


@dataclass(frozen=True, slots=True)
class Surface:
    files: Mapping[str, Touch] = field(default_factory=dict[str, Touch])
    # Declared folders and globs, which also cover files that do not exist yet.
    patterns: tuple[tuple[re.Pattern[str], Touch], ...] = ()
    has_plan: bool = False
    gap: Gap | None = None
    detail: str = ""
    work_unread: bool = False  # It has a worktree or branch that could not be read.
    # The names and tails of files that do not exist yet. They count once another task gives them a place.
    unplaced: Mapping[str, Touch] = field(default_factory=dict[str, Touch])
    words: PlanWords = PlanWords()

    def touch(self, path: str) -> Touch | None:
        own = self.files.get(path)
        if own and own.source.strong:
            return own
        return next((touch for pattern, touch in self.patterns if pattern.match(path)), own)

    @property
    def observed(self) -> list[str]:
        return [path for path, touch in self.files.items() if touch.source is Source.OBSERVED]

    @property
    def intended(self) -> list[str]:
        """The files that the task edits, as far as anything says."""
        return [path for path, touch in self.files.items() if touch.source is not Source.MENTIONED]


@dataclass(frozen=True, slots=True)
class Rival:
    """A task in flight."""

    task: str
    surface: Surface
    lock: Lock | None = None
    liveness: Liveness = Liveness.UNKNOWN
    claimed_at: float | None = None
    workspace: Workspace | None = None


@dataclass(frozen=True, slots=True)
class Flight:
    rivals: tuple[Rival, ...]
    locks: Locks
    now: float = field(compare=False)


class Verdict(StrEnum):
    CONFLICT = "CONFLICT"
    UNCHECKABLE = "UNCHECKABLE"
    CLEAR_CAVEATED = "CLEAR_CAVEATED"
    CLEAR = "CLEAR"


class ClashBasis(StrEnum):
    """The main evidence behind the likelihood of a clash."""

    WEAK = "weak"  # One side is not known to edit the file.
    SAME_LINES = "same_lines"  # Both have changed the same or neighbouring lines.
    OTHER_LINES = "other_lines"  # Both have changed the file, in different places.
    NEW_FILE = "new_file"
    WHOLE_FILE = "whole_file"  # One plan deletes the file, or writes it anew.
    CITED_LINES = "cited_lines"  # Both plans give the same or neighbouring line numbers.
    SAME_NAMES = "same_names"
    OTHER_NAMES = "other_names"
    SAME_SUBJECT = "same_subject"  # Both plans speak of the same code, although the file does not define it.
    SMALL_FILE = "small_file"
    MANY_FILES = "many_files"
    BOTH_EDIT = "both_edit"
    SAME_FILE = "same_file"  # Too little speaks for a clash.


@dataclass(frozen=True, slots=True)
class ClashGrade:
    """How likely two tasks are to change the same lines of one file, and the evidence for that."""

    likely: bool = False
    likelihood: float = 0.0
    basis: ClashBasis = ClashBasis.WEAK
    names: tuple[str, ...] = ()  # The functions, classes and headings that the basis rests on.
    number: int = 0  # The file's length, a line in it, or the count of shared files, as the basis needs.


@dataclass(frozen=True, slots=True)
class Overlap:
    task: str
    path: str
    conflict: bool
    mine: Touch
    theirs: Touch
    clash: ClashGrade = ClashGrade()

    @property
    def likely_clash(self) -> bool:
        """Say whether the two tasks will probably change the same code, and not merely the same file."""
        return self.clash.likely

    @property
    def is_routine(self) -> bool:
        """Most tasks add to a changelog or a lock file. Waiting for those would run one task at a time."""
        return is_changelog(self.path) or kind_of(self.path) is FileKind.LOCK_FILE


@dataclass(frozen=True, slots=True)
class Clash:
    """All that one task shares with another task, `task`. The overlap that is most likely to clash comes first."""

    task: str
    overlaps: tuple[Overlap, ...] = ()

    @property
    def likely(self) -> bool:
        return any(overlap.likely_clash for overlap in self.overlaps)

    @property
    def likelihood(self) -> float:
        return max((overlap.clash.likelihood for overlap in self.overlaps), default=0.0)


@dataclass(frozen=True, slots=True)
class Caveat:
    task: str  # The task in flight that it is about, if any.
    scope: str
    code: str
    detail: str


@dataclass(frozen=True, slots=True)
class Cause:
    scope: str
    code: str
    what: str
    remedy: str


@dataclass(frozen=True, slots=True)
class Admission:
    task: str
    verdict: Verdict
    overlaps: tuple[Overlap, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    causes: tuple[Cause, ...] = ()
    compared: tuple[str, ...] = ()
    dead: tuple[str, ...] = ()  # In flight, but not compared.
    likely_files: tuple[str, ...] = ()  # A guess for a task with no plan, best first. The verdict never rests on it.

    def rivals(self, *, conflict: bool) -> list[str]:
        return list(dict.fromkeys(overlap.task for overlap in self.overlaps if overlap.conflict is conflict))

    @property
    def likely_clashes(self) -> list[Clash]:
        """Return the tasks in flight that this task will probably clash with, the likeliest first."""
        overlaps = [overlap for overlap in self.overlaps if not overlap.is_routine]
        tasks = dict.fromkeys(overlap.task for overlap in overlaps if overlap.likely_clash)
        found = (Clash(task, tuple(o for o in overlaps if o.task == task)) for task in tasks)
        return sorted(found, key=lambda clash: -clash.likelihood)
