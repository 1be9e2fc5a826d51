"""How likely a plan is to edit each file that it names: the signs, as named numbers, and the score that weighs them."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, log

from ...store.file_kinds import is_test
from .co_changes import CoChanges
from .intent import MENTIONS, Role
from .namings import Naming, Namings, PathNaming

# Where a plan speaks plainly, its word outranks the fitted score, which learnt from one project's writers.
MOST_FOR_A_MENTION = 0.1
LEAST_FOR_AN_ORDER = 0.9

_POINTED = frozenset({"listed_among_files", "labelled_as_file", "in_heading", "in_diff_header"})
_NOT_PROSE = frozenset({"in_code", "in_header"})
# A description is an aside only next to an edit: alone, "a.py picks the wrong tag" is the work.
_ASIDES = _NOT_PROSE | {
    *("described", "statement_follows", "existing_nearby", "mentioning_word_nearby", "in_passing"),
    *("after_from_or_by", "inside_code_span", "under_context", "under_checks"),
}
SIDE_SECTIONS = frozenset({"under_context", "under_reference", "under_ruled_out"})
# The default, and cues that only repeat others.
_UNWEIGHED = frozenset({"says_unsaid", "listed_among_files", "in_tree", "in_diff_header", "in_numbered_task"})
_SHORT_PLAN = 2500
_FEW_NAMINGS = 25


@dataclass(frozen=True, slots=True)
class EditSigns:
    path: str
    namings: tuple[PathNaming, ...]
    of_namings: tuple[dict[str, float], ...]
    of_file: dict[str, float]

    @property
    def only_mentioned(self) -> bool:
        """Every naming plainly runs, cites or rules out the file."""
        return all(naming.role in MENTIONS for naming in self.namings)

    @property
    def ordered(self) -> bool:
        """Some step says outright to change the file."""
        return any(
            "plain_order" in naming.cues and SIDE_SECTIONS.isdisjoint(naming.cues) and naming.match.globbed <= 10
            for naming in self.namings
        )


def edit_signs(plan: Namings, co_changes: CoChanges) -> list[EditSigns]:
    """Return the signs for each path that the plan names, also for those that it cannot place."""
    named, index = plan.files, plan.index
    pointed = {path for path, namings in named.items() if any(map(_points, namings))}
    edited = pointed | {path for path, namings in named.items() if any(n.role is Role.EDIT for n in namings)}
    pull: dict[str, float] = {}
    for path in edited:
        for other, share in co_changes.companions(path).items():
            pull[other] = max(pull.get(other, 0.0), share)
    most = max(map(len, named.values()), default=1)
    has_file_list = any("listed_among_files" in n.cues for namings in named.values() for n in namings)
    size = len(plan.document.text) - plan.document.header_size
    # A short plan has no room for background, so a file that it names without comment is there to be edited.
    brevity = {
        "in_short_plan": max(1 - size / _SHORT_PLAN, 0.0),
        "among_few_namings": max(1 - sum(map(len, named.values())) / _FEW_NAMINGS, 0.0),
    }

    has_work = any(_may_be_work(naming, _ASIDES) for namings in named.values() for naming in namings)
    asides = _ASIDES if has_work else _NOT_PROSE

    gathered: list[EditSigns] = []
    for path, namings in plan.by_path.items():
        of_file = {
            "bias": 1.0,
            "share_of_most_named": len(namings) / most,
            "is_new_test": float(path not in index.files and is_test(path)),
            "could_be_a_command": float(path.isalpha() and path.islower()),
            "ruled_out_somewhere": float(any(naming.role is Role.RULED_OUT for naming in namings)),
            "others_pointed_at": float(bool(pointed) and path not in pointed),
            "left_off_file_list": float(has_file_list and path not in pointed),
            "changes_with_an_edited_file": pull.get(path, 0.0),
        }
        of_namings = tuple(_of_naming(naming, brevity, asides) for naming in namings)
        gathered.append(EditSigns(path, tuple(namings), of_namings, of_file))
    return gathered


def score(signs: EditSigns, weights: Mapping[str, float]) -> tuple[float, int]:
    """Return the likelihood of an edit, and which naming speaks most for it. The odds of the namings add up."""
    sums = [weighed(features, weights) for features in signs.of_namings]
    best = max(sums)
    log_odds = best + log(sum(exp(each - best) for each in sums)) + weighed(signs.of_file, weights)
    likelihood = 1 / (1 + exp(-log_odds))
    if signs.only_mentioned:
        likelihood = min(likelihood, MOST_FOR_A_MENTION)
    elif signs.ordered:
        likelihood = max(likelihood, LEAST_FOR_AN_ORDER)
    return likelihood, sums.index(best)


def weighed(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def _points(naming: Naming) -> bool:
    return naming.role not in MENTIONS and not _POINTED.isdisjoint(naming.cues)


def _of_naming(naming: PathNaming, brevity: dict[str, float], asides: frozenset[str]) -> dict[str, float]:
    features = {cue: 1.0 for cue in naming.cues if cue not in _UNWEIGHED}
    if naming.match.globbed:
        features["by_glob"] = log(naming.match.globbed)
    if naming.match.partial:
        features["by_short_name"] = 1.0
    if _may_be_work(naming, asides):
        features |= brevity
    elif naming.role is Role.UNSAID:
        features["aside_in_short_plan"] = brevity["in_short_plan"]
    return features


def _may_be_work(naming: Naming, asides: frozenset[str]) -> bool:
    if naming.role is not Role.UNSAID:
        return naming.role is Role.EDIT
    found = asides.intersection(naming.cues)
    # Among the steps, a statement about a file describes it as it will be.
    in_steps = "under_steps" in naming.cues or "under_changes" in naming.cues
    if "listed" in naming.cues or (in_steps and "opens_as_statement" not in naming.cues):
        found -= {"statement_follows"}
    return not found and ("negation_nearby" not in naming.cues or "after_in_or_to" in naming.cues)
