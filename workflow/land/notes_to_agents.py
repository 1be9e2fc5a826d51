"""Telling the agents that are still at work what a landing moved under them."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...checks.admission.gather import Survey
from ...checks.admission.result import Rival
from ...store.errors import Refused
from ...store.files import read_bytes
from ...store.layout import is_code
from ...store.snapshot import base_branch
from ...store.state.edit_log import EditLog, edited_files
from ...store.state.runs import Phase
from ...store.symbols.index import NameChange
from ...store.text import visible
from ...store.vcs.history.diffs import ChangedFile, FileChangeKind, changed_files
from ...store.vcs.merging.changed_lines import changed_lines
from ..advice.editors import lines_text
from ..advice.facts import save_facts
from ..agent.news import post
from ..agent.pane_input import deliver
from ..agent.panes import find_panes
from ..context import Context

_MOST_ROWS = 12
_MOST_FILES_READ = 300
_WORD = re.compile(r"\w+")
# In a plan a plain word such as "total" is prose. It is a name when it is quoted, called, or spelled like code.
_NAME_IN_PROSE = re.compile(r"`[^`]*`|\b\w+\(|\b\w+_\w+|\b\w+[a-z][A-Z]\w*")


@dataclass(frozen=True, slots=True)
class WhatMoved:
    """What a landing changed, or the part of that which concerns one other task."""

    files: Sequence[ChangedFile]
    lines: Mapping[str, list[list[int]]]
    names: Sequence[NameChange]


def tell_of_landing(context: Context, task_id: str, before: str, after: str) -> tuple[str, ...]:
    """Leave a note for each agent here whose files or names changed between the two commits, and return their tasks.

    It never raises, since the landing has already happened.
    """
    told: list[str] = []
    with contextlib.suppress(Exception):
        snapshot = context.reader.read()
        if snapshot.runs.keys() <= {task_id}:
            return ()
        survey = context.admission.survey(snapshot)
        save_facts(survey)
        rivals = [r for r in survey.flight.rivals if r.task != task_id and r.task in survey.snapshot.runs]
        if not rivals:
            return ()
        landed = _what_moved(context, before, after)
        for rival in rivals:
            with contextlib.suppress(Refused, OSError):
                moved = _concerning(context, survey, rival, landed)
                if moved.files or moved.names:
                    base = base_branch(survey.snapshot, rival.task) if rival.workspace else ""
                    _send(context, survey, rival.task, landing_note(task_id, after, moved, base))
                    told.append(rival.task)
    return tuple(told)


def _what_moved(context: Context, before: str, after: str) -> WhatMoved:
    git = context.project.git
    files = [file for file in changed_files(git, before, after) if is_code(file.path)]
    edited = [file.path for file in files if file.kind is FileChangeKind.MODIFIED and not file.unread]
    lines = changed_lines(git, [before, after], edited[:_MOST_FILES_READ])
    return WhatMoved(files, lines, context.code.symbols.name_changes(before, after))


def _concerning(context: Context, survey: Survey, rival: Rival, landed: WhatMoved) -> WhatMoved:
    edited = edited_files(survey.snapshot.project, rival.task)

    def is_its_own(path: str) -> bool:
        return path in edited or bool((touch := rival.surface.touch(path)) and touch.source.strong)

    plan = survey.snapshot.plan(rival.task)
    used = set(_WORD.findall(" ".join(_NAME_IN_PROSE.findall(plan.body if plan else ""))))
    if landed.names:
        for path, content in _contents(survey, rival, sorted({*rival.surface.observed, *edited})).items():
            own = {definition.name for definition in context.code.symbols.of_bytes(path, content)}
            used |= set(_WORD.findall(content.decode(errors="replace"))) - own
    files = [file for file in landed.files if is_its_own(file.path) or (file.old_path and is_its_own(file.old_path))]
    names = [change for change in landed.names if change.definition.name in used or is_its_own(change.path)]
    return WhatMoved(files, landed.lines, names)


def _contents(survey: Survey, rival: Rival, paths: list[str]) -> Mapping[str, bytes]:
    folder = (rival.workspace and rival.workspace.folder) or survey.snapshot.project.root
    contents: dict[str, bytes] = {}
    for path in paths[:_MOST_FILES_READ]:
        with contextlib.suppress(Refused, OSError):  # It is deleted, huge, or no regular file.
            contents[path] = read_bytes(folder / path)
    return contents


def _send(context: Context, survey: Survey, task: str, note: str) -> None:
    """Typing would wake an agent that waits for the user, so its note is kept for when it next works.

    An agent with the hook gets the note at its next tool call, which is sooner than its next empty prompt.
    """
    log = EditLog.of_task(str(context.project.state), task)
    if log.last_call() is not None or survey.snapshot.runs[task].phase not in (Phase.PLANNING, Phase.IMPLEMENTING):
        log.leave_note(note)
        return
    post(context, task, note)
    if (pane := find_panes(survey.snapshot).get(task)) and not pane.dead:
        deliver(context, task, pane)


def landing_note(task: str, commit: str, moved: WhatMoved, base: str) -> str:
    """Word the note. `base` is the branch that the task started from; in a shared checkout it is empty."""
    rows = [*map(_name_row, moved.names), *(_file_row(file, moved.lines.get(file.path, [])) for file in moved.files)]
    more = [f"and {len(rows) - _MOST_ROWS} more changes"] if len(rows) > _MOST_ROWS else []
    advice = f"Bring {base} into your branch before you finish" if base else "Read these files again"
    return "\n".join(
        [
            f"aitboard: t{task} has landed ({commit[:7]}), and it changed code that your task works on or uses.",
            *(f"- {visible(row)}" for row in [*rows[:_MOST_ROWS], *more]),
            f"{advice}, and check that your work still fits.",
        ]
    )


def _name_row(change: NameChange) -> str:
    name = f"`{change.definition.qualified}`"
    if change.moved_to:
        return f"{name} moved from {change.path} to {change.moved_to}"
    return f"{name} is gone from {change.path}" if change.removed else f"{name} in {change.path} has a new signature"


def _file_row(file: ChangedFile, lines: list[list[int]]) -> str:
    match file.kind:
        case FileChangeKind.RENAMED:
            return f"{file.old_path} moved to {file.path}"
        case FileChangeKind.DELETED:
            return f"{file.path} was deleted"
        case FileChangeKind.ADDED:
            return f"{file.path} now exists"
        case FileChangeKind.MODIFIED | FileChangeKind.SAME:
            return f"{file.path} changed" + (f" at {lines_text(lines)}" if lines else "")
