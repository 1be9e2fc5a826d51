"""Grades each file that two tasks share by how likely they are to change the same lines of it.

Until both have changed a file, a fitted score weighs what their plans say. After that, git's trial merge decides.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import exp, log, log1p, sqrt
from pathlib import Path

from ...store.symbols.definition import SymbolKind
from ..prose.edit_score import weighed
from .aims import MEANT, PLAINLY_MEANT, SHORT_PLAN, Aims, ClashFacts, aims_in
from .result import ClashBasis, ClashGrade, Overlap, Source, Touch

LIKELY = 0.37

_SMALL_FILE, _LARGE_FILE = 150, 1000
_LIKELIHOOD_IF_DESCRIBED = 0.4
# Where the evidence is plain, it outranks the fitted score, which learnt from one project's long plans.
_PLAIN_CLASH, _CRAMPED, _ROOMY, _PLAINLY_APART, _MERGES_CLEANLY = 0.8, 0.6, 0.25, 0.15, 0.05


def graded(overlaps: Sequence[Overlap], facts: ClashFacts, weights: Mapping[str, float] | None = None) -> list[Overlap]:
    """Return the overlaps of one pair of tasks with their grades, the worst first.

    The odds of the pair's files add up, and the worst file carries the sum. Only a conflict can be a likely clash.
    """
    conflicts, aims = sum(o.conflict for o in overlaps), {o.path: aims_in(o.path, facts) for o in overlaps}
    plain = ((o.path, _plain_grade(o, aims[o.path], facts, conflicts == 1)) for o in overlaps if o.conflict)
    grades = {path: grade for path, grade in plain if grade}
    if scored := [overlap for overlap in overlaps if overlap.path not in grades]:
        features = dict(zip(aims, clash_features(overlaps, facts), strict=True))
        odds = {o.path: exp(weighed(features[o.path], weights or _weights())) for o in scored}
        odds[max(scored, key=lambda o: (o.conflict, odds[o.path])).path] = sum(odds.values())
        for overlap in scored:
            likelihood = odds[overlap.path] / (1 + odds[overlap.path])
            grades[overlap.path] = _scored_grade(overlap, aims[overlap.path], facts, conflicts, likelihood)
    found = [replace(o, clash=_decided(grades[o.path], o.conflict)) for o in overlaps]
    return sorted(found, key=lambda overlap: (not overlap.conflict, -overlap.clash.likelihood))


def clash_features(overlaps: Sequence[Overlap], facts: ClashFacts) -> Iterator[dict[str, float]]:
    """Yield, for each overlap of a pair, the numbers that the score weighs."""
    mine, theirs = facts.mine.words.distinctive, facts.theirs.words.distinctive
    common = {name: sqrt(mine[name] * theirs[name]) for name in mine.keys() & theirs.keys()}
    longer_plan = max(facts.mine.words.length, facts.theirs.words.length, SHORT_PLAN)
    of_pair = {
        "bias": 1.0,
        "files_both_edit": log1p(sum(overlap.conflict for overlap in overlaps)),
        "names_in_both_plans": log1p(sum(common.values())),
        "length_of_longer_plan": log(longer_plan / SHORT_PLAN),
    }
    for overlap in overlaps:
        outline, aims = facts.outlines.get(overlap.path), aims_in(overlap.path, facts)
        lesser, greater = sorted(map(_edit_likelihood, (overlap.mine, overlap.theirs)))
        defined = {each.name for each in aims.mine}
        yield of_pair | {
            "both_edit_it": log(lesser * greater),
            "odds_of_lesser_edit": log(lesser / (1 - lesser)),
            "is_new": float(outline is None),
            "is_large": float(outline is not None and outline.lines > _LARGE_FILE),
            "breadth_of_wider_change": log1p(max(sum(aims.mine.values()), sum(aims.theirs.values()))),
            "same_definitions": log1p(sum(aims.mine[each] * aims.theirs[each] for each in aims.shared(0.01))),
            "other_definitions": float(aims.are_apart(0.01)),
            # One task often writes a thing that the other goes on to extend.
            "names_in_both_that_it_lacks": log1p(sum(value for name, value in common.items() if name not in defined)),
        }


def _edit_likelihood(touch: Touch) -> float:
    return _LIKELIHOOD_IF_DESCRIBED if touch.source is Source.DESCRIBED else min(max(touch.likelihood, 0.02), 0.98)


def _plain_grade(overlap: Overlap, aims: Aims, facts: ClashFacts, is_only_conflict: bool) -> ClashGrade | None:
    """Return the grade of a conflict whose evidence leaves the score nothing to weigh."""
    path, sides = overlap.path, (facts.mine, facts.theirs)
    meant = [each.qualified for each in aims.shared(PLAINLY_MEANT) if each.kind is not SymbolKind.CLASS]
    is_tried = facts.merge_conflicts is not None and overlap.mine.source is overlap.theirs.source is Source.OBSERVED
    if is_tried and path in (facts.merge_conflicts or ()):
        return ClashGrade(likelihood=1.0, basis=ClashBasis.SAME_LINES, names=tuple(meant))
    if path in facts.outlines and facts.takes_whole_file(path):
        return ClashGrade(likelihood=_PLAIN_CLASH, basis=ClashBasis.WHOLE_FILE)
    if path in facts.outlines and not is_tried and (line := facts.common_line(path)):
        return ClashGrade(likelihood=_PLAIN_CLASH, basis=ClashBasis.CITED_LINES, number=line)
    if is_tried:
        meant = [name for name in meant if not all(name in side.changed.get(path, ()) for side in sides)]
        if not meant:
            return ClashGrade(likelihood=_MERGES_CLEANLY, basis=ClashBasis.OTHER_LINES)
    elif any(side.words.length >= SHORT_PLAN and path not in side.changed for side in sides):
        # A long plan discusses much that it leaves alone, so only its orders are plain.
        meant = [name for name in meant if all(side.is_set_to_change(path, name) for side in sides)]
        if not meant:
            return None
    if path not in facts.outlines:
        return ClashGrade(likelihood=_PLAIN_CLASH, basis=ClashBasis.NEW_FILE)
    if meant:
        return ClashGrade(likelihood=_PLAIN_CLASH, basis=ClashBasis.SAME_NAMES, names=tuple(meant))
    if aims.are_apart(PLAINLY_MEANT):
        return ClashGrade(likelihood=_PLAINLY_APART, basis=ClashBasis.OTHER_NAMES, names=aims.foremost)
    if (lines := facts.outlines[path].lines) <= _SMALL_FILE:
        return ClashGrade(likelihood=_CRAMPED, basis=ClashBasis.SMALL_FILE, number=lines)
    if is_only_conflict and not facts.common_names and not aims.shared(MEANT):
        # With nothing in common but one long file, two brief changes seldom meet.
        return ClashGrade(likelihood=_ROOMY, basis=ClashBasis.SAME_FILE)
    return None


def _scored_grade(overlap: Overlap, aims: Aims, facts: ClashFacts, files: int, likelihood: float) -> ClashGrade:
    """Return the grade with the evidence that a reader would find most telling."""
    outline = facts.outlines.get(overlap.path)
    grade = ClashGrade(likelihood=likelihood)
    if not overlap.conflict:
        return grade
    if outline is None:
        return replace(grade, basis=ClashBasis.NEW_FILE)
    if shared := aims.shared(MEANT):
        return replace(grade, basis=ClashBasis.SAME_NAMES, names=tuple(each.qualified for each in shared))
    if common := facts.common_names:
        return replace(grade, basis=ClashBasis.SAME_SUBJECT, names=tuple(common))
    if outline.lines <= _SMALL_FILE:
        return replace(grade, basis=ClashBasis.SMALL_FILE, number=outline.lines)
    return replace(grade, basis=ClashBasis.MANY_FILES if files > 1 else ClashBasis.BOTH_EDIT, number=files)


def _decided(grade: ClashGrade, is_conflict: bool) -> ClashGrade:
    if is_conflict and grade.likelihood >= LIKELY:
        return replace(grade, likely=True)
    explains_its_absence = grade.basis in (ClashBasis.WEAK, ClashBasis.OTHER_LINES, ClashBasis.OTHER_NAMES)
    return grade if explains_its_absence else ClashGrade(likelihood=grade.likelihood, basis=ClashBasis.SAME_FILE)


@cache
def _weights() -> dict[str, float]:
    return json.loads(Path(__file__).with_name("clash_weights.json").read_text("utf-8"))
