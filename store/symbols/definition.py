"""A definition is a named part of a file: a function, a class, a type, a constant or a heading."""

import hashlib
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

_LARGE_CLASS = 300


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


def members(outer: Definition, definitions: Sequence[Definition]) -> list[Definition]:
    """Return those of the definitions that lie inside `outer`, in their order."""
    inside = (each for each in definitions if outer.first_line < each.first_line <= outer.last_line)
    return sorted(inside, key=lambda each: each.first_line)


def watched_lines(definition: Definition, others: Sequence[Definition]) -> tuple[int, int]:
    """Return the lines in which an edit is a change to this definition.

    A class of hundreds of lines changes all the time, so only its head counts.
    """
    first, last = definition.first_line, definition.last_line
    inside = members(definition, others) if last - first > _LARGE_CLASS else []
    return first, max(first, inside[0].first_line - 1) if inside else last


def removed(before: Sequence[Definition], after: Sequence[Definition]) -> list[Definition]:
    """Return the definitions of `before` whose qualified names `after` no longer has."""
    kept = {each.qualified for each in after}
    return _without_overloads(each for each in before if each.qualified not in kept)


def resigned(before: Sequence[Definition], after: Sequence[Definition]) -> list[Definition]:
    """Return the definitions of `before` that `after` still has, but only with other signatures."""
    names = {each.qualified for each in after}
    signatures = {(each.qualified, each.signature) for each in after}
    changed = (each for each in before if (each.qualified, each.signature) not in signatures)
    return _without_overloads(each for each in changed if each.qualified in names)


def _without_overloads(definitions: Iterable[Definition]) -> list[Definition]:
    """Keep the first definition of each qualified name, so that a change to a name is told once."""
    first: dict[str, Definition] = {}
    return [each for each in definitions if first.setdefault(each.qualified, each) is each]
