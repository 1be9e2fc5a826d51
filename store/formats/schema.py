"""How a setting is declared, and how a file is read against such declarations.

A setting is one field of a dataclass, annotated with a `Setting`. The field gives the default. The `Setting` gives the
errors, the line in `doctor`'s report and the row in docs/settings.md.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ..errors import FormatError
from ..files import read_text
from ..spelling import did_you_mean, meant
from . import nodes
from .frontmatter import MAX_FRONT_MATTER, refuse_damage
from .nodes import Node, NodeKind, one_line
from .typed_commands import quote_commands

_FLAGS = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}


@dataclass(frozen=True, slots=True)
class Kind:
    """What a value may be. `read` raises ValueError for any other, and returns None for one that sets nothing."""

    allows: str
    read: Callable[[Node], Any]
    words: tuple[str, ...] = ()  # A wrong value may be a slip for one of these.
    show: Callable[[Any], str] = str


@dataclass(frozen=True, slots=True)
class Setting:
    kind: Kind
    meaning: str
    key: str = ""  # As it is written, with a dot before a nested key. It is the field's name unless it is given.
    unset: str = ""  # What holds when it is not set, in words, where the default does not say.
    harmless: bool = False  # Going on with the default can skip no test and no question.


@dataclass(frozen=True, slots=True)
class Mistake:
    error: FormatError
    harmless: bool = False


@dataclass(slots=True)
class Reading:
    """What one file says. `values` and `lines` are by the name of the field."""

    values: dict[str, Any] = field(default_factory=dict[str, Any])
    lines: dict[str, int] = field(default_factory=dict[str, int])
    mistakes: list[Mistake] = field(default_factory=list[Mistake])
    unknown: list[FormatError] = field(default_factory=list[FormatError])  # Keys that are like none that is known.


def scalar(node: Node) -> str:
    if node.kind is not NodeKind.SCALAR:
        raise ValueError
    return node.value


def _command(node: Node) -> str | None:
    if node.kind is NodeKind.LIST:
        commands = [command for command in map(scalar, node.children) if command]
        if any("\n" in command.strip() for command in commands):
            return "\n".join(f"(\n{command}\n)" for command in commands)  # After `&&`, only a last line would count.
        return " && ".join(f"({command})" for command in commands) or None
    return scalar(node) or None


def _flag(node: Node) -> bool | None:
    if (word := scalar(node).lower()) and word not in _FLAGS:
        raise ValueError
    return _FLAGS.get(word)


TEXT = Kind("text", lambda node: scalar(node) or None)
SPACED_TEXT = Kind("text, in quotes", lambda node: node.text if scalar(node) else None, show=one_line)
COMMAND = Kind("a command, or a list of commands", _command)
FLAG = Kind("true or false", _flag, ("true", "false"), lambda value: str(value).lower())


def choice(kind: type[StrEnum]) -> Kind:
    def read(node: Node) -> StrEnum:
        word = scalar(node).lower()
        return kind("off" if word == "false" and node.plain else word)  # YAML 1.1 tools rewrite `off` as `false`.

    return Kind(f"one of {', '.join(kind)}", read, tuple(kind))


def number(unit: str, *, scale: float = 1) -> Kind:
    """Return the kind of a number that is not negative. The field holds it times `scale`."""

    def read(node: Node) -> float | None:
        if (text := scalar(node)) and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text):
            raise ValueError
        return float(text) * scale if text else None

    return Kind(f"a number of {unit}", read, show=lambda value: f"{value / scale:g}")


def whole_number(unit: str) -> Kind:
    def read(node: Node) -> int | None:
        if (value := number(unit).read(node)) is not None and not value.is_integer():
            raise ValueError
        return None if value is None else int(value)

    return Kind(f"a whole number of {unit}", read)


@cache
def declared(section: Any) -> Mapping[str, Setting]:
    """Return the settings of a dataclass, by the names of their fields."""
    notes = ((each.name, getattr(each.type, "__metadata__", ())) for each in fields(section))
    return {name: replace(note[0], key=note[0].key or name) for name, note in notes if note}


def changed_from_defaults(values: Any) -> list[str]:
    """Return `key: value` for each setting in this dataclass that differs from its default."""
    settings = declared(values.__class__)
    changed = (each.name for each in fields(values) if getattr(values, each.name) != each.default)
    return [f"{settings[n].key}: {settings[n].kind.show(getattr(values, n))}" for n in changed if n in settings]


@lru_cache(maxsize=16)  # Each snapshot reads the settings again, and they rarely change.
def parse_settings(text: str) -> Node:
    if len(text) > 4 * MAX_FRONT_MATTER:
        raise FormatError("the file is over the limit of 256 KB")
    refuse_damage(text)
    return nodes.parse(quote_commands(text))


def read_yaml(path: Path) -> Node:
    return parse_settings(read_text(path, follow=True))


def read_section(
    section: type, root: Node, *, foreign: Collection[str] = (), elsewhere: Mapping[str, type] = {}
) -> Reading:
    """Read a file against the settings of `section`.

    `foreign` holds other tools' keys, which pass in silence. `elsewhere` names the files of other sections.
    """
    reading, settings = Reading(), declared(section)
    for name, setting in settings.items():
        node = root.get(*setting.key.split("."))
        try:
            value = None if node.null else setting.kind.read(node)
        except ValueError:
            hint = did_you_mean(node.text, setting.kind.words)
            cause = f"{setting.key} is {one_line(node)[:80]}, but must be {setting.kind.allows}{hint}"
            reading.mistakes.append(Mistake(FormatError(cause, node.line), setting.harmless))
        except FormatError as error:
            reading.mistakes.append(Mistake(error, setting.harmless))
        else:
            if value is not None:
                reading.values[name], reading.lines[name] = value, node.line
    ours = {setting.key: setting for setting in settings.values()}
    homes = {setting.key: (home, setting) for home, other in elsewhere.items() for setting in declared(other).values()}
    for key, value in root.pairs():
        name = key.text.lower()
        inner = {path.partition(".")[2]: setting for path, setting in ours.items() if path.startswith(f"{name}.")}
        if name not in ours:
            reading.mistakes += _too_deep(key, value, ours)
        if inner:
            reading.mistakes += _inner_mistakes(key, value, inner, foreign)
        elif name not in ours and name not in foreign:
            if mistake := _stray_key(key, ours, homes):
                reading.mistakes.append(mistake)
            else:
                reading.unknown.append(FormatError(f"{key.text} is not a setting, and has no effect", key.line))
    return reading


def _stray_key(key: Node, ours: Mapping[str, Setting], homes: Mapping[str, tuple[str, Setting]]) -> Mistake | None:
    spellings = {part: path for path in [*homes, *ours] for part in path.split(".")} | {path: path for path in ours}
    if (found := meant(key.text, spellings)) is None:
        return None
    path = spellings[found]
    if path in ours:
        cause = f"{key.text} is not a setting; did you mean {written(path)}?"
        return Mistake(FormatError(cause, key.line), ours[path].harmless)
    home, setting = homes[path]
    cause = f"{key.text} has no effect in this file; did you mean to set {written(path)} in {home}?"
    return Mistake(FormatError(cause, key.line), setting.harmless)


def _inner_mistakes(
    key: Node, value: Node, inner: Mapping[str, Setting], foreign: Collection[str]
) -> Iterator[Mistake]:
    if not value.null and value.kind is not NodeKind.MAPPING:
        first = next(iter(inner.values()))
        cause = f"{key.text} must hold `key: value` lines, such as {written(first.key)}"
        yield Mistake(FormatError(cause, value.line), first.harmless)
    for child, _ in value.pairs():
        known = child.text.lower() in inner or f"{key.text}.{child.text}".lower() in foreign
        if not known and (found := meant(child.text, inner)):
            cause = f"{child.text} is not a setting of {key.text}; did you mean {found}?"
            yield Mistake(FormatError(cause, child.line), inner[found].harmless)


def _too_deep(key: Node, value: Node, ours: Mapping[str, Setting]) -> Iterator[Mistake]:
    """Find our keys that an indent has put under another. A key of one word, such as `email`, could be anybody's."""
    for child, below in value.pairs():
        if "_" in child.text and (setting := ours.get(child.text.lower())):
            cause = f"{child.text} has no effect under {key.text}; did you mean to start it at the left margin?"
            yield Mistake(FormatError(cause, child.line), setting.harmless)
        yield from _too_deep(child, below, ours)


def written(key: str) -> str:
    """Return a key as it stands in a file, a nested one on one line."""
    outer, _, inner = key.partition(".")
    return f"{outer}: {{{inner}: NAME}}" if inner else key
