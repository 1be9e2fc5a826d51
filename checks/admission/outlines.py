"""Reads how long each file of the base branch is and what it defines, for the few files that a check asks about."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ...store.layout import is_code
from ...store.symbols.definition import Definition
from ...store.symbols.grammars import MARKDOWN, language_of
from ...store.vcs.history.objects import Place, StoredFile, files_with_words, read_small_files
from ..code import Code

_MOST_PARSED = 150
_LINES_OF_AN_UNREAD_FILE = 50_000


@dataclass(frozen=True, slots=True)
class Outline:
    lines: int
    definitions: tuple[Definition, ...] = ()


class Outlines:
    """The outlines of one version of the code. Each file is read once."""

    def __init__(self, code: Code, commit: str | None) -> None:
        self._code, self._commit = code, commit
        self._known: dict[str, Outline | None] = {}

    def of(self, paths: Collection[str]) -> Mapping[str, Outline]:
        """Return the outline of each of these files that exists."""
        if self._commit and (unread := [path for path in paths if path not in self._known]):
            files = read_small_files(self._code.project.git, [(self._commit, path) for path in unread])
            definitions = definitions_in(self._code, files)
            found = {place[1]: Outline(_lines(file), definitions.get(place, ())) for place, file in files.items()}
            self._known |= {path: found.get(path) for path in unread}
        return {path: outline for path in paths if (outline := self._known.get(path))}

    def using(self, names: Collection[str]) -> Mapping[str, Outline] | None:
        """Search the whole tree, and return the source files that hold any of these names, or None if too many do."""
        words = {name.rpartition(".")[2] for name in names}
        found = files_with_words(self._code.project.git, self._commit, words) if self._commit else []
        paths = [path for path in found if is_code(path) and language_of(path) not in (None, MARKDOWN)]
        return self.of(paths) if len(paths) <= _MOST_PARSED else None


def _lines(file: StoredFile) -> int:
    return _LINES_OF_AN_UNREAD_FILE if file.data is None else len(file.data.splitlines())


def definitions_in(code: Code, files: Mapping[Place, StoredFile]) -> dict[Place, tuple[Definition, ...]]:
    """Return what each of the files that were read defines."""
    loaded = {file.id: file.data for file in files.values() if file.data is not None}
    blobs = {place: (file.id, place[1]) for place, file in files.items() if file.id in loaded}
    parsed = code.symbols.of_blobs(blobs.values(), loaded) if blobs else {}
    return {place: parsed[blob] for place, blob in blobs.items()}
