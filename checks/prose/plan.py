"""Which of the files that a plan names does it mean to edit, and when do two plans conflict?"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from math import exp, log, prod
from pathlib import Path

from .evidence import Evidence, gather
from .habits import Habits
from .paths import FileIndex, NamedFile, excerpt

PLANNED = 0.6
# A file that is only run, cited or ruled out scores at most MENTIONED, and so never reaches DOUBTFUL.
MENTIONED = 0.1
DOUBTFUL = 0.2
# The chance of a common edit, over all of a pair's shared files, from which it is a conflict.
LIKELY_COLLISION = 0.4


def read_plan(text: str, index: FileIndex, habits: Habits) -> tuple[NamedFile, ...]:
    """Each file that the plan names, with the likelihood that the task changes it and the line that shows why."""
    return tuple(_judged(evidence, text) for evidence in gather(text, index, habits))


def conflicting(shared: Sequence[tuple[str, float, float]]) -> frozenset[str]:
    chances = {path: mine * theirs for path, mine, theirs in shared if min(mine, theirs) >= DOUBTFUL}
    planned = frozenset(path for path, mine, theirs in shared if min(mine, theirs) >= PLANNED)
    if planned or 1 - prod(1 - chance for chance in sorted(chances.values())) < LIKELY_COLLISION:
        return planned
    return frozenset(chances)


def score(evidence: Evidence, weights: Mapping[str, float]) -> tuple[float, int]:
    """The likelihood of an edit, and which naming speaks most for it. The odds of the namings add up."""
    sums = [_weighed(features, weights) for features in evidence.of_namings]
    best = max(sums)
    odds = best + log(sum(exp(each - best) for each in sums)) + _weighed(evidence.of_file, weights)
    likelihood = 1 / (1 + exp(-odds))
    return min(likelihood, MENTIONED) if evidence.only_mentioned else likelihood, sums.index(best)


def _judged(evidence: Evidence, text: str) -> NamedFile:
    likelihood, best = score(evidence, _weights())
    naming = evidence.namings[best]
    return NamedFile(evidence.path, evidence.exists, naming.line_number, excerpt(text, naming.match), likelihood)


def _weighed(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


@cache
def _weights() -> dict[str, float]:
    return json.loads(Path(__file__).with_name("weights.json").read_text("utf-8"))
