"""Shell scripts that stand in for agents, hooks and programs."""

import os
import shlex
import shutil
from pathlib import Path

from support.waiting import wait_for

LISTEN = 'echo ready; while IFS= read -r line; do printf "%s\\n" "$line" >> "$LOG/heard"; done'


def script(path, body):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


class ScriptAgent:
    """Notes how it was started, then runs `body`: by default it writes down each line that is typed to it."""

    def __init__(self, folder, body=LISTEN, name="agent"):
        self.log = Path(folder) / f"{name}-log"
        self.log.mkdir(exist_ok=True)
        notes = 'printf "%s\\0" "$@" > "$LOG/words"; env > "$LOG/env"; pwd -P > "$LOG/cwd"; echo $$ >> "$LOG/pids"'
        self.path = script(Path(folder) / "bin" / name, f"LOG={shlex.quote(str(self.log))}\n{notes}\n{body}")
        self.command = f"{shlex.quote(str(self.path))} {{prompt}} {{brief}}"

    def _lines(self, name):
        file = self.log / name
        return file.read_text().split("\n")[:-1] if file.exists() else []

    @property
    def pids(self):
        return list(map(int, self._lines("pids")))

    @property
    def heard(self):
        return self._lines("heard")

    def started(self, times=1):
        wait_for(lambda: len(self.pids) >= times)
        return self

    @property
    def words(self):
        return (self.started().log / "words").read_text().split("\0")[:-1]

    @property
    def env(self):
        return dict(line.partition("=")[::2] for line in self.started()._lines("env"))

    @property
    def cwd(self):
        return Path(self.started()._lines("cwd")[0])

    @property
    def brief(self):
        return Path(self.env["AITBOARD_BRIEF"]).read_text()


def use_agent(monkeypatch, folder, body=LISTEN):
    agent = ScriptAgent(folder, body)
    monkeypatch.setenv("AITBOARD_AGENT", agent.command)
    return agent


def path_with_only(folder, *more):
    """A PATH that has git and the basic tools, and neither tmux nor an agent unless named."""
    folder = Path(folder) / "only"
    folder.mkdir(exist_ok=True)
    for name in ("git", "sh", "env", "cat", "ps", *more):
        if (found := shutil.which(name)) and not (folder / name).exists():
            os.symlink(found, folder / name)
    return str(folder)


def hook(repo, name, body):
    return script(repo.root / ".git" / "hooks" / name, body)
