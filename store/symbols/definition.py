"""A definition is a named part of a file: a function, a class, a type, a constant or a heading."""

import hashlib
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple


class SymbolKind(StrEnum):
    FUNCTION = "function"
    CLASS = "class"
    TYPE = "type"
    CONSTANT = "constant"  # Any variable or field that is defined outside a function.
    HEADING = "heading"


class Definition(NamedTuple):
    """Two versions of a definition have equal digests when they differ only in formatting, comments or name."""

    kind: SymbolKind
    name: str
    qualified: str  # The name after those of the definitions around it, joined by dots: `Cart.total`.
    first_line: int  # Lines count from 1, and both ends are included.
    last_line: int
    signature: str  # A digest of everything before the body.
    body: str  # A digest of the body, or of a constant's value.
    size: int  # The body's length in bytes, without formatting and comments.


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def enclosing(definitions: Sequence[Definition], ranges: Iterable[tuple[int, int]]) -> list[Definition]:
    """Return the innermost definitions that these ranges of lines fall in, in the order of the file."""
    found: set[Definition] = set()
    for first, last in ranges:
        met = [each for each in definitions if each.first_line <= last and first <= each.last_line]
        found.update(outer for outer in met if not any(_holds(outer, inner) for inner in met))
    return sorted(found, key=lambda each: each.first_line)


def _holds(outer: Definition, inner: Definition) -> bool:
    return inner.qualified.startswith(f"{outer.qualified}.") and outer.first_line <= inner.first_line <= outer.last_line


def removed(before: Sequence[Definition], after: Sequence[Definition]) -> list[Definition]:
    """Return the definitions of `before` whose qualified names `after` no longer has."""
    kept = {each.qualified for each in after}
    return [each for each in before if each.qualified not in kept]


def resigned(before: Sequence[Definition], after: Sequence[Definition]) -> list[Definition]:
    """Return the definitions of `before` that `after` still has, but only with other signatures."""
    names = {each.qualified for each in after}
    signatures = {(each.qualified, each.signature) for each in after}
    return [each for each in before if each.qualified in names and (each.qualified, each.signature) not in signatures]
