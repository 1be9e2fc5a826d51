"""Times the edit hook beside a bare Python start, and `aitboard status` beside `aitboard ls`.

Run it from the checkout: .venv/bin/python benchmarks/edit_hook.py
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from aitboard.store.project import Project
from aitboard.store.snapshot import SnapshotReader
from aitboard.store.state.edit_log import EditLog
from aitboard.store.vcs.new_repository import commit_all_at, create_repository
from aitboard.workflow.advice.facts import refresh_facts
from aitboard.workflow.agent.connect import edit_hook_command
from aitboard.workflow.context import Context

TASKS, FILES, EDITS, ROUNDS = 25, 20, 100, 40


def lay_out(root):
    """Every task is in flight, plans FILES files, a folder and one changelog, and has made EDITS edits."""
    git = create_repository(root, "Bench", "bench@example.com")
    for folder in ("aitasks", "aiplans", "lib"):
        (root / folder).mkdir()
    (root / "CHANGELOG.md").write_text("".join(f"entry {number}\n" for number in range(500)))
    for task in range(1, TASKS + 1):
        files = [f"lib/module_{task}_{number}.py" for number in range(FILES)]
        for path in files:
            (root / path).write_text("x = 1\n")
        (root / f"aitasks/t{task}_work.md").write_text("---\nstatus: Implementing\n---\n")
        (root / f"aiplans/p{task}_work.md").write_text(
            f"---\nedits: [CHANGELOG.md, new{task}/, {', '.join(files)}]\n---\n"
        )
    commit_all_at(git, "Start", time.time())
    project = Project.find(root)
    for task in range(1, TASKS + 1):
        edits = [{"path": f"lib/module_{task}_{n % FILES}.py", "at": 0, "lines": [[1, 1]]} for n in range(EDITS)]
        EditLog.of_task(str(project.state), str(task)).record_edits(edits)
    return project


def timed(words, root, payload):
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.run(words, cwd=root, input=json.dumps(payload), capture_output=True, text=True).stdout
    wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime), 1000 * wall, output


def main(scratch):
    project = lay_out(scratch / "project")
    # In an editable install every start loads an import hook, which would flatter the ratio.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", scratch / "bare"], check=True)
    hook, program = edit_hook_command(project, "1"), [sys.executable, "-P", "-m", "aitboard.app.cli"]
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "CHANGELOG.md", "old_string": "entry 400"}}
    cases = {
        "python -c pass": ([scratch / "bare/bin/python", "-c", "pass"], {}, ROUNDS),
        "python -I -S -c pass": ([sys.executable, "-I", "-S", "-c", "pass"], {}, ROUNDS),
        f"hook, an edit with {TASKS - 1} rivals": (hook, edit, ROUNDS),
        "hook, another tool": (hook, {"tool_name": "Bash", "tool_input": {"command": "ls"}}, ROUNDS),
        "aitboard ls": ([*program, "ls"], {}, 7),
        "aitboard status": ([*program, "status"], {}, 7),
    }
    refresh_facts(Context(SnapshotReader(project)))
    samples = {name: [] for name in cases}
    for number in range(ROUNDS):
        os.utime(project.state / "advice/facts.json")
        (project.state / "agents/1/warned.jsonl").unlink(missing_ok=True)
        for name, (words, payload, rounds) in cases.items():
            if number < rounds:
                *times, output = timed(words, project.root, payload)
                assert payload is not edit or output.count("CHANGELOG.md") - output.count("edits:") == TASKS - 1, output
                samples[name].append(times)
    medians = {name: list(map(statistics.median, zip(*rows, strict=True))) for name, rows in samples.items()}
    bare_cpu, bare_wall = medians["python -c pass"]
    for name, (cpu, wall) in medians.items():
        print(f"{name:<32} CPU {cpu:6.1f} ms ({cpu / bare_cpu:.2f}x)   wall {wall:6.1f} ms ({wall / bare_wall:.2f}x)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
