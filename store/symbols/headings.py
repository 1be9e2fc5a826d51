"""In Markdown, each heading defines the section beneath it."""

import re
from collections.abc import Iterator

from ..fences import Fenced, FenceTracker
from .definition import Definition, SymbolKind, digest

_FRONT_MATTER = re.compile(rb"---\r?\n.*?\n---\r?$", re.S | re.M)  # In there, `#` starts a comment.
# The match starts at the line break before its line, which lets the search skip from one line to the next.
_HEADING = re.compile(rb"\n {0,3}(?P<level>#{1,6})[ \t]++(?P<title>.++)")
_HEADING_OR_FENCE = re.compile(_HEADING.pattern + rb"|\n[ \t>*\d.-]*+(?:```|~~~).*+")
_COMMENT = re.compile(rb"<!--.*?-->", re.S)


def parse_markdown(data: bytes) -> list[Definition]:
    """Return a definition for each `#` heading. Its section ends at the next heading of its level or above."""
    text = b"\n" + data.removesuffix(b"\n")
    headings = list(_headings(text))
    ends = [len(text)] * len(headings)
    above: list[int] = []
    names: list[tuple[str, str]] = []
    for number, heading in enumerate(headings):
        while above and len(headings[above[-1]]["level"]) >= len(heading["level"]):
            ends[above.pop()] = heading.start()
        name = _title(heading)
        names.append((name, f"{names[above[-1]][1]}.{name}" if above else name))
        above.append(number)
    found: list[Definition] = []
    line, counted = 1, 0
    for heading, end, (name, qualified) in zip(headings, ends, names, strict=True):
        line += text.count(b"\n", counted, heading.start())
        counted = heading.start()
        body = _COMMENT.sub(b"", text[heading.end() : end]).translate(None, b" \t\r\n")
        last = line + text.count(b"\n", heading.end(), end)
        found.append(Definition(SymbolKind.HEADING, name, qualified, line, last, "", digest(body), len(body)))
    return found


def possible_titles(data: bytes) -> list[str]:
    """Return, quickly, the title of every heading, and of any line in a code block that looks like one."""
    return [_title(heading) for heading in _HEADING.finditer(b"\n" + data)]


def _title(heading: re.Match[bytes]) -> str:
    return heading["title"].decode(errors="replace").strip().rstrip("#").strip()


def _headings(text: bytes) -> Iterator[re.Match[bytes]]:
    fences, front_matter = FenceTracker(), _FRONT_MATTER.match(text, 1)
    for match in _HEADING_OR_FENCE.finditer(text, front_matter.end() if front_matter else 0):
        if fences.read(match[0].decode(errors="replace")) is Fenced.OUTSIDE and match["level"]:
            yield match
