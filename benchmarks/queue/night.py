"""A night in miniature: scripted tasks go through the queue while the usual things go wrong.

    python benchmarks/queue/night.py [--tasks 60] [--agents 4] [--test-seconds 10] [--work-seconds 20]

A third of the tasks have dependencies, and every tenth breaks the tests at first. Along the way come a usage limit,
a red base, a flaky test, three questions and a killed runner. It exits with 1 unless all of these hold:

- Every task ends as landed once, or as waiting for the user with the true reason.
- Only the tasks that broke the tests go back to their agents.
- The base passes after every landing.
- While a task could start, no place stands empty for more than five seconds.

The places are counted from what the agents themselves note down, and not from what the queue says.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from support.queue_agent import QueueAgent
from support.repos import AITBOARD
from support.shops import Shop

SOUND = "! grep -r BAD parts"
# A part that says FLAKY fails the first run that nothing else fails.
FLAKY = '! { grep -rq FLAKY parts && mkdir "$QUEUE_LOG/flaked" 2> /dev/null; }'
LIMIT_SECONDS, RED_SECONDS, ANSWER_SECONDS = 30, 15, 10
ANSWER = "Round down"


class Script:
    """What each task does, and so how it ought to end."""

    def __init__(self, tasks, work_seconds):
        self.ids = [str(id) for id in range(1, tasks + 1)]
        self.depends = {str(id): [str(id - 1), str(max(1, id - 8))] for id in range(3, tasks + 1, 3)}
        self.careless = set(self.ids[1::10])
        free = [id for id in self.ids if id not in self.careless and not any(id in d for d in self.depends.values())]
        spread = [free[place * len(free) // 5] for place in range(5)]
        self.limited, self.asks, self.flaky, self.leaves, self.unanswered = spread
        self._work_seconds = work_seconds

    def orders(self, id):
        trouble = {
            self.limited: f"limit {LIMIT_SECONDS}",
            self.asks: "ask Round up or down?",
            self.leaves: "leave Round the tax up or down?",
            self.unanswered: "ask Drop the old table?",
        }
        content = "BAD" if id in self.careless else "FLAKY" if id == self.flaky else id
        pace = self._work_seconds * (0.5 + int(id) * 7 % 10 / 10)
        steps = [trouble.get(id), f"sleep {pace:.1f}", f"write parts/{id} {content}"]
        return "\n".join([*filter(None, steps), *([f"fix parts/{id} {id}"] if id in self.careless else [])])


class EmptyPlaces:
    """Times how long each place stands empty while there is a task for it. The longest empty one is filled first."""

    def __init__(self):
        self._since, self.waits = deque(), []

    def see(self, empty, now):
        self._since.extend([now] * (empty - len(self._since)))
        while len(self._since) > empty:
            self.waits.append(now - self._since.popleft())


class Night:
    """Plays the world around the queue: the user, a colleague who breaks the base, and whatever kills the runner."""

    def __init__(self, folder, worker, script, options):
        self.worker, self.script, self.agents = worker, script, options.agents
        self.shop, self.log = Shop.create(folder / "shop"), folder / "runner.log"
        for id in script.ids:
            self.shop.task(id, body=script.orders(id), depends=f"[{', '.join(script.depends.get(id, ()))}]")
        self.shop.commit("Start", {"parts/0": "0\n"})
        self.shop.settings(test_command=f"sleep {options.test_seconds}\n{SOUND} && {FLAKY}")
        self.shop.run("queue", "add", *script.ids)
        self.places, self.happened, self.runner, self._children = EmptyPlaces(), {}, None, []
        self.early_starts, self.broken_parts, self._started, self._dones = [], None, set(), 0

    def _aitboard(self, *words):
        with self.log.open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self._children.append(subprocess.Popen([*AITBOARD, *words], cwd=self.shop.root, **streams))
        return self._children[-1]

    def _first(self, name, condition, after="", seconds=0):
        """Say yes once: when the condition first holds, and some seconds have passed since an earlier event."""
        ripe = not after or time.monotonic() > self.happened.get(after, float("inf")) + seconds
        if name in self.happened or not ripe or not condition:
            return False
        self.happened[name] = time.monotonic()
        return True

    def play(self, limit):
        flags = ["--agents", str(self.agents), "--no-plan-approval", "--land", "--trust"]
        self.runner, deadline = self._aitboard("run", *flags), time.monotonic() + limit
        try:
            while time.monotonic() < deadline:
                landed = {path.name[1:].partition("_")[0] for path in self.shop.root.glob("aitasks/archived/t*.md")}
                events = self.worker.events
                self._interfere(landed, events)
                self._count_places(landed, dict(event for event in events if event[1] != "refused"))
                settled = f"t{self.script.flaky} task: flaky" in self.log.read_text()
                if settled and len(landed) >= len(self.script.ids) - 2 and (self.script.unanswered, "asks") in events:
                    break
                time.sleep(0.1)
            self.places.see(0, time.monotonic())
            while self._busy() and time.monotonic() < deadline:  # The last landing may still be tidying up.
                time.sleep(1)
            self.shop.run("queue", "stop")
            for child in self._children:
                child.wait(30)
        finally:
            for child in self._children:
                child.kill()

    def _busy(self):
        return bool(json.loads(self.shop.run("queue", "report", "--json").stdout)["running"])

    def _interfere(self, landed, events):
        share, script = len(landed) / len(self.script.ids), self.script
        if self._first("base broken", share >= 1 / 4):
            self.broken_parts = self._commit("Break the base", "BAD\n")
        self._first("red base reported", "fails its tests by itself" in self.log.read_text())
        if self._first("base mended", True, "red base reported", RED_SECONDS):
            self._commit("Mend the base", "0\n")
        for id in (script.asks, script.leaves):
            self._first(f"t{id} asked", (id, "asks") in events)
            if self._first(f"t{id} answered", True, f"t{id} asked", ANSWER_SECONDS):
                self._aitboard("answer", id, ANSWER)
        # The runner dies just as an agent nears its end, and stays dead until that agent has said done.
        at_work = sum(state == "works" for state in dict(events).values())
        dones = sum(state == "done" for _, state in events)
        if self._first("runner killed", at_work and len(self._started) >= len(script.ids) * 2 / 3):
            self.runner.kill()
            self.runner, self._dones = None, dones
        if self.runner is None:
            self._first("done with no runner", dones > self._dones)
            if self._first("runner restarted", "done with no runner" in self.happened) or self._first(
                "runner restarted", True, "runner killed", 60
            ):
                self.runner = self._aitboard("run")  # It goes on with the same run, and so needs no flags.

    def _commit(self, subject, content):
        with self.shop.project.writing():
            self.shop.write("parts/0", content)
            self.shop.git("commit", "-qm", subject, "parts/0")
            return self.shop.git("rev-parse", "HEAD:parts")

    def _count_places(self, landed, states):
        script, limit = self.script, self.worker.log / "limit"
        limited = limit.exists() and time.time() < float(limit.read_text() or 0)
        self._first("limit met", "limited" in states.values())
        # A start that was under way when the limit was met is no fault.
        if limited and time.monotonic() > self.happened.get("limit met", float("inf")) + 10:
            self.early_starts += states.keys() - self._started
        self._started = set(states)
        could_start = sum(id not in states and landed.issuperset(script.depends.get(id, ())) for id in script.ids)
        free = self.agents - sum(state in ("works", "limited") for state in states.values())
        waiting = limited or self.runner is None
        self.places.see(0 if waiting else max(0, min(free, could_start)), time.monotonic())


def faults(night, most_empty):
    """Yield each way in which the night fell short."""
    shop, script, log = night.shop, night.script, night.log.read_text()
    report = json.loads(shop.run("queue", "report", "--json").stdout)
    groups = ("landed", "waits_for_you", "failed", "running", "queued")
    rows = {row["task"]: row for group in groups for row in report[group]}
    waiting = {script.flaky: ("flaky", "passed"), script.unanswered: ("asking", "Drop the old table?")}
    history = shop.git("log", "--format=", "--name-only", "--no-renames", "--diff-filter=A", "main").split()
    archived = Counter(Path(path).name[1:].partition("_")[0] for path in history if "/archived/t" in path)
    for id in script.ids:
        state, words = waiting.get(id, ("landed", ""))
        row = rows.get(id, {"state": "missing", "reason": "", "retries": 0})
        if row["state"] != state or words not in row["reason"]:
            yield f"t{id} ended as {row['state']} ({row['reason']}), and not as {state}"
        if (archived[id], history.count(f"parts/{id}")) != (id not in waiting,) * 2:
            yield f"t{id} was archived {archived[id]} times, and its work added {history.count(f'parts/{id}')} times"
        if row["retries"] != (id in script.careless):
            yield f"t{id} was sent back {row['retries']} times"
    if {row["task"] for row in report["waits_for_you"]} != waiting.keys():
        yield "the report does not list the flaky task and the open question as all that waits for the user"
    # The reflog has each state that the base was ever in. It may fail only with the code that broke it.
    for commit in shop.git("reflog", "--format=%H", "main").split():
        fails = subprocess.run(["git", "grep", "-q", "BAD", commit, "--", "parts"], cwd=shop.root).returncode == 0
        if fails and shop.git("rev-parse", f"{commit}:parts") != night.broken_parts:
            yield f"the base fails after the landing {commit}"
    if log.count("fails its tests by itself") != 1:
        yield f"the red base was reported {log.count('fails its tests by itself')} times"
    wanted = {
        "limit met",
        "base mended",
        "done with no runner",
        f"t{script.asks} answered",
        f"t{script.leaves} answered",
    }
    yield from (f"the night never came to this: {name}" for name in sorted(wanted - night.happened.keys()))
    yield from (f"t{id} was started during the usage limit" for id in night.early_starts)
    yield from (f"the done of t{id} was refused" for id, event in night.worker.events if event == "refused")
    if max(night.places.waits) > most_empty:
        yield f"a place stood empty for {max(night.places.waits):.1f} s while a task could start"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", type=int, default=60, help="12 or more")
    parser.add_argument("--agents", type=int, default=4)
    parser.add_argument("--test-seconds", type=float, default=10)
    parser.add_argument("--work-seconds", type=float, default=20, help="what an agent takes for a task, on average")
    parser.add_argument("--most-empty", type=float, default=5, help="the seconds that a place may stand empty")
    parser.add_argument("--limit", type=float, default=3600, help="the seconds after which the night is called off")
    parser.add_argument("--verbose", action="store_true", help="print the runner's log even if all holds")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="aitboard-") as scratch:
        folder, began = Path(scratch), time.monotonic()
        worker, socket = QueueAgent(folder), str(folder / "tmux")
        (folder / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        for name in [name for name in os.environ if name.startswith(("GIT_", "TMUX", "AITBOARD_", "AIT_", "XDG_"))]:
            del os.environ[name]
        os.environ.update(worker.env, HOME=scratch, AITBOARD_TMUX_SOCKET=socket)
        try:
            night = Night(folder, worker, Script(options.tasks, options.work_seconds), options)
            night.play(options.limit)
            found = list(faults(night, options.most_empty))
        finally:
            subprocess.run(["tmux", "-S", socket, "kill-server"], capture_output=True)
        if found or options.verbose:
            print(night.log.read_text())
    waits = sorted(night.places.waits)
    print(f"{options.tasks} tasks in {time.monotonic() - began:.0f} s, at a load of {os.getloadavg()[1]:.1f}")
    print(", ".join(f"{name} at {at - began:.0f} s" for name, at in night.happened.items()))
    print(f"a place stood empty for {waits[len(waits) // 2]:.1f} s as a median, and {waits[-1]:.1f} s at most")
    if found:
        sys.exit("\n".join(found))
    print("every task ended as it should, only real failures went back, and the base passed after every landing")


if __name__ == "__main__":
    main()
