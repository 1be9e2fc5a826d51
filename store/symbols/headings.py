"""In Markdown, each heading defines the section beneath it."""

import re

from .definition import Definition, SymbolKind, digest

_MARKS = re.compile(
    rb"\A---\r?\n(?s:.*?)\n---\r?$"  # Front matter, where `#` starts a comment.
    rb"|^[ \t]*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n(?s:.*?)(?:^[ \t]*+(?P=fence)[`~]*+[ \t\r]*$|\Z)"
    rb"|^ {0,3}(?P<level>#{1,6})[ \t]++(?P<title>[^\n]++)",
    re.M,
)
_COMMENT = re.compile(rb"<!--.*?-->", re.S)


def parse_markdown(data: bytes) -> list[Definition]:
    """Return a definition for each `#` heading. Its section ends at the next heading of its level or above."""
    headings = [mark for mark in _MARKS.finditer(data) if mark["level"]]
    ends = [len(data)] * len(headings)
    above: list[int] = []
    names: list[tuple[str, str]] = []
    for number, heading in enumerate(headings):
        while above and len(headings[above[-1]]["level"]) >= len(heading["level"]):
            ends[above.pop()] = heading.start()
        name = heading["title"].decode(errors="replace").strip().rstrip("#").strip()
        names.append((name, f"{names[above[-1]][1]}.{name}" if above else name))
        above.append(number)
    found: list[Definition] = []
    line, counted = 1, 0
    for heading, end, (name, qualified) in zip(headings, ends, names, strict=True):
        line += data.count(b"\n", counted, heading.start())
        counted = heading.start()
        body = _COMMENT.sub(b"", data[heading.end() : end]).translate(None, b" \t\r\n")
        last = line + data.count(b"\n", counted, end - 1)
        found.append(Definition(SymbolKind.HEADING, name, qualified, line, last, "", digest(body), len(body)))
    return found
