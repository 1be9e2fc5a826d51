import os
import shlex
import subprocess

from support.waiting import wait_for


class TmuxServer:
    """A tmux server on a private socket."""

    def __init__(self, socket):
        self.socket = str(socket)

    def run(self, *words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout

    def windows(self):
        return self.run("list-windows", "-a", "-F", "#{window_name}").split()

    def open(self, command, cwd, width=160, height=45, env=None):
        """Run `command` in a new session, as a user would, and keep the pane when it ends."""
        # readline exports the size of pytest's own terminal.
        settings = ["-u", "COLUMNS", "-u", "LINES", *(f"{name}={value}" for name, value in (env or {}).items())]
        script = f"cd {shlex.quote(str(cwd))}; {shlex.join(['env', *settings, *command])}; echo ENDED $?; exec cat"
        size = ("-x", width, "-y", height)
        return Terminal(
            self, self.run("new-session", "-d", "-P", "-F", "#{pane_id}", *size, "sh", "-c", script).strip()
        )

    def stop(self):
        self.run("kill-server")


class Terminal:
    def __init__(self, server, pane):
        self.server, self.pane = server, pane

    def screen(self):
        return self.server.run("capture-pane", "-p", "-t", self.pane)

    def press(self, *keys):
        self.server.run("send-keys", "-t", self.pane, *keys)

    def type(self, text):
        self.server.run("send-keys", "-t", self.pane, "-l", "--", text)

    def wait_for(self, *texts):
        return wait_for(lambda: (s := self.screen()) and all(text in s for text in texts) and s, self.screen)

    def wait_until_gone(self, text):
        wait_for(lambda: text not in self.screen(), self.screen)
