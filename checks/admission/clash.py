"""Grades each file that two tasks share by how likely they are to change the same lines of it.

Until both have changed a file, a fitted score weighs what their plans say. After that, git's trial merge decides.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from math import exp, log, log1p, sqrt
from pathlib import Path

from ...store.symbols.definition import Definition, SymbolKind
from ...store.text import fold
from ..prose.code_names import CodeName
from .outlines import Outline
from .result import ClashBasis, ClashGrade, Overlap, PlanWords, Source, Touch

LIKELY = 0.35

_MEANT = 0.25  # From this intent on, a name is given as one that a task means to change.
_PLAINLY_MEANT = 0.6
_SHORT_PLAN = 2500
_SMALL_FILE = 150
_LIKELIHOOD_IF_DESCRIBED = 0.4
# Where the evidence is plain, it outranks the fitted score, which learnt from one project's long plans.
_PLAIN_CLASH, _PLAINLY_APART, _MERGES_CLEANLY = 0.8, 0.15, 0.05
_DOCUMENTS = (".md", ".mdx", ".rst", ".txt", ".adoc")


@dataclass(frozen=True, slots=True)
class ClashSide:
    """What is known of one of the two tasks."""

    task: str
    words: PlanWords
    # The qualified names of the definitions that it has already changed, by file.
    changed: Mapping[str, Collection[str]] = field(default_factory=dict[str, Collection[str]])


@dataclass(frozen=True, slots=True)
class ClashFacts:
    mine: ClashSide
    theirs: ClashSide
    outlines: Mapping[str, Outline]  # A file that the base does not have is absent.
    merge_conflicts: Collection[str] | None = None  # None unless a trial merge of their changes has run.


@dataclass(frozen=True, slots=True)
class _Aims:
    """Each side's intent to change each definition of one file."""

    mine: dict[Definition, float]
    theirs: dict[Definition, float]

    def shared(self, least: float) -> list[Definition]:
        """Return what both mean to change. A class is left out where either side names a part of it."""
        both = {each: min(intent, self.theirs.get(each, 0)) for each, intent in self.mine.items()}
        parts = [each.qualified for side in (self.mine, self.theirs) for each in side if side[each] >= _MEANT]
        found = [d for d in both if both[d] >= least and not any(p.startswith(f"{d.qualified}.") for p in parts)]
        return sorted(found, key=lambda each: (-both[each], each.first_line))

    def are_apart(self, least: float) -> bool:
        """Say whether each side names something in the file, and they name nothing in common."""
        return all(max(side.values(), default=-1) >= least for side in (self.mine, self.theirs)) and not self.shared(
            least
        )


def graded(overlaps: Sequence[Overlap], facts: ClashFacts, weights: Mapping[str, float] | None = None) -> list[Overlap]:
    """Return the overlaps of one pair of tasks with their grades, the worst first.

    The odds of the pair's files add up, and the worst file carries the sum. Only a conflict can be a likely clash.
    """
    weights = weights or _weights()
    grades: dict[str, ClashGrade] = {}
    open_odds: dict[str, float] = {}
    for overlap, features in zip(overlaps, clash_features(overlaps, facts), strict=True):
        aims = _aims(overlap.path, facts)
        odds = exp(sum(weights.get(name, 0.0) * value for name, value in features.items()))
        plain = _plain_grade(overlap, aims, facts) if overlap.conflict else None
        grades[overlap.path] = plain or _scored_grade(overlap, overlaps, aims, facts, odds / (1 + odds))
        open_odds |= {} if plain else {overlap.path: odds}
    if scored := [overlap for overlap in overlaps if overlap.path in open_odds]:
        worst, odds = max(scored, key=lambda o: (o.conflict, open_odds[o.path])).path, sum(open_odds.values())
        grades[worst] = replace(grades[worst], likelihood=odds / (1 + odds))
    found = [replace(o, clash=_decided(grades[o.path], o.conflict)) for o in overlaps]
    return sorted(found, key=lambda overlap: (not overlap.conflict, -overlap.clash.likelihood))


def clash_features(overlaps: Sequence[Overlap], facts: ClashFacts) -> Iterator[dict[str, float]]:
    """Yield, for each overlap of a pair, the numbers that the score weighs."""
    mine, theirs = facts.mine.words, facts.theirs.words
    common = mine.distinctive.keys() & theirs.distinctive.keys()
    of_pair = {
        "bias": 1.0,
        "files_both_edit": log1p(sum(overlap.conflict for overlap in overlaps)),
        "names_in_both_plans": log1p(sum(sqrt(mine.distinctive[name] * theirs.distinctive[name]) for name in common)),
        "one_plan_cites_the_other": float(facts.theirs.task in mine.tasks or facts.mine.task in theirs.tasks),
        "length_of_longer_plan": log(max(mine.length, theirs.length, _SHORT_PLAN) / _SHORT_PLAN),
    }
    for overlap in overlaps:
        outline, aims = facts.outlines.get(overlap.path), _aims(overlap.path, facts)
        lesser, greater = sorted(map(_edit_likelihood, (overlap.mine, overlap.theirs)))
        yield of_pair | {
            "both_edit_it": log(lesser * greater),
            "odds_of_lesser_edit": log(lesser / (1 - lesser)),
            "is_new": float(outline is None),
            "lines": log(outline.lines / 50 + 1) if outline else 0.0,
            "is_document": float(overlap.path.endswith(_DOCUMENTS)),
            "same_definitions": log1p(sum(aims.mine[each] * aims.theirs[each] for each in aims.shared(0.01))),
            "other_definitions": float(aims.are_apart(0.01)),
        }


def _edit_likelihood(touch: Touch) -> float:
    return _LIKELIHOOD_IF_DESCRIBED if touch.source is Source.DESCRIBED else min(max(touch.likelihood, 0.02), 0.98)


def _aims(path: str, facts: ClashFacts) -> _Aims:
    definitions = outline.definitions if (outline := facts.outlines.get(path)) else ()
    return _Aims(_intents(path, definitions, facts.mine), _intents(path, definitions, facts.theirs))


def _intents(path: str, definitions: Sequence[Definition], side: ClashSide) -> dict[Definition, float]:
    names, changed = side.words.names, side.changed.get(path, ())
    namesakes = Counter(each.name for each in definitions)

    def said(name: str) -> float:
        found = names.get(name, CodeName(0))
        is_plain = found.ordered or (found.discussed and side.words.length < _SHORT_PLAN)
        return max(found.intent, _PLAINLY_MEANT) if is_plain else found.intent

    def intent(each: Definition) -> float:
        if each.qualified in changed:
            return 1.0
        if each.kind is SymbolKind.HEADING:
            return max(said(fold(each.name)), said(each.name))
        owner = each.qualified.removesuffix(each.name).rstrip(".").rpartition(".")[2]
        if namesakes[each.name] == 1:
            return max(said(each.name), *map(said, side.words.dotted.get(each.name, ())), 0)
        # A name that several classes of the file define counts in full only along with its class.
        return max(said(f"{owner}.{each.name}"), said(each.name) * max(1 / namesakes[each.name], said(owner)))

    known = (d for d in definitions if d.name in names or d.name in side.words.dotted or d.kind is SymbolKind.HEADING)
    candidates = {*known, *(each for each in definitions if each.qualified in changed)}
    return {each: value for each in candidates if (value := intent(each))}


def _plain_grade(overlap: Overlap, aims: _Aims, facts: ClashFacts) -> ClashGrade | None:
    """Return the grade of a conflict whose evidence leaves the score nothing to weigh."""
    path, sides = overlap.path, (facts.mine, facts.theirs)
    meant = [each.qualified for each in aims.shared(_PLAINLY_MEANT) if each.kind is not SymbolKind.CLASS]
    if facts.merge_conflicts is not None and overlap.mine.source is overlap.theirs.source is Source.OBSERVED:
        if path in facts.merge_conflicts:
            return ClashGrade(likelihood=1.0, basis=ClashBasis.SAME_LINES, names=tuple(meant))
        meant = [name for name in meant if not all(name in side.changed.get(path, ()) for side in sides)]
        if not meant:
            return ClashGrade(likelihood=_MERGES_CLEANLY, basis=ClashBasis.OTHER_LINES)
    elif any(side.words.length >= _SHORT_PLAN and path not in side.changed for side in sides):
        return None
    if path not in facts.outlines:
        return ClashGrade(likelihood=_PLAIN_CLASH, basis=ClashBasis.NEW_FILE)
    if meant:
        return ClashGrade(likelihood=_PLAIN_CLASH, basis=ClashBasis.SAME_NAMES, names=tuple(meant))
    if aims.are_apart(_PLAINLY_MEANT):
        return ClashGrade(likelihood=_PLAINLY_APART, basis=ClashBasis.OTHER_NAMES, names=_apart(aims))
    return None


def _scored_grade(
    overlap: Overlap, overlaps: Sequence[Overlap], aims: _Aims, facts: ClashFacts, likelihood: float
) -> ClashGrade:
    """Return the grade with the evidence that a reader would find most telling."""
    outline, files = facts.outlines.get(overlap.path), sum(each.conflict for each in overlaps)
    mine, theirs = facts.mine.words.distinctive, facts.theirs.words.distinctive
    common = sorted((n for n in mine if min(mine[n], theirs.get(n, 0)) >= 0.1), key=lambda n: -mine[n] * theirs[n])
    grade = ClashGrade(likelihood=likelihood)
    if not overlap.conflict:
        return grade
    if outline is None:
        return replace(grade, basis=ClashBasis.NEW_FILE)
    if shared := aims.shared(_MEANT):
        return replace(grade, basis=ClashBasis.SAME_NAMES, names=tuple(each.qualified for each in shared))
    if common:
        return replace(grade, basis=ClashBasis.SAME_SUBJECT, names=tuple(common))
    if outline.lines <= _SMALL_FILE:
        return replace(grade, basis=ClashBasis.SMALL_FILE, number=outline.lines)
    return replace(grade, basis=ClashBasis.MANY_FILES if files > 1 else ClashBasis.BOTH_EDIT, number=files)


def _apart(aims: _Aims) -> tuple[str, ...]:
    """Return the innermost name that each side most means to change."""
    return tuple(
        max(s, key=lambda d: (s[d], d.qualified.count("."), d.first_line)).qualified for s in (aims.mine, aims.theirs)
    )


def _decided(grade: ClashGrade, is_conflict: bool) -> ClashGrade:
    if is_conflict and grade.likelihood >= LIKELY:
        return replace(grade, likely=True)
    explains_its_absence = grade.basis in (ClashBasis.WEAK, ClashBasis.OTHER_LINES, ClashBasis.OTHER_NAMES)
    return grade if explains_its_absence else ClashGrade(likelihood=grade.likelihood, basis=ClashBasis.SAME_FILE)


@cache
def _weights() -> dict[str, float]:
    return json.loads(Path(__file__).with_name("clash_weights.json").read_text("utf-8"))
