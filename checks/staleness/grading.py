"""Grading is a pure function from observations to weights, a score and a grade.

A finding's weight is the strength of its kind, times how much changed, times how much the task is about that thing.
The numbers are judgements, made while reading labelled tasks; docs/triage.md says what that means for the figures.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from .case import Observation
from .reading import Mention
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
    FindingKind.RESTATED: 0.8,
    FindingKind.LINES_REWRITTEN: 0.7,
    FindingKind.NAME_MOVED: 0.55,
    FindingKind.SIGNATURE_CHANGED: 0.55,
    FindingKind.BODY_CHANGED: 0.5,
    FindingKind.QUOTE_HOLDS: 0.0,
}
# After these, the thing is still where the task says.
_EDITS = (FindingKind.SIGNATURE_CHANGED, FindingKind.BODY_CHANGED, FindingKind.LINES_REWRITTEN)
_MOST_FOR_EDITS = 0.55  # So edits within one file make a task drifted at worst.
_QUOTE_STILL_THERE = 0.4  # An edit counts for this share in a file that still has code that the task quotes.
_FEW = 4  # A task that names no more things than this is wholly about each of them.
_OFTEN = 5  # A task that names a thing this many times is wholly about it too.
_FURTHER = 0.6  # One change often shows as several findings, so each counts for this share of the one before.


def weigh(observations: Sequence[Observation], checked: Sequence[Mention]) -> list[StaleFinding]:
    """Return the findings with their weights, the weightiest first. `checked` is all that the task relies on."""
    confirmed = {each.finding.path for each in observations if each.finding.kind is FindingKind.QUOTE_HOLDS}
    findings = [
        replace(each.finding, weight=round(_weight(each, checked, confirmed), 3))
        for each in observations
        if not _is_known(each)
    ]
    return sorted(findings, key=lambda finding: -finding.weight)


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
    focus = min(1.0, max(narrowness, (mention.times - 1) / (_OFTEN - 1)))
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
    return _STRENGTH[finding.kind] * weight * 0.5 ** sum((not mention.central, observation.written_after, unintended))


def score(findings: Sequence[StaleFinding]) -> float:
    """Return how strongly, from 0 to 1, these findings together say that the task is stale."""
    edits: dict[str, list[float]] = {}
    for finding in findings:
        if finding.kind in _EDITS:
            edits.setdefault(finding.path, []).append(finding.weight)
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
