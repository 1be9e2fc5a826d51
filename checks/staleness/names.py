"""These rules find out what became of the functions, classes, constants and other words that a task names."""

import re
from functools import cache

from ...store.symbols.definition import Definition, SymbolKind
from ...store.symbols.grammars import MARKDOWN, defining_lines, language_of
from ...store.symbols.words import words_in
from .case import Case
from .excerpts import predecessor, watched_lines
from .present import is_prose, is_test
from .reading import Mention, is_distinctive
from .result import FindingKind
from .timeline import Trail

_MOST_HOMES = 12  # A word that more source files hold is too common to tell which definition is meant.
_MOST_MEANINGS = 3  # The same goes for a method that more classes of one file have.
_EXTENDED = 0.3
_HEAD = re.compile(rb"\A.*?(?:[:{;]\s*$|\Z)", re.M | re.S)  # A definition, up to the line that opens its body.
_SMALLEST_TWIN = 12  # Shorter bodies are equal by chance.


def place_names(case: Case) -> None:
    """Fill `case.holders`, so that the files that `observe_names` may read can be fetched at once."""
    case.holders.update((name, _unnamed_homes(case, mention)) for name, mention in case.reliance.names.items())


def observe_names(case: Case) -> None:
    """Look for each name's definition in the named files, then in the others, and failing that for the bare word."""
    for name, mention in case.reliance.names.items():
        searches = _named_homes(case, name), case.holders[name]
        if not any(_observe_definitions(case, mention, trails) for trails in searches):
            _observe_word(case, mention)


@cache
def _is_source(path: str) -> bool:
    return language_of(path) != MARKDOWN and not is_prose(path)


def _named_homes(case: Case, name: str) -> list[Trail]:
    """Return the source files that the task names and that hold or held this word."""
    holders, losses = case.present.holders(name), case.period.losses(name)
    trails = (trail for trail, _ in case.files.values() if _is_source(trail.path))
    return [trail for trail in trails if trail.path in holders or trail.last_of(losses)]


def _unnamed_homes(case: Case, mention: Mention) -> list[Trail]:
    """Return the other source files that hold or held the name. A plain word could be anything there."""
    name = mention.text
    if not is_distinctive(name) and (case.files or not mention.as_code):
        return []
    holders = [path for path in case.present.holders(name) if _is_source(path) and not is_test(path)]
    if len(holders) > _MOST_HOMES:
        return []
    losses = [event for event in case.period.losses(name) if _is_source(event.change.path)]
    trails = [*map(case.trail_to, holders), *map(case.period.trail_through, losses[-_MOST_HOMES:])]
    return list({t.path: t for t in trails if t.path not in case.files and not is_test(t.path)}.values())


def _defined(case: Case, blob: str, path: str, mention: Mention) -> list[Definition]:
    """Return the definitions that the mention may mean. Of several, those whose class the task names are kept."""
    found = case.versions.named(blob, path, mention.text)
    owned = [each for each in found if _owner(each) in mention.owners - {""}]
    named = [each for each in found if _owner(each) in case.reliance.names]
    return owned or named or found


def _owner(definition: Definition) -> str:
    return definition.qualified.removesuffix(definition.name).rstrip(".").rpartition(".")[2]


def _then_and_now(case: Case, mention: Mention, trail: Trail) -> tuple[list[Definition], list[Definition]]:
    """Return the name's definitions in a file at both ends of the period, parsing no more than is needed."""
    now = _defined(case, trail.after, trail.path, mention)
    if len(now) > _MOST_MEANINGS:
        return now, now
    edited = [each for each in now if trail.follow_back(watched_lines(case.versions, trail, each))]
    older = [each for each in now if each not in edited or not trail.is_new((each.first_line, each.last_line))]
    then = [predecessor(case.versions, trail, each) if each in edited else each for each in older]
    if then and all(then):
        return list(filter(None, then)), now
    if not now and not _may_have_lost(case, mention.text, trail):
        return [], []
    return _defined(case, trail.before, trail.first_path, mention), now


def _may_have_lost(case: Case, name: str, trail: Trail) -> bool:
    """Say whether a line that may have defined the name has left the file."""
    # A comment that was written in its place hides the loss of the word, so a rare word is looked for regardless.
    if not trail.events or not (is_distinctive(name) or trail.last_of(case.period.losses(name))):
        return False
    before, after = case.versions.text(trail.before), case.versions.text(trail.after)
    return any(line not in after for line in defining_lines(trail.first_path, before, name))


def _observe_definitions(case: Case, mention: Mention, trails: list[Trail]) -> bool:
    """Compare the name's definitions in these files, and say whether there were any."""
    homes = [(trail, *sides) for trail in trails if any(sides := _then_and_now(case, mention, trail))]
    if not homes:
        return False
    case.checked.append(mention)
    old_homes = [home for home in homes if home[1]]
    if not old_homes and (homes[0][0].path in case.files or mention.to_create):
        _observe_arrival(case, mention, homes[0][0])
    meanings = len({(trail.path, each.qualified) for trail, then, _ in old_homes for each in then})
    for trail, then, now in old_homes:
        case.homes.setdefault(trail.path, trail)
        if not now:
            _observe_departure(case, mention, trail, then[0], 1 / len(old_homes))
        elif changed := [old for old in then if _digests(old) not in map(_digests, now)]:
            _observe_edit(case, mention, trail, changed[0], now, 1 / meanings)
    return True


def _digests(definition: Definition) -> tuple[str, str]:
    return definition.signature, definition.body


def _observe_edit(
    case: Case, mention: Mention, trail: Trail, old: Definition, now: list[Definition], share: float
) -> None:
    namesakes = [each for each in now if each.qualified == old.qualified] or now
    new = next((each for each in namesakes if each.signature == old.signature), namesakes[0])
    events = trail.follow((old.first_line, old.last_line)) or trail.events
    if new.signature != old.signature:
        events = trail.follow((old.first_line, old.first_line)) or events
        extent = share * (_EXTENDED if _is_extended(case, trail, old, new) else 1.0)
        case.observe(FindingKind.SIGNATURE_CHANGED, mention, events, trail.path, old.qualified, extent=extent)
    else:
        extent = share * case.versions.share_changed(trail.before, old, trail.after, new)
        case.observe(FindingKind.BODY_CHANGED, mention, events, trail.path, old.qualified, extent=extent)


def _is_extended(case: Case, trail: Trail, old: Definition, new: Definition) -> bool:
    """Say whether a signature has only gained words, so that all that the task says of it still holds."""
    before, after = (
        words_in(_HEAD.findall(b"\n".join(case.versions.lines(blob, each)))[0])
        for blob, each in ((trail.before, old), (trail.after, new))
    )
    return before < after


def _observe_departure(case: Case, mention: Mention, trail: Trail, old: Definition, share: float) -> None:
    name = mention.text
    events = trail.follow((old.first_line, old.last_line))
    losses = case.period.losses(name)
    events = [event for event in events if event in losses][:1] or events[-1:] or trail.events[-1:]
    gaining = {case.period.trail_through(event).path for event in case.period.gains(name)}
    holders = [path for path in case.present.holders(name) if path in gaining and _is_source(path)]
    targets = (path for path in holders if case.versions.named(case.present.blobs[path], path, name))
    if target := next(targets, ""):
        # Where the task does not say which file holds the name, the name still leads to it.
        if trail.path in case.files and target not in case.files and trail.after:
            case.observe(FindingKind.NAME_MOVED, mention, events, trail.path, old.qualified, target, share)
    elif twin := _renamed_twin(case, trail, old):
        if twin.name not in case.reliance.names:
            case.observe(FindingKind.NAME_RENAMED, mention, events, trail.path, old.qualified, twin.name, share)
    else:
        # A variable that the file still uses, such as one from the environment, may just be set elsewhere now.
        share *= 0.5 if old.kind is SymbolKind.CONSTANT and trail.path in case.present.holders(name) else 1
        case.observe(FindingKind.NAME_GONE, mention, events, trail.path, old.qualified, extent=share)


def _renamed_twin(case: Case, trail: Trail, old: Definition) -> Definition | None:
    if old.size < _SMALLEST_TWIN and old.kind is not SymbolKind.FUNCTION:
        return None
    before = case.versions.definitions(trail.before, trail.first_path)
    now = case.versions.definitions(trail.after, trail.path)
    new = (each for name, group in now.items() if name not in before for each in group)
    return next((each for each in new if (each.kind, each.body) == (old.kind, old.body)), None)


def _observe_arrival(case: Case, mention: Mention, trail: Trail) -> None:
    """Observe a name that is in this file now, unless some file held it from the start."""
    name, gains = mention.text, case.period.gains(mention.text)
    others = [path for path in case.present.holders(name) if not is_prose(path) or is_prose(trail.path)]
    gaining = {event.change.path for event in gains}
    old = is_distinctive(name) and not gaining.issuperset(others)
    if (events := [event for event in gains if event in trail.events][:1]) and not old and not _held(case, name, trail):
        case.observe(FindingKind.ALREADY_EXISTS, mention, events, trail.path, name)


def _held(case: Case, word: str, trail: Trail) -> bool:
    """Say whether this file, or one that lost the word since, held it at the start."""
    losses = [event for event in case.period.losses(word) if not is_prose(event.change.path)][:_MOST_HOMES]
    blobs = {trail.before, *(case.period.trail_through(event).before for event in losses if is_distinctive(word))}
    return any(_holds(case.versions.text(blob), word) for blob in blobs)


def _holds(text: bytes, word: str) -> bool:
    spelt = word.encode(errors="replace")
    return spelt in text and bool(re.search(re.escape(spelt) + rb"\b(?<!\w.{%d})" % len(spelt), text))


def _observe_word(case: Case, mention: Mention) -> None:
    """Search as text for a name that no parser knows as a definition: a flag, a key, or one in another language."""
    word = mention.text
    holders, losses = case.present.holders(word), case.period.losses(word)
    named = [(trail, trail.last_of(losses)) for trail, _ in case.files.values()]
    kept = [trail for trail, _ in named if trail.path in holders]
    if not is_distinctive(word) and "-" not in word:
        # A plain word in backticks may be English, so it counts only within the files that the task names.
        holders, losses = [trail.path for trail in kept], [loss for _, loss in named if loss]
    in_code = [event for event in losses if not is_prose(event.change.path)]
    remaining = [path for path in holders if not is_prose(path)] if in_code else holders
    if holders or losses:
        case.checked.append(mention)
    if losses and not remaining and not (kept and in_code and all(is_prose(t.path) for t, _ in named)):
        last = (in_code or losses)[-1]
        extent = 1.0 if is_distinctive(word) and in_code else 0.5
        case.observe(FindingKind.NAME_GONE, mention, [last], last.change.old_path, word, extent=extent)
    elif kept and is_distinctive(word):
        _observe_arrival(case, mention, kept[0])
    elif not kept and (
        left := [(trail, loss) for trail, loss in named if loss and trail.after and _is_source(trail.path)]
    ):
        trail, loss = left[0]
        arrivals = [event.change.path for event in case.period.gains(word) if event.step == loss.step]
        target = next((path for path in arrivals if path in holders and not is_test(path)), "")
        kind = FindingKind.NAME_MOVED if target else FindingKind.NAME_GONE
        case.observe(kind, mention, [loss], trail.path, word, target, extent=0.5)
