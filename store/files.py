"""Reading files within limits, and writing them so that no crash leaves half of one."""

import codecs
import contextlib
import os
import stat
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import FormatError, Refused

MAX_FILE = 2 * 1024 * 1024
_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))


@dataclass(frozen=True, slots=True)
class Encoding:
    name: str = "utf-8"
    mark: bytes = b""

    @property
    def errors(self) -> str:
        return "surrogateescape" if self.name == "utf-8" else "surrogatepass"

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.name, self.errors)


def decode(data: bytes) -> tuple[str, Encoding]:
    """Text that encodes back to exactly `data`, even where that is not valid UTF-8."""
    encoding = next((Encoding(name, mark) for mark, name in _MARKS if data.startswith(mark)), Encoding())
    try:
        return data[len(encoding.mark) :].decode(encoding.name, encoding.errors), encoding
    except UnicodeDecodeError:
        raise FormatError("the file starts as UTF-16 but is cut short") from None


def require_within_limit(size: int, limit: int = MAX_FILE) -> None:
    if size > limit:
        raise FormatError(f"the file is over the limit of {limit >> 20} MB")


def _require_regular(mode: int) -> None:
    if not stat.S_ISREG(mode):
        raise FormatError("not a regular file" + (": it is a symbolic link" if stat.S_ISLNK(mode) else ""))


def read_bytes(path: Path | str, *, follow: bool = False, limit: int = MAX_FILE) -> bytes:
    # O_NONBLOCK, so that opening a named pipe returns instead of waiting for a writer.
    try:
        handle = os.open(path, os.O_RDONLY | os.O_NONBLOCK | (0 if follow else os.O_NOFOLLOW))
    except OSError:
        # A socket cannot be opened at all, and a link that leads nowhere must not pass for an absent file.
        _require_regular((os.stat if follow and os.path.exists(path) else os.lstat)(path).st_mode)
        raise
    try:
        status = os.fstat(handle)
        _require_regular(status.st_mode)
        require_within_limit(status.st_size, limit)
        with open(handle, "rb", closefd=False) as file:
            return file.read()
    finally:
        os.close(handle)


def read_text(path: Path | str, *, follow: bool = False) -> str:
    return decode(read_bytes(path, follow=follow))[0]


def write_bytes(path: Path, data: bytes, *, new: bool = False, mode: int | None = None) -> None:
    """Replace `path` in one step, keeping its mode. With `new`, refuse to replace anything."""
    temporary = path.with_name(f".aitboard-{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if mode is None and not new and path.exists():
            mode = stat.S_IMODE(path.stat().st_mode)
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode or 0o666), "wb") as file:
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if new and os.path.lexists(path):
            raise Refused(f"{path} already exists; move it away first")
        os.replace(temporary, path)
    except OSError as error:
        raise Refused(f"could not write {path}: {error.strerror}; it is as it was") from error
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def write_text(path: Path, text: str, *, new: bool = False, mode: int | None = None) -> None:
    write_bytes(path, Encoding().encode(text), new=new, mode=mode)


_mutexes: dict[Path, Any] = {}


@contextlib.contextmanager
def exclusive(path: Path, *, timeout: float = 120, busy: str = "") -> Generator[None]:
    """Shut out other aitboard processes and threads. Re-entrant; the system frees it if the holder dies."""
    from filelock import FileLock, Timeout  # Readers never need it, and it is slow to import.

    path.parent.mkdir(parents=True, exist_ok=True)
    mutex = _mutexes.setdefault(path, FileLock(path))
    try:
        mutex.acquire(timeout=timeout, poll_interval=0.02)
    except Timeout:
        raise Refused(busy or "another aitboard process is still writing here; try again when it is done") from None
    try:
        yield
    finally:
        mutex.release()
