"""Answering "who edits this file?" from a fresh survey, with whatever could not be read."""

import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...checks.admission.gather import Survey
from ...checks.admission.result import Rival
from ...store.errors import Refused
from ...store.formats.task import Task
from ...store.project import Project
from ...store.state.edit_facts import project_path
from ...store.state.edit_log import EditLog
from ...store.styled_text import BLANK, Line, Tone, line, muted, task_names
from .editors import OBSERVED, Editor, editors_of, what_it_does
from .facts import facts_of, is_active


@dataclass(frozen=True, slots=True)
class WhoEdits:
    path: str
    editors: tuple[Editor, ...]
    locks_error: str = ""  # Why the locks could not be read or confirmed.
    unknown: tuple[str, ...] = ()  # Tasks in flight whose files are not known.
    forgotten: tuple[str, ...] = ()  # Dead or old claims that planned to edit the file.


def path_in_project(project: Project, typed: str, folder: Path) -> str:
    """Return the project's name for a path that was typed in `folder`, which may be any subfolder or worktree.

    A path that leads nowhere from there, but does from the top of the project, is read from the top.
    """
    if not typed.strip() or "\0" in typed:
        raise Refused(f"{typed!r} is not a path: name a file or a folder of the project")
    state = os.path.realpath(project.state)
    if not project_path(state, str(folder)) or (not (folder / typed).exists() and (project.root / typed).exists()):
        folder = project.root
    if path := project_path(state, str(folder / typed)):
        return path
    raise Refused(f"{typed} is outside the project at {project.root}: name a file or a folder in it")


def path_matching(survey: Survey, typed: str) -> str:
    """Return the path that was typed on the board: all files for nothing, and a file in flight for its name alone."""
    project = survey.snapshot.project
    path = path_in_project(project, typed or ".", project.root)
    ending = {name for rival in survey.flight.rivals for name in rival.surface.files if name.endswith(f"/{path}")}
    return ending.pop() if len(ending) == 1 and not (project.root / path).exists() else path


def who_edits(survey: Survey, path: str) -> WhoEdits:
    """Return the editors of a file, or of every file in a folder."""
    flight, state = survey.flight, str(survey.snapshot.project.state)
    logged = {rival.task: EditLog.of_task(state, rival.task).edits() for rival in flight.rivals}
    named = {edit["path"] for edits in logged.values() for edit in edits}
    named.update(*(rival.surface.files for rival in flight.rivals))
    inside = sorted(name for name in named if path == "." or name.startswith(f"{path}/"))
    facts = facts_of(survey, inside or [path])
    editors = [editor for name in inside or [path] for editor in editors_of(facts, name, logged)]
    active = [rival for rival in flight.rivals if is_active(rival, flight.now)]
    unknown = (r.task for r in active if r.surface.gap or not (r.surface.has_plan or r.surface.observed))
    forgotten = (r.task for r in flight.rivals if r.task not in facts.tasks and _plans_any(r, inside or [path]))
    return WhoEdits(path, tuple(editors), flight.locks.error, tuple(unknown), tuple(forgotten))


def _plans_any(rival: Rival, paths: list[str]) -> bool:
    return any((touch := rival.surface.touch(path)) and touch.source.strong for path in paths)


def gap_lines(answer: WhoEdits) -> list[Line]:
    """Say what keeps the answer from being complete."""
    gaps = [f"There may be more: the locks could not be read ({answer.locks_error})."] if answer.locks_error else []
    if answer.unknown:
        gaps.append(f"There may be more: it is not known which files {task_names(answer.unknown)} will edit.")
    if answer.forgotten:
        gaps.append(f"Left out, since the claim is dead or old and holds no changes: {task_names(answer.forgotten)}.")
    return [line((text, Tone.WARN)) for text in gaps]


def editor_lines(answer: WhoEdits, tasks: Mapping[str, Task]) -> list[Line]:
    """List the editors under each file. On the board, the task keys act on the task under the cursor."""
    lines: list[Line] = []
    for path, group in itertools.groupby(answer.editors, lambda editor: editor.path):
        editors = list(group)
        lines += [BLANK, line((path, Tone.STRONG), (f"  {len(editors)} tasks" if editors[1:] else "", Tone.WARN))]
        for editor in editors:
            doing = (what_it_does(editor, "it"), Tone.WARN if editor.source == OBSERVED else Tone.MUTED)
            target = tasks.get(editor.task)
            lines.append(line((f"t{editor.task} ", Tone.ACCENT), f"{editor.title}: ", doing, indent=2, target=target))
            lines += [muted(editor.why, 4)] if editor.why else []
    asked = "any file" if answer.path == "." else answer.path
    return lines[1:] or [muted(f"No task in flight is known to edit {asked}.")]
