"""The search index is one SQLite file with a full-text table for each kind of document. It is only a cache."""

import marshal
import math
import os
import sqlite3
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ...store.errors import Refused
from ...store.project import Project

# Raise the number whenever the terms, the tables or a rule change. The marshal format belongs to one Python.
_FILE = f"search-1.{sys.implementation.cache_tag}.db"
_WAIT_SECONDS = 60
# A rarity is reckoned as if there were this many more documents, so that no word of a tiny project is worthless.
_UNSEEN_DOCUMENTS = 20
_WORTH_READING_ALL = 5000  # Past this many terms, one pass over all is quicker than a query for each.
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_Result = TypeVar("_Result")


class Rarities(dict[str, float]):
    """How rare each term is among some documents, from near 0 if all have it to 1 if at most one has."""

    def __init__(self, database: sqlite3.Connection, table: str, size: int) -> None:
        self._database, self._query = database, f"SELECT term, doc FROM {table}_terms"
        self._size = size + _UNSEEN_DOCUMENTS
        self.documents: dict[str, int] = {}  # How many have each term whose rarity was asked for.

    def __missing__(self, term: str) -> float:
        if len(self) < _WORTH_READING_ALL:
            self.documents.update(self._database.execute(f"{self._query} WHERE term = ?", (term,)))
        elif len(self) == _WORTH_READING_ALL:
            self.documents.update(self._database.execute(self._query))
        rarity = self[term] = math.log(self._size / (self.documents.setdefault(term, 0) or 1)) / math.log(self._size)
        return rarity

    def total(self, terms: Iterable[str]) -> float:
        return math.fsum(map(self.__getitem__, terms))

    def share(self, terms: Set[str], among: Set[str], doubt: float) -> float:
        """Return how much of `terms` is `among` the others. With `doubt`, a few common terms give no full share."""
        return self.total(terms & among) / (self.total(terms) + doubt)


class Documents:
    """The documents of one kind. Each has a key, a version, and a heading and a text that are both lists of terms."""

    def __init__(self, database: sqlite3.Connection, table: str) -> None:
        self._database, self._table = database, table

    def create(self) -> None:
        table = self._table
        self._database.executescript(f"""
            CREATE VIRTUAL TABLE IF NOT EXISTS {table} USING fts5(heading, text, tokenize="ascii tokenchars '_'");
            CREATE VIRTUAL TABLE IF NOT EXISTS {table}_terms USING fts5vocab({table}, row);
            CREATE TABLE IF NOT EXISTS {table}_keys (row INTEGER PRIMARY KEY, key BLOB UNIQUE, version TEXT);
        """)

    def versions(self) -> dict[str, str]:
        rows = self._database.execute(f"SELECT key, version FROM {self._table}_keys")
        return {_text(key): version for key, version in rows}

    def rows(self) -> dict[str, int]:
        """Return each document's row. One that was added later has a higher row."""
        return {_text(key): row for key, row in self._database.execute(f"SELECT key, row FROM {self._table}_keys")}

    def put(self, key: str, heading: Iterable[str], text: Iterable[str], version: str = "") -> None:
        self.drop(key)
        added = self._database.execute(f"INSERT INTO {self._table}_keys VALUES (NULL, ?, ?)", (_bytes(key), version))
        values = added.lastrowid, " ".join(heading), " ".join(text)
        self._database.execute(f"INSERT INTO {self._table} (rowid, heading, text) VALUES (?, ?, ?)", values)

    def drop(self, key: str) -> None:
        self.__dict__.pop("rarity", None)
        dropped = self._database.execute(f"DELETE FROM {self._table}_keys WHERE key = ? RETURNING row", (_bytes(key),))
        self._database.executemany(f"DELETE FROM {self._table} WHERE rowid = ?", dropped.fetchall())

    def get(self, key: str) -> tuple[list[str], list[str]]:
        """Return a document's heading and text. Both are empty if it is not there."""
        row = f"SELECT row FROM {self._table}_keys WHERE key = ?"
        query = f"SELECT heading, text FROM {self._table} WHERE rowid = ({row})"
        heading, text = self._database.execute(query, (_bytes(key),)).fetchone() or ("", "")
        return str(heading).split(), str(text).split()

    @cached_property
    def rarity(self) -> Rarities:
        size = self._database.execute(f"SELECT count(*) FROM {self._table}_keys").fetchone()[0]
        return Rarities(self._database, self._table, size)

    def search(
        self,
        terms: Mapping[str, float],
        most: int,
        *,
        width: int = 24,
        heading_weight: float = 2,
        headings_only: bool = False,
        from_row: int = 0,
    ) -> list[tuple[str, float]]:
        """Return the best documents, each with its BM25 score, for the `width` most telling of these weighted terms."""
        rarity = self.rarity
        ranked = sorted(terms, key=lambda term: (-terms[term] * rarity[term], term))
        if not (telling := [f'"{term}"' for term in ranked if rarity.documents[term]][:width]):
            return []
        best = (
            f"SELECT rowid, -bm25({self._table}, ?, 1) AS score FROM {self._table} "
            f"WHERE {self._table} MATCH ? AND rowid >= ? ORDER BY score DESC LIMIT ?"
        )
        query = f"SELECT key, score FROM ({best}) AS best JOIN {self._table}_keys ON row = best.rowid"
        words = f"{'heading: ' * headings_only}({' OR '.join(telling)})"
        rows = self._database.execute(query, (heading_weight, words, from_row, most))
        return sorted(((_text(key), score) for key, score in rows), key=lambda hit: (-hit[1], hit[0]))

    def headed(self, terms: Collection[str], most: int) -> list[str]:
        """Return the first documents whose heading has all of these terms."""
        found = f"SELECT rowid FROM {self._table} WHERE heading MATCH ? LIMIT ?"
        query = f"SELECT key FROM {self._table}_keys WHERE row IN ({found})"
        words = " ".join(f'"{term}"' for term in terms)
        return [_text(key) for (key,) in self._database.execute(query, (words, most))] if terms else []


def _bytes(key: str) -> bytes:
    return key.encode(errors="surrogateescape")  # A path need not be UTF-8.


def _text(key: bytes) -> str:
    return key.decode(errors="surrogateescape")


class SearchIndex:
    """One connection to the index, for one thread. Others may read and extend the index meanwhile."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.messages = Documents(database, "messages")  # By commit: its subject, and the rest of its message.
        self.changes = Documents(database, "changes")  # By commit: its paths, and the lines that it added.
        self.files = Documents(database, "files")  # By path: the path, and the file's contents.
        self.tasks = Documents(database, "tasks")  # By id: the title, and the description.
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'notes'").fetchone():
            for documents in (self.messages, self.changes, self.files, self.tasks):
                documents.create()
            database.execute("CREATE TABLE IF NOT EXISTS notes (kind TEXT, key TEXT, value BLOB, UNIQUE (kind, key))")

    def notes(self, kind: str, keys: Collection[str] | None = None) -> dict[str, Any]:
        """Return plain values that were kept beside the documents, such as results: those with these keys, or all."""
        query = "SELECT key, value FROM notes WHERE kind = ?"
        if keys is None:
            rows = self._database.execute(query, (kind,))
        else:
            rows = (row for key in keys for row in self._database.execute(f"{query} AND key = ?", (kind, key)))
        return {key: marshal.loads(value) for key, value in rows}

    def note(self, kind: str, key: str = "") -> Any:
        return self.notes(kind, [key]).get(key)

    def keep(self, kind: str, values: Mapping[str, Any]) -> None:
        """Keep these notes, and save all that was added before them."""
        rows = [(kind, key, marshal.dumps(value)) for key, value in values.items()]
        self._database.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", rows)
        self.save()

    def save(self) -> None:
        self._database.commit()


def is_built(project: Project) -> bool:
    """Say whether the index was ever begun."""
    return (project.state / "cache" / _FILE).exists()


def with_index(project: Project, work: Callable[[SearchIndex], _Result], *, may_retry: bool = True) -> _Result:
    """Do the work on the project's index. A damaged one is made anew, and memory stands in for a read-only disk."""
    path = project.state / "cache" / _FILE
    try:
        with closing(_connect(path)) as database:
            return work(SearchIndex(database))
    except sqlite3.Error as error:
        if not may_retry or getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
            raise Refused(f"the search index {path} cannot be used: {error}") from None
    for ending in ("", "-wal", "-shm"):
        path.with_name(path.name + ending).unlink(missing_ok=True)
    return with_index(project, work, may_retry=False)


def _connect(path: Path) -> sqlite3.Connection:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    return sqlite3.connect(path if os.access(path.parent, os.W_OK) else ":memory:", timeout=_WAIT_SECONDS)
