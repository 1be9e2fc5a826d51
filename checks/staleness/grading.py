"""Grading is a pure function from observations to weights, a score and a grade.

A finding's weight is the strength of its kind, times how much changed, times how much the task is about that thing.
The numbers are judgements, made while reading labelled tasks; docs/accuracy.md says what that means for the figures.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..prose.mentions import Mention
from .case import Observation
from .result import FindingKind, StaleFinding, StaleGrade

BROKEN_FROM, DRIFTED_FROM = 0.6, 0.25
_STRENGTH = {
    FindingKind.PATH_GONE: 0.9,
    FindingKind.PATH_MOVED: 0.9,
    FindingKind.FOLDER_GONE: 0.9,
    FindingKind.FOLDER_MOVED: 0.9,
    FindingKind.FILE_GUTTED: 0.9,
    FindingKind.NAME_GONE: 0.9,
    FindingKind.NAME_RENAMED: 0.9,
    FindingKind.QUOTE_GONE: 0.8,
    FindingKind.ALREADY_EXISTS: 0.8,
    FindingKind.LINES_REWRITTEN: 0.7,
    FindingKind.NAME_MOVED: 0.55,
    FindingKind.SIGNATURE_CHANGED: 0.55,
    FindingKind.BODY_CHANGED: 0.5,
    FindingKind.QUOTE_HOLDS: 0.0,
}
# After these, the thing is still where the task says.
_EDITS = (FindingKind.SIGNATURE_CHANGED, FindingKind.BODY_CHANGED, FindingKind.LINES_REWRITTEN)
_LOSSES = (FindingKind.FOLDER_GONE, FindingKind.PATH_GONE, FindingKind.NAME_GONE, FindingKind.QUOTE_GONE)
# While this share of a task's new things is absent, those that exist are groundwork and count for less.
_MUCH_TO_MAKE, _GROUNDWORK = 0.5, 0.7
_MOST_FOR_EDITS = 0.55  # So edits to definitions, or to one file's cited lines, make a task drifted at worst.
_QUOTE_STILL_THERE = 0.4  # An edit counts for this share in a file that still has code that the task quotes.
_FEW = 4  # A task that names no more things than this is wholly about each of them.
_OFTEN = 5  # A task that names a thing this many times is wholly about it too.
_FURTHER = 0.6  # One change often shows as several findings, so each counts for this share of the one before.


def weigh(observations: Sequence[Observation], checked: Sequence[Mention], still_to_make: float) -> list[StaleFinding]:
    """Return the findings with their weights, each fact once, and the weightiest first.

    `checked` is all that the task relies on, and `still_to_make` the share of its new things that is still absent.
    """
    confirmed = {each.finding.path for each in observations if each.finding.kind is FindingKind.QUOTE_HOLDS}
    findings: dict[tuple[object, ...], StaleFinding] = {}
    for each in (each for each in observations if not _is_known(each)):
        finding, weight = each.finding, _weight(each, checked, confirmed)
        if finding.kind is FindingKind.ALREADY_EXISTS and still_to_make >= _MUCH_TO_MAKE:
            weight *= _GROUNDWORK
        fact = finding.kind, finding.path, finding.name
        if fact not in findings or findings[fact].weight < weight:
            findings[fact] = replace(finding, weight=round(weight, 3))
    return sorted(findings.values(), key=lambda finding: -finding.weight)


def told_once(findings: Sequence[StaleFinding]) -> tuple[StaleFinding, ...]:
    """Leave out what follows from another finding, such as the loss of each name in a deleted file."""
    told = [each for each in findings if not any(_implies(other, each) for other in findings)]
    weighed = (replace(e, weight=max([e.weight, *(f.weight for f in findings if _implies(e, f))])) for e in told)
    return tuple(sorted(weighed, key=lambda finding: -finding.weight))


def _implies(whole: StaleFinding, part: StaleFinding) -> bool:
    if whole.expected != part.expected or whole is part:
        return False
    match whole.kind:
        case FindingKind.FOLDER_GONE:
            return part.kind in _LOSSES and part.path.startswith(whole.path) and part.path != whole.path
        case FindingKind.PATH_GONE:
            return part.kind in _LOSSES and part.path == whole.path and bool(part.name)
        case FindingKind.NAME_GONE | FindingKind.NAME_RENAMED:
            name = whole.name.rpartition(".")[2]
            is_part = (
                name in part.name if part.kind is FindingKind.QUOTE_GONE else part.name.startswith(f"{whole.name}.")
            )
            return part.kind in _LOSSES and part.path == whole.path and is_part
        case FindingKind.ALREADY_EXISTS:
            return (
                part.kind is whole.kind and part.path == whole.path and not whole.name and part.commit == whole.commit
            )
        case _:
            return False


def _is_known(observation: Observation) -> bool:
    """Say whether the task's words describe the code after this change, which is then no finding."""
    if observation.finding.kind is FindingKind.ALREADY_EXISTS:
        # A task is often written while the work that it speaks of is not yet committed.
        speaks_of_it = observation.foreseen and not observation.mention.to_create
        return observation.written_after or (speaks_of_it and not observation.finding.expected)
    return observation.written_after and observation.finding.kind in _EDITS


def _weight(observation: Observation, checked: Sequence[Mention], confirmed: set[str]) -> float:
    finding, mention, extent = observation.finding, observation.mention, observation.extent
    if finding.expected:
        return 0.0
    narrowness = 1.0 if mention.in_title else min(1.0, _FEW / max(len(checked), 1))
    focus = min(1.0, max(narrowness, (len(mention.places) - 1) / (_OFTEN - 1)))
    if finding.kind in _EDITS:
        # Any edit matters to a task that is about little else. To another, only a large one does.
        weight = max(math.sqrt(extent), narrowness**2) * (1 + focus) / 2
    elif finding.name:
        weight = extent * (2 + focus) / 3
    else:
        weight = extent * (3 + focus) / 4  # A wrong path misleads wherever it stands.
    if finding.path in confirmed and finding.kind in (FindingKind.BODY_CHANGED, FindingKind.LINES_REWRITTEN):
        weight *= _QUOTE_STILL_THERE
    unintended = finding.kind is FindingKind.ALREADY_EXISTS and not mention.to_create
    # A name that stands only in a block of code may belong to a sketch of the new code, or to a log.
    sketched = finding.kind is FindingKind.NAME_GONE and mention.only_in_code_blocks
    halvings = not mention.central, observation.written_after, unintended, sketched
    return _STRENGTH[finding.kind] * weight * 0.5 ** sum(halvings)


def score(findings: Sequence[StaleFinding]) -> float:
    """Return how strongly, from 0 to 1, these findings together say that the task is stale."""
    edits: dict[str, list[float]] = {}
    for finding in (finding for finding in findings if finding.kind in _EDITS):
        # Definitions are edited all the time, in any number of files. Cited lines point at the very work.
        edits.setdefault(finding.path if finding.kind is FindingKind.LINES_REWRITTEN else "", []).append(finding.weight)
    others = [finding.weight for finding in findings if finding.kind not in _EDITS]
    return round(_together([*others, *(min(_together(group), _MOST_FOR_EDITS) for group in edits.values())]), 3)


def _together(weights: list[float]) -> float:
    return 1 - math.prod(1 - weight * _FURTHER**place for place, weight in enumerate(sorted(weights, reverse=True)))


def grade(points: float, checkable: bool, touched: bool) -> StaleGrade:
    if points >= DRIFTED_FROM:
        return StaleGrade.BROKEN if points >= BROKEN_FROM else StaleGrade.DRIFTED
    if not checkable:
        return StaleGrade.UNKNOWN
    return StaleGrade.TOUCHED if touched or points else StaleGrade.UNTOUCHED
