"""Definitions are read from source code with tree-sitter."""

import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from .definition import Definition, SymbolKind, digest
from .grammars import GRAMMARS, Grammar

_KINDS = ("function", "class", "type", "constant", "scope")  # Where two patterns match one name, the earlier wins.
_SPACE = b" \t\r\n\f"
_KEPT_SPACE = bytes.maketrans(b" \t", b"\x01\x01")
_BLOCK_END = 2
_BLOCK_ENDS = re.compile(rb"\x02+")
_LAST_COMMA = re.compile(rb",(?=[)\]}>])")
_TYPE_NAME = re.compile(r"[\w:]+")
_BINDS = ("operator", "binary_expression", "unary_expression", "attribute", "member_expression")
_WRAPPERS = ("decorated_definition", "template_declaration")


@dataclass(frozen=True, slots=True)
class _Site:
    """A site is one match of a query that names a definition."""

    kind: str
    node: Node
    name: Node
    body: Node | None
    owner: Node | None


@cache
def _compiled(grammar: Grammar) -> tuple[Language, Query]:
    load: Callable[[], object] = getattr(importlib.import_module(grammar.module), grammar.entry)
    language = Language(load())
    return language, Query(language, grammar.query)


def parse_source(language_name: str, data: bytes) -> list[Definition]:
    """Return what the code defines, in order. Where it has syntax errors, the parts that parse still count."""
    grammar = GRAMMARS[language_name]
    language, query = _compiled(grammar)
    tree = Parser(language).parse(data)
    plain = bytearray(data + b"\n")
    sites: dict[int, _Site] = {}
    formatting: list[tuple[str, Node]] = []
    for _, marks in QueryCursor(query).matches(tree.root_node):
        if "name" in marks:
            site = _site(marks)
            rival = sites.get(site.name.start_byte)
            if rival is None or _rank(site) < _rank(rival):
                sites[site.name.start_byte] = site
        else:
            formatting += ((mark, nodes[0]) for mark, nodes in marks.items())
    # Text comes first, because a docstring is both text and a comment.
    for mark, node in sorted(formatting, key=lambda item: item[0] != "text"):
        _erase_formatting(plain, mark, node)
    in_order = sorted(sites.values(), key=lambda site: (site.node.start_byte, -site.node.end_byte))
    return _definitions(in_order, data, bytes(plain), grammar)


def _rank(site: _Site) -> tuple[int, bool]:
    return _KINDS.index(site.kind), site.body is None


def _site(marks: dict[str, list[Node]]) -> _Site:
    kind = next(kind for kind in _KINDS if kind in marks)
    node, name = marks[kind][0], marks["name"][0]
    while name.type.endswith("declarator") and name.named_child_count:
        if name.type == "function_declarator" and kind == "constant":
            kind = "function"
        name = name.child_by_field_name("declarator") or name.named_children[-1]
    if node.parent and node.parent.type in _WRAPPERS:
        node = node.parent
    body, owner = (marks[mark][0] if mark in marks else None for mark in ("body", "owner"))
    return _Site(kind, node, name, body, owner)


def _erase_formatting(plain: bytearray, mark: str, node: Node) -> None:
    """Overwrite in place, so that every node's offsets still hold."""
    start, end = node.byte_range
    if mark == "text":
        plain[start:end] = plain[start:end].translate(_KEPT_SPACE)
    elif mark == "comment":
        plain[start:end] = b" " * (end - start)
    elif mark == "block":
        if plain[end] in _SPACE:
            plain[end] = _BLOCK_END
    elif not (node.parent and node.parent.type.endswith(_BINDS)) and end > start:
        plain[start] = plain[end - 1] = _SPACE[0]


def _definitions(sites: list[_Site], data: bytes, plain: bytes, grammar: Grammar) -> list[Definition]:
    found: list[Definition] = []
    around: list[tuple[_Site, str]] = []
    for site in sites:
        node = site.node
        while around and (around[-1][0].node.end_byte < node.end_byte or around[-1][0].node == node):
            around.pop()
        if site.kind == "constant" and any(outer.kind in ("function", "constant") for outer, _ in around):
            continue
        names = _names(site, data)
        qualified = ".".join([around[-1][1], *names] if around else names)
        around.append((site, qualified))
        if site.kind == "scope" or not names[-1]:
            continue
        start, end = site.body.byte_range if site.body else (node.end_byte, node.end_byte)
        head = plain[node.start_byte : min(start, site.name.start_byte)] + plain[site.name.end_byte : start]
        signature, body = _squeezed(head, grammar), _squeezed(plain[start:end], grammar)
        last_row, last_column = node.end_point
        lines = node.start_point[0] + 1, last_row + (last_column > 0)
        kind = SymbolKind(site.kind)
        found.append(Definition(kind, names[-1], qualified, *lines, digest(signature), digest(body), len(body)))
    return found


def _names(site: _Site, data: bytes) -> list[str]:
    """Return the definition's own name, after those of the types that it is declared to belong to."""
    name = data[site.name.start_byte : site.name.end_byte].decode(errors="replace")
    owner = data[site.owner.start_byte : site.owner.end_byte].decode(errors="replace") if site.owner else ""
    if site.kind == "scope":
        name, owner = next(iter(_TYPE_NAME.findall(name)), name), ""
    return [*_TYPE_NAME.findall(owner)[:1], *re.sub(r"<.*>", "", name).split("::")]


def _squeezed(code: bytes, grammar: Grammar) -> bytes:
    code = code.replace(b"\\\n", b"").replace(b"\\\r\n", b"").translate(None, _SPACE + grammar.optional)
    return _LAST_COMMA.sub(b"", _BLOCK_ENDS.sub(b"\x02", code)).strip(b"\x02")
