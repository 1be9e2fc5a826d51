"""Grading is a pure function from observations to weights, a score and a grade."""

import math
from collections.abc import Sequence
from dataclasses import replace

from .case import Observation
from .reading import Mention
from .result import FindingKind, StaleFinding, StaleGrade

BROKEN_FROM, DRIFTED_FROM = 0.7, 0.35
_STRENGTH = {
    FindingKind.PATH_GONE: 0.9,
    FindingKind.PATH_MOVED: 0.85,
    FindingKind.FOLDER_GONE: 0.9,
    FindingKind.FOLDER_MOVED: 0.85,
    FindingKind.FILE_GUTTED: 0.85,
    FindingKind.NAME_GONE: 0.9,
    FindingKind.NAME_RENAMED: 0.85,
    FindingKind.QUOTE_GONE: 0.8,
    FindingKind.ALREADY_EXISTS: 0.8,
    FindingKind.RESTATED: 0.75,
    FindingKind.NAME_MOVED: 0.6,
    FindingKind.SIGNATURE_CHANGED: 0.6,
    FindingKind.LINES_REWRITTEN: 0.6,
    FindingKind.BODY_CHANGED: 0.5,
    FindingKind.QUOTE_HOLDS: 0.0,
}


def weigh(observations: Sequence[Observation], checked: Sequence[Mention]) -> list[StaleFinding]:
    findings = [
        replace(each.finding, weight=0.0 if each.finding.expected else _STRENGTH[each.finding.kind] * each.extent)
        for each in observations
    ]
    return sorted(findings, key=lambda finding: -finding.weight)


def score(findings: Sequence[StaleFinding]) -> float:
    return round(1 - math.prod(1 - finding.weight for finding in findings), 3)


def grade(points: float, checkable: bool, touched: bool) -> StaleGrade:
    if points >= DRIFTED_FROM:
        return StaleGrade.BROKEN if points >= BROKEN_FROM else StaleGrade.DRIFTED
    if not checkable:
        return StaleGrade.UNKNOWN
    return StaleGrade.TOUCHED if touched or points else StaleGrade.UNTOUCHED
