"""This check says whether a plan reviews the evidence rows that sent its task back to planning."""

import re
import unicodedata
from collections.abc import Iterable

from ...store.fences import Fenced, FenceTracker

REVIEW_HEADING = "## Evidence review"
_ABOUT_EVIDENCE = r"\b(?:evidence|premise|review|stale)"
_LABEL = re.compile(r"\*\*[\w :]{1,60}\*\*:?|[\w ]{1,60}:")  # A bold line or a label that stands for a heading.
_SAYS_REVIEWED = re.compile(r"[-*\d.\s]{0,10}(?:reviewed|re-?verified|evidence)\b", re.I)
_ENDS_AT_ANY_HEADING = 99


def unreviewed(plan_body: str, rows: Iterable[str]) -> list[str]:
    """Return the rows that no line under a review heading names and comments on."""
    sections = _review_lines(unicodedata.normalize("NFC", plan_body))
    return [row for row in rows if not _reviewed(unicodedata.normalize("NFC", row), sections)]


def _review_lines(body: str) -> list[str]:
    found: list[str] = []
    depth, fences = 0, FenceTracker()
    for text in body.split("\n"):
        fenced = fences.read(text) is not Fenced.OUTSIDE
        marks = len(text) - len(text.lstrip("#")) if re.match(r"#+\s", text) and not fenced else 0
        if marks and not 0 < depth < marks:
            depth = marks if re.search(_ABOUT_EVIDENCE, text, re.I) else 0
        elif not depth and _LABEL.fullmatch(text.strip()) and re.search(_ABOUT_EVIDENCE, text, re.I):
            depth = _ENDS_AT_ANY_HEADING
        elif (depth and text.strip()) or _SAYS_REVIEWED.match(text):
            found.append(text)
    return found


def _reviewed(row: str, lines: list[str]) -> bool:
    named = re.compile(rf"(?<![\w./-])(?:\./)?{re.escape(row)}(?![\w/-]|\.\w)" if row else r"\(empty\)|\"\"")
    for text, following in zip(lines, [*lines[1:], ""], strict=False):
        if named.search(text):
            # The comment may run on below a subheading, or on an indented line.
            more = following if text.startswith("#") or following[:1].isspace() else ""
            if re.search(r"[^\W\d_]{2}", named.sub("", text) + ("" if more.startswith("#") else more)):
                return True
    return False
