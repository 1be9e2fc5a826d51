"""Starting an agent: in a tmux window, or in the foreground where there is no tmux."""

import os
import re
import shlex
import sysconfig
import time
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ...store.errors import Refused
from ...store.files import write_text
from ...store.formats.task import Task
from ...store.processes import Process
from ...store.runner import Child, Command, exit_code_within, own_module
from ...store.snapshot import Snapshot
from ...store.state.agent_records import AgentRecord
from ...store.state.questions import Questions
from ...store.state.runs import Run
from .. import tmux
from ..asking import Asker
from ..commands import require_consent
from ..context import Context
from ..locking import hand_over
from ..tmux import Pane, Tmux
from ..worktree.environment import variables_for
from ..worktree.worktrees import working_folder
from .brief import BY_HAND, Manner, compose_brief
from .choosing import Agent, choose_agent
from .connect import connections_for
from .headless_task import headless_command
from .inbox import mark_delivered, post_notes
from .limits import limit_in_pane
from .notify import confirm_notify_command
from .opening import OPENING_FILE, opening_command
from .panes import own_rows
from .presets.interface import Launch
from .presets.registry import PROGRAMS
from .usage import begin_record

# An agent that fails within this time never started.
_GRACE_SECONDS = 0.6
_START_SECONDS = 10
_LONGEST_PROMPT = 20_000  # Longer news stays in the brief, since an argument's size is limited.
_OF_THE_PANE = ("TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM")
_OF_THE_TERMINAL = {*_OF_THE_PANE, "COLUMNS", "LINES", "PWD", "OLDPWD", "SHLVL", "_"}
_READ_ONLY = {"SHELLOPTS", "BASHOPTS", "UID", "EUID", "PPID"}


def ready_agent(snapshot: Snapshot, asker: Asker, wanted: str = "") -> Agent:
    """Choose the agent, and get the user's consent to the project's commands that a launch may run."""
    agent = choose_agent(snapshot.settings, snapshot.project.root, wanted)
    if agent.from_settings:
        require_consent(snapshot.project, asker, "agent", agent.from_settings)
    confirm_notify_command(snapshot, asker)
    return agent


def write_brief(
    context: Context, task: Task, run: Run, manner: Manner = BY_HAND, folder: Path | None = None
) -> tuple[Path, Path]:
    """Write the brief, and return its path and the folder to work in, which is found or made unless it is given."""
    snapshot = context.reader.read()
    folder = folder or working_folder(snapshot, task)
    brief = context.runs.agent_folder(task.id) / "brief.md"
    write_text(brief, compose_brief(context, snapshot, task, run, folder, manner))
    Questions(context.project, task.id).close_all()  # The brief names those that got no answer.
    return brief, folder


def _exports(variables: Mapping[str, str]) -> list[str]:
    names = (name for name in variables if re.fullmatch(r"[A-Za-z_]\w*", name, re.A))
    return [f"export {name}={shlex.quote(variables[name])}" for name in names]


class Launcher:
    """Starts one agent. With `resume`, a preset's program goes on with the task's last conversation if it can."""

    def __init__(self, context: Context, snapshot: Snapshot, agent: Agent, *, resume: bool = False) -> None:
        self._context = context
        self._snapshot = snapshot
        self.agent = agent
        self._foreground: tuple[str, Child] | None = None
        self._resume = resume
        self.place = "in this terminal"
        self.resumed = False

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

    def start_task(self, task: Task, run: Run, folder: Path | None = None) -> None:
        """Start the task's agent on a fresh brief, and make the lock name it. The caller has the lock."""
        post_notes(self._context, task.id)
        run = self._with_stored_news(run)
        has_tools = self.agent.preset is not None and PROGRAMS[self.agent.preset].has_tools
        brief, folder = write_brief(self._context, task, run, Manner(has_tools, self._runs_headless(task.id)), folder)
        prompt = f"Work on task t{task.id}. Read your brief at {brief} and follow it."
        if run.undelivered and len(run.news) < _LONGEST_PROMPT:
            resuming = f"You were started again on task t{task.id}, for this:\n\n{run.news}"
        else:
            resuming = f"Carry on with task t{task.id}. To see where it stands, read your brief at {brief} again."
        pane, pid = self.start(f"agent-pick-{task.id}", task.id, brief, prompt, folder, resuming)
        try:
            started = replace(self._with_stored_news(run), agent=self.agent.name, model=self.agent.model, exit_code=-1)
            self._context.runs.save(replace(started, pane=pane.id if pane else "", socket=pane.socket if pane else ""))
            mark_delivered(self._context, task.id, run.news if run.undelivered else "")
            hand_over(self._context, task.id, Process.of(pid))
        except (Refused, OSError):
            self._stop(pane)
            raise

    def start(
        self, window: str, task: str, brief: Path, prompt: str, folder: Path, resuming: str = ""
    ) -> tuple[Pane | None, int]:
        """Start the agent in `folder`. If it resumes a conversation, its prompt is `resuming`."""
        script = self._write_script(task, brief, folder, self._starting_lines(task, brief, prompt, folder, resuming))
        try:
            if tmux.installed():
                pane = self._in_window(window, script)
                return pane, pane.pid
            return None, self._in_foreground(task, script)
        finally:
            script.unlink(missing_ok=True)

    def _with_stored_news(self, run: Run) -> Run:
        """News can be posted at any moment, also while an agent starts."""
        stored = self._context.runs.get(run.task)
        return replace(run, news=stored.news, undelivered=True) if stored and stored.undelivered else run

    def _stop(self, pane: Pane | None) -> None:
        if pane:
            pane.server.close(pane.id)
        elif self._foreground:
            self._foreground[1].terminate()

    def _runs_headless(self, task: str) -> bool:
        return bool(task) and self.agent.preset is not None and self._snapshot.profile.headless

    def _starting_lines(self, task: str, brief: Path, prompt: str, folder: Path, resuming: str) -> list[str]:
        """Return the shell commands that end by becoming the agent."""
        project, profile, agent = self._context.project, self._snapshot.profile.name, self.agent
        project.plans_folder.mkdir(exist_ok=True)
        (brief.parent / OPENING_FILE).unlink(missing_ok=True)
        record = AgentRecord(agent.preset or "", str(folder), prompt, self._runs_headless(task), profile)
        record = replace(record, own_worktree=folder != project.root)
        record = begin_record(brief.parent, record, resume=self._resume)
        if agent.preset is None:
            return [f"exec {shlex.join(agent.command(prompt, brief, project.plans_folder))}"]
        self.resumed = bool(record.session)
        if self.resumed:  # A program may drop a first prompt that its model never answered, as at a limit.
            prompt = resuming if record.spent or str(brief) in resuming else f"{prompt}\n\n{resuming}"
        if record.headless:
            return [f"exec {shlex.join(headless_command(agent.words[0], agent.model, prompt))}"]
        connections = connections_for(project, task, profile)
        launch = Launch(
            prompt, brief, project.plans_folder, folder, agent.model, record.session, tmux.installed(), connections
        )
        start = PROGRAMS[agent.preset].interactive(launch)
        return [
            *([opening_command(agent.preset, brief.parent, start.opening)] if start.opening else []),
            *_exports(start.environment),
            f"exec {shlex.join([*agent.words, *start.arguments])}",
        ]

    def _write_script(self, task: str, brief: Path, folder: Path, starting: list[str]) -> Path:
        """Write a script that carries the environment and the command, since tmux passes on neither at full length."""
        project = self._context.project
        shim = project.state / "bin" / "aitboard"
        write_text(shim, f'#!/bin/sh\nexec {shlex.join(own_module())} "$@"\n', mode=0o755)
        env = {name: value for name, value in os.environ.items() if name not in _OF_THE_TERMINAL | _READ_ONLY}
        env |= variables_for(project, folder, task)
        # The last folder stands in for the shim, should run state be deleted under the agent.
        folders = [str(shim.parent), env.get("PATH", os.defpath), sysconfig.get_path("scripts")]
        env |= {
            "PATH": os.pathsep.join(folders),
            "AITBOARD_BRIEF": str(brief),
            "AITBOARD_PROFILE": self._snapshot.profile.name,
            "AITBOARD_PID_NAMESPACE": os.path.realpath("/proc/self/ns/pid").rpartition("/")[2],
        }
        of_the_pane = " ".join(f'${{{name}+"{name}=${name}"}}' for name in _OF_THE_PANE)
        lines = [
            # A pane has the environment of whoever started the tmux server, which may be another project's.
            f'[ $# = 1 ] || exec /usr/bin/env -i {of_the_pane} /bin/sh "$0" emptied',
            *([tmux.tagging_command(project, task, self.agent.name)] if tmux.installed() else []),
            'command -p rm -f -- "$0"',  # It holds the environment, secrets included.
            f"cd {shlex.quote(str(folder))} || exit 1",
            *_exports(env),
            "export AIT_AGENT_PID=$$",
            *starting,
        ]
        script = brief.parent / "launch.sh"
        write_text(script, "\n".join(lines) + "\n", mode=0o600)
        return script

    def _in_window(self, window: str, script: Path) -> Pane:
        session = self._snapshot.settings.tmux_session
        pane = Tmux.default().open_window(self._context.project, window, session, script)
        deadline = time.monotonic() + _START_SECONDS
        while script.exists() and time.monotonic() < deadline and pane.server.pane(pane.id):
            time.sleep(0.01)
        started = not script.exists()
        deadline = time.monotonic() + _GRACE_SECONDS
        while (now := pane.server.pane(pane.id)) and not now.dead and time.monotonic() < deadline:
            time.sleep(0.1)
        said = own_rows(pane.server.tail(pane.id)) if now and now.dead else []
        # An agent that ends at its usage limit has started, and now waits.
        if started and now and (not now.dead or now.status == 0 or limit_in_pane(said, now.activity)):
            self.place = f"in the tmux window {window}"
            return now
        self._stop(pane)
        how = f"exited with {now.status}" if now and now.status is not None else "did not start"
        raise Refused(f"the agent {self.agent.name} {how}" + (f": {' '.join(said[-3:])[:300]}" if said else ""))

    def _in_foreground(self, task: str, script: Path) -> int:
        child = Command(["/bin/sh", str(script)]).in_terminal()
        while script.exists() and child.poll() is None:
            time.sleep(0.01)
        if code := exit_code_within(child, _GRACE_SECONDS):
            raise Refused(f"the agent {self.agent.name} exited with {code}")
        self._foreground = task, child
        return child.pid
