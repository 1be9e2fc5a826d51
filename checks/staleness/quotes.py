"""These rules find out whether the code that a task quotes is still there."""

import re

from ...store.symbols.words import words_in
from .case import Case
from .present import is_prose, squeezed
from .result import FindingKind
from .timeline import FileEvent, Trail

_SHORTEST = 10  # A shorter run of characters occurs by chance.
_ONLY_A_NAME = re.compile(r"[\w./:#@~*$-]+(?:\(\))?|(?:#|//|/?\*).*")
_DECORATION = re.compile(r"^(?:[-+$>]\s|\d+:\s)|\s+(?:#|//)\s.*$")
_OMISSION = re.compile(r"\.\.\.|…|<[\w -]+>")
_MOST_HOLDERS = 8


def code_in(quote: str) -> bytes:
    """Return the searchable part of a quote, or nothing for a name, a comment or a scrap."""
    longest = max(_OMISSION.split(_DECORATION.sub("", quote)), key=len).strip()
    code = squeezed(longest.encode(errors="replace"))
    return b"" if len(code) < _SHORTEST or _ONLY_A_NAME.fullmatch(longest) else code


def observe_quotes(case: Case) -> None:
    for quote, mention in case.reliance.quotes.items():
        if not (code := code_in(quote)):
            continue
        trails = _trails_to_search(case, quote)
        then = [trail for trail in trails if code in case.versions.squeezed(trail.before)]
        now = [trail for trail in trails if code in case.versions.squeezed(trail.after)]
        if then or now:
            case.checked.append(mention)
        if then and now:
            case.observe(FindingKind.QUOTE_HOLDS, mention, [], now[0].path, quote)
        elif then and not _survives(case, quote, code):
            events = _turning_point(case, then[0], code)
            case.observe(FindingKind.QUOTE_GONE, mention, events, then[0].path, quote)
        elif now and now[0].before:
            events = _turning_point(case, now[0], code)
            case.observe(FindingKind.ALREADY_EXISTS, mention, events, now[0].path, quote, extent=0.4)


def quote_words(quote: str) -> set[str]:
    return words_in(quote.encode(errors="replace")) if code_in(quote) else set()


def _rarest_word(case: Case, quote: str) -> str:
    return min(sorted(quote_words(quote)), key=lambda word: len(case.present.holders(word)), default="")


def _trails_to_search(case: Case, quote: str) -> list[Trail]:
    """Return the files that the task relies on or, if it names none, those that hold or held the rarest word."""
    word = _rarest_word(case, quote)
    holders, losses = case.present.holders(word), case.period.losses(word)
    trails = {**case.homes, **{path: trail for path, (trail, _) in case.files.items()}}
    if not trails and len(holders) + len(losses) <= _MOST_HOLDERS:
        found = (*map(case.trail_to, holders), *map(case.period.trail_through, losses))
        trails = {trail.path: trail for trail in found if not is_prose(trail.path)}
    return list(trails.values())


def _survives(case: Case, quote: str, code: bytes) -> bool:
    """Say whether the code has only moved to another source file."""
    word = _rarest_word(case, quote)
    gaining = {event.change.path for event in case.period.gains(word)}
    holders = [path for path in case.present.holders(word) if path in gaining and not is_prose(path)]
    return any(code in case.versions.squeezed(case.present.blobs[path]) for path in holders[:_MOST_HOLDERS])


def _turning_point(case: Case, trail: Trail, code: bytes) -> list[FileEvent]:
    """Return the event at which the code left or entered the file, found by halving the trail."""
    at_first = code in case.versions.squeezed(trail.before)
    low, high = 0, len(trail.events) - 1
    while low < high:
        middle = (low + high) // 2
        if (code in case.versions.squeezed(trail.events[middle].change.after)) == at_first:
            low = middle + 1
        else:
            high = middle
    return [trail.events[low]]
