"""The repository's file list, arranged for looking up what a writer typed."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from fnmatch import translate
from functools import cached_property

# A glob that matches more than this names an area, not files.
MOST_GLOB_MATCHES = 200
_MOST_GLOB_TRIALS = 20_000
_WILDCARD = re.compile(r"[*?]")


def composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


class FileIndex:
    """Keys are composed (NFC) paths; answers are spelled as the repository spells them. Tables are built on demand."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files: frozenset[str] = frozenset(files)

    @cached_property
    def _spelling(self) -> dict[str, str]:
        return {composed(path): path for path in sorted(self.files)}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _group_by_name(self._spelling)

    @cached_property
    def _folders(self) -> set[str]:
        folders: set[str] = set()
        for path in self._spelling:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        return _group_by_name(sorted(self._folders))

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self._spelling)

    @cached_property
    def _sorted_names(self) -> list[str]:
        return sorted(self._by_name)

    @cached_property
    def extensions(self) -> frozenset[str]:
        return frozenset(name.rpartition(".")[2] for name in self._by_name if "." in name)

    def exact(self, path: str) -> str | None:
        return self._spelling.get(path)

    def has_name(self, name: str) -> bool:
        return name in self._by_name

    def ending_in(self, tail: str) -> list[str]:
        """Return up to two files whose path ends in these whole segments, enough to tell one from many."""
        return [self._spelling[path] for path in _ending_in(self._by_name, tail)]

    def under(self, folder: str) -> list[str]:
        return [self._spelling[path] for path in _starting_with(self._sorted_paths, f"{folder}/")]

    def is_folder(self, path: str) -> bool:
        return path in self._folders

    def folder(self, tail: str) -> str | None:
        """Return the folder with this path, or else the only one that ends in it."""
        if tail in self._folders:
            return tail
        found = _ending_in(self._folders_by_name, tail)
        return found[0] if len(found) == 1 else None

    def matching(self, glob: str) -> list[str]:
        """Return the files that a glob names. One with no known folder and no start of a name (`*.py`) names none."""
        literal = _WILDCARD.split(glob, maxsplit=1)[0]
        typed_folder = literal.rpartition("/")[0]
        if typed_folder and (folder := self.folder(typed_folder)):
            start = folder + literal[len(typed_folder) :]
            trials = _starting_with(self._sorted_paths, start)
            glob = folder + glob[len(typed_folder) :]
        elif "/" not in glob and len(literal) >= 3 and "." in glob[len(literal) :]:
            trials = [path for name in _starting_with(self._sorted_names, literal) for path in self._by_name[name]]
            glob = "**/" + glob
        else:
            return []
        if not trials or len(trials) >= _MOST_GLOB_TRIALS:
            return []
        head, deep, tail = glob.partition("**/")
        if not deep and glob.endswith("/**"):
            head, deep, tail = glob[:-2], "**/", "*"
        first, last = _segments(head.rstrip("/")), _segments(tail.replace("**/", ""))
        found: list[str] = []
        for path in trials:
            parts = path.split("/")
            fits = len(parts) >= len(first) + len(last) if deep else len(parts) == len(first)
            if fits and _all_match(last[::-1], parts[::-1]) and _all_match(first, parts):
                found.append(self._spelling[path])
                if len(found) > MOST_GLOB_MATCHES:
                    return []
        return found


def _group_by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(path.rpartition("/")[2], []).append(path)
    for group in groups.values():
        if len(group) > 1:
            group.sort(key=_backwards)
    return groups


def _backwards(path: str) -> str:
    return path[::-1] + "/"


def _ending_in(groups: dict[str, list[str]], tail: str) -> list[str]:
    # Thousands of files may share a name, so each group is sorted by its endings.
    group = groups.get(tail.rpartition("/")[2])
    if not group:
        return []
    ending = _backwards(tail)
    first = bisect_left(group, ending, key=_backwards)
    return [path for path in group[first : first + 2] if _backwards(path).startswith(ending)]


def _starting_with(ordered: list[str], start: str) -> list[str]:
    low = bisect_left(ordered, start)
    return ordered[low : min(bisect_left(ordered, start + "\U0010ffff", low), low + _MOST_GLOB_TRIALS)]


def _segments(glob: str) -> list[re.Pattern[str]]:
    # fnmatch's patterns never backtrack. Brackets stay literal, since web frameworks put them in file names.
    return [re.compile(translate(part.replace("[", "[[]"))) for part in glob.split("/") if part]


def _all_match(patterns: list[re.Pattern[str]], parts: list[str]) -> bool:
    return all(pattern.match(part) for pattern, part in zip(patterns, parts, strict=False))
