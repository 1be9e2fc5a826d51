"""These rules find out whether the code that a task quotes is still there."""

import bisect
import itertools
import re
from functools import lru_cache

from ...store.file_kinds import is_document
from ...store.hunks import LineRange
from ...store.symbols.comments import without_comment
from ...store.words import lines_with, squeezed, words_in
from .case import Case
from .present import PresentCode
from .result import FindingKind
from .timeline import FileEvent, Trail

_TELLING = 40  # A run of this length that turns up in a file was put there on purpose.
_SHORTEST = 10  # A shorter run of characters occurs by chance.
_ONLY_A_NAME = re.compile(r"[\w./:#@~*$-]+(?:\(\))?|(?:#|//|/?\*).*")
_DECORATION = re.compile(r"^(?:[-+$>]\s|\d+:\s)|\s+(?:#|//)\s.*$")
_OMISSION = re.compile(r"\.\.\.|…|<[\w -]+>")
_MOST_HOLDERS = 8


@lru_cache(maxsize=50_000)
def _searchable(quote: str) -> bytes:
    """Return the longest whole stretch of a quote, or nothing for a name, a comment or a scrap."""
    longest = max(_OMISSION.split(_DECORATION.sub("", quote)), key=len).strip()
    code = longest.encode(errors="replace")
    return b"" if len(squeezed(code)) < _SHORTEST or _ONLY_A_NAME.fullmatch(longest) else code


def quote_words(quote: str) -> set[str]:
    """Return the words that any file with this quote in it must hold."""
    return {word for word in words_in(_searchable(quote)) if "-" not in word}


def rarest_word(present: PresentCode, quote: str) -> str:
    return min(sorted(quote_words(quote)), key=lambda word: len(present.holders(word)), default="")


def observe_quotes(case: Case) -> None:
    for quote, mention in case.mentions.quotes.items():
        if not (rarest := rarest_word(case.present, quote)):
            continue
        code = squeezed(_searchable(quote))
        trails = _trails_to_search(case, rarest)
        then = [trail for trail in trails if code in case.versions.squeezed(trail.before)]
        now = [trail for trail in trails if code in case.versions.squeezed(trail.after)]
        now = [trail for trail in now if not _commented_out(case, trail, rarest, code)]
        now = now or [trail for trail in then if _reformatted(case, trail, code)]
        # Code that is gone may turn up in any file, and so may any code of a task that has no files.
        for path in [""] if (then and not now) or not case.trails else (trail.path for trail in case.trails):
            case.searched_code.setdefault(path, []).append(code)
        if then or now:
            case.checked.append(mention)
        if then and now:
            case.observe(FindingKind.QUOTE_HOLDS, mention, [], now[0].path, quote)
        elif then and not _survives(case, rarest, code):
            events = _turning_point(case, then[0], code)
            extent = 0.8 if _OMISSION.search(quote) else 1.0  # Only a part of it could be searched for.
            case.observe(FindingKind.QUOTE_GONE, mention, events, then[0].path, quote, extent=extent)
        elif now and now[0].before:
            events = _turning_point(case, now[0], code)
            case.observe(
                FindingKind.ALREADY_EXISTS, mention, events, now[0].path, quote, extent=min(len(code) / _TELLING, 0.8)
            )


def _trails_to_search(case: Case, word: str) -> list[Trail]:
    """Return the files that hold or held this word: of those that the task relies on, or of all if it names none."""
    holders, losses = case.present.holders(word), case.period.losses(word)
    if trails := case.trails:
        return [trail for trail in trails if trail.path in holders or trail.last_of(losses)]
    if len(holders) + len(losses) > _MOST_HOLDERS:
        return []
    found = (*map(case.trail_to, holders), *map(case.period.trail_through, losses))
    return list({trail.path: trail for trail in found if not is_document(trail.path)}.values())


def _commented_out(case: Case, trail: Trail, word: str, code: bytes) -> bool:
    """Say whether the file now has the code only in comments, and did not have it so at the start."""

    def only_in_comments(blob: str) -> bool:
        lines = [line for line in lines_with(case.versions.text(blob), word) if code in squeezed(line)]
        return bool(lines) and not any(code in squeezed(without_comment(trail.path, line)) for line in lines)

    changed = trail.before != trail.after and not is_document(trail.path)
    return changed and only_in_comments(trail.after) and not only_in_comments(trail.before)


def _reformatted(case: Case, trail: Trail, code: bytes) -> bool:
    if code in case.versions.squeezed(trail.after):
        return False
    return case.versions.only_reformatted(trail.before, _lines_of(code, case.versions.text(trail.before)), trail.after)


def _survives(case: Case, word: str, code: bytes) -> bool:
    """Say whether the code has only moved to another source file."""
    gaining = {event.change.path for event in case.period.gains(word)}
    holders = [path for path in case.present.holders(word) if path in gaining and not is_document(path)]
    blobs = [case.present.blobs[path] for path in holders[:_MOST_HOLDERS]]
    case.versions.prefetch(blobs)
    return any(code in case.versions.squeezed(blob) for blob in blobs)


def _turning_point(case: Case, trail: Trail, code: bytes) -> list[FileEvent]:
    """Return the event at which the code left or entered the file, by halving the events that edited its lines."""
    at_first = code in case.versions.squeezed(trail.before)
    lines = _lines_of(code, case.versions.text(trail.before if at_first else trail.after))
    events = (trail.follow(lines) if at_first else trail.follow_back(lines)) or trail.events

    def has_turned(event: FileEvent) -> bool:
        return (code in case.versions.squeezed(event.change.after)) != at_first

    return [events[bisect.bisect_left(events, True, hi=len(events) - 1, key=has_turned)]]


def _lines_of(code: bytes, text: bytes) -> LineRange:
    start, lined = squeezed(text).index(code), squeezed(text.replace(b"\n", b"\0")).split(b"\0")
    ends = list(itertools.accumulate(map(len, lined)))
    return bisect.bisect_right(ends, start) + 1, bisect.bisect_left(ends, start + len(code)) + 1
