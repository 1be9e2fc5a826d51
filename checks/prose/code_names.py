"""Finds the functions, classes and headings that a plan names, and how plainly it means to change each."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import exp

from ...store.text import fold
from .clauses import MENTIONS, Role
from .cues import read_cues
from .layout import Form, ProseLine, lay_out
from .namings import masked, surroundings
from .paths import excerpt
from .resolve import Match, PathStatus

_MOST_READ_FOR_A_NAME = 6
_MOST_READ = 600
_NAME = re.compile(
    r"(?<![\w/.-])(?:[A-Za-z_]\w*+(?:\.|::|#))*?((?:\w++(?:\.|::|#))?[A-Za-z_]\w{2,}+)(?![/-]|\.\w|::\w)(\(\))?"
)
_SPELLED_LIKE_CODE = re.compile(r"_|[a-z][A-Z]")
_DEFINES = re.compile(r"\b(?:def|class|function|func|fn) $")
_SECTION = re.compile(
    r"(?:[\"“`]#*+ ?([^\"”`\n]{3,60})[\"”`]|\*\*([^*\n]{3,60})\*\*|\b(?<=the )([A-Z][\w-]++(?: [\w-]++){0,3}?))"
    r" (?:section|heading|chapter)\b|[\"“`]#{1,6} ([^\"”`\n]{3,60})[\"”`]"
)
_MAKES_OR_USES = re.compile(
    r"\b(?:add|creat|writ|introduc|defin|declar|new|generat|document|mention|us(?:e|ing)|call|import|wire|expos|regist)"
    r"\w*+(?: (?:an?|the|new|to|of|tests?|for|calls?))*+[ `*]*+$",
    re.I,
)
# The odds that one naming adds to its name. A naming in prose starts from the first, and its cues scale that.
_ODDS_IN_PROSE, _CUE_SCALE = 0.25, 0.7
_ODDS_OF_A_DEFINITION, _ODDS_IN_CODE, _ODDS_OF_A_MENTION = 1.0, 0.05, 0.02


@dataclass(frozen=True, slots=True)
class CodeName:
    """What a plan says of one name. The line is that of the naming that speaks most for a change."""

    intent: float  # From 0 to 1, how likely the plan is to change it or to create it.
    line_number: int = 0
    line: str = ""
    discussed: bool = False  # Its prose speaks of the name, and not just as something to add, use or leave alone.
    ordered: bool = False  # A step says outright to change it.
    names_file: bool = False  # That step, or its heading, also names a file.


@dataclass(frozen=True, slots=True)
class _Use:
    match: Match
    line_number: int
    odds: float
    discussed: bool = False
    ordered: bool = False
    names_file: bool = False


def is_spelled_like_code(name: str) -> bool:
    return bool(_SPELLED_LIKE_CODE.search(name))


def read_code_names(text: str, files: list[Match], weigh: Callable[[Sequence[str]], float]) -> dict[str, CodeName]:
    """Return each name, as `total` or `Cart.total`, and each heading in folded case.

    `files` are the places where the text names a file, and `weigh` turns the cues of a naming into log odds.
    """
    uses: dict[str, list[_Use]] = {}
    for use in _uses(text, files, weigh):
        uses.setdefault(use.match.path, []).append(use)
    names = {fold(next(filter(None, found.groups()))): CodeName(0.7) for found in _SECTION.finditer(text)}
    for name, found in uses.items():
        odds = sum(use.odds for use in found)
        best = max(found, key=lambda use: (use.ordered, use.discussed, not use.names_file, use.odds))
        line = excerpt(text, best.match) if best.discussed else ""
        names[name] = CodeName(odds / (1 + odds), best.line_number, line, best.discussed, best.ordered, best.names_file)
    return names


def _uses(text: str, files: list[Match], weigh: Callable[[Sequence[str]], float]) -> Iterator[_Use]:
    without_files = masked(text, files)
    lines = lay_out(without_files)
    starts = [line.start for line in lines]
    matches = [match for found in _NAME.finditer(without_files) if (match := _as_name(found, lines, starts))]
    if not matches:
        return
    without_names = masked(text, sorted([*files, *matches], key=lambda match: match.start))
    plain_lines = lay_out(without_names)
    blocks_with_files = {line.block for line in lines if "§" in line.text}
    times, read = Counter[str](), 0
    for match in matches:
        number = bisect_right(starts, match.start) - 1
        line, before = lines[number], text[max(match.start - 40, 0) : match.start]
        times[match.path] += line.form is not Form.CODE
        if line.form is Form.CODE or times[match.path] > _MOST_READ_FOR_A_NAME or read == _MOST_READ:
            yield _Use(match, number + 1, _ODDS_OF_A_DEFINITION if _DEFINES.search(before) else _ODDS_IN_CODE)
            continue
        read += 1
        role, cues = read_cues(plain_lines[number], *surroundings(without_names, lines, number, match))
        if role in MENTIONS:
            yield _Use(match, number + 1, _ODDS_OF_A_MENTION)
            continue
        discussed = line.form is not Form.HEADER and not _MAKES_OR_USES.search(before)
        ordered = discussed and role is Role.EDIT and "plain_order" in cues
        names_file = line.block in blocks_with_files or "§" in "".join((line.lead, *line.headings[-1:]))
        yield _Use(match, number + 1, _ODDS_IN_PROSE * exp(_CUE_SCALE * weigh(cues)), discussed, ordered, names_file)


def _as_name(found: re.Match[str], lines: list[ProseLine], starts: list[int]) -> Match | None:
    """Return the word as a name if it is spelled like code, called, quoted or defined."""
    start, text = found.start(), found.string
    is_quoted = text[start - 1 : start] == "`" and lines[bisect_right(starts, start) - 1].form is not Form.CODE
    if not (found[2] or is_quoted or is_spelled_like_code(found[1]) or _DEFINES.search(text, max(start - 9, 0), start)):
        return None
    return Match(start, found.end(), re.sub("::|#", ".", found[1]), PathStatus.EXISTS)
