"""The present code is searched by word, and any version of a file can be read or parsed on demand."""

import contextlib
from collections.abc import Iterable
from functools import lru_cache

from ...store.file_kinds import FileKind, kind_of
from ...store.git import GitError
from ...store.layout import is_code
from ...store.project import Project
from ...store.record_cache import RecordCache
from ...store.symbols.definition import Definition
from ...store.symbols.grammars import defining_lines
from ...store.symbols.index import Blob, SymbolIndex
from ...store.vcs.history.objects import contents, tree_blobs
from ...store.words import squeezed, words_in
from ..prose.paths import FileIndex

_LARGEST_TEXT = 2_000_000
_BATCH = 500
_MOST_BYTES_KEPT = 60_000_000
_BRACKETS = b"(){}"
_CONTEXT = 8


def _loose(code: bytes) -> bytes:
    return squeezed(code).translate(None, _BRACKETS).lower()


@lru_cache(maxsize=32)
def _rows(text: bytes) -> list[bytes]:
    return text.split(b"\n")


class PresentCode:
    """It knows which of the given words each file of one commit holds."""

    def __init__(self, project: Project, head: str, words: set[str]) -> None:
        self._git = project.git
        files = {path: blob for path, blob in tree_blobs(project.git, head).items() if is_code(path)}
        self.blobs = {path: id for path, (id, _) in files.items()}
        self.index = FileIndex(files)
        self._code = {path for path in files if kind_of(path) is FileKind.CODE}
        self._holders: dict[str, list[str]] = {}
        texts = {path: id for path, (id, size) in files.items() if 0 < size <= _LARGEST_TEXT}
        vocabulary = self._vocabulary(RecordCache(project.state / "cache" / "words-1"), set(texts.values()))
        for path, id in texts.items():
            for word in words.intersection(vocabulary[id].split()):
                self._holders.setdefault(word, []).append(path)

    def _vocabulary(self, stored: RecordCache, ids: set[str]) -> dict[str, str]:
        known: dict[str, str] = stored.load(ids)
        unread = [id for id in ids if id not in known]
        for start in range(0, len(unread), _BATCH):
            batch = unread[start : start + _BATCH]
            texts = zip(batch, contents(self._git, batch), strict=True)
            found = {id: "" if b"\0" in data else " ".join(words_in(data)) for id, data in texts}
            stored.save(found)
            known |= found
        return known

    def holders(self, word: str) -> list[str]:
        return self._holders.get(word, [])

    def code_holders(self, word: str) -> list[str]:
        """Return the holders that are the project's own code, and no test, document or generated file."""
        return list(filter(self._code.__contains__, self.holders(word)))


class Versions:
    """It keeps recently used blobs in memory. The empty id stands for an absent file."""

    def __init__(self, project: Project, symbols: SymbolIndex) -> None:
        self._git, self.symbols = project.git, symbols
        self._texts: dict[str, bytes] = {}
        self._squeezed: dict[str, bytes] = {}
        self._definitions: dict[str, dict[str, list[Definition]]] = {}
        self._defining: dict[tuple[str, str], list[bytes]] = {}

    def prefetch(self, ids: Iterable[str]) -> None:
        """Read these blobs with one git process, after making room if need be."""
        if sum(map(len, self._texts.values())) > _MOST_BYTES_KEPT:
            self._texts, self._squeezed = {}, {}
        unread = [id for id in set(ids) if id and id not in self._texts]
        with contextlib.suppress(GitError):  # Each is then read when it is needed, and only a lost one fails.
            self._texts.update(zip(unread, contents(self._git, unread), strict=True))

    def text(self, id: str) -> bytes:
        if id and id not in self._texts:
            (self._texts[id],) = contents(self._git, [id])
        return self._texts.get(id, b"")

    def rows(self, id: str) -> list[bytes]:
        return _rows(self.text(id))

    def squeezed(self, id: str) -> bytes:
        if id not in self._squeezed:
            self._squeezed[id] = squeezed(self.text(id))
        return self._squeezed[id]

    def only_reformatted(self, old_id: str, lines: tuple[int, int], new_id: str) -> bool:
        """Say whether these old lines are still there, but for the brackets and letter case that formatters change."""
        rows = self.rows(old_id)
        # Without its closing bracket a call would match a longer one, so what follows it must match too.
        following = _loose(b"".join(rows[lines[1] : lines[1] + 20]))[:_CONTEXT]
        wanted = _loose(b"".join(rows[lines[0] - 1 : lines[1]])) + (following or b"\0")
        return wanted in _loose(self.text(new_id)) + b"\0"

    def definitions(self, id: str, path: str) -> dict[str, list[Definition]]:
        """Return what a blob defines, by name."""
        if id and id not in self._definitions:
            self.index([(id, path)])
        return self._definitions.get(id, {})

    def outline(self, id: str, path: str) -> list[Definition]:
        return [each for group in self.definitions(id, path).values() for each in group]

    def defining_lines(self, id: str, path: str, name: str) -> list[bytes]:
        if (id, name) not in self._defining:
            self._defining[id, name] = list(defining_lines(path, self.text(id), name))
        return self._defining[id, name]

    def named(self, id: str, path: str, name: str) -> list[Definition]:
        """Return a blob's definitions of one name. It is not parsed if no line looks like one."""
        worth_asking = id in self._definitions or self.defining_lines(id, path, name)
        return self.definitions(id, path).get(name, []) if worth_asking else []

    def index(self, blobs: Iterable[Blob]) -> None:
        """Learn what these blobs define, with one visit to the cache."""
        unknown = [(id, path) for id, path in blobs if id not in self._definitions]
        for (id, _), definitions in self.symbols.of_blobs(unknown, self._texts).items():
            by_name = self._definitions[id] = {}
            for definition in definitions:
                by_name.setdefault(definition.name, []).append(definition)

    def lines(self, id: str, definition: Definition) -> list[bytes]:
        return self.rows(id)[definition.first_line - 1 : definition.last_line]

    def share_changed(self, old_id: str, old: Definition, new_id: str, new: Definition) -> float:
        """Return the share of a definition's lines that changed. An added line counts less, as it falsifies less."""
        before, after = ({*map(bytes.strip, self.lines(id, each))} for id, each in ((old_id, old), (new_id, new)))
        return min(1.0, (len(before - after) + len(after - before) / 4) / max(len(before - {b""}) - 1, 1))
