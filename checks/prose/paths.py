"""The files that a text names, found against the repository's real file list."""

import re
from dataclasses import dataclass

from .index import FileIndex
from .namings import Naming, Namings
from .resolve import is_own
from .scan import find_files, words

__all__ = ["FileIndex", "NamedFile", "named_files", "names_paths"]

_ANY_EXTENSION = re.compile(r"(?:[\w-]++/)++[\w-]++\.[a-z]{1,8}[.,:]?")
_NO_FILES = FileIndex(())


@dataclass(frozen=True, slots=True)
class NamedFile:
    path: str
    exists: bool
    line_number: int
    line: str
    likelihood: float = 0.0

    @staticmethod
    def of(path: str, naming: Naming, index: FileIndex, likelihood: float = 0.0) -> "NamedFile":
        return NamedFile(path, path in index.files, naming.line_number, naming.excerpt, likelihood)


def named_files(text: str, index: FileIndex) -> tuple[NamedFile, ...]:
    """Return each distinct file that the text names, at its first naming."""
    return tuple(NamedFile.of(path, namings[0], index) for path, namings in Namings(text, index).files.items())


def names_paths(text: str) -> bool:
    """Say whether anything in the text looks like a file's path, whatever the repository holds."""
    return bool(find_files(text, _NO_FILES)) or any(
        _ANY_EXTENSION.fullmatch(word) and not is_own(word) for _, word in words(text)
    )
