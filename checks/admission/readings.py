"""Reads each task's worktree once, and keeps what is derived from it until that worktree changes."""

import itertools
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from weakref import WeakKeyDictionary

from ...store.errors import Refused, explain
from ...store.files import read_bytes
from ...store.layout import is_code
from ...store.project import Project
from ...store.symbols.definition import Definition
from ...store.symbols.grammars import language_of
from ...store.symbols.index import parse
from ...store.task_work import TaskWork
from ...store.vcs.history.objects import read_small_files
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.merging.merges import Trial
from ...store.vcs.merging.trials import trial_merges
from ...store.vcs.worktree.snapshots import Capture, capture_all
from ...store.vcs.worktree.watch_lists import file_stamp
from ...store.vcs.worktree.work import Workspace
from ..code import Code
from .file_edits import FileEdit, file_edit
from .outlines import definitions_in

_MOST_FILES = 200
_Original = tuple[bytes | None, Sequence[Definition]]
# The cards, the panels and the radar ask from threads of their own, and none should repeat another's git calls.
_deriving = threading.RLock()


@dataclass(eq=False)
class WorkReading:
    """One task's work as it was last read. The fields after `base_tip` are filled in when they are first needed."""

    task: str
    workspace: Workspace
    work: TaskWork
    base: str
    base_tip: str | None
    # The contents and the definitions of its files at the fork. A file that was too large to read has no contents.
    originals: dict[str, _Original] = field(default_factory=dict[str, _Original])
    edits: Mapping[str, FileEdit] | None = None
    captured: Capture | Trial | None = None  # A trial stands for a worktree that could not be captured.
    base_trial: Trial | None = None
    trials: "WeakKeyDictionary[WorkReading, Trial]" = field(default_factory=WeakKeyDictionary["WorkReading", Trial])

    def __post_init__(self) -> None:
        folder = self.workspace.folder
        self._stamps = [file_stamp(f"{folder}/{path}") for path, _ in self.work.uncommitted]

    def after_save(self, uncommitted: tuple[tuple[str, str], ...]) -> "WorkReading":
        """Return the reading of the same commits with these uncommitted changes, or this one if no file differs."""
        work = replace(self.work, uncommitted=uncommitted)
        fresh = WorkReading(self.task, self.workspace, work, self.base, self.base_tip, self.originals)
        return self if (fresh.work, fresh._stamps) == (self.work, self._stamps) else fresh


def edits_of(code: Code, readings: Iterable[WorkReading]) -> dict[str, Mapping[str, FileEdit]]:
    """Return, by task, its edits to the files whose language is known. The tasks share their few git calls."""
    with _deriving:
        readings = list(readings)
        paths = {reading: _parsed_paths(reading) for reading in readings if reading.edits is None}
        _read_originals(code, [(each, path) for each in paths for path in paths[each] if path not in each.originals])
        tips = ((each.workspace.tip, path) for each in paths if not each.workspace.folder for path in paths[each])
        on_branches = read_small_files(code.project.git, tips)
        for reading in paths:
            edits: dict[str, FileEdit] = {}
            for path in paths[reading]:
                (old, before), stored = reading.originals[path], on_branches.get((reading.workspace.tip, path))
                new = (
                    _on_disk(folder / path) if (folder := reading.workspace.folder) else stored.data if stored else b""
                )
                if old is not None and new is not None:
                    edits[path] = file_edit(path, old, new, before, parse(path, new))
            reading.edits = edits
        return {reading.task: reading.edits or {} for reading in readings}


def _parsed_paths(reading: WorkReading) -> list[str]:
    return [path for path in reading.work.files if language_of(path) or "." not in path][:_MOST_FILES]


def _read_originals(code: Code, wanted: Sequence[tuple[WorkReading, str]]) -> None:
    stored = read_small_files(code.project.git, ((reading.work.fork, path) for reading, path in wanted))
    definitions = definitions_in(code, stored)
    for reading, path in wanted:
        file = stored.get((reading.work.fork, path))
        reading.originals[path] = file.data if file else b"", definitions.get((reading.work.fork, path), ())


def _on_disk(path: Path) -> bytes | None:
    """Return a file's contents, which are empty if it was deleted, or None if it is huge or no regular file."""
    try:
        return read_bytes(path)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except (Refused, OSError):
        return None


def trials_between(project: Project, pairs: Sequence[tuple[WorkReading, WorkReading]]) -> list[Trial]:
    """Return the trial merge of each pair. Only those that have not run since either side changed are run."""
    with _deriving:
        due = [(one, other) for one, other in pairs if other not in one.trials]
        captured = _capture(project, itertools.chain(*due))
        ends = [(captured[one], captured[other]) for one, other in due]
        for (one, other), trial in zip(due, _merged(project, ends), strict=True):
            one.trials[other] = other.trials[one] = trial
        return [one.trials[other] for one, other in pairs]


def trials_with_base(project: Project, readings: Sequence[WorkReading]) -> dict[str, Trial]:
    """Return, by task, the trial merge of its work with its base branch as that is now."""
    with _deriving:
        due = {reading: tip for reading in readings if reading.base_trial is None and (tip := reading.base_tip)}
        ends = [(made, Capture(due[reading])) for reading, made in _capture(project, due).items()]
        for reading, trial in zip(due, _merged(project, ends), strict=True):
            # Work that was squashed onto the base conflicts with the base's later edits to the same lines.
            is_landed = (
                trial.conflicts
                and not reading.work.uncommitted
                and holds_work(project.git, due[reading], reading.workspace.tip)
            )
            reading.base_trial = Trial() if is_landed else trial
        return {reading.task: reading.base_trial for reading in readings if reading.base_trial}


def _capture(project: Project, readings: Iterable[WorkReading]) -> dict[WorkReading, Capture | Trial]:
    """Return a commit of each task's work, capturing together those that have none yet."""
    wanted = list(dict.fromkeys(readings))
    due = [reading for reading in wanted if reading.captured is None]
    loose = [(reading.workspace, [path for path, _ in reading.work.uncommitted]) for reading in due]
    for reading, made in zip(due, capture_all(project, loose), strict=True):
        reading.captured = made if isinstance(made, Capture) else Trial(untried=explain(made))
    return {reading: reading.captured for reading in wanted if reading.captured}


def _merged(project: Project, ends: Sequence[tuple[Capture | Trial, Capture | Trial]]) -> list[Trial]:
    """Merge each pair of captures. Conflicts in task files are left out, since a landing settles those."""
    sound = [(one, other) for one, other in ends if isinstance(one, Capture) and isinstance(other, Capture)]
    merged = iter(trial_merges(project, sound))
    trials = (next((end for end in pair if isinstance(end, Trial)), None) or next(merged) for pair in ends)
    return [Trial(tuple(filter(is_code, trial.conflicts)), trial.untried) for trial in trials]
