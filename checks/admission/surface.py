"""A task's surface, from its plan, its description and its worktree."""

import posixpath
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace

from ...store.plans import Declared, Plan
from ...store.project import is_code
from ...store.task import Task
from ..prose.habits import Habits
from ..prose.paths import FileIndex, named_files, names_paths
from ..prose.plan import PLANNED, read_plan
from .result import Gap, Source, Surface, Touch

_NOT_ITS_OWN = re.compile(r"^##[ \t]+(?:Inbox|Gate Runs)\b", re.M | re.I)
_CREATES = re.compile(r"\b(?:creat|new\b|add|writ|generat|introduc)", re.I)
_MAX_ALTERNATIVES = 256


def described(task: Task, description: str, index: FileIndex) -> Surface:
    own = _NOT_ITS_OWN.split(description, maxsplit=1)[0]
    files = {file.path: Touch(Source.DESCRIBED, 0, 0, file.line) for file in named_files(own, index)}
    for reference in task.references:
        if reference.path and is_code(reference.path):
            touch = Touch(Source.DESCRIBED, 0, 0, f"file_references: {reference.typed}")
            files |= dict.fromkeys(_under(_as_in_git(reference.path, index), index), touch)
    return Surface(files, gap=None if files else Gap.NO_SURFACE)


def planned(plan: Plan, index: FileIndex, habits: Habits) -> Surface:
    prose = read_plan(plan.text, index, habits)
    files: dict[str, Touch] = {}
    for file in prose:
        # Once a plan declares its edits, its prose only mentions.
        likelihood = file.likelihood if plan.edits is None else 0
        source = Source.PLANNED if likelihood >= PLANNED else Source.MENTIONED
        files[file.path] = Touch(source, likelihood, file.line_number, file.line)
    patterns: list[tuple[re.Pattern[str], Touch]] = []
    grounded = any(file.exists or _CREATES.search(file.line) for file in prose) and not plan.edits
    for entry in plan.edits or ():
        touch = Touch(Source.DECLARED, 1, entry.line_number, f"edits: {entry.pattern}")
        for path in _declared_paths(entry, index):
            pattern = None if path in index.files else _pattern(path)
            matches = list(filter(pattern.match, index.files)) if pattern else []
            files |= dict.fromkeys(sorted(matches) or [path], touch)
            patterns += [(pattern, touch)] if pattern else []
            grounded = grounded or bool(matches) or path in index.files or _folder_exists(path, index)
    if plan.problem:
        gap = Gap.UNREADABLE
    elif grounded:
        gap = None
    else:
        gap = Gap.PATHS_MISSING if files or names_paths(plan.body) else Gap.NO_SURFACE
    return Surface(files, tuple(patterns), True, gap, plan.problem)


def with_observed(surface: Surface, changes: Mapping[str, str], branch: str) -> Surface:
    if not changes:
        return surface
    seen = {path: Touch(Source.OBSERVED, 1, 0, f"{how} on {branch}") for path, how in changes.items()}
    gap = surface.gap if surface.gap is Gap.UNREADABLE else None
    return replace(surface, files={**surface.files, **seen}, gap=gap)


def _as_in_git(path: str, index: FileIndex) -> str:
    spellings = (unicodedata.normalize(form, path) for form in ("NFC", "NFD"))
    return path if path in index.files else next((other for other in spellings if other in index.files), path)


def _under(path: str, index: FileIndex) -> list[str]:
    if path in index.files:
        return [path]
    return sorted(file for file in index.files if file.startswith(f"{path}/")) or [path]


def _folder_exists(path: str, index: FileIndex) -> bool:
    folder = posixpath.dirname(path)
    return not folder or any(file.startswith(f"{folder}/") for file in index.files)


def _declared_paths(entry: Declared, index: FileIndex) -> list[str]:
    """The entry with its brace lists written out."""
    text = re.sub(r":[0-9][0-9^-]*$", "", entry.pattern.replace("\\", "/"))
    pending, paths = [posixpath.normpath(text).lstrip("/")], list[str]()
    while pending and len(paths) + len(pending) <= _MAX_ALTERNATIVES:
        path = _as_in_git(pending.pop(), index)
        if path not in index.files and (braces := re.search(r"\{([^{},]*+,[^{}]*+)\}", path)):
            pending += [path[: braces.start()] + part.strip() + path[braces.end() :] for part in braces[1].split(",")]
        elif path and is_code(f"{path}/"):
            paths.append(path)
    return paths


def _pattern(path: str) -> re.Pattern[str] | None:
    """What a folder or a glob covers, by the rules of .gitignore."""
    if path == ".":
        return re.compile("")
    if not re.search(r"[*?\[]", path):
        return re.compile(re.escape(f"{path}/"))
    from pathspec import GitIgnoreSpec  # Few plans need it, and it is slow to import.

    # Each star multiplies the ways to match a name, so a pattern full of them could take for ever.
    if len(re.findall(r"\*+", path)) > 6:
        return None
    try:
        patterns = GitIgnoreSpec.from_lines([re.sub(r"^([!#])", r"\\\1", path)]).patterns
    except (ValueError, re.error):
        return None
    regex: re.Pattern[str] | None = getattr(next(iter(patterns), None), "regex", None)
    return regex
