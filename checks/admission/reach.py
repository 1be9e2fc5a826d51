"""Adds to a plan's surface the files that define the functions and classes which the plan means to change."""

from collections.abc import Mapping
from dataclasses import replace

from ...store.symbols.definition import SymbolKind
from ..prose.code_names import CodeName
from ..prose.edit_score import LEAST_FOR_AN_ORDER, MOST_FOR_A_MENTION
from ..prose.scan import is_spelled_like_code
from .outlines import Outline, Outlines
from .result import Gap, Source, Surface, Touch

_MOST_NAMES = 40
_MOST_FILES = 100
_MOST_HOMES = 3  # A name that more files define, such as `main`, says nothing about where the work is.
_DOUBTFUL = 0.3


def with_reached(surface: Surface, outlines: Outlines, *, declared: bool = False) -> Surface:
    """Return the surface with the files that its plan's names lead to. With `declared`, they are only mentioned."""
    has_edits = any(touch.source.strong for touch in surface.files.values())
    # In a plan that names no file to edit, the code that it discusses is all there is to go by.
    wanted = {
        name: said
        for name, said in surface.words.names.items()
        if not said.names_file and (said.ordered or (said.discussed and not has_edits))
    }
    if not wanted:
        return surface
    named = outlines.of(list(surface.files)[:_MOST_FILES])
    homes = {name: _homes(name, named) for name in wanted}
    unknown = sorted((name for name in wanted if not homes[name]), key=lambda name: -wanted[name].intent)[:_MOST_NAMES]
    # Plain words are looked for apart, since so many files may hold one that the search gives up.
    for like_code in (True, False):
        names = [name for name in unknown if is_spelled_like_code(name) is like_code]
        if names and (searched := outlines.using(names)):
            homes |= {name: _homes(name, searched) for name in names}
    files = dict(surface.files)
    for name, paths in homes.items():
        if len(paths) > _MOST_HOMES or any(
            path in surface.files and surface.files[path].source.strong for path in paths
        ):
            continue
        for path in paths:
            known = files.get(path)
            # A file that the plan only runs, cites or rules out stays that way.
            if known is None or (wanted[name].ordered and known.likelihood > MOST_FOR_A_MENTION):
                files[path] = _touch(name, wanted[name], is_edit=len(paths) == 1 and not declared)
    found_work = len(files) > len(surface.files) and surface.gap in (Gap.NO_SURFACE, Gap.PATHS_MISSING)
    return replace(surface, files=files, gap=None if found_work else surface.gap)


def _homes(name: str, outlines: Mapping[str, Outline]) -> list[str]:
    """Return the files that define the name. A field or a heading that is a plain word does not count."""
    kinds = (SymbolKind.HEADING,) if is_spelled_like_code(name) else (SymbolKind.HEADING, SymbolKind.CONSTANT)
    return [
        path
        for path, outline in outlines.items()
        if any(f".{each.qualified}".endswith(f".{name}") and each.kind not in kinds for each in outline.definitions)
    ]


def _touch(name: str, said: CodeName, *, is_edit: bool) -> Touch:
    source, likelihood = (Source.PLANNED, LEAST_FOR_AN_ORDER) if is_edit else (Source.MENTIONED, _DOUBTFUL)
    return Touch(source, likelihood, said.line_number, f"{said.line} (the file defines {name})")
