"""The index answers questions about definitions from a cache on disk, and parses only what it has never seen."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..layout import is_code
from ..project import Project
from ..record_cache import RecordCache
from ..vcs.history.objects import Place, Shape, changed_blobs, contents, entries, files_with_words
from .definition import Definition, SymbolKind, removed, resigned
from .grammars import MARKDOWN, language_of
from .headings import parse_markdown

_CACHE_NAME = "symbols-2"
_LARGEST = 2_000_000  # A larger file is generated or minified, and is treated as plain text.
_BATCH = 200
_KINDS = {kind.value: kind for kind in SymbolKind}

# A blob's id, and a path that tells its language.
Blob = tuple[str, str]
Definitions = tuple[Definition, ...]


@dataclass(frozen=True, slots=True)
class NameChange:
    """A change took this definition out of its file, or gave it another signature."""

    path: str
    definition: Definition  # As it was before.
    removed: bool
    moved_to: str | None = None  # Another changed file that newly defines the same qualified name.


def parse(path: str, data: bytes) -> Definitions:
    """Return what a file with this content defines. A file in any other language defines nothing."""
    language = language_of(path, data)
    if language is None or len(data) > _LARGEST or b"\0" in data:
        return ()
    if language == MARKDOWN:
        return tuple(parse_markdown(data))
    from .syntax import parse_source  # With a full cache, tree-sitter is never loaded.

    return tuple(parse_source(language, data))


class SymbolIndex:
    """An index may be shared between threads, and its cache between processes."""

    def __init__(self, project: Project) -> None:
        self._git = project.git
        self._cache = RecordCache(project.state / "cache" / _CACHE_NAME)

    def of_blobs(self, blobs: Iterable[Blob], loaded: Mapping[str, bytes] | None = None) -> dict[Blob, Definitions]:
        """Return the definitions in each blob. `loaded` holds any contents that the caller has already read."""
        blobs, loaded = set(blobs), loaded or {}
        keys = {blob: f"{blob[0]} {language_of(blob[1])}" for blob in blobs if _has_grammar(blob[1])}
        rows = self._cache.load(keys.values())
        unseen = list({key: blob for blob, key in keys.items() if key not in rows}.items())
        for start in range(0, len(unseen), _BATCH):
            batch = unseen[start : start + _BATCH]
            unread = [id for _, (id, _) in batch if id not in loaded]
            read = dict(zip(unread, contents(self._git, unread), strict=True))
            parsed = {key: _to_rows(parse(path, read[id] if id in read else loaded[id])) for key, (id, path) in batch}
            self._cache.save(parsed)
            rows |= parsed
        return {blob: _from_rows(rows[keys[blob]]) if blob in keys else () for blob in blobs}

    def of_bytes(self, path: str, data: bytes) -> Definitions:
        """Return the definitions in content that need not be committed. It is cached under the id git would give it."""
        id = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        return self.of_blobs([(id, path)], {id: data})[id, path]

    def at(self, places: Iterable[Place]) -> dict[Place, Definitions]:
        """Return the definitions at each pair of a commit and a path. Where no file is, there are none."""
        found = entries(self._git, places)
        blobs = {place: (entry.id, place[1]) for place, entry in found.items() if entry and entry.shape is Shape.FILE}
        parsed = self.of_blobs(blobs.values())
        return {place: parsed[blobs[place]] if place in blobs else () for place in found}

    def defining(self, commit: str, names: Collection[str]) -> dict[str, list[tuple[str, Definition]]]:
        """Return, for each plain or dotted name, the files that define it at this commit, with the definitions."""
        words = {name.rpartition(".")[2] for name in names}
        paths = [path for path in files_with_words(self._git, commit, words) if is_code(path) and _has_grammar(path)]
        found: dict[str, list[tuple[str, Definition]]] = {name: [] for name in names}
        for (_, path), definitions in sorted(self.at((commit, path) for path in paths).items()):
            for definition in (each for each in definitions if each.name in words):
                for name in names:
                    if f".{definition.qualified}".endswith(f".{name}"):
                        found[name].append((path, definition))
        return found

    def name_changes(self, old: str, new: str) -> list[NameChange]:
        """Return the definitions in code that were removed, or changed in signature, between two commits or trees."""
        files = {
            path: ids
            for path, ids in changed_blobs(self._git, old, new).items()
            if is_code(path) and language_of(path) != MARKDOWN
        }
        parsed = self.of_blobs((id, path) for path, ids in files.items() for id in ids if id)
        sides = {path: [parsed[id, path] if id else () for id in ids] for path, ids in files.items()}
        arrived = {each.qualified: path for path, (before, after) in sides.items() for each in removed(after, before)}
        changes: list[NameChange] = []
        for path, (before, after) in sides.items():
            changes += (NameChange(path, each, True, arrived.get(each.qualified)) for each in removed(before, after))
            changes += (NameChange(path, each, False) for each in resigned(before, after))
        return changes


def _has_grammar(path: str) -> bool:
    return language_of(path) is not None or "." not in path.rpartition("/")[2]


def _to_rows(definitions: Definitions) -> list[tuple[Any, ...]]:
    return [(each.kind.value, *each[1:]) for each in definitions]


def _from_rows(rows: list[tuple[Any, ...]]) -> Definitions:
    return tuple(Definition(_KINDS[kind], *rest) for kind, *rest in rows)
