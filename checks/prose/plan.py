"""Which of the files that a plan names does it mean to edit, and when do two plans conflict?"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, log
from pathlib import Path

from .co_changes import CoChanges
from .code_names import CodeName, read_code_names
from .edit_signs import EditSigns, signs_of
from .extents import Extent, read_extents
from .folders import RemovedFolder, removed_folders
from .namings import read_namings
from .paths import FileIndex, NamedFile, excerpt

PLANNED = 0.45

# Where a plan speaks plainly, its word outranks the fitted score, which learnt from one project's writers.
MOST_FOR_A_MENTION = 0.1
LEAST_FOR_AN_ORDER = 0.9


@dataclass(frozen=True, slots=True)
class PlanReading:
    files: tuple[NamedFile, ...]
    unplaced: tuple[NamedFile, ...]  # Absent files that it does not create. Another task may.
    removed_folders: tuple[RemovedFolder, ...]
    names: Mapping[str, CodeName]
    extents: Mapping[str, Extent]


def read_plan(text: str, index: FileIndex, habits: CoChanges) -> tuple[NamedFile, ...]:
    """Return each file that the plan names, how likely the task is to change it, and the line that shows why."""
    return read_whole_plan(text, index, habits).files


def read_whole_plan(
    text: str, index: FileIndex, habits: CoChanges, weights: Mapping[str, float] | None = None
) -> PlanReading:
    """Return all that the plan says about files and code. Other `weights` than the shipped ones are for fitting."""
    weights = weights or _weights()
    found, folders = read_namings(text, index), removed_folders(text, index)
    files: dict[str, NamedFile] = {}
    for signs in signs_of(found, text, index, habits):
        likelihood, best = score(signs, weights)
        naming = signs.namings[best]
        line = excerpt(text, naming.match)
        files[signs.path] = NamedFile(signs.path, signs.path in index.files, naming.line_number, line, likelihood)
    unplaced = tuple(files.pop(path) for path in found.unplaced)
    extents = read_extents(found)
    for folder in folders:
        for path in index.under(folder.path):
            if folder.is_deleted:
                extents[path] = Extent(deleted=True)
            files[path] = NamedFile(path, True, folder.line_number, folder.line, LEAST_FOR_AN_ORDER)
    names = read_code_names(text, found.matches, lambda cues: weighed(dict.fromkeys(cues, 1.0), weights))
    return PlanReading(tuple(files.values()), unplaced, tuple(folders), names, extents)


def conflicting(shared: Sequence[tuple[str, float, float]]) -> frozenset[str]:
    """Return the shared files that make a pair a conflict. Each is given with the likelihoods of both sides.

    Doubtful files do not add up to one: on real plans, pooling them was no more accurate.
    """
    return frozenset(path for path, mine, theirs in shared if min(mine, theirs) >= PLANNED)


def score(evidence: EditSigns, weights: Mapping[str, float]) -> tuple[float, int]:
    """Return the likelihood of an edit, and which naming speaks most for it. The odds of the namings add up."""
    sums = [weighed(features, weights) for features in evidence.of_namings]
    best = max(sums)
    log_odds = best + log(sum(exp(each - best) for each in sums)) + weighed(evidence.of_file, weights)
    likelihood = 1 / (1 + exp(-log_odds))
    if evidence.only_mentioned:
        likelihood = min(likelihood, MOST_FOR_A_MENTION)
    elif evidence.ordered:
        likelihood = max(likelihood, LEAST_FOR_AN_ORDER)
    return likelihood, sums.index(best)


def weighed(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


@cache
def _weights() -> dict[str, float]:
    return json.loads(Path(__file__).with_name("weights.json").read_text("utf-8"))
