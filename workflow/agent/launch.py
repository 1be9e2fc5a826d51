"""Starting an agent: in a tmux window, or in the foreground where there is no tmux."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
import time
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ...store.errors import Refused
from ...store.files import write_text
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.state.processes import Process
from ...store.state.runs import Run
from ..asking import Asker
from ..context import Context
from ..lifecycle.locking import hand_over
from ..lifecycle.worktrees import working_folder
from ..project.commands import require_consent
from . import tmux
from .brief import compose_brief
from .choosing import Agent, choose_agent
from .presets.interface import HOOK_FILE
from .tmux import Pane, Tmux

# An agent that fails within this time never started.
_GRACE_SECONDS = 0.6
_START_SECONDS = 10
_OF_THE_TERMINAL = {"TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "COLUMNS", "LINES", "PWD", "OLDPWD", "SHLVL", "_"}
_READ_ONLY = {"SHELLOPTS", "BASHOPTS", "UID", "EUID", "PPID"}


def ready_agent(snapshot: Snapshot, asker: Asker, wanted: str = "") -> Agent:
    agent = choose_agent(snapshot.settings, snapshot.project.root, wanted)
    if agent.from_settings:
        require_consent(snapshot.project, asker, "agent", agent.from_settings)
    return agent


def write_brief(context: Context, task: Task, run: Run) -> tuple[Path, Path]:
    """The brief's path, and the folder to work in."""
    snapshot = context.reader.read()
    folder = working_folder(snapshot, task)
    brief = context.runs.agent_folder(task.id) / "brief.md"
    write_text(brief, compose_brief(context, snapshot, task, run, folder))
    return brief, folder


class Launcher:
    def __init__(self, context: Context, snapshot: Snapshot, agent: Agent) -> None:
        self._context = context
        self._snapshot = snapshot
        self.agent = agent
        self._foreground: tuple[str, subprocess.Popen[bytes]] | None = None
        self.place = "in this terminal"

    @contextmanager
    def terminal(self, asker: Asker) -> Generator[None]:
        """Start agents inside this. With no tmux it gives them the terminal, and ends when they do."""
        if tmux.installed():
            yield
            return
        with asker.step_aside():
            yield
            if self._foreground:
                task, child = self._foreground
                code = child.wait()
                if self._context.runs.get(task):
                    self._context.runs.change(task, exit_code=code if code >= 0 else -1)

    def start_task(self, task: Task, run: Run) -> None:
        """Start the task's agent on a fresh brief, and make the lock name it. The caller has the lock."""
        brief, folder = write_brief(self._context, task, run)
        prompt = f"Work on task t{task.id}. Read your brief at {brief} and follow it."
        pane, pid = self.start(f"agent-pick-{task.id}", task.id, brief, prompt, folder)
        try:
            run = replace(run, agent=self.agent.name, model=self.agent.model, undelivered=False, exit_code=-1)
            self._context.runs.save(replace(run, pane=pane.id if pane else "", socket=pane.socket if pane else ""))
            hand_over(self._context, task.id, Process.of(pid))
        except (Refused, OSError):
            self._stop(pane)
            raise

    def start(self, window: str, task: str, brief: Path, prompt: str, folder: Path) -> tuple[Pane | None, int]:
        script = self._write_script(task, brief, prompt, folder)
        try:
            if tmux.installed():
                pane = self._in_window(window, script)
                return pane, pane.pid
            return None, self._in_foreground(task, script)
        finally:
            script.unlink(missing_ok=True)

    def _stop(self, pane: Pane | None) -> None:
        if pane:
            pane.server.close(pane.id)
        elif self._foreground:
            self._foreground[1].terminate()

    def _write_script(self, task: str, brief: Path, prompt: str, folder: Path) -> Path:
        """tmux passes on neither the caller's environment nor a long command, so a script carries both."""
        project = self._context.project
        shim = project.state / "bin" / "aitboard"
        write_text(shim, f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m aitboard.app.cli "$@"\n', mode=0o755)
        plans = project.plans_folder
        plans.mkdir(exist_ok=True)
        (brief.parent / HOOK_FILE).unlink(missing_ok=True)
        env = {name: value for name, value in os.environ.items() if name not in _OF_THE_TERMINAL | _READ_ONLY}
        # The last folder stands in for the shim, should run state be deleted under the agent.
        folders = [str(shim.parent), os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")]
        env |= {
            "PATH": os.pathsep.join(folders),
            "AITBOARD_TASK": task,
            "AITBOARD_BRIEF": str(brief),
            "AITBOARD_PROFILE": self._snapshot.profile.name,
        }
        lines = [
            *([tmux.tagging_command(project, task, self.agent.name)] if tmux.installed() else []),
            'command -p rm -f -- "$0"',  # It holds the environment, secrets included.
            f"cd {shlex.quote(str(folder))} || exit 1",
            *(f"export {name}={shlex.quote(env[name])}" for name in env if re.fullmatch(r"[A-Za-z_]\w*", name, re.A)),
            "export AIT_AGENT_PID=$$",
            f"exec {shlex.join(self.agent.command(prompt, brief, plans))}",
        ]
        script = brief.parent / "launch.sh"
        write_text(script, "\n".join(lines) + "\n", mode=0o600)
        return script

    def _in_window(self, window: str, script: Path) -> Pane:
        session = self._snapshot.settings.tmux_session or self._context.project.name
        pane = Tmux.default().open_window(window, session, script)
        deadline = time.monotonic() + _START_SECONDS
        while script.exists() and time.monotonic() < deadline and pane.server.pane(pane.id):
            time.sleep(0.01)
        started = not script.exists()
        deadline = time.monotonic() + _GRACE_SECONDS
        while (now := pane.server.pane(pane.id)) and not now.dead and time.monotonic() < deadline:
            time.sleep(0.1)
        if started and now and (not now.dead or now.status == 0):
            self.place = f"in the tmux window {window}"
            return now
        said = [row for row in pane.server.tail(pane.id) if row and not row.startswith("Pane is dead")]
        self._stop(pane)
        how = f"exited with {now.status}" if now and now.status is not None else "did not start"
        raise Refused(f"the agent {self.agent.name} {how}" + (f": {' '.join(said[-3:])[:300]}" if said else ""))

    def _in_foreground(self, task: str, script: Path) -> int:
        child = subprocess.Popen(["/bin/sh", str(script)])
        while script.exists() and child.poll() is None:
            time.sleep(0.01)
        try:
            if code := child.wait(_GRACE_SECONDS):
                raise Refused(f"the agent {self.agent.name} exited with {code}")
        except subprocess.TimeoutExpired:
            pass
        self._foreground = task, child
        return child.pid
