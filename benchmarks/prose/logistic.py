"""Fits the weights of a score by penalised maximum likelihood."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aitboard.checks.prose.edit_score import EditSigns

PENALTY = 6.0
_STEPS = 300


class Example(NamedTuple):
    evidence: EditSigns
    edited: bool
    weight: float


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Return the plan reader's weights, under which a file's odds are the sum of its namings' odds."""
    groups = [([each | e.evidence.of_file for each in e.evidence.of_namings], e.edited, e.weight) for e in examples]
    return fit_summed_odds(groups, PENALTY)


def fit_summed_odds(groups: Sequence[tuple[list[dict[str, float]], bool, float]], strength: float) -> dict[str, float]:
    """Fit a score in which a group's odds are the sum of its rows' odds, which no stock logistic regression does.

    Each group is given as its rows, its outcome and its weight. `strength` is that of the penalty.
    """
    rows = [row for group in groups for row in group[0]]
    names = sorted({name for row in rows for name in row})
    table = np.array([[row.get(name, 0.0) for name in names] for row in rows], dtype=np.float32)
    owner = np.repeat(np.arange(len(groups)), [len(group[0]) for group in groups])
    outcome = np.array([group[1] for group in groups], dtype=float)
    weight = np.array([group[2] for group in groups])
    penalty = strength * np.array([name != "bias" for name in names])
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    weights = np.zeros(len(names))
    for _ in range(_STEPS):
        # Gauss-Newton: each group acts as one row, the mean of its rows by their share of its odds.
        odds = np.exp(np.clip(table @ weights, -30, 30))
        total = np.add.reduceat(odds, starts)
        mean = np.add.reduceat(table * (odds / total[owner])[:, None], starts)
        likelihood = total / (1 + total)
        slope = mean.T @ (weight * (likelihood - outcome)) + penalty * weights
        curve = (mean.T * (weight * likelihood * (1 - likelihood))) @ mean + np.diag(penalty)
        step = np.linalg.solve(curve, slope)
        weights -= 0.7 * step
        if np.abs(step).max() < 2e-3:
            break
    return {name: round(float(value), 2) for name, value in zip(names, weights, strict=True)}
