"""Preparing the facts that the edit hook reads, from the same survey that the admission check uses."""

import contextlib
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ...checks.admission.decide import is_compared, is_old
from ...checks.admission.gather import Survey
from ...checks.admission.result import Rival, Source, Touch
from ...store.errors import Refused
from ...store.files import MAX_FILE
from ...store.formats.references import read_reference
from ...store.git import Git
from ...store.state.edit_facts import EditFacts, write_facts
from ...store.text import visible
from ...store.vcs.merging.changed_lines import changed_lines
from ..context import Context

if TYPE_CHECKING:
    from ...store.state.edit_facts import FileFact, TaskFacts

_MOST_CHANGED = 500
_LONGEST_WHY = 200
_LIST_MARK = re.compile(r"^\s*(?:[-*+#]+|\d+[.)])\s+(?:\[.\]\s+)?")
# The board surveys at every save, and a task's lines are read again only when its own files have changed.
_remembered: "dict[tuple[Path, str], tuple[object, TaskFacts]]" = {}


def refresh_facts(context: Context) -> None:
    """Survey the work in flight and store the facts. It never raises, since advice must not fail the caller's step."""
    with contextlib.suppress(Exception):
        save_facts(context.admission.survey(context.reader.read()))


def save_facts(survey: Survey) -> None:
    """Store the facts of a survey that was just made. It never raises."""
    with contextlib.suppress(Exception):
        write_facts(str(survey.snapshot.project.state), facts_of(survey))


def is_active(rival: Rival, now: float) -> bool:
    """Say whether a claim is worth a warning. A dead or forgotten one is only if it holds unlanded changes."""
    return is_compared(rival) and (not is_old(rival, now) or bool(rival.surface.observed))


def facts_of(survey: Survey, asked: Collection[str] = ()) -> EditFacts:
    """Return the facts of a survey. They are complete for the `asked` paths, even for files that do not exist."""
    snapshot, flight = survey.snapshot, survey.flight
    rivals = [rival for rival in flight.rivals if is_active(rival, flight.now)]
    changed = {rival.task: _changed_files(survey, rival) for rival in rivals}
    wanted = set(asked).union(*changed.values())
    tasks = {rival.task: _remembered_facts(survey, rival, changed[rival.task], wanted) for rival in rivals}
    return EditFacts(tasks, flight.now, notifies=bool(snapshot.settings.notify_command))


def _changed_files(survey: Survey, rival: Rival) -> list[str]:
    """A folder of build output that git does not ignore must not slow every hook down, so known files go first."""
    known = survey.checker.code.files(survey.snapshot.code_head).files
    return sorted(rival.surface.observed, key=lambda path: path not in known)[:_MOST_CHANGED]


def _remembered_facts(survey: Survey, rival: Rival, changed: list[str], wanted: set[str]) -> "TaskFacts":
    snapshot, folder = survey.snapshot, rival.workspace and rival.workspace.folder
    planned = (path for path, touch in rival.surface.files.items() if touch.source is not Source.OBSERVED)
    # Matching a glob is too slow for the hook, so globs are written out here, for every file that is known.
    touches = {path: t for path in (*planned, *wanted) if (t := rival.surface.touch(path)) and t.source.strong}
    stamps = {path: _stamp(folder / path) if folder else (0, 0) for path in changed}
    inputs = (rival, touches, stamps, snapshot.backlog.tasks.get(rival.task), snapshot.plans.get(rival.task))
    key = snapshot.project.root, rival.task
    if key not in _remembered or _remembered[key][0] != inputs:
        lines = _changed_lines(survey, rival, [path for path, (_, size) in stamps.items() if size <= MAX_FILE])
        _remembered[key] = inputs, _task_facts(survey, rival, touches, lines)
    return _remembered[key][1]


def _task_facts(
    survey: Survey, rival: Rival, touches: Mapping[str, Touch], lines: Mapping[str, list[list[int]]]
) -> "TaskFacts":
    task, steps = survey.snapshot.backlog.tasks.get(rival.task), _plan_steps(survey, rival.task)
    cited = {reference.path: reference.lines for reference in task.references} if task else {}

    def fact(path: str, touch: Touch) -> "FileFact":
        step = _step_naming(steps, path) or ("" if touch.source is Source.OBSERVED else touch.why)
        if touch.source is Source.OBSERVED:
            ranges = lines.get(path, [])
        else:
            ranges = [list(pair) for pair in _lines_named(step, path) or cited.get(path, ())]
        why = f"its plan says: {step}" if step else touch.why
        return {"source": touch.source.value, "why": visible(why[:_LONGEST_WHY]), "lines": ranges}

    folder = rival.workspace and rival.workspace.folder
    folders = {name: touch for pattern, touch in rival.surface.patterns for name in _folders_in(pattern)}
    return {
        "title": visible(task.title) if task else "no task file here",
        "folder": os.path.realpath(folder) if folder else "",
        "files": {
            path: fact(path, touch)
            for path, touch in sorted(touches.items())
            if touch.source is Source.OBSERVED or not path.startswith(tuple(folders))
        },
        "folders": {name: fact(name, touch) for name, touch in folders.items()},
    }


def _folders_in(pattern: re.Pattern[str]) -> list[str]:
    """Return the spellings of the folder that a surface's pattern stands for. A glob has none."""
    names = [re.sub(r"\\(.)", r"\1", part) for part in pattern.pattern.split("|")]
    return names if "|".join(map(re.escape, names)) == pattern.pattern else []


def _stamp(path: Path) -> tuple[int, int]:
    try:
        status = path.lstat()
    except OSError:
        return 0, 0
    return status.st_mtime_ns, status.st_size


def _changed_lines(survey: Survey, rival: Rival, paths: list[str]) -> dict[str, list[list[int]]]:
    """A task whose lines cannot be read is still named, without them."""
    reading = survey.readings.get(rival.task)
    if reading is None:
        return {}
    try:
        if reading.workspace.folder:
            return changed_lines(Git(reading.workspace.folder), [reading.work.fork], paths)
        return changed_lines(survey.snapshot.project.git, [reading.work.fork, reading.workspace.tip], paths)
    except (Refused, OSError):
        return {}


def _plan_steps(survey: Survey, task: str) -> list[str]:
    plan = survey.snapshot.plan(task)
    return [_LIST_MARK.sub("", row).strip() for row in plan.body.split("\n")] if plan else []


def _step_naming(steps: list[str], path: str) -> str:
    holding = (step for step in steps if path and path in step)
    return next((step for step in holding if re.search(rf"(?<![\w/-]){re.escape(path)}(?!\w)", step)), "")


def _lines_named(step: str, path: str) -> tuple[tuple[int, int], ...]:
    named = re.search(re.escape(path) + r":\d+(?:-\d+)?", step)
    return read_reference(named[0]).lines if named else ()
