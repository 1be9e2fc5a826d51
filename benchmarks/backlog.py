"""Print the CPU time of importing a made-up backlog, and of searching its descriptions.

Run it as `python benchmarks/backlog.py [TASKS]`. The times of commands include starting the program, and git's share.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generate import FILES, WORDS, git

from aitboard.store.formats.descriptions import DescriptionReader
from aitboard.store.project import Project
from aitboard.store.snapshot import SnapshotReader
from aitboard.workflow.kanban.filtering import Filter
from aitboard.workflow.live.state import LiveState


def write_backlog(root, size):
    """Write open Backlog.md tasks of about 2 KB each."""
    rng, folder = random.Random(1), root / "backlog" / "tasks"
    folder.mkdir(parents=True)
    for number in range(1, size + 1):
        head = f"id: task-{number}\ntitle: Speed up {rng.choice(WORDS)}\nstatus: To Do\ncreated_date: 2025-06-03\n"
        body = " ".join(rng.choices([*WORDS, rng.choice(FILES)], k=260))
        (folder / f"task-{number} - Speed-up.md").write_text(f"---\n{head}---\n{body}\n")


def command_seconds(root, *words):
    before = os.times()
    subprocess.run([sys.executable, "-P", "-m", "aitboard.app.cli", *words], cwd=root, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def own_seconds(work):
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def main(size):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        git(root, "init", "-q")
        git(root, "config", "user.name", "Dev")
        git(root, "config", "user.email", "dev@example.com")
        write_backlog(root, size)
        times = {name: command_seconds(root, "import", "backlog-md") for name in ("import", "import again")}
        command_seconds(root, "ls")  # This fills the cache of tasks.
        times |= {"ls": command_seconds(root, "ls"), "ls WORD": command_seconds(root, "ls", "absent")}
        snapshot = SnapshotReader(Project.find(root)).read_tasks_only()
        times["reading descriptions"], texts = own_seconds(
            lambda: DescriptionReader(snapshot.project).read(snapshot.backlog)
        )
        query, state = Filter("absent", texts), LiveState(snapshot)
        times["one filter pass"], _ = own_seconds(
            lambda: [query.keeps(state, t) for t in snapshot.backlog.tasks.values()]
        )
    for name, seconds in times.items():
        print(f"{name:<22}{seconds:7.3f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
