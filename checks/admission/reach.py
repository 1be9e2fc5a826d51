"""Adds to a plan's surface the files that define the functions and classes which the plan means to change."""

from collections.abc import Iterable
from dataclasses import replace

from ...store.symbols.definition import Definition, SymbolKind
from ..prose.code_names import CodeName, is_spelled_like_code
from ..prose.plan import LEAST_FOR_AN_ORDER, MOST_FOR_A_MENTION
from .outlines import Outlines
from .result import Gap, Source, Surface, Touch

_MOST_NAMES = 40
_MOST_FILES = 100
_MOST_HOMES = 3  # A name that more files define, such as `main`, says nothing about where the work is.
_DOUBTFUL = 0.3


def with_reached(surface: Surface, outlines: Outlines, *, declared: bool = False) -> Surface:
    """Return the surface with the files that its plan's names lead to. With `declared`, they are only mentioned."""
    has_edits = any(touch.source.strong for touch in surface.files.values())
    # In a plan that names no file to edit, the code that it discusses is all there is to go by.
    wanted = {n: said for n, said in surface.words.names.items() if said.ordered or (said.discussed and not has_edits)}
    if not wanted:
        return surface
    named = outlines.of(list(surface.files)[:_MOST_FILES])
    homes = {name: _homes(name, ((p, d) for p in named for d in named[p].definitions)) for name in wanted}
    unknown = [name for name, said in wanted.items() if not homes[name] and not said.names_file]
    searched = outlines.files_defining(sorted(unknown, key=lambda name: -wanted[name].intent)[:_MOST_NAMES])
    homes |= {name: _homes(name, found) for name, found in searched.items()}
    files = dict(surface.files)
    for name, paths in homes.items():
        if len(paths) > _MOST_HOMES or any(
            path in surface.files and surface.files[path].source.strong for path in paths
        ):
            continue
        for path in paths:
            known = files.get(path)
            if known is None or (not known.source.strong and _may_overrule(known, wanted[name])):
                files[path] = _touch(name, wanted[name], is_edit=len(paths) == 1 and not declared)
    found_work = len(files) > len(surface.files) and surface.gap in (Gap.NO_SURFACE, Gap.PATHS_MISSING)
    return replace(surface, files=files, gap=None if found_work else surface.gap)


def _homes(name: str, definitions: Iterable[tuple[str, Definition]]) -> list[str]:
    """Return the files that define the name. A field or a heading that is a plain word does not count."""
    kinds = (SymbolKind.HEADING,) if is_spelled_like_code(name) else (SymbolKind.HEADING, SymbolKind.CONSTANT)
    return sorted(
        {p for p, each in definitions if f".{each.qualified}".endswith(f".{name}") and each.kind not in kinds}
    )


def _may_overrule(known: Touch, said: CodeName) -> bool:
    """Say whether the name outweighs what the plan says of the file. A step that edits another file does not."""
    return said.ordered and known.likelihood > MOST_FOR_A_MENTION and not said.names_file


def _touch(name: str, said: CodeName, *, is_edit: bool) -> Touch:
    source, likelihood = (Source.PLANNED, LEAST_FOR_AN_ORDER) if is_edit else (Source.MENTIONED, _DOUBTFUL)
    return Touch(source, likelihood, said.line_number, f"{said.line} (the file defines {name})")
