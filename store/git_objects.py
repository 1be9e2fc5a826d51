"""One `git cat-file` process that answers any number of questions about refs and objects."""

import io
import os
import re
import select
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .runner import Child, ProgramError, Result, end_group

WORDS = ("cat-file", "--batch-command", "--buffer")
_ANSWER = re.compile(rb"([0-9a-f]{40,64}) (blob|tree|commit|tag) (\d+)\n")


@dataclass(frozen=True, slots=True)
class GitObject:
    id: str
    kind: str  # blob, tree, commit or tag.
    size: int
    data: bytes = b""  # Only where the contents were asked for.


class _TimedPipe(io.RawIOBase):
    """A read that gets nothing in time raises TimeoutError."""

    def __init__(self, handle: int) -> None:
        self._handle, self._poll, self.timeout = handle, select.poll(), 0.0
        self._poll.register(handle, select.POLLIN)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._poll.poll(self.timeout * 1000):
            raise TimeoutError
        return os.readv(self._handle, [buffer])


class ObjectReader:
    """Git looks each name up anew, so an answer is never older than its question. Threads may share a reader."""

    def __init__(self, child: Child) -> None:
        assert child.stdin and child.stdout
        self._child, self._questions, self._pipe = child, child.stdin, _TimedPipe(child.stdout.fileno())
        self._answers = io.BufferedReader(self._pipe, 1 << 16)
        self._turn = threading.Lock()

    @property
    def is_open(self) -> bool:
        return self._child.poll() is None

    def ask(self, names: Sequence[str], contents: bool, timeout: float) -> list[GitObject | None]:
        """Return what each name stands for, or None where git has no such object."""
        # A line break would end the question early, and a reflog entry that is out of range would end the process.
        sendable = [name for name in dict.fromkeys(names) if not re.search(r"[\r\n\0]|@\{", name)]
        questions = "".join(f"{'contents' if contents else 'info'} {name}\n" for name in sendable)
        with self._turn:
            self._pipe.timeout = timeout
            try:
                found = dict(zip(sendable, self._exchange(questions, len(sendable), contents), strict=True))
            except TimeoutError:
                self.close()
                raise ProgramError(f"git cat-file did not finish in {timeout:g} s") from None
            except (OSError, EOFError):
                raise ProgramError(f"git cat-file failed: {self._last_words()}") from None
            except BaseException:
                self.close()  # Unread answers would be taken for those of the next question.
                raise
        return [found.get(name) for name in names]

    def _exchange(self, questions: str, count: int, contents: bool) -> list[GitObject | None]:
        # Git answers only at `flush`, so neither pipe can fill up while the other waits.
        self._questions.write(os.fsencode(f"{questions}flush\n"))
        self._questions.flush()
        found: list[GitObject | None] = []
        for _ in range(count):
            header = self._answers.readline()
            if answer := _ANSWER.fullmatch(header):
                size = int(answer[3])
                data = self._answers.read(size) if contents else b""
                if contents and not self._answers.read(1):
                    raise EOFError
                found.append(GitObject(answer[1].decode(), answer[2].decode(), size, data))
            elif header.endswith((b" missing\n", b" ambiguous\n", b" submodule\n")):
                found.append(None)
            else:
                raise EOFError
        return found

    def _last_words(self) -> str:
        self.close()
        errors = self._child.stderr.read().decode(errors="replace") if self._child.stderr else ""
        return Result(self._child.returncode, b"", errors).cause

    def close(self) -> None:
        if self.is_open:
            end_group(self._child)
