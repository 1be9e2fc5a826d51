"""Fits the plan reader's weights, and measures them in sample and by cross-validation.

    python benchmarks/prose/fit.py DATA_FOLDER [--write]

Needs the `fit` extra. docs/accuracy.md explains the figures.
"""

import argparse
import json
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from episodes import Episode, load
from logistic import Example, fit

from aitboard.checks.prose import plan
from aitboard.checks.prose.co_changes import CoChanges
from aitboard.checks.prose.edit_score import EditSigns, edit_signs, score
from aitboard.checks.prose.namings import Namings
from aitboard.checks.prose.paths import FileIndex, named_files

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "checks" / "prose"))
from prose_cases.cases import read_cases

FOLDS = 5
THRESHOLDS = (0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8)
# The short plans are few, and stand for every other writer.
CASE_WEIGHT = 3.0
# A plan that names more files than this, usually by glob, weighs no more for it.
FILES_AT_FULL_WEIGHT = 25


class Read(NamedTuple):
    files: list[EditSigns]
    changed: frozenset[str]


class Pair(NamedTuple):
    strength: float  # Of the best shared file, the lesser likelihood; negative if no file is shared.
    collided: bool


def gather(text: str, index: FileIndex, co_changes: CoChanges) -> list[EditSigns]:
    namings = Namings(text, index)
    return [signs for signs in edit_signs(namings, co_changes) if signs.path in namings.files]


def read(episode: Episode, co_changes: CoChanges) -> list[Read]:
    return [Read(gather(task.plan, episode.index, co_changes), task.changed) for task in episode.tasks]


def examples(episodes: Iterable[list[Read]]) -> list[Example]:
    return [
        Example(file, file.path in task.changed, min(1.0, FILES_AT_FULL_WEIGHT / len(task.files)))
        for tasks in episodes
        for task in tasks
        for file in task.files
    ]


def taught_examples() -> list[Example]:
    return [
        Example(file, file.path in case.edited, CASE_WEIGHT)
        for case in read_cases("taught")
        for file in gather(case.plan, FileIndex(case.files), CoChanges([]))
    ]


def pairs(tasks: list[Read], weights: dict[str, float]) -> list[Pair]:
    scored = [({file.path: score(file, weights)[0] for file in task.files}, task.changed) for task in tasks]
    return [
        Pair(max((min(a[path], b[path]) for path in a.keys() & b.keys()), default=-1), bool(a_changed & b_changed))
        for (a, a_changed), (b, b_changed) in combinations(scored, 2)
    ]


def counts(judged: Sequence[Pair], threshold: float) -> tuple[int, int, int]:
    """Pairs rightly called, called, and really colliding."""
    called = [pair.collided for pair in judged if pair.strength >= threshold]
    return sum(called), len(called), sum(pair.collided for pair in judged)


def best_threshold(judged: Sequence[Pair]) -> float:
    def f1(threshold: float) -> float:
        right, called, real = counts(judged, threshold)
        return 2 * right / (called + real)

    return max(THRESHOLDS, key=f1)


def report(label: str, episodes: Sequence[list[Pair]], threshold: float = plan.PLANNED) -> None:
    judged = [pair for episode in episodes for pair in episode]
    right, called, real = counts(judged, threshold)
    surfaced = counts(judged, 0)[0] / real
    print(f"{label:44} precision {right / called:.3f}  recall {right / real:.3f}  surfaced {surfaced:.3f}")


def report_spread(episodes: Sequence[list[Pair]]) -> None:
    """Pairs within an episode share tasks, so whole episodes are resampled."""
    table = np.array([counts(episode, plan.PLANNED) for episode in episodes])
    sums = table[np.random.default_rng(0).integers(len(table), size=(2000, len(table)))].sum(axis=1)
    for name, column in (("precision", 1), ("recall", 2)):
        low, high = np.percentile(sums[:, 0] / sums[:, column], [2.5, 97.5])
        print(f"  95% interval of {name}: {low:.2f} to {high:.2f}")


def report_cases(name: str, weights: dict[str, float]) -> None:
    edits: list[bool] = []
    mentions: list[bool] = []
    for case in read_cases(name):
        files = gather(case.plan, FileIndex(case.files), CoChanges([]))
        planned = {file.path for file in files if score(file, weights)[0] >= plan.PLANNED}
        edits += (path in planned for path in case.edited)
        mentions += (path not in planned for path in case.mentioned)
    print(f"{name} cases: {sum(edits)} of {len(edits)} edits and {sum(mentions)} of {len(mentions)} mentions right")


def report_speed(episodes: Sequence[Episode]) -> None:
    for label, field, reader in (
        ("named_files", "description", lambda text, episode: named_files(text, episode.index)),
        ("read_plan", "plan", lambda text, episode: plan.read_plan(text, episode.index, episode.co_changes)),
    ):
        texts = [(getattr(task, field), episode) for episode in episodes for task in episode.tasks]
        start = time.process_time()
        for text, episode in texts:
            reader(text, episode)
        spent, size = time.process_time() - start, sum(len(text) for text, _ in texts)
        print(f"{label}: {1000 * spent / len(texts):.2f} ms for a {field} of {size // len(texts)} characters")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with episodes.jsonl.xz and history.bundle")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()

    episodes = list(load(arguments.data))
    ids = [task.id for episode in episodes for task in episode.tasks]
    if len(ids) != len(set(ids)):
        sys.exit("A task is in two episodes, so folds of whole episodes would leak.")
    report_speed(episodes)
    reads = [read(episode, episode.co_changes) for episode in episodes]
    taught = taught_examples()

    unseen: list[list[Pair]] = []
    without_history: list[list[Pair]] = []
    nested: list[list[Pair]] = []
    # Neighbouring episodes hold sibling tasks, so a fold is an unbroken run of them.
    for fold in np.array_split(np.arange(len(episodes)), FOLDS):
        training = [tasks for number, tasks in enumerate(reads) if number not in fold]
        weights = fit(examples(training) + taught)
        threshold = best_threshold([pair for tasks in training for pair in pairs(tasks, weights)])
        for number in fold:
            unseen.append(pairs(reads[number], weights))
            without_history.append(pairs(read(episodes[number], CoChanges([])), weights))
            nested.append([pair._replace(strength=pair.strength * plan.PLANNED / threshold) for pair in unseen[-1]])

    weights = fit(examples(reads) + taught)
    print(f"{len(ids)} tasks, {sum(map(len, unseen))} pairs, {len(weights)} weights")
    report("in sample", [pairs(tasks, weights) for tasks in reads])
    report("cross-validated", unseen)
    report_spread(unseen)
    report("  threshold chosen on the training folds", nested)
    report("  with no history", without_history)
    for threshold in (0.0, *THRESHOLDS):
        report(f"  at threshold {threshold}", unseen, threshold)
    report_cases("taught", weights)
    if arguments.write:
        ranked = dict(sorted(weights.items(), key=lambda item: -item[1]))
        Path(plan.__file__).with_name("weights.json").write_text(json.dumps(ranked, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
