"""A definition is a named part of a file: a function, a class, a type, a constant or a heading."""

import hashlib
from collections.abc import Sequence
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


def removed(before: Sequence[Definition], after: Sequence[Definition]) -> list[Definition]:
    """Return the definitions of `before` whose qualified names `after` no longer has."""
    kept = {each.qualified for each in after}
    return [each for each in before if each.qualified not in kept]


def resigned(before: Sequence[Definition], after: Sequence[Definition]) -> list[Definition]:
    """Return the definitions of `before` that `after` still has, but only with other signatures."""
    names = {each.qualified for each in after}
    signatures = {(each.qualified, each.signature) for each in after}
    return [each for each in before if each.qualified in names and (each.qualified, each.signature) not in signatures]
