"""The tmux commands that aitboard uses. Panes are known by id and by tag, never by name."""

import hashlib
import os
import re
import shlex
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from ..store.errors import Refused
from ..store.project import Project
from ..store.runner import Command, ProgramError

_FIELDS = (
    *("pane_id", "pane_pid", "pane_dead", "pane_dead_status", "pane_dead_signal", "window_activity"),
    *("@aitboard_project", "@aitboard_task", "@aitboard_agent", "socket_path"),
)
_FORMAT = "|".join(f"#{{{name}}}" for name in _FIELDS)
_TIMEOUT = 10
_SHELL = re.compile(r"-?(?:ba|da|z|k|mk|t?c|fi|a)?sh|nu|pwsh")


class TmuxError(Refused):
    pass


@dataclass(frozen=True, slots=True)
class Pane:
    id: str
    pid: int
    dead: bool
    status: int | None
    signal: str
    activity: int
    project: str
    task: str
    agent: str
    socket: str

    @property
    def server(self) -> "Tmux":
        return Tmux(self.socket)


@dataclass(frozen=True, slots=True)
class PaneScreen:
    """What a pane shows now, without the faint text that programs use for hints in an empty prompt."""

    rows: list[str]
    cursor_row: int


def installed() -> bool:
    return shutil.which("tmux") is not None


def own_socket() -> str:
    """Return the socket of the server that this process runs inside, if any."""
    return os.environ.get("TMUX", "").rsplit(",", 2)[0]


def ait_socket() -> str:
    """Return the socket of `tmux -L ait`, on which the `ait` tools run their agents, or "" if there is none."""
    name = os.environ.get("AITASKS_TMUX_SOCKET") or "ait"
    path = Path(os.environ.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}", name)
    return os.path.realpath(path) if path.is_socket() else ""


def project_tag(project: Project) -> str:
    return hashlib.sha256(os.fsencode(project.common)).hexdigest()[:16]


def tagging_command(project: Project, task: str, agent: str) -> str:
    """Return the command that a new pane runs first. Run from outside, it would lose the race with a fast exit."""
    options = {
        "remain-on-exit": "on",
        "@aitboard_project": project_tag(project),
        "@aitboard_agent": re.sub(r"[^\w.-]", "_", agent),
        "@aitboard_task": task,
    }
    settings = (f'set-option -p -t "$TMUX_PANE" -- {name} {shlex.quote(value)}' for name, value in options.items())
    return shlex.quote(shutil.which("tmux") or "tmux") + " " + r" \; ".join(settings)


def _pane(text: str) -> Pane | None:
    parts = text.split("|", len(_FIELDS) - 1)
    if len(parts) != len(_FIELDS) or not parts[1].isdigit():
        return None
    id, pid, dead, status, signal, activity, project, task, agent, socket = parts
    code = int(status) if status.isdigit() else None
    return Pane(id, int(pid), dead == "1", code, signal, int(activity or 0), project, task, agent, socket)


def _without_hints(styled: str) -> list[str]:
    from rich.text import Text  # Only a delivery needs it.

    text = Text.from_ansi(styled)
    letters = list(text.plain)
    styles = [(span, span.style) for span in text.spans if not isinstance(span.style, str)]
    faint = {at for span, style in styles if style.dim for at in range(span.start, span.end)}
    # A cursor that is drawn on a hint's first letter takes its faintness away.
    faint |= {
        span.start for span, style in styles if style.reverse and span.end == span.start + 1 and span.end in faint
    }
    for at in faint:
        if letters[at] not in "\n─│┃╹▀❯›":
            letters[at] = " "
    return [row.rstrip() for row in "".join(letters).split("\n")]


@dataclass(frozen=True, slots=True)
class Tmux:
    socket: str = ""  # Empty for the server that plain `tmux` would reach.

    @classmethod
    def default(cls) -> "Tmux":
        return cls(own_socket() or os.environ.get("AITBOARD_TMUX_SOCKET", ""))

    @property
    def _command(self) -> list[str]:
        return ["tmux", "-u", *(["-S", self.socket] if self.socket else [])]

    def run(self, *words: str, data: bytes = b"") -> str:
        # A word that ends in a semicolon would end the command.
        safe = [f"{word[:-1]}\\;" if word.endswith(";") else word for word in words]
        try:
            result = Command([*self._command, *safe]).run(_TIMEOUT, data)
        except ProgramError as error:
            raise TmuxError(str(error)) from None
        if result.code:
            raise TmuxError(f"tmux {words[0]} failed: {result.errors.strip()}")
        return result.data.decode(errors="replace")

    def attempt(self, *words: str) -> str | None:
        try:
            return self.run(*words)
        except TmuxError:
            return None

    def panes(self) -> list[Pane]:
        panes = self._listed()
        # tmux can miss the signal for a pane's exit, and then has no status for it until another child ends.
        if any(pane.project and pane.dead and pane.status is None and not pane.signal for pane in panes):
            self.attempt("run-shell", "true")
            return self._listed()
        return panes

    def _listed(self) -> list[Pane]:
        lines = (self.attempt("list-panes", "-a", "-F", _FORMAT) or "").split("\n")
        return [pane for text in lines if (pane := _pane(text))]

    def pane(self, id: str) -> Pane | None:
        return next((pane for pane in self.panes() if pane.id == id), None)

    def open_window(self, name: str, session: str, script: Path) -> Pane:
        """Run `script` in a background window: in the current session, or else in the detached one named."""
        window = ("-d", "-P", "-F", _FORMAT, "-n", name, "/bin/sh", str(script))
        if self.socket and self.socket == own_socket():
            here = ["-t", os.environ["TMUX_PANE"]] if os.environ.get("TMUX_PANE") else []
            target = self.run("display-message", "-p", *here, "#{session_id}").strip()
            output = self.run("new-window", *(["-t", f"{target}:"] if target else []), *window)
        else:
            output = self._open_detached(re.sub(r"[^\w -]", "_", session).lstrip("-") or "aitboard", window)
        pane = _pane(output.strip("\n"))
        if pane is None:
            raise TmuxError("tmux did not open a window")
        return pane

    def _open_detached(self, session: str, window: tuple[str, ...]) -> str:
        """Open the window, trying again if another launch makes the session first or the server is shutting down."""
        deadline = time.monotonic() + 2
        while True:
            try:
                output = self.attempt("new-window", "-t", f"={session}:", *window)
                return output or self.run("new-session", "-s", session, "-x", "160", "-y", "48", *window)
            except TmuxError:
                if time.monotonic() > deadline:
                    raise
            time.sleep(0.05)

    def runs_a_shell(self, pane: str) -> bool:
        command = self.attempt("display-message", "-p", "-t", pane, "#{pane_current_command}") or ""
        return bool(_SHELL.fullmatch(command.strip()))

    def window_name(self, pane: str) -> str:
        return (self.attempt("display-message", "-p", "-t", pane, "#{window_name}") or "").strip()

    def screen(self, pane: str) -> PaneScreen:
        cursor = (self.attempt("display-message", "-p", "-t", pane, "#{cursor_x} #{cursor_y}") or "").split()
        column, row = map(int, cursor) if len(cursor) == 2 else (0, -1)
        styled = self.attempt("capture-pane", "-p", "-e", "-t", pane) or ""
        rows = _without_hints(styled)
        if "\x1b[" not in styled and 0 <= row < len(rows):
            # With NO_COLOR nothing is faint. A hint is then known only by standing after the cursor.
            rows[row] = rows[row][:column].rstrip()
        return PaneScreen(rows, row)

    def tail(self, pane: str, lines: int = 60) -> list[str]:
        text = self.attempt("capture-pane", "-p", "-J", "-S", f"-{lines}", "-t", pane) or ""
        squeezed = re.sub(r"\n{3,}", "\n\n", "\n".join(row.rstrip() for row in text.split("\n")))
        return squeezed.strip("\n").split("\n")[-lines:]

    def paste(self, pane: str, text: str) -> None:
        """Paste through a buffer, so that no word is taken for a key's name or an option."""
        buffer = f"aitboard-{os.urandom(4).hex()}"
        self.run("load-buffer", "-b", buffer, "-", data=text.encode(errors="replace"))
        self.run("paste-buffer", "-d", "-p", "-b", buffer, "-t", pane)

    def press_enter(self, pane: str) -> None:
        self.attempt("copy-mode", "-q", "-t", pane)
        self.run("send-keys", "-t", pane, "Enter")

    def select(self, pane: str) -> None:
        self.run("select-window", "-t", pane)
        self.run("select-pane", "-t", pane)
        if self.socket == own_socket():
            self.attempt("switch-client", "-t", pane)

    def attach(self, pane: str) -> None:
        """Take over the terminal until the user detaches."""
        Command([*self._command, "attach-session", "-t", pane], env={"TMUX": None}).in_terminal().wait()

    def close(self, pane: str) -> None:
        self.attempt("kill-pane", "-t", pane)
