"""Which of the files that a plan names does it mean to edit, and when do two plans conflict?"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .co_changes import CoChanges
from .code_names import CodeName, read_code_names
from .edit_score import LEAST_FOR_AN_ORDER, edit_signs, score, weighed
from .extents import Extent, read_extents, removed_folders
from .namings import Namings
from .paths import FileIndex, NamedFile

PLANNED = 0.45


@dataclass(frozen=True, slots=True)
class PlanReading:
    files: tuple[NamedFile, ...]
    unplaced: tuple[NamedFile, ...]  # Absent files that it does not create. Another task may.
    removed_folders: tuple[NamedFile, ...]
    names: Mapping[str, CodeName]
    extents: Mapping[str, Extent]


def read_plan(
    text: str, index: FileIndex, co_changes: CoChanges, weights: Mapping[str, float] | None = None
) -> PlanReading:
    """Return all that the plan says about files and code. Other `weights` than the shipped ones are for fitting."""
    plan, weights = Namings(text, index), weights or _weights()
    files: dict[str, NamedFile] = {}
    for signs in edit_signs(plan, co_changes):
        likelihood, best = score(signs, weights)
        files[signs.path] = NamedFile.of(signs.path, signs.namings[best], index, likelihood)
    unplaced = tuple(files.pop(path) for path in plan.by_path if path not in plan.files)
    extents, folders = read_extents(plan), dict[str, NamedFile]()
    for naming, is_deleted in removed_folders(plan):
        folders[naming.match.path] = NamedFile.of(naming.match.path, naming, index, LEAST_FOR_AN_ORDER)
        for path in index.under(naming.match.path):
            files[path] = NamedFile.of(path, naming, index, LEAST_FOR_AN_ORDER)
            if is_deleted:  # Git carries an edit over to a file that has only moved.
                extents[path] = Extent(deleted=True)
    names = read_code_names(plan, lambda cues: weighed(dict.fromkeys(cues, 1.0), weights))
    return PlanReading(tuple(files.values()), unplaced, tuple(folders.values()), names, extents)


def conflicting(shared: Sequence[tuple[str, float, float]]) -> frozenset[str]:
    """Return the shared files that make a pair a conflict. Each is given with the likelihoods of both sides.

    Doubtful files do not add up to one: on real plans, pooling them was no more accurate.
    """
    return frozenset(path for path, mine, theirs in shared if min(mine, theirs) >= PLANNED)


@cache
def _weights() -> dict[str, float]:
    return json.loads(Path(__file__).with_name("weights.json").read_text("utf-8"))
