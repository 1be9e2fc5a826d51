"""Scripted tasks, run from two clones of one remote, with one runner killed midway. A test and a benchmark share it."""

import subprocess
from collections import Counter
from dataclasses import dataclass

from support.repos import AITBOARD, Repo
from support.shops import Shop
from support.waiting import wait_for

# Besides what one task can break, two tasks can each pass alone and fail together: by taking the same number.
TESTS = '! grep -r BAD parts && [ -z "$(cat parts/* | sort | uniq -d)" ]'


@dataclass
class Outcome:
    starts: Counter  # How often an agent was started on each task.
    landings: Counter  # How many commits on the remote archive each task.
    parts: list  # The files that the tasks left on the remote's base.
    clones: int  # How many clones ran a task.
    checked: int  # The states of the remote's base that were tested.
    broken: list  # Those of them that fail.
    logs: str


def orders(id):
    """Some tasks fail at first, some break another's work, and some add to one log, where they would conflict."""
    if id % 6 == 2:
        return f"write parts/{id} BAD\nfix parts/{id} {id}"
    if id % 6 in (3, 4):
        return f"write parts/{id} pair{id // 6}\nfix parts/{id} {id}"
    return f"write parts/{id} {id}" + (f"\nappend log.txt {id}" if id % 6 == 5 else "")


def run_from_two_clones(folder, worker, tasks, agents=2, limit=600):
    one = Shop.create(folder / "one")
    for id in range(1, tasks + 1):
        one.task(id, body=orders(id), **({"depends": f"[{id - 5}]"} if id % 6 == 0 else {}))
    one.commit("Start", {"parts/0": "0\n", "log.txt": "start\n"})
    one.settings(test_command=TESTS)
    one.use_profile(headless="true", queue_lands="true", queue_retries=5)
    origin = Repo(one.share())
    origin.git("config", "core.logAllRefUpdates", "true")
    two = one.clone("two")
    (two.root / "aiplans").mkdir(exist_ok=True)
    one.run("queue", "add", *range(1, tasks + 1))
    logs, started = folder / "runners.log", []

    def start(clone):
        with logs.open("a") as log:
            words = [*AITBOARD, "run", "--agents", str(agents), "--until-empty", "--trust"]
            started.append(subprocess.Popen(words, cwd=clone.root, stdin=subprocess.DEVNULL, stdout=log, stderr=log))
        return started[-1]

    def archived():
        return origin.git("ls-tree", "--name-only", "main", "aitasks/archived/").split()

    try:
        doomed, _ = start(one), start(two)
        wait_for(lambda: len(archived()) >= tasks // 3, logs.read_text, limit)
        doomed.kill()
        doomed.wait()
        start(one)
        wait_for(lambda: all(runner.poll() is not None for runner in started), logs.read_text, limit)
    finally:
        for runner in started:
            runner.kill()
    added = origin.git(
        "log", "--format=", "--name-only", "--no-renames", "--diff-filter=A", "main", "--", "aitasks/archived"
    )
    judge, states = one.clone("judge"), origin.git("reflog", "--format=%H", "main").split()
    return Outcome(
        Counter(worker.starts),
        Counter(path.rpartition("/t")[2].partition("_")[0] for path in added.split()),
        sorted(int(path.name) for path in (judge.root / "parts").iterdir()),
        len(worker.clones),
        len(states),
        [commit for commit in states if not _passes(judge, commit)],
        logs.read_text(),
    )


def _passes(clone, commit):
    clone.git("checkout", "-q", commit)
    return subprocess.run(TESTS, shell=True, cwd=clone.root, capture_output=True).returncode == 0
