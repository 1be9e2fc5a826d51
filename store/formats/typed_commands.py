"""A command in a settings file is a line for the shell, and YAML has other meanings for much that a shell allows.

This module quotes each command before YAML reads the file, and keeps every line where it is.
"""

import re

from .nodes import one_line

_ENTRY = re.compile(r"( *)([\"']?(?:\w+_command|agent|verify_build)[\"']?[ \t]*:)(?:[ \t]+(.*))?", re.I)
_ITEM = re.compile(r"( *)(-)(?:[ \t]+(.*))?")
_QUOTED = r"\"(?:[^\"\\]|\\.)*+\"|'(?:[^']|'')*+'"
# What the writer meant as YAML: nothing, a block, an anchor, a standard tag, or quotes around the whole command.
_FOR_YAML = re.compile(rf"|~|null|Null|NULL|[|>][-+0-9]*|[&*][\w-]+(?:\s.*)?|!!\w+\s.*|{_QUOTED}|\{{.*[^;\s]\s*\}}")
_OPEN_QUOTE = re.compile(rf"(?!{_QUOTED})[\"']")
_SHELL_TEST = re.compile(r"\[\[?\s+(?:-\w|!|\S+\s+(?:[=!]?=|-(?:eq|ne|[lg][te]))\s)|\[.*\]\s*[&|;]")
_BEFORE_COMMENT = re.compile(r"(?:\\.|\"(?:[^\"\\]|\\.)*+\"|'[^']*+'|(?<=\S)#|[^#])*+")


def quote_commands(text: str) -> str:
    """Return the YAML `text` with the commands at its top level, and in lists there, quoted as they were typed."""
    lines = re.split(r"\r\n|\r|\n", text)
    top = next((_indent(line) for line in lines if _content(line) not in ("", "---")), 0)
    listing = False
    for number, line in enumerate(lines):
        entry = (listing and _ITEM.fullmatch(line)) or (_indent(line) == top and _ENTRY.fullmatch(line))
        if not entry:
            listing = listing and (_indent(line) > top or not _content(line))
            continue
        if entry[2] != "-":
            listing = not _content(entry[3] or "")
        below = _lines_below(lines, number, len(entry[1]))
        parts = [part for part in map(_content, [entry[3] or "", *lines[number + 1 : below]]) if part]
        if parts and _is_for_the_shell(parts, on_its_line=bool(_content(entry[3] or ""))):
            command = " ".join([*(part.removesuffix("\\").rstrip() for part in parts[:-1]), parts[-1]])
            lines[number:below] = [f"{entry[1]}{entry[2]} {one_line(command)}", *[""] * (below - number - 1)]
    return "\n".join(lines)


def _is_for_the_shell(parts: list[str], *, on_its_line: bool) -> bool:
    first = parts[0]
    if not on_its_line and re.match(r"-(?:\s|$)|[\w-]+:(?:\s|$)", first):
        return False
    if first.startswith("["):
        return bool(_SHELL_TEST.match(first))
    return not (_FOR_YAML.fullmatch(first) or _OPEN_QUOTE.match(first))


def _lines_below(lines: list[str], number: int, indent: int) -> int:
    """Return the number of the first line after `number` that does not continue its value."""
    later = range(number + 1, len(lines))
    return next((n for n in later if _content(lines[n]) and _indent(lines[n]) <= indent), len(lines))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _content(line: str) -> str:
    """Return a line without its comment. A `#` inside the shell's quotes starts none."""
    match = _BEFORE_COMMENT.match(line)
    return match[0].strip() if match else ""
