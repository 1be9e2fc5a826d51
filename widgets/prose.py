"""Markdown as lines with tones.

It is coloured rather than rendered: a renderer drops `<id>`, makes `__init__.py` bold, and cuts table cells short,
and a plan that is being approved must lose nothing.
"""

import re

from ..store.styled_text import Line, Span, Tone, line

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_ITEM = re.compile(r"(\s*)(?:[-*+]|(\d{1,3}[.)]))\s+(.*)")
_INLINE = re.compile(r"(`[^`]+`|(?<![\w/*.])\*\*[^*\s/][^*]*\*\*(?![\w/*]))")
_OWN_LINE = re.compile(r"\s*(?:[|>]|[-=*_]{3,}\s*$)")
_HARD_WRAPPED = 56  # A line at least this long was broken to fit an editor, not to end there.


def prose_lines(markdown: str) -> list[Line]:
    lines: list[Line] = []
    fence = ""
    for text in _reflowed(markdown) if markdown.strip() else ():
        mark = _FENCE.match(text)
        if fence or mark:
            closes = bool(fence and mark and mark[1].startswith(fence))
            lines.append(line((text, Tone.MUTED if closes or not fence else Tone.ACCENT)))
            fence = "" if closes else fence or (mark[1] if mark else "")
        elif title := _HEADING.match(text):
            lines.append(line((f"{title[1]} ", Tone.MUTED), (title[2], Tone.STRONG)))
        elif item := _ITEM.match(text):
            lines.append(line((f"{item[2] or '•'} ", Tone.MUTED), *_inline(item[3]), indent=len(item[1])))
        else:
            lines.append(line(*_inline(text.lstrip(" ")), indent=len(text) - len(text.lstrip(" "))))
    return lines


def _reflowed(markdown: str) -> list[str]:
    paragraphs: list[list[str]] = []
    fenced = runs_on = False
    for text in re.split(r"\r\n|\r|\n", markdown.strip("\r\n").expandtabs(4)):
        mark = _FENCE.match(text)
        fenced ^= bool(mark)
        alone = fenced or mark or not text.strip() or _HEADING.match(text) or _OWN_LINE.match(text)
        if runs_on and not alone and not _ITEM.match(text):
            paragraphs[-1].append(text.strip())
        else:
            paragraphs.append([text.rstrip()])
        runs_on = not alone and len(text) >= _HARD_WRAPPED and not text.startswith("    ")
    return [" ".join(parts) for parts in paragraphs]


def _inline(text: str) -> list[Span]:
    spans: list[Span] = []
    for number, part in enumerate(_INLINE.split(text)):
        if number % 2 == 0:
            spans.append((part, Tone.PLAIN))
        else:
            spans.append((part[1:-1], Tone.ACCENT) if part[0] == "`" else (part[2:-2], Tone.STRONG))
    return spans
