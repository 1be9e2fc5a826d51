"""Whether a plan reviews the evidence rows that sent its task back to planning."""

import re
import unicodedata
from collections.abc import Iterable

REVIEW_HEADING = "## Evidence review"


def unreviewed(plan_body: str, rows: Iterable[str]) -> list[str]:
    """The rows that no line under a review heading names and comments on."""
    sections = _review_lines(unicodedata.normalize("NFC", plan_body))
    return [row for row in rows if not _reviewed(unicodedata.normalize("NFC", row), sections)]


def _review_lines(body: str) -> list[str]:
    found: list[str] = []
    depth, fenced = 0, False
    for text in body.split("\n"):
        fenced ^= text.lstrip().startswith(("```", "~~~"))
        marks = len(text) - len(text.lstrip("#")) if re.match(r"#+\s", text) and not fenced else 0
        if marks and not 0 < depth < marks:
            depth = marks if re.search(r"\b(?:evidence|premise|review|stale)", text, re.I) else 0
        elif depth and text.strip():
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
