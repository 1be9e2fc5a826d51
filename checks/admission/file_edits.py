"""Says what a task's change to one file does: which definitions it alters or removes, and which words it brings in."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...store.symbols.definition import Definition, SymbolKind, removed
from ...store.symbols.grammars import MARKDOWN, language_of

_WORD = re.compile(rb"[A-Za-z_$][\w$]*+")
_COMMENT_LINE = re.compile(rb"^[ \t]*+(?://|/\*|\* |#(?![a-z]++ |\[))[^\n]*+", re.M)


@dataclass(frozen=True, slots=True)
class FileEdit:
    path: str
    before: tuple[Definition, ...]
    after: tuple[Definition, ...]
    words: frozenset[str]  # Those that the code holds now.
    gained: frozenset[str]  # Those that it holds more often than before.
    called: frozenset[str]  # Those of the gained words that stand before an opening bracket.

    @property
    def removed(self) -> list[Definition]:
        return [each for each in removed(self.before, self.after) if each.kind is not SymbolKind.HEADING]

    @property
    def added(self) -> list[Definition]:
        return removed(self.after, self.before)

    @property
    def changed(self) -> frozenset[str]:
        """The qualified names of the innermost definitions that were altered or removed."""
        kept = {(each.qualified, each.signature, each.body) for each in self.after}
        names = {each.qualified for each in self.before if (each.qualified, each.signature, each.body) not in kept}
        return frozenset(names - {name.rpartition(".")[0] for name in (*names, *(d.qualified for d in self.added))})


def file_edit(path: str, old: bytes, new: bytes, before: Sequence[Definition], after: Sequence[Definition]) -> FileEdit:
    """Describe a change from the two contents of a file and their definitions. An absent file is empty."""
    is_source = language_of(path, new) not in (None, MARKDOWN)
    old, new = (_COMMENT_LINE.sub(b"", data) if is_source else b"" for data in (old, new))
    words = Counter(_WORD.findall(new))
    gained = words - Counter(_WORD.findall(old))
    called = gained.keys() & set(re.findall(rb"([\w$]++)\(", new))
    return FileEdit(
        path, tuple(before), tuple(after), *(frozenset(map(bytes.decode, w)) for w in (words, gained, called))
    )
