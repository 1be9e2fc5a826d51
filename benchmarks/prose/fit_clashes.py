"""Fits the weights of the clash score, and measures both it and the conflict verdict by cross-validation.

    python benchmarks/prose/fit_clashes.py DATA_FOLDER SOURCE [--write]

SOURCE is a git directory that holds the episodes' real code. Needs the `fit` extra.
docs/accuracy.md explains the figures.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import fit
import logistic
import numpy as np
from episodes import Episode, load

from aitboard.checks.admission import clash, surface
from aitboard.checks.admission.aims import ClashFacts, ClashSide
from aitboard.checks.admission.decide import compare, is_parent_and_child
from aitboard.checks.admission.outlines import Outlines
from aitboard.checks.admission.reach import with_reached
from aitboard.checks.admission.result import Overlap
from aitboard.checks.code import Code
from aitboard.store.formats.plans import parse_plan
from aitboard.store.project import Project

PENALTY = 1.0
THRESHOLDS = np.arange(0.25, 0.61, 0.02)


class Pair(NamedTuple):
    overlaps: list[Overlap]
    facts: ClashFacts
    same_file: bool
    same_lines: bool


def pairs_of(episode: Episode, labels: dict, code: Code, weights: dict[str, float] | None) -> Iterator[Pair]:
    """Yield each pair of an episode as the product sees it when it reads plans with these weights."""
    outlines, index = Outlines(code, labels["head"]), code.files(labels["head"])
    plans = {task.id: parse_plan("plan.md", task.plan) for task in episode.tasks}
    read = {
        id: with_reached(surface.planned(p, index, episode.co_changes, weights), outlines) for id, p in plans.items()
    }
    clashing = set(map(frozenset, labels["same_lines"]))
    for a, b in combinations(episode.tasks, 2):
        overlaps = [] if is_parent_and_child(a.id, b.id) else compare(read[a.id], b.id, read[b.id])
        sides = (ClashSide(read[task.id].words) for task in (a, b))
        facts = ClashFacts(*sides, outlines.of([overlap.path for overlap in overlaps]))
        yield Pair(overlaps, facts, bool(a.changed & b.changed), frozenset((a.id, b.id)) in clashing)


def fit_weights(pairs: Sequence[Pair]) -> dict[str, float]:
    groups = [(list(clash.clash_features(p.overlaps, p.facts)), p.same_lines, 1.0) for p in pairs if p.overlaps]
    return logistic.fit_summed_odds(groups, PENALTY)


def likelihoods(pairs: Sequence[Pair], weights: dict[str, float]) -> np.ndarray:
    graded = (clash.graded(pair.overlaps, pair.facts, weights) for pair in pairs)
    return np.array([max((o.clash.likelihood for o in overlaps if o.conflict), default=0) for overlaps in graded])


def figures(called: np.ndarray, real: np.ndarray) -> tuple[float, float]:
    return (called & real).sum() / called.sum(), (called & real).sum() / real.sum()


def report(label: str, called: np.ndarray, real: np.ndarray) -> None:
    print("{:48} precision {:.3f}  recall {:.3f}".format(label, *figures(called, real)))


def report_files(label: str, pairs: Sequence[Pair]) -> None:
    real = np.array([pair.same_file for pair in pairs])
    report(f"conflict, {label}", np.array([any(o.conflict for o in pair.overlaps) for pair in pairs]), real)
    print(f"{'':48} surfaced {figures(np.array([bool(pair.overlaps) for pair in pairs]), real)[1]:.3f}")


def report_spread(called: np.ndarray, real: np.ndarray, episode: np.ndarray) -> None:
    """Print the 95% intervals. Pairs within an episode share tasks, so whole episodes are resampled."""
    table = np.array([np.bincount(episode, column) for column in (called & real, called, real)]).T
    sums = table[np.random.default_rng(0).integers(len(table), size=(2000, len(table)))].sum(axis=1)
    for name, column in (("precision", 1), ("recall", 2)):
        print(
            "  95% interval of {}: {:.2f} to {:.2f}".format(
                name, *np.percentile(sums[:, 0] / sums[:, column], [2.5, 97.5])
            )
        )


def cross_validate(episodes: list[list[Pair]], folds: list[np.ndarray]) -> None:
    scores: list[np.ndarray] = []
    nested: list[np.ndarray] = []
    for fold in folds:
        training = [pair for number, pairs in enumerate(episodes) if number not in fold for pair in pairs]
        weights = fit_weights(training)
        known, truth = likelihoods(training, weights), np.array([pair.same_lines for pair in training])
        threshold = min(THRESHOLDS, key=lambda each: sum(1 / value for value in figures(known >= each, truth)))
        scores.append(likelihoods([pair for number in fold for pair in episodes[number]], weights))
        nested.append(scores[-1] >= threshold)
    score, real = np.concatenate(scores), np.array([pair.same_lines for pairs in episodes for pair in pairs])
    report("likely clash, cross-validated", score >= clash.LIKELY, real)
    report_spread(score >= clash.LIKELY, real, np.repeat(np.arange(len(episodes)), list(map(len, episodes))))
    report("  threshold chosen on the training folds (best F1)", np.concatenate(nested), real)
    for threshold in (0.001, *THRESHOLDS):
        report(f"  at threshold {threshold:.2f}", score >= threshold, real)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with episodes.jsonl.xz, clashes.jsonl and history.bundle")
    parser.add_argument("source", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()

    episodes = list(load(arguments.data))
    labels = list(map(json.loads, (arguments.data / "clashes.jsonl").read_text().splitlines()))
    reads, taught = [fit.read(episode, episode.co_changes) for episode in episodes], fit.taught_examples()
    folds = np.array_split(np.arange(len(episodes)), fit.FOLDS)
    unseen: list[list[Pair]] = []
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", arguments.source, scratch], check=True)
        code = Code(Project.find(Path(scratch)))
        for fold in folds:
            # Each episode's plans are read with weights that never saw that episode.
            weights = logistic.fit(fit.examples(each for n, each in enumerate(reads) if n not in fold) + taught)
            unseen += (list(pairs_of(episodes[number], labels[number], code, weights)) for number in fold)
    pairs = [pair for episode in unseen for pair in episode]
    report_files("cross-validated", pairs)
    cross_validate(unseen, folds)
    if arguments.write:
        ranked = dict(sorted(fit_weights(pairs).items(), key=lambda item: -item[1]))
        Path(clash.__file__).with_name("clash_weights.json").write_text(json.dumps(ranked, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
