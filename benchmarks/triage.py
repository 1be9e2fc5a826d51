"""Times `aitboard triage` with no cache, with a full one, and after commits of one line.

    python benchmarks/triage.py                  # Generated projects of 20,000 commits, with 300 and 3,000 tasks.
    python benchmarks/triage.py --repo DIR       # A scratch clone of a real project, to which it adds commits.

It exits with 1 if time or memory grows faster than the tasks, or if on a real project a commit costs over a tenth
of the cold run. Times are CPU seconds, git included.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from generate import generate, git

COMMITS, SIZES = 20_000, (300, 3_000)
PROGRAM = Path(sys.executable).with_name("aitboard")


def triage(root, label):
    """Return the CPU seconds and the peak megabytes of one run."""
    process = subprocess.Popen([PROGRAM, "triage", "--json"], cwd=root, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"triage failed in {root}")
    seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"  {label:58} {seconds:6.1f} s {megabytes:6.0f} MB", flush=True)
    return seconds, megabytes


def measure(root):
    """Return the cold run's figures, and the seconds of the costliest run after a commit."""
    shutil.rmtree(root / ".git/aitboard/cache", ignore_errors=True)
    cold = triage(root, "no cache")
    triage(root, "nothing changed")
    changed = Counter(git(root, "log", "-500", "--format=", "--name-only").splitlines())
    busiest = next(path for path, _ in changed.most_common() if path.endswith(".py") and (root / path).is_file())
    after_commits = []
    for path in (busiest, "README.md", "benchmark-note.txt"):
        with (root / path).open("a") as file:
            file.write("# One more line.\n")
        git(root, "add", path)
        git(root, "commit", "-qm", "Add a line")
        after_commits.append(triage(root, f"a line added to {path}")[0])
    return cold, max(after_commits)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repo", type=Path)
    if root := parser.parse_args().repo:
        (cold, _), after_commit = measure(root)
        print(f"A commit costs {after_commit / cold:.2f} of a cold run at most.")
        return after_commit > cold / 10
    colds = []
    for tasks in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{COMMITS} commits, {tasks} tasks")
            # A child's peak memory starts from its parent's, so this process must stay small.
            with ProcessPoolExecutor(1) as pool:
                root = pool.submit(generate, Path(scratch), tasks, COMMITS, opted_in=0, spread=COMMITS).result()
            colds.append(measure(root)[0])
    time, memory = (large / small for small, large in zip(*colds, strict=True))
    print(f"{SIZES[1] // SIZES[0]} times the tasks take {time:.1f} times the time and {memory:.1f} times the memory.")
    return max(time, memory) > SIZES[1] / SIZES[0]


if __name__ == "__main__":
    sys.exit(main())
