"""The one way that aitboard runs another program: with its environment, a time limit, and errors that name it."""

import atexit
import contextlib
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeAlias

from .errors import Refused

Child: TypeAlias = "subprocess.Popen[bytes]"
Stream: TypeAlias = IO[Any] | int | None  # None is the stream that aitboard itself has.
PIPE, NOWHERE = subprocess.PIPE, subprocess.DEVNULL


class ProgramError(Refused):
    """A program could not be started, or did not finish."""


class NotInstalled(ProgramError):
    pass


class ProgramTimedOut(ProgramError):
    pass


@dataclass(frozen=True, slots=True)
class Result:
    """What a program printed, and its exit code."""

    code: int
    data: bytes
    errors: str

    @property
    def text(self) -> str:
        return os.fsdecode(self.data).removesuffix("\n")

    @property
    def cause(self) -> str:
        """One line on why the program failed."""
        lines = [line.strip() for line in (self.errors or self.text).split("\n")]
        useful = [re.sub(r"^(fatal|error): ", "", line) for line in lines if line and not line.startswith("hint:")]
        return "; ".join(useful[:3])[:400] or f"exit code {self.code}"


@dataclass(frozen=True, slots=True)
class Command:
    """A program with its arguments. `env` is laid over aitboard's own environment, and None removes a variable."""

    words: Sequence[str]
    folder: Path | None = None
    env: Mapping[str, str | None] = field(default_factory=dict[str, str | None])
    name: str = ""  # What an error calls the program, if not its first word.

    def run(self, timeout: float | None, data: bytes | None = None) -> Result:
        """Give the program `data` as its input, and wait for it. Any exit code is a result."""
        child = self.start(NOWHERE if data is None else PIPE, PIPE, PIPE)
        return collect(child, self.name or self.words[0], timeout, data)

    def detach(self, output: Stream = NOWHERE) -> int:
        """Start the program so that it goes on when aitboard exits, and return its process id."""
        child = self.start(NOWHERE, output, output)
        threading.Thread(target=child.wait, daemon=True).start()  # A board that lives long collects no zombies.
        return child.pid

    def in_terminal(self, stdin: Stream = None, stdout: Stream = None) -> Child:
        """Start the program on the user's terminal, where Ctrl+C reaches it."""
        return self.start(stdin, stdout, None, own_session=False)

    def start(self, stdin: Stream, stdout: Stream, stderr: Stream, *, own_session: bool = True) -> Child:
        """In a session of its own the program has no terminal, so a password prompt fails instead of hanging."""
        env = {key: value for key, value in {**os.environ, **self.env}.items() if value is not None}
        name = self.name or self.words[0]
        try:
            return subprocess.Popen(
                self.words,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=self.folder,
                env=env,
                start_new_session=own_session,
            )
        except OSError as error:
            if isinstance(error, FileNotFoundError) and error.filename == self.words[0]:
                raise NotInstalled(f"{name} is not installed") from None
            raise ProgramError(f"{name} could not be started: {error.filename or name}: {error.strerror}") from None
        except ValueError:
            raise ProgramError(f"{name} cannot be given a NUL byte") from None


def own_module(module: str = "aitboard.app.cli") -> list[str]:
    """Return the words that run one of aitboard's modules. With -P, no file in the user's folder can stand in."""
    return [sys.executable, "-P", "-m", module]


def collect(child: Child, name: str, timeout: float | None, data: bytes | None = None) -> Result:
    """Wait for a program that leads its own session. Past `timeout` it is ended, with all that it started."""
    try:
        with supervised(child):
            output, errors = child.communicate(data, timeout)
    except subprocess.TimeoutExpired:
        raise ProgramTimedOut(f"{name} did not finish in {timeout:g} s") from None
    return Result(child.returncode, output, errors.decode(errors="replace"))


def exit_code_within(child: Child, seconds: float) -> int | None:
    """Return None if the program still runs after that long."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        return child.wait(max(0, seconds))
    return None


_supervised: set[Child] = set()


@contextlib.contextmanager
def supervised(child: Child) -> Generator[None]:
    """End a program that leads its own session, with its children, if the block fails or aitboard exits."""
    _supervised.add(child)
    try:
        yield
    except BaseException:
        end_group(child)
        raise
    finally:
        _supervised.discard(child)


def end_group(child: Child) -> None:
    # SIGTERM comes first, since git removes its lock files on it.
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(OSError):
            os.killpg(child.pid, number)
            exit_code_within(child, 2)


@atexit.register
def _end_supervised() -> None:
    for child in list(_supervised):
        end_group(child)


@contextlib.contextmanager
def ignoring_sigint() -> Generator[None]:
    """While another program has the terminal, Ctrl+C is meant for it. Only the main thread may enter this."""
    # A handler, since a child would inherit SIG_IGN.
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
