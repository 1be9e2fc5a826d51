"""Runs scripted tasks through the queue from two clones, and kills one runner when a third of them have landed.

    python benchmarks/queue/two_clones.py [--tasks 30] [--agents 2]

It exits with 1 unless every task was started once and landed once, and every state of the remote's base passes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from support.queue_agent import QueueAgent
from support.two_clones import run_from_two_clones


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", type=int, default=30)
    parser.add_argument("--agents", type=int, default=2, help="in each clone")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="aitboard-") as scratch:
        folder, began = Path(scratch), time.monotonic()
        worker, socket = QueueAgent(folder), str(folder / "tmux")
        (folder / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        for name in [name for name in os.environ if name.startswith(("GIT_", "TMUX", "AITBOARD_", "AIT_", "XDG_"))]:
            del os.environ[name]
        os.environ.update(worker.env, HOME=scratch, AITBOARD_TMUX_SOCKET=socket)
        try:
            outcome = run_from_two_clones(folder, worker, options.tasks, options.agents, limit=3600)
        finally:
            subprocess.run(["tmux", "-S", socket, "kill-server"], capture_output=True)
    tasks = [str(id) for id in range(1, options.tasks + 1)]
    started, landed = (sum(counts[id] == 1 for id in tasks) for counts in (outcome.starts, outcome.landings))
    print(f"{started} of {len(tasks)} tasks were started once and {landed} landed once, from {outcome.clones} clones")
    print(f"{outcome.logs.count('goes back to its agent')} failures went back to an agent")
    print(f"{len(outcome.broken)} of {outcome.checked} states of the remote's base fail their tests")
    print(f"{time.monotonic() - began:.0f} s")
    if (started, landed, outcome.broken) != (len(tasks), len(tasks), []) or len(outcome.parts) != len(tasks) + 1:
        sys.exit(outcome.logs)


if __name__ == "__main__":
    main()
