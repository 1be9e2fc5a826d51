"""One `git cat-file` process that answers any number of questions about refs and objects."""

import os
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from .runner import Child, ProgramError, Result, end_group

WORDS = ("cat-file", "--batch-command", "--buffer")
_ANSWER = re.compile(rb"([0-9a-f]{40,64}) (blob|tree|commit|tag) (\d+)\n")


@dataclass(frozen=True, slots=True)
class GitObject:
    id: str
    kind: str  # blob, tree, commit or tag.
    size: int
    data: bytes = b""  # Only where the contents were asked for.


class ObjectReader:
    """Git looks each name up anew, so an answer is never older than its question. Threads may share a reader."""

    def __init__(self, child: Child) -> None:
        self._child = child
        self._turn = threading.Lock()

    @property
    def is_open(self) -> bool:
        return self._child.poll() is None

    def ask(self, names: Sequence[str], contents: bool, timeout: float) -> list[GitObject | None]:
        """Return what each name stands for, or None where git has no such object."""
        # A line break would end the question early, and a reflog entry that is out of range would end the process.
        sendable = [name for name in dict.fromkeys(names) if not re.search(r"[\r\n\0]|@\{", name)]
        questions = "".join(f"{'contents' if contents else 'info'} {name}\n" for name in sendable)
        late = threading.Event()
        watchdog = threading.Timer(timeout, lambda: (late.set(), self.close()))
        watchdog.daemon = True
        with self._turn:
            watchdog.start()
            try:
                found = dict(zip(sendable, self._exchange(questions, len(sendable), contents), strict=True))
            except (OSError, EOFError):
                cause = f"did not finish in {timeout:g} s" if late.is_set() else f"failed: {self._last_words()}"
                raise ProgramError(f"git cat-file {cause}") from None
            except BaseException:
                self.close()  # Unread answers would be taken for those of the next question.
                raise
            finally:
                watchdog.cancel()
        return [found.get(name) for name in names]

    def _exchange(self, questions: str, count: int, contents: bool) -> list[GitObject | None]:
        source, sink = self._child.stdout, self._child.stdin
        assert source and sink
        sink.write(os.fsencode(f"{questions}flush\n"))  # Git answers only at `flush`, so neither pipe fills up first.
        sink.flush()
        found: list[GitObject | None] = []
        for _ in range(count):
            header = source.readline()
            if answer := _ANSWER.fullmatch(header):
                size = int(answer[3])
                data = source.read(size) if contents else b""
                if contents and not source.read(1):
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
