"""Times aitboard on generated projects, in real tmux. It takes about fifteen minutes, and needs Linux's /proc.

Run it from the checkout: .venv/bin/python benchmarks/speed.py
"""

import itertools
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from generate import generate, git

AITBOARD = str(Path(sys.executable).with_name("aitboard"))
BARE_APP = """
from textual.app import App
from textual.widgets import OptionList
class Bare(App):
    def compose(self):
        yield OptionList(*(f"t{number}" for number in range(100, 150)))
Bare().run()
"""


class Pane:
    def __init__(self, socket, folder, command):
        self._tmux = ["tmux", "-u", "-f", os.devnull, "-S", socket]
        began = time.perf_counter()
        size = ("-x", "200", "-y", "50")
        self.pid = int(self.tmux("new-session", "-dP", "-F", "#{pane_pid}", *size, "-c", folder, "env", *command))
        self.first_frame = self.seconds_until(re.compile(r"t\d{3}").search, began)

    def tmux(self, *words):
        return subprocess.run([*self._tmux, *map(str, words)], capture_output=True, text=True).stdout

    def seconds_until(self, condition, began=None):
        began = began or time.perf_counter()
        while not condition(self.tmux("capture-pane", "-pe")):
            waited = time.perf_counter() - began
            assert waited < 300, self.tmux("capture-pane", "-p")
            time.sleep(0.002 + min(0.1, waited / 50))
        return time.perf_counter() - began

    def key_p95(self, cursor):
        """`cursor` picks out of the screen what a key must change, so that progress does not pass for an answer."""
        times = []
        for _ in range(40):
            before, began = cursor(self.tmux("capture-pane", "-pe")), time.perf_counter()
            self.tmux("send-keys", "Down")
            times.append(self.seconds_until(lambda screen, before=before: cursor(screen) not in (before, []), began))
            time.sleep(0.15)
        return statistics.quantiles(times, n=20)[-1]

    def wait_for_checks(self):
        return self.seconds_until(
            lambda screen: not re.search("checking \\d+…|is on its way|indexing |more files?…|reading tasks…", screen)
        )

    def megabytes(self):
        return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]) / 1024

    def open_and_close(self, screens):
        """Go through the help page, a task's details, the in-flight view and the form for a new task."""
        shown = {"?": "The selected task", "Enter": "created   ", "i": "Agents", "n": "New task"}
        for key, text in itertools.islice(itertools.cycle(shown.items()), screens):
            self.tmux("send-keys", key)
            self.seconds_until(lambda screen, text=text: text in screen)
            self.tmux("send-keys", "Escape")
            self.seconds_until(lambda screen, text=text: text not in screen and "quit" in screen)

    def idle_percent(self, seconds=60):
        """Of one core, its git and tmux processes included. A minute takes in one of the periodic rescans."""

        def ticks():
            return sum(map(int, Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:15]))

        time.sleep(3)  # The last change is still being checked.
        before = ticks()
        time.sleep(seconds)
        return 100 * (ticks() - before) / os.sysconf("SC_CLK_TCK") / seconds


@contextmanager
def running(folder, *command):
    with tempfile.TemporaryDirectory() as sockets:
        pane = Pane(f"{sockets}/tmux", folder, command)
        try:
            yield pane
        finally:
            pane.tmux("kill-server")
            time.sleep(0.5)


def first_frame(folder, *command):
    times = []
    for _ in range(5):
        with running(folder, *command) as pane:
            times.append(pane.first_frame)
    return statistics.median(times)


def timed(folder, *command):
    began = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def selected_card(screen):
    return re.findall(r"▌(?:\x1b\[[\d;]*m)*(t\d+)", screen)[-1:]


def board(root, floor):
    with running(root, AITBOARD) as pane:
        print(f"  first frame, no cache: {pane.first_frame:.2f} s")
        pane.wait_for_checks()
    warm = first_frame(root, AITBOARD)
    print(f"  first frame: {warm:.2f} s ({warm / floor['start']:.1f} floors)")
    with running(root, AITBOARD) as pane:
        began, busy = time.perf_counter(), pane.key_p95(selected_card)
        checking = "checking " in pane.tmux("capture-pane", "-p")
        print(f"  key p95 from the first frame: {busy * 1e3:.0f} ms ({busy / floor['key']:.1f} floors)", end="")
        print(f"; checks {'still running' if checking else 'done'} at the last key")
        pane.wait_for_checks()
        print(f"  every card checked within: {time.perf_counter() - began:.0f} s")
        calm = pane.key_p95(selected_card)
        print(f"  key p95 afterwards: {calm * 1e3:.0f} ms ({calm / floor['key']:.1f} floors)")
        pane.tmux("send-keys", "Home")
        times = []
        for number in range(1, 6):
            time.sleep(1)
            task = root / "aitasks" / f"t{number}_timed.md"
            task.write_text("---\nstatus: Ready\npriority: high\n---\n")
            times.append(pane.seconds_until(lambda screen, number=number: screen.count(" timed") >= number))
        print(f"  a new file on screen, slowest of 5: {max(times) * 1e3:.0f} ms")
        print(f"  memory: {pane.megabytes():.0f} MB ({pane.megabytes() / floor['memory']:.1f} floors)")
        print(f"  idle: {pane.idle_percent():.1f}% of a core")
        pane.open_and_close(300)
        print(f"  memory after 300 screens: {pane.megabytes():.0f} MB")
    for task in root.glob("aitasks/*_timed.md"):
        task.unlink()


def premises(root):
    log = min(timed(root, "git", "log", "--name-status") for _ in range(3))
    start = min(timed(root, AITBOARD, "--version") for _ in range(3))
    shutil.rmtree(root / ".git" / "aitboard", ignore_errors=True)
    cold, warm = (timed(root, AITBOARD, "premise", "--all", "--json") for _ in range(2))
    print(
        f"  premise --all: {cold:.2f} s with no cache, {warm:.2f} s with; git log {log:.2f} s, start-up {start:.2f} s"
    )


def radar(root):
    for number in (1, 2):
        (root / "aitasks" / f"t{number}_rival.md").write_text("---\nstatus: Implementing\n---\n")
        git(root, "worktree", "add", "-qb", f"aitask/t{number}_rival", f"aiwork/t{number}_rival")
    (root / "aiwork/t1_rival/shared.py").write_text("one\n")
    with running(root, AITBOARD) as pane:
        time.sleep(2)
        pane.wait_for_checks()
        times, file = [], root / "aiwork/t2_rival/shared.py"
        for _ in range(5):
            file.write_text("two\n")
            times.append(pane.seconds_until(lambda screen: " as t" in screen))
            file.unlink()
            pane.seconds_until(lambda screen: " as t" not in screen)
        print(f"  an edit to a collision on screen, slowest of 5: {max(times):.2f} s")


def measure_floor(folder):
    bare = (folder, sys.executable, "-c", BARE_APP)
    with running(*bare) as pane:
        floor = {"key": pane.key_p95(lambda screen: screen), "memory": pane.megabytes()}
    floor["start"] = first_frame(*bare)
    print(f"  floor: {floor['start']:.2f} s, key p95 {floor['key'] * 1e3:.0f} ms, {floor['memory']:.0f} MB")
    return floor


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for tasks, commits, opted_in in ((500, 3000, 100), (5000, 3000, 1000), (1000, 100_000, 1000)):
            print(f"{tasks} tasks, {opted_in} opted in, {commits} commits", flush=True)
            root = generate(Path(scratch, f"{tasks}-{commits}"), tasks, commits, opted_in)
            # A machine's speed drifts, so each project has its own floor.
            board(root, measure_floor(scratch))
            premises(root)
            radar(root)


if __name__ == "__main__":
    main()
