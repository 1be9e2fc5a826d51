"""Fits the weights of the plan reader's score by penalised maximum likelihood."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aitboard.checks.prose.edit_signs import EditSigns

PENALTY = 6.0
_STEPS = 300


class Example(NamedTuple):
    evidence: EditSigns
    edited: bool
    weight: float


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """A file's odds are the sum of its namings' odds, which no stock logistic regression expresses."""
    rows = [features | e.evidence.of_file for e in examples for features in e.evidence.of_namings]
    names = sorted({name for row in rows for name in row})
    table = np.array([[row.get(name, 0.0) for name in names] for row in rows], dtype=np.float32)
    owner = np.repeat(np.arange(len(examples)), [len(e.evidence.namings) for e in examples])
    edited = np.array([e.edited for e in examples], dtype=float)
    weight = np.array([e.weight for e in examples])
    penalty = PENALTY * np.array([name != "bias" for name in names])
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    weights = np.zeros(len(names))
    for _ in range(_STEPS):
        # Gauss-Newton: each file acts as one row, the mean of its namings by their share of its odds.
        odds = np.exp(np.clip(table @ weights, -30, 30))
        total = np.add.reduceat(odds, starts)
        mean = np.add.reduceat(table * (odds / total[owner])[:, None], starts)
        likelihood = total / (1 + total)
        slope = mean.T @ (weight * (likelihood - edited)) + penalty * weights
        curve = (mean.T * (weight * likelihood * (1 - likelihood))) @ mean + np.diag(penalty)
        step = np.linalg.solve(curve, slope)
        weights -= 0.7 * step
        if np.abs(step).max() < 2e-3:
            break
    return {name: round(float(value), 2) for name, value in zip(names, weights, strict=True)}
