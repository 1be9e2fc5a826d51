"""This module records how task files change, so that a step can be taken back."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class FileChange:
    """The content of one file before and after a step. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None


@dataclass(slots=True)
class ChangeLog:
    by_path: dict[str, FileChange] = field(default_factory=dict[str, FileChange])
    committed: bool = False

    @property
    def changes(self) -> tuple[FileChange, ...]:
        return tuple(change for change in self.by_path.values() if change.before != change.after)


_open_logs: ContextVar[tuple[ChangeLog, ...]] = ContextVar("open_logs", default=())


@contextmanager
def logging_changes() -> Generator[ChangeLog]:
    """Collect what this thread does through `task_writes` inside the block. Other writers' changes stay out."""
    log = ChangeLog()
    token = _open_logs.set((*_open_logs.get(), log))
    try:
        yield log
    finally:
        _open_logs.reset(token)


def log_change(path: str, before: bytes | None, after: bytes | None) -> None:
    for log in _open_logs.get():
        earlier = log.by_path.get(path)
        log.by_path[path] = FileChange(path, earlier.before if earlier else before, after)


def log_commit() -> None:
    for log in _open_logs.get():
        log.committed = True
