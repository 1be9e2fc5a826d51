"""Settles which file a plan means by a bare name such as `setup.sh`, from the paths that it spells out."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from .index import FileIndex
from .layout import ProseLine
from .resolve import Match, PathStatus

_MOST_SPELLED_OUT = 50
_REACH = 200
_NEXT_IN_LIST = re.compile(r"`?(?:,|,? and) `?")
_ENTRY_OPENING = re.compile(r"[\W\d]*+(?:\[[xX]\]\W*+)?(?:\w++\W++)?")


def settle_short_names(matches: list[Match], text: str, lines: Sequence[ProseLine], index: FileIndex) -> list[Match]:
    """Return the matches, with each short name turned into the file that the rest of the plan shows it to be."""
    starts = [line.start for line in lines]
    placed: list[Match] = []
    for match in matches:
        placed.append(_beside(placed[-1], match, text, index) if placed else match)
    spelled: dict[str, list[Match]] = {}
    for match in placed:
        if not match.partial or "/" in text[match.start : match.end]:
            spelled.setdefault(_name(match), []).append(match)

    def line_of(match: Match) -> ProseLine:
        return lines[bisect_right(starts, match.start) - 1]

    def is_entry(match: Match) -> bool:
        """Say whether the path opens its line, after one word at most, as in a list of files."""
        start = line_of(match).start
        return match.start - start < _REACH and bool(_ENTRY_OPENING.fullmatch(text, start, match.start))

    def settle(match: Match) -> Match:
        known = spelled.get(_name(match), [])[:_MOST_SPELLED_OUT]
        typed = text[match.start : match.end].strip("*")
        others = [each for each in known if each.standing is not PathStatus.AMBIGUOUS and "/" in each.path]
        if match.standing in (PathStatus.AMBIGUOUS, PathStatus.UNPLACED):
            options = [each for each in others if each.path.endswith(f"/{match.path}")]
        elif "/" in typed or match.globbed or (not match.partial and "/" in match.path):
            return match
        elif match.partial:
            # In "move util.py to lib/util.py" the two are different files.
            is_named_in_full = any(each.path == match.path for each in known)
            options = [] if is_named_in_full else [each for each in others if line_of(each) is not line_of(match)]
        elif any(each.path == match.path and is_entry(each) for each in known):
            return match
        else:
            # The top folder has a file of this name, so only the list of files above this step can overrule it.
            section = line_of(match).headings
            options = [e for e in others if e.start < match.start and line_of(e).headings == section and is_entry(e)]
        if len({each.path for each in options}) > 1:
            options = [e for e in options if e.start < match.start and line_of(e).headings == line_of(match).headings]
        return match._replace(path=options[-1].path, standing=options[-1].standing, partial=True) if options else match

    return list(map(settle, placed))


def _name(match: Match) -> str:
    return match.path.rpartition("/")[2]


def _beside(previous: Match, match: Match, text: str, index: FileIndex) -> Match:
    """Place the second name of "`lib/a.py`, `b.py`" in the folder of the first."""
    folder, name = previous.path.rpartition("/")[0], text[match.start : match.end]
    follows = not previous.partial and _NEXT_IN_LIST.fullmatch(text, previous.end, match.start)
    if not (folder and follows and match.partial and name == _name(match)):
        return match
    if path := index.exact(f"{folder}/{name}"):
        return match._replace(path=path, standing=PathStatus.EXISTS, partial=False)
    # A name that exists elsewhere is taken as new only in a list of files for a folder that is new too.
    are_new = (PathStatus.UNPLACED,) if match.standing is PathStatus.EXISTS else (PathStatus.UNPLACED, PathStatus.NEW)
    if previous.standing in are_new and previous.path.rpartition(".")[2] == name.rpartition(".")[2]:
        return match._replace(path=f"{folder}/{name}", standing=previous.standing, partial=False)
    return match
