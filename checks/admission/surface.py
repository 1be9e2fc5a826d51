"""A task's surface, from its plan, its description and its worktree."""

import posixpath
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace

from ...store.errors import FormatError
from ...store.formats.descriptions import authored_part
from ...store.formats.plans import Declared, Plan
from ...store.formats.references import read_reference
from ...store.formats.task import Task
from ...store.layout import is_code
from ..prose.co_changes import CoChanges
from ..prose.edit_score import LEAST_FOR_AN_ORDER
from ..prose.index import composed
from ..prose.paths import FileIndex, NamedFile, named_files, names_paths
from ..prose.plan import PLANNED, read_plan
from .result import Gap, PlanWords, Source, Surface, Touch

_CREATES = re.compile(r"\b(?:creat|new\b|add|writ|generat|introduc)", re.I)
_MAX_ALTERNATIVES = 256
_LONGEST_PATH = 1024
# Each star multiplies the ways to match a name, so a pattern full of them could take for ever.
_MAX_STARS = 6


def described(task: Task, description: str, index: FileIndex) -> Surface:
    own = authored_part(re.sub(r"\r\n?", "\n", description))
    files = {file.path: Touch(Source.DESCRIBED, 0, 0, file.line) for file in named_files(own, index)}
    for reference in task.references:
        if reference.path and is_code(reference.path):
            touch = Touch(Source.DESCRIBED, 0, 0, f"file_references: {reference.typed}")
            files |= dict.fromkeys(_under(_as_in_git(reference.path, index), index), touch)
    return Surface(files, gap=None if files else Gap.NO_SURFACE)


def planned(plan: Plan, index: FileIndex, co_changes: CoChanges, weights: Mapping[str, float] | None = None) -> Surface:
    """Return the surface that a plan's `edits:` and prose give."""
    prose = read_plan(plan.text, index, co_changes, weights)

    def touch_of(file: NamedFile) -> Touch:
        # Once a plan declares its edits, its prose only mentions.
        likelihood = file.likelihood if plan.edits is None else 0
        source = Source.PLANNED if likelihood >= PLANNED else Source.MENTIONED
        return Touch(source, likelihood, file.line_number, file.line)

    files = {file.path: touch_of(file) for file in prose.files}
    new_in_top_folder = (file for file in prose.files if not file.exists and "/" not in file.path)
    unplaced = {file.path: touch_of(file) for file in (*prose.unplaced, *new_in_top_folder)}
    patterns: list[tuple[re.Pattern[str], Touch]] = []
    for folder in prose.removed_folders if plan.edits is None else ():
        touch = Touch(Source.PLANNED, LEAST_FOR_AN_ORDER, folder.line_number, folder.line)
        patterns.append((_folder_pattern(folder.path), touch))
    grounded = any(file.exists or _CREATES.search(file.line) for file in prose.files) and not plan.edits
    problem = plan.problem
    for entry in plan.edits or ():
        touch = Touch(Source.DECLARED, 1, entry.line_number, f"edits: {entry.pattern}")
        try:
            covered = [(path, _pattern(path, index)) for path in _declared_paths(entry, index)]
        except FormatError as error:
            problem = str(FormatError(f"{error.cause} in edits: {entry.pattern[:80]}", entry.line_number, plan.path))
            continue
        for path, pattern in covered:
            matches = list(filter(pattern.match, index.files)) if pattern else []
            files |= dict.fromkeys(sorted(matches) or [path], touch)
            patterns += [(pattern, touch)] if pattern else []
            grounded = grounded or bool(matches) or path in index.files or _folder_exists(path, index)
    if problem:
        gap = Gap.UNREADABLE
    elif grounded:
        gap = None
    else:
        gap = Gap.PATHS_MISSING if files or names_paths(plan.body) else Gap.NO_SURFACE
    words = PlanWords(prose.names, len(plan.body), prose.extents)
    return Surface(files, tuple(patterns), True, gap, problem, unplaced=unplaced, words=words)


def with_observed(surface: Surface, changes: Mapping[str, str], branch: str) -> Surface:
    if not changes:
        return surface
    seen = {path: Touch(Source.OBSERVED, 1, 0, f"{how} on {branch}") for path, how in changes.items()}
    gap = surface.gap if surface.gap is Gap.UNREADABLE else None
    return replace(surface, files={**surface.files, **seen}, gap=gap)


def _as_in_git(path: str, index: FileIndex) -> str:
    return path if path in index.files else index.exact(composed(path)) or path


def _under(path: str, index: FileIndex) -> list[str]:
    if path in index.files or not (path == "." or index.is_folder(composed(path))):
        return [path]
    return sorted(filter(_folder_pattern(path).match, index.files))


def _folder_pattern(path: str) -> re.Pattern[str]:
    if path == ".":
        return re.compile("")
    spellings = {path, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD"))}
    return re.compile("|".join(re.escape(f"{spelling}/") for spelling in sorted(spellings)))


def _folder_exists(path: str, index: FileIndex) -> bool:
    folder = posixpath.dirname(path)
    return not folder or index.is_folder(composed(folder))


def _declared_paths(entry: Declared, index: FileIndex) -> list[str]:
    """Return the entry with its brace lists written out."""
    if len(entry.pattern) > _LONGEST_PATH:
        raise FormatError(f"over {_LONGEST_PATH} characters")
    pending, paths, tried = [read_reference(entry.pattern.lstrip("/")).path], list[str](), 0
    while pending:
        if (tried := tried + 1) > 2 * _MAX_ALTERNATIVES:
            raise FormatError(f"over {_MAX_ALTERNATIVES} alternatives")
        path = _as_in_git(pending.pop(), index)
        if path not in index.files and (braces := re.search(r"\{([^{},]*+,[^{}]*+)\}", path)):
            pending += [path[: braces.start()] + part.strip() + path[braces.end() :] for part in braces[1].split(",")]
        elif path and is_code(path):
            paths.append(path)
    return paths


def _pattern(path: str, index: FileIndex) -> re.Pattern[str] | None:
    """Return a pattern for what a folder or a glob covers, by the rules of .gitignore."""
    if path in index.files:
        return None
    if not re.search(r"[*?\[]", path) or index.is_folder(composed(path)):
        return _folder_pattern(path)
    from pathspec import GitIgnoreSpec  # Few plans need it, and it is slow to import.

    if len(re.findall(r"\*+", path)) > _MAX_STARS:
        raise FormatError(f"over {_MAX_STARS} wildcards")
    # Web frameworks put brackets in folder names: where the folder exists, they are no character class.
    ends = (match.start() for match in re.finditer("/", path))
    end = max((end for end in ends if index.is_folder(composed(path[:end]))), default=0)
    glob = re.sub(r"^[!#]|[\[\]*?]", r"\\\g<0>", path[:end]) + re.sub(r"^[!#]", r"\\\g<0>", path[end:])
    try:
        patterns = GitIgnoreSpec.from_lines([glob]).patterns
    except (ValueError, re.error):
        return None
    regex: re.Pattern[str] | None = getattr(next(iter(patterns), None), "regex", None)
    return regex
