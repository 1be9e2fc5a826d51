"""Times the radar with 25 agents that all edit one list of routes, in real tmux. It needs Linux's /proc.

Run it from the checkout: .venv/bin/python benchmarks/radar.py
"""

import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from generate import FILES, generate, git
from speed import AITBOARD, running

AGENTS = 25
SECONDS = 30
IGNORED_FOLDERS = 200
ROUTES = [f"route {number}\n" for number in range(10 * AGENTS)]


def lay_out(root):
    generate(root, tasks=100, commits=200, opted_in=0)
    (root / "routes.txt").write_text("".join(ROUTES))
    (root / ".gitignore").write_text("node_modules/\n")
    profile = root / "aitasks/metadata/profiles/default.yaml"
    profile.parent.mkdir(parents=True)
    profile.write_text("create_worktree: true\n")
    for number in range(1, AGENTS + 1):
        (root / f"aitasks/t{number}_agent.md").write_text("---\nstatus: Ready\n---\nAdd to routes.txt.\n")
    git(root, "add", "--all")
    git(root, "commit", "-qm", "Add the routes and the agents' tasks")


def start_agent(root, number, env):
    subprocess.run([AITBOARD, "pick", str(number)], cwd=root, env=env, check=True, capture_output=True)
    worktree = root / f"aiwork/t{number}_agent"
    for package in range(IGNORED_FOLDERS):
        (worktree / f"node_modules/package{package}").mkdir(parents=True)
    with (worktree / FILES[number]).open("a") as module:
        module.write(f"added_by_{number} = 1\n")
    git(worktree, "commit", "-qam", f"Work (t{number})")
    save(worktree, 10 * number - 5, "first")
    return worktree


def save(worktree, line, text):
    lines = [*ROUTES[:line], f"- {worktree.name}: {text}\n", *ROUTES[line:]]
    (worktree / "routes.txt").write_text("".join(lines))


def cpu_of_flight(root, env):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([AITBOARD, "flight"], cwd=root, env=env, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def cpu_of_board(pid):
    """Return the seconds that the board and its finished git and tmux processes have used."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def watches(pid):
    return sum(path.read_text().count("inotify wd:") for path in Path(f"/proc/{pid}/fdinfo").iterdir() if path.exists())


def measure(root, pane):
    socket, server = pane.tmux("display", "-p", "#{socket_path} #{pid}").split()
    env = {**os.environ, "TMUX": f"{socket},{server},0", "AITBOARD_AGENT": "sleep 3600"}
    worktrees = [start_agent(root, number, env) for number in range(1, AGENTS + 1)]
    print(f"flight: {statistics.median(cpu_of_flight(root, env) for _ in range(3)):.2f} s of CPU")
    pane.tmux("select-window", "-t", ":0")
    pane.tmux("send-keys", "/", "is:clash", "Enter")
    time.sleep(15)  # The picks are still being checked.
    before, began = cpu_of_board(pane.pid), time.monotonic()
    for second in range(SECONDS):
        save(worktrees[second % AGENTS], 10 * (second % AGENTS) + 5, f"save {second}")
        time.sleep(max(0, began + second + 1 - time.monotonic()))
    print(f"one save a second: {100 * (cpu_of_board(pane.pid) - before) / SECONDS:.1f}% of a core")
    print(f"folders watched: {watches(pane.pid)}, with {AGENTS * IGNORED_FOLDERS} ignored ones left out")
    delays = []
    for number in range(2, 7):
        save(worktrees[number - 1], 5, "on the first agent's line")
        delays.append(pane.seconds_until(lambda screen: "same code" in screen))
        save(worktrees[number - 1], 10 * number - 5, "back on its own")
        pane.seconds_until(lambda screen: "same code" not in screen)
        time.sleep(1)
    print(f"a new conflict on screen: median {statistics.median(delays):.2f} s, worst {max(delays):.2f} s")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "project"
        lay_out(root)
        with running(root, AITBOARD) as pane:
            measure(root, pane)


if __name__ == "__main__":
    main()
