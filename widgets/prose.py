"""Markdown as lines with tones.

It is coloured rather than rendered: a renderer drops `<id>`, makes `__init__.py` bold, and cuts table cells short,
and a plan that is being approved must lose nothing.
"""

import re

from ..store.fences import Fenced, FenceTracker
from ..store.styled_text import Line, Span, Tone, line

_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_ITEM = re.compile(r"(\s*)(?:[-*+]|(\d{1,3}[.)]))\s+(.*)")
_INLINE = re.compile(r"(`[^`]+`|(?<![\w/*.])\*\*[^*\s/][^*]*\*\*(?![\w/*]))")
_OWN_LINE = re.compile(r"\s*(?:[|>]|[-=*_]{3,}\s*$)")
_HARD_WRAPPED = 56  # A line at least this long was broken to fit an editor, not to end there.


def prose_lines(markdown: str) -> list[Line]:
    lines: list[Line] = []
    for text, place in _reflowed(markdown) if markdown.strip() else ():
        if place is not Fenced.OUTSIDE:
            lines.append(line((text, Tone.ACCENT if place is Fenced.INSIDE else Tone.MUTED)))
        elif title := _HEADING.match(text):
            lines.append(line((f"{title[1]} ", Tone.MUTED), *_inline(title[2], Tone.STRONG)))
        elif item := _ITEM.match(text):
            lines.append(line((f"{item[2] or '•'} ", Tone.MUTED), *_inline(item[3]), indent=len(item[1])))
        else:
            lines.append(line(*_inline(text.lstrip(" ")), indent=len(text) - len(text.lstrip(" "))))
    return lines


def _reflowed(markdown: str) -> list[tuple[str, Fenced]]:
    """Return the lines with hard-wrapped paragraphs joined, and where each stands. Code is never joined."""
    paragraphs: list[tuple[list[str], Fenced]] = []
    fences, runs_on = FenceTracker(), False
    for text in re.split(r"\r\n|\r|\n", markdown.strip("\r\n").expandtabs(4)):
        place = fences.read(text)
        alone = place is not Fenced.OUTSIDE or not text.strip() or _HEADING.match(text) or _OWN_LINE.match(text)
        if runs_on and not alone and not _ITEM.match(text):
            paragraphs[-1][0].append(text.strip())
        else:
            paragraphs.append(([text.rstrip()], place))
        runs_on = not alone and len(text) >= _HARD_WRAPPED and not text.startswith("    ")
    return [(" ".join(parts), place) for parts, place in paragraphs]


def _inline(text: str, tone: Tone = Tone.PLAIN) -> list[Span]:
    spans: list[Span] = []
    for number, part in enumerate(_INLINE.split(text)):
        if number % 2 == 0:
            spans.append((part, tone))
        else:
            spans += [(part[1:-1], Tone.ACCENT)] if part[0] == "`" else _inline(part[2:-2], Tone.STRONG)
    return spans
