"""A record cache keeps many plain values by key in one SQLite file. A missing or damaged one reads as empty."""

import contextlib
import marshal
import sqlite3
import sys
import zlib
from collections.abc import Generator, Iterable, Mapping
from pathlib import Path
from typing import Any

_WAIT_SECONDS = 10


class RecordCache:
    """Threads and processes may use one cache at the same time. A failure to read or write it only costs speed."""

    def __init__(self, path: Path) -> None:
        # The marshal format belongs to one version of Python.
        self._path = path.with_name(f"{path.name}.{sys.implementation.cache_tag}.db")

    def load(self, keys: Iterable[str]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if not (keys := set(keys)):
            return found
        with self._tolerating_failure(), self._opened() as database:
            for key in keys:
                for value, checksum in database.execute("SELECT value, checksum FROM records WHERE key = ?", (key,)):
                    if zlib.crc32(value) == checksum:
                        found[key] = marshal.loads(value)
        return found

    def save(self, records: Mapping[str, Any]) -> None:
        rows = [(key, data := marshal.dumps(value), zlib.crc32(data)) for key, value in records.items()]
        with self._tolerating_failure(), self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", rows)

    @contextlib.contextmanager
    def _opened(self) -> Generator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.closing(sqlite3.connect(self._path, timeout=_WAIT_SECONDS)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, value BLOB, checksum INT)")
            yield database

    @contextlib.contextmanager
    def _tolerating_failure(self) -> Generator[None]:
        with contextlib.suppress(OSError):
            try:
                yield
            except sqlite3.OperationalError:  # The disk is full or read-only, or another writer is slow.
                pass
            except sqlite3.DatabaseError:
                self._path.unlink()
