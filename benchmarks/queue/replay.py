"""Replays recorded episodes through the queue's scheduler, in rounds of four agents.

    python benchmarks/queue/replay.py DATA SOURCE

DATA holds `episodes.jsonl.xz` (tasks that landed close together, each with its plan) and `clashes.jsonl` (each
episode's starting commit, and the pairs of its tasks that changed the same lines). SOURCE is a git directory of
the repository that they come from. Every task takes one round, and the tasks of a round run side by side.
"""

import argparse
import itertools
import json
import lzma
import shutil
import subprocess
import tempfile
from pathlib import Path

from aitboard.store.project import Project
from aitboard.store.snapshot import SnapshotReader
from aitboard.workflow.context import Context
from aitboard.workflow.queue.schedule import Startable, schedule


def git(folder, *words):
    return subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True).stdout


def lay_out(root, episode):
    """Put the repository at the episode's start, with its tasks Ready and planned."""
    git(root, "checkout", "-qfB", "main", episode["head"])
    for folder in (root / "aitasks", root / "aiplans"):
        folder.unlink() if folder.is_symlink() else shutil.rmtree(folder, ignore_errors=True)
    for task in episode["tasks"]:
        parent, _, child = task["id"].partition("_")
        texts = {"aitasks/t": f"---\nstatus: Ready\n---\n{task['description']}", "aiplans/p": task["plan"]}
        for start, text in texts.items():
            path = root / f"{start}{f'{parent}/{start[-1]}' if child else ''}{task['id']}_task.md"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")


def surveys(data, source):
    """Yield each episode with the admission survey of its tasks."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        lzma.open(data / "episodes.jsonl.xz", "rt", encoding="utf-8") as rows,
    ):
        root = Path(scratch)
        git(root, "init", "-q", "-b", "main")
        objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (root / ".git/objects/info/alternates").write_bytes(objects)
        context = Context(SnapshotReader(Project.find(root)))
        for row, truth in zip(rows, (data / "clashes.jsonl").read_text().splitlines(), strict=True):
            episode = json.loads(row) | json.loads(truth)
            lay_out(root, episode)
            yield episode, context.admission.survey(context.reader.read())


def scheduled_rounds(tasks, clash, agents):
    waiting = [Startable(task) for task in tasks]
    while waiting:
        started = schedule(waiting, (), agents, clash).start
        waiting = [each for each in waiting if each.task.id not in started]
        yield started


def plain_rounds(tasks, agents):
    return [[task.id for task in tasks[start : start + agents]] for start in range(0, len(tasks), agents)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("source", type=Path)
    parser.add_argument("--agents", type=int, default=4)
    options = parser.parse_args()
    totals = {"the recorded order": [0, 0], "the scheduler": [0, 0]}
    for episode, survey in surveys(options.data, options.source):
        tasks = [survey.snapshot.backlog.require(task["id"]) for task in episode["tasks"]]
        same_lines = set(map(frozenset, episode["same_lines"]))
        ways = plain_rounds(tasks, options.agents), scheduled_rounds(tasks, survey.clash, options.agents)
        for total, rounds in zip(totals.values(), ways, strict=True):
            for started in rounds:
                total[0] += sum(frozenset(pair) in same_lines for pair in itertools.combinations(started, 2))
                total[1] += 1
    for name, (pairs, rounds) in totals.items():
        print(f"{name}: {pairs} same-line pairs side by side in {rounds} rounds")


if __name__ == "__main__":
    main()
