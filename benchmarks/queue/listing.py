"""Measures the CPU time of `queue ls` with all the tasks of a made-up project queued.

    python benchmarks/queue/listing.py [--tasks 200 2000]

The first listing grades every task, and the later ones find the grades cached. It exits with 1 if the time for
each task grows with the queue.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from generate import generate


def cpu_seconds(root, *words):
    before = os.times()
    subprocess.run([sys.executable, "-P", "-m", "aitboard.app.cli", *words], cwd=root, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", type=int, nargs="+", default=[200, 2000])
    for_each_task = []
    for tasks in sorted(parser.parse_args().tasks):
        with tempfile.TemporaryDirectory(prefix="aitboard-") as scratch:
            root = generate(Path(scratch), tasks, commits=300, opted_in=0)
            ready = [path for path in root.glob("aitasks/t*.md") if "status: Ready" in path.read_text()]
            cpu_seconds(root, "queue", "add", *(path.name.partition("_")[0] for path in ready))
            first, later = (cpu_seconds(root, "queue", "ls") for _ in range(2))
        print(f"{tasks} tasks: {first:.1f} s of CPU the first time, then {later:.1f} s")
        for_each_task.append(later / tasks)
    if for_each_task[-1] > 1.2 * for_each_task[0]:
        sys.exit("The time grows faster than the queue.")


if __name__ == "__main__":
    main()
