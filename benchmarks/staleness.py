"""Score the staleness check against labelled tasks, with the two thresholds cross-validated by parent task.

    aitboard triage --json > triage.json
    python benchmarks/staleness.py labels.jsonl triage.json

Each line of the labels is {"id": "42_3", "label": "holds"}, and any other label means stale. Only the thresholds are
held out. The rules and their weights are the same in every fold, so this says nothing of how they were chosen.
"""

import argparse
import json
import random
import statistics
from collections.abc import Callable
from pathlib import Path

FOLDS, REPEATS, RESAMPLES = 5, 50, 2000
# A threshold is chosen on the other folds in two ways: for the best F-score with this beta, and for the most recall
# at this precision.
AIMS = {"broken": (0.5, 0.85), "broken or drifted": (1.0, 0.6)}

Row = tuple[str, float, str, bool]  # A task's parent, its score, its grade, and whether it is stale.
Merit = Callable[[float, float], tuple[float, ...]]  # It ranks a pair of precision and recall.


def precision_and_recall(calls: list[tuple[bool, bool]]) -> tuple[float, float]:
    right = sum(called and stale for called, stale in calls)
    return right / max(sum(called for called, _ in calls), 1), right / max(sum(stale for _, stale in calls), 1)


def f_score(beta: float) -> Merit:
    return lambda precision, recall: (precision * recall / (beta**2 * precision + recall) if recall else 0.0,)


def recall_at(floor: float) -> Merit:
    return lambda precision, recall: (min(precision, floor), recall, precision)


def best_threshold(rows: list[Row], merit: Merit) -> float:
    def rank(threshold: float) -> tuple[float, ...]:
        return merit(*precision_and_recall([(score >= threshold, stale) for _, score, _, stale in rows]))

    return max((step / 20 for step in range(1, 20)), key=rank)


def cross_validated(families: list[list[Row]], merit: Merit, chance: random.Random) -> tuple[float, float]:
    shuffled = chance.sample(families, len(families))
    folds = [[row for family in shuffled[start::FOLDS] for row in family] for start in range(FOLDS)]
    calls: list[tuple[bool, bool]] = []
    for fold in folds:
        threshold = best_threshold([row for other in folds if other is not fold for row in other], merit)
        calls += ((score >= threshold, stale) for _, score, _, stale in fold)
    return precision_and_recall(calls)


def as_graded(families: list[list[Row]], grades: list[str]) -> tuple[float, float]:
    return precision_and_recall([(grade in grades, stale) for family in families for _, _, grade, stale in family])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("triage", type=Path)
    arguments = parser.parse_args()
    results = {row["task"]: row for row in json.loads(arguments.triage.read_text("utf-8"))}
    by_parent: dict[str, list[Row]] = {}
    for label in map(json.loads, arguments.labels.read_text("utf-8").splitlines()):
        parent, result = label["id"].partition("_")[0], results[label["id"]]
        by_parent.setdefault(parent, []).append((parent, result["score"], result["grade"], label["label"] != "holds"))
    families, chance = list(by_parent.values()), random.Random(0)
    for name, (beta, floor) in AIMS.items():
        grades = name.split(" or ")
        print("{}, as shipped: precision {:.2f}, recall {:.2f}".format(name, *as_graded(families, grades)))
        resampled = [as_graded(chance.choices(families, k=len(families)), grades) for _ in range(RESAMPLES)]
        cuts = [statistics.quantiles(column, n=20) for column in zip(*resampled, strict=True)]
        print("  90% of resamples:", ", ".join(f"{each[0]:.2f}-{each[-1]:.2f}" for each in cuts))
        for aim, merit in ((f"F{beta:g}", f_score(beta)), (f"recall at precision {floor}", recall_at(floor))):
            held_out = [cross_validated(families, merit, chance) for _ in range(REPEATS)]
            means = map(statistics.mean, zip(*held_out, strict=True))
            print(f"  cross-validated for {aim}:", ", ".join(f"{mean:.2f}" for mean in means))


if __name__ == "__main__":
    main()
