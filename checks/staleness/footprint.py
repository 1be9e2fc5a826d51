"""A result stays true until a commit treads on its footprint: the words, code and files that it was worked out from.

So after a small commit, only the few tasks that it concerns are examined again.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from ...store.file_kinds import is_document
from ...store.hunks import Hunk
from ...store.layout import is_code
from ...store.symbols.definition import Definition, SymbolKind, watched_lines
from ...store.vcs.history import diffs
from ...store.vcs.history.index import History
from ...store.vcs.history.objects import changed_blobs, contents
from ...store.words import squeezed, words_in
from ..code import Code
from ..prose.mentions import heading_spellings
from ..prose.scan import is_spelled_like_code

_MOST_FILES = 300  # After more change than this, few results would stand.
_CONTEXT = 3  # A quote may run over several lines, and an edit to any of them concerns it.
_ANYWHERE = ""


class Footprint(NamedTuple):
    """It holds plain values only, so that it can be cached as it is."""

    words: list[str]  # These matter in any file.
    plain_words: list[str]  # These are common, and matter only in `files`.
    code: dict[str, list[bytes]]  # Squeezed quotes and cited lines, by file. The empty path stands for any file.
    files: dict[str, int]  # Each file that was looked at, with the size at which it counts as gutted.
    unchanged: list[str]  # The files, and the folders with a last slash, that no commit has touched yet.


class _Edit(NamedTuple):
    words: set[str]  # The telling ones in the changed lines, and the names of the definitions around them.
    code: bytes  # The changed lines of code, squeezed. A comment mark may have come or gone in front of a quote.
    passages: tuple[bytes, bytes]  # The changed lines with their context, before and after, squeezed.
    headings: set[str]
    sizes: tuple[int, int]


class NewCommits:
    """What the commits after `old` did to the code. `old` must be in `history`."""

    def __init__(self, code: Code, history: History, old: str) -> None:
        self._code, self._head = code, history.head
        span = history.since(history.numbers[old])
        numbers = (*span.aside, *range(span.baseline + 1, len(history.ids)))
        self._blobs = {
            p: ids for p, ids in changed_blobs(code.project.git, old, history.head or "").items() if is_code(p)
        }
        self._paths = {*self._blobs, *(path for number in numbers for path in history.changes[number] if is_code(path))}

    def concern(self, footprint: Footprint, read_text: Callable[[], str]) -> bool:
        """Say whether the result may differ now. `read_text` gives all that the task says."""
        if len(self._paths) > _MOST_FILES:
            return True
        folders = tuple(path for path in footprint.unchanged if path.endswith("/"))
        if any(path in footprint.unchanged or path.startswith(folders) for path in self._paths):
            return True
        if self._comings_and_goings and (
            self._comings_and_goings & footprint.files.keys() or self._names.search(read_text())
        ):
            return True
        return any(_concerns(path, edit, footprint, read_text) for path, edit in self._edits.items())

    @cached_property
    def _comings_and_goings(self) -> set[str]:
        return {path for path in self._paths if not all(self._blobs.get(path, [None]))}

    @cached_property
    def _names(self) -> re.Pattern[str]:
        """A pattern for the ways in which a text could name a file that came or went, or a folder that went with it."""
        paths, names = set(map(PurePosixPath, self._comings_and_goings)), set[str]()
        for path in paths:
            names |= {re.escape(path.name), ("" if path.stem.isupper() else "[./:]") + re.escape(path.stem)}
        # A folder that holds a file which stayed has neither come nor gone.
        stayed = self._code.files(self._head).files - self._comings_and_goings
        folders = {folder for path in paths for folder in path.parents[:-1]}
        names |= {re.escape(f.name) for f in folders if not any(path.startswith(f"{f}/") for path in stayed)}
        return re.compile(rf"(?:{'|'.join(names)})(?!\w)")

    @cached_property
    def _edits(self) -> dict[str, _Edit]:
        project, ids = self._code.project, list({id for pair in self._blobs.values() for id in pair if id})
        texts = dict(zip(ids, contents(project.git, ids), strict=True))
        pairs = {path: (old, new) for path, (old, new) in self._blobs.items() if old and new}
        hunks = diffs.hunks(project, set(pairs.values()))
        defined = self._code.symbols.of_blobs(((id, path) for path, pair in pairs.items() for id in pair), texts)
        edits: dict[str, _Edit] = {}
        for path, pair in self._blobs.items():
            sides = [texts[id] if id else b"" for id in pair]
            whole = [(1, sides[0].count(b"\n") + 1, 1, sides[1].count(b"\n") + 1)]
            definitions = [defined.get((id or "", path), ()) for id in pair]
            edits[path] = _edit(path, sides, hunks[pairs[path]] if path in pairs else whole, definitions)
        return edits


def _edit(path: str, texts: Sequence[bytes], hunks: list[Hunk], definitions: Sequence[Sequence[Definition]]) -> _Edit:
    changed, passages, around = [b"", b""], [b"", b""], list[Definition]()
    for side, text in enumerate(texts):
        rows = [] if b"\0" in text else text.split(b"\n")
        places = [hunk[2 * side : 2 * side + 2] for hunk in hunks]
        changed[side] = b"\n".join(row for start, length in places for row in rows[start - 1 : start - 1 + length])
        passages[side] = b"".join(
            row for start, length in places for row in rows[max(start - 1 - _CONTEXT, 0) : start + length + _CONTEXT]
        )
        for start, length in places:
            around += _around(definitions[side], start, start + max(length, 1) - 1)
    old, new = map(words_in, changed)
    sizes, (before, after) = (len(texts[0]), len(texts[1])), map(squeezed, passages)
    if is_document(path):
        headings = {spelling for each in around for spelling in heading_spellings(each.name)}
        return _Edit(old ^ new, b"", (before, after), headings, sizes)
    # Most lines hold a word such as `self` or `path`. It is news only where the file had none, or has none left.
    flipped = (old - words_in(texts[1])) | (new - words_in(texts[0])) if old | new else set[str]()
    words = {word for word in old | new if "-" in word or is_spelled_like_code(word)} | flipped
    return _Edit(words | {each.name for each in around}, squeezed(b"".join(changed)), (before, after), set(), sizes)


def _around(definitions: Sequence[Definition], first: int, last: int) -> Iterator[Definition]:
    for each in (each for each in definitions if each.first_line <= last and first <= each.last_line):
        if each.kind is SymbolKind.HEADING or first <= watched_lines(each, definitions)[1]:
            yield each


def _concerns(path: str, edit: _Edit, footprint: Footprint, read_text: Callable[[], str]) -> bool:
    quoted = (*footprint.code.get(path, ()), *footprint.code.get(_ANYWHERE, ()))
    before, after = edit.passages
    if any(code in edit.code or (code in before) != (code in after) for code in quoted):
        return True
    if not edit.words.isdisjoint(footprint.words):
        return True
    return path in footprint.files and (
        not edit.words.isdisjoint(footprint.plain_words)
        or min(edit.sizes) <= footprint.files[path] < max(edit.sizes)
        or bool(edit.headings and any(map(read_text().__contains__, edit.headings)))
    )
