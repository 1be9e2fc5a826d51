"""Measures what 30,000 files of dependencies add to a landing: `python benchmarks/trial.py [FILES]`.

The set-up and the tests do nothing, so each figure is aitboard's own cost. Each landing is tried in a project with
the dependencies and in one with none. The worktree's own copy is deleted in the background, which is not counted.
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from real_projects import AITBOARD, commit, run

LANDINGS = 3


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def landings(root: Path, files: int) -> list[str]:
    root.mkdir()
    run(root, "git", "init", "-qb", "main")
    run(root, *AITBOARD, "init")
    settings = 'setup_command: "true"\ntest_command: ' + ("test -f node_modules/p0/lib/0.js" if files else '"true"')
    commit(root, {".gitignore": "node_modules/\n", "aitasks/metadata/project_config.yaml": settings}, "Start")
    for number in range(files):
        file = root / f"node_modules/p{number // 30}/{('lib', 'dist', 'types')[number % 3]}/{number}.js"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"// {number}\n" * 400)
    figures = []
    for task in map(str, range(1, LANDINGS + 1)):
        run(root, *AITBOARD, "create", "--name", "work", "--desc", "Do it.", "--commit")
        run(root, *AITBOARD, "pick", task, "--no-launch", "--trust")
        commit(root / f"aiwork/t{task}_work", {f"{task}.js": "new\n"}, f"Work (t{task})")
        wall, cpu = time.monotonic(), cpu_seconds()
        run(root, *AITBOARD, "land", task, "--yes", "--trust")
        figures.append(f"{time.monotonic() - wall:5.2f} s ({cpu_seconds() - cpu:5.2f} s of CPU)")
    return figures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ |= {f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CACHE", "STATE")}
        os.environ |= {f"GIT_{role}_NAME": "Dev" for role in ("AUTHOR", "COMMITTER")}
        os.environ |= {f"GIT_{role}_EMAIL": "dev@example.com" for role in ("AUTHOR", "COMMITTER")}
        for files in (0, int(sys.argv[1]) if sys.argv[1:] else 30_000):
            for number, figure in enumerate(landings(Path(scratch, f"shop{files}").resolve(), files), 1):
                print(f"{files:>6} files, landing {number}: {figure}")
