"""A user who works with one real agent program: they pick a task, watch its pane, and answer its dialogs."""

import contextlib
import os
import re
import time
from pathlib import Path

import psutil
import pytest
from agents.homes import HOMES
from agents.model_server import Model, ModelServer
from agents.steps import Say

from aitboard.workflow.agent.news import pass_on
from aitboard.workflow.agent.panes import ClaimReader, find_panes
from support.repos import EMAIL
from support.shops import Shop

LIMIT = 180
OPENING = "Work on task t1."
AUTO_MODE = "Make auto mode your default"
PLAN = "---\nedits: [lib/retry.py]\n---\nAdd a retry.\n"
_CURSOR = r"[❯›●] +(?:\d\. +)?"
# The row that the user wants in each dialog that is not a tool's.
_WANTED = (
    *("Yes, I trust this", "No, keep manual mode"),
    *("Trust and continue", "Trust all and continue"),
    *(r"Trust folder \(", r"Yes(?= +│\n.*remember the directories)"),
)
_PERMISSION = re.compile(rf"{_CURSOR}(?:Yes|Allow)|Allow once +Allow always")


def only(*programs):
    return pytest.mark.parametrize("real", programs, indirect=True)


class Session:
    def __init__(self, name, folder, monkeypatch, tmux):
        self.name, self.tmux, self.model = name, tmux, Model()
        self.home, self.marker = folder / "home", folder / "the user's hook ran"
        self.answered = []  # The screen at each key that the user pressed in a dialog.
        self._server = ModelServer(self.model)
        for made in (self.home, folder / "tmp"):
            made.mkdir()
        (self.home / ".gitconfig").write_text(f"[user]\nname = Dev\nemail = {EMAIL}\n")
        variables = {
            **HOMES[name](self.home, self._server.url, self.marker),
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), self._server.url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost"),
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "SHELL": "/bin/bash",
            "PATH": os.pathsep.join([os.environ["REAL_AGENTS"], os.environ["PATH"]]),
        }
        for variable, value in variables.items():
            monkeypatch.setenv(variable, value)
        self.shop = Shop.open(folder / "my shop")
        self.work = self.shop.worktree().root
        self.brief = self.shop.context().runs.agent_folder("1") / "brief.md"
        self.plan = self.shop.root / "aiplans/p1_task.md"

    def close(self):
        for steps in self.model.scripts.values():
            for step in steps:
                with contextlib.suppress(AttributeError):
                    step.released.set()
        self.kill_everything()
        self._server.shutdown()
        self._server.server_close()

    def kill_everything(self):
        """End the agent and its tmux server with no warning, as a power cut would."""
        pid = self.tmux.run("display-message", "-p", "#{pid}").strip()
        with contextlib.suppress(psutil.Error, ValueError):
            server = psutil.Process(int(pid))
            processes = [*reversed(server.children(recursive=True)), server]
            for process in processes:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            psutil.wait_procs(processes, 5)
        Path(self.tmux.socket).unlink(missing_ok=True)

    def pick(self, *steps, profile="default"):
        self.model.on(OPENING, *steps)
        self.shop.cli("--profile", profile, "pick", 1, "--agent", self.name)

    def start_idle(self, reply="Hello."):
        self.pick(Say(reply))
        self.until(lambda: reply in self.screen())
        if self.name == "claude":  # A moment after its first turn it offers auto mode.
            self.until(lambda: any(AUTO_MODE in screen for screen in self.answered))
        self.until_state("idle")

    def screen(self):
        pane = find_panes(self.shop.snapshot()).get("1")
        return self.tmux.run("capture-pane", "-p", "-t", pane.id) if pane else ""

    def press(self, *keys):
        self.tmux.run("send-keys", "-t", find_panes(self.shop.snapshot())["1"].id, *keys)

    def press_until_it_changes(self, key, changed):
        """A program takes a key that follows typed text closely for a part of that text."""
        self.until(lambda: changed() or time.sleep(1) or changed() or self.press(key))

    def send(self, text, *steps):
        self.model.on(text, *steps)
        self.shop.cli("send", 1, text)

    def pass_news_on(self):
        """Do what an open board does every second."""
        context, reader = self.shop.context(), ClaimReader()
        snapshot = context.reader.read()
        (claim,) = (claim for claim in reader.read(snapshot) if claim.task == "1")
        return pass_on(context, snapshot, claim, reader.panes.get("1"))

    def until_state(self, state, **options):
        self.until(lambda: self.shop.row().state == state, **options)

    def until_told(self, text):
        self.until(lambda: self.model.was_told(text) or (self.pass_news_on() and self.model.was_told(text)))

    def until(self, condition, *, allow=False, answer=True):
        """Wait. Meanwhile the user answers the start-up dialogs, and with `allow` the requests for permission too."""
        deadline = time.monotonic() + LIMIT
        while not condition():
            screen = self.screen()
            assert time.monotonic() < deadline, f"still waiting after {LIMIT} s\n{screen}\n{self._facts()}"
            if key := answer and self._answer_to(screen, allow):
                self._press_once(key, screen, allow)
            time.sleep(0.3)

    def _facts(self):
        return self.model.results[-3:], ClaimReader().read(self.shop.snapshot()), os.listdir(self.brief.parent)

    def _answer_to(self, screen, allow):
        screen = screen.rpartition("is restarting")[2]  # Gemini leaves its first dialog in view.
        if wanted := next((row for row in reversed(_WANTED) if re.search(row, screen)), None):
            return "Enter" if re.search(_CURSOR + wanted, screen) else "Down"
        return "Enter" if allow and _PERMISSION.search(screen) else None

    def _press_once(self, key, screen, allow):
        """A program may ignore keys for a moment after it shows a dialog, and may be slow to show that it took one."""
        time.sleep(0.7)
        screen = self.screen()
        if self._answer_to(screen, allow) != key:
            return
        self.answered.append(screen)
        self.press(key)
        deadline = time.monotonic() + 10
        while self.screen() == screen and time.monotonic() < deadline:
            time.sleep(0.1)
