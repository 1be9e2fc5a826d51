"""The tmux commands that aitboard uses. Panes are known by id and by tag, never by name."""

import hashlib
import os
import re
import shlex
import shutil
import time
from collections.abc import Sequence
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
_SIZE = ("-x", "160", "-y", "48")
_OWNER = "@aitboard_owner"  # On a session that aitboard made, the tag of its project.
_PLACE_FIELDS = ("session_id", "pane_id", _OWNER, "@aitboard_project", "session_name", "session_path")
_PLACE_FORMAT = "\t".join(f"#{{{name}}}" for name in _PLACE_FIELDS)
_FOR_THE_SERVER = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|TERM\w*|COLORTERM|LANG\w*|LC_\w+|LOCALE_ARCHIVE|TZ|TMPDIR|TMUX\w*|XDG_\w+"
    r"|EDITOR|VISUAL|(?:DY)?LD_LIBRARY_PATH|(?:WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK"
)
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
class _Place:
    """A pane with its session, as `_PLACE_FIELDS` lists them."""

    session: str
    pane: str
    owner: str
    project: str
    name: str
    folder: str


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
        return self._run_together([words], data)

    def _run_together(self, commands: Sequence[Sequence[str]], data: bytes = b"") -> str:
        """Run the commands with no other client in between."""
        # A word that ends in a semicolon would end the command.
        safe = [[f"{word[:-1]}\\;" if word.endswith(";") else word for word in words] for words in commands]
        words = [word for each in safe for word in (";", *each)][1:]
        # A server keeps the environment of the command that starts it, and hands it to every later pane.
        secret = dict.fromkeys(name for name in os.environ if not _FOR_THE_SERVER.fullmatch(name))
        try:
            result = Command([*self._command, *words], env=secret).run(_TIMEOUT, data)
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

    def open_window(self, project: Project, name: str, session: str, script: Path) -> Pane:
        """Run `script` in a background window: in the current session, or else in the one named, or the project's.

        A session that holds another project's agents is never used. The session is kept when no client is attached,
        whatever the user's tmux settings say.
        """
        window, tag = ("-d", "-P", "-F", _FORMAT, "-n", name, "/bin/sh", str(script)), project_tag(project)
        deadline = time.monotonic() + 2
        while True:
            target, new_name = self._session_for(project, session)
            opening = ("new-window", "-t", target) if not new_name else ("new-session", "-s", new_name, *_SIZE)
            keeping = [
                ("set-option", "-t", target, "destroy-unattached", "off"),
                ("set-option", "-s", "exit-unattached", "off"),
                *([("set-option", "-t", target, _OWNER, tag)] if new_name else []),
            ]
            try:
                if pane := _pane(self._run_together([(*opening, *window), *keeping]).strip("\n")):
                    return pane
                raise TmuxError("tmux did not open a window")
            except TmuxError:  # Another launch may have made the session first, or the server is shutting down.
                if time.monotonic() > deadline:
                    raise
            time.sleep(0.05)

    def _session_for(self, project: Project, wanted: str) -> tuple[str, str]:
        """Return the target for a project's next window, and the session's name if it has to be made."""
        listing, tag = self.attempt("list-panes", "-a", "-F", _PLACE_FORMAT) or "", project_tag(project)
        places = [_Place(*parts) for row in listing.split("\n") if len(parts := row.split("\t", 5)) == 6]
        anothers = {each.session for each in places if {each.owner, each.project} - {"", tag}}
        if self.socket and self.socket == own_socket():
            # A runner in the background has no pane, but $TMUX still ends in the number of its starter's session.
            here = [each.session for each in places if each.pane == os.environ.get("TMUX_PANE")]
            here += [each.session for each in places if each.session[1:] == os.environ["TMUX"].rpartition(",")[2]]
            if here and here[0] not in anothers:
                return f"{here[0]}:", ""
        name = re.sub(r"[^\w -]", "_", wanted or project.name).lstrip("-") or "aitboard"
        same_name = [each for each in places if each.name == name]
        ours = (
            tag in (each.owner, each.project) or Path(each.folder).is_relative_to(project.root) for each in same_name
        )
        if same_name and (same_name[0].session in anothers or not (wanted or any(ours))):
            name = f"{name}-{tag[:6]}"
        return next(((f"{each.session}:", "") for each in places if each.name == name), (f"={name}:", name))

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

    def press(self, pane: str, key: str) -> None:
        self.attempt("copy-mode", "-q", "-t", pane)
        self.run("send-keys", "-t", pane, key)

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
