"""These rules find out what became of the functions, classes, constants and other words that a task names."""

import re

from ...store.file_kinds import FileKind, is_document, kind_of
from ...store.symbols.definition import Definition, SymbolKind, watched_lines
from ...store.words import words_in
from ..prose.mentions import Mention
from ..prose.scan import is_spelled_like_code
from .bare_words import observe_arrival, observe_word
from .case import Case
from .excerpts import old_definitions, predecessor
from .result import FindingKind
from .timeline import Trail

_MOST_HOMES = 12  # A word that more source files hold is too common to tell which definition is meant.
_MOST_MEANINGS = 3  # The same goes for a method that more classes of one file have.
_EXTENDED = 0.3
_COMMON_WORD = 0.4
_HEAD = re.compile(rb"\A.*?(?:[:{;]\s*$|\Z)", re.M | re.S)  # A definition, up to the line that opens its body.
_SMALLEST_TWIN = 12  # Shorter bodies are equal by chance.


def place_names(case: Case) -> None:
    """Fill `case.holders`, so that the files that `observe_names` may read can be fetched at once."""
    case.holders.update((name, _unnamed_homes(case, mention)) for name, mention in case.mentions.names.items())


def observe_names(case: Case) -> None:
    """Look for each name's definition in the named files, then in the others, and failing that for the bare word."""
    undefined = [
        mention
        for name, mention in case.mentions.names.items()
        if not any(_observe_definitions(case, mention, t) for t in (_named_homes(case, name), case.holders[name]))
    ]
    for mention in undefined:
        if mention.as_code or is_spelled_like_code(mention.text) or mention.types:
            observe_word(case, mention)


def _named_homes(case: Case, name: str) -> list[Trail]:
    """Return the source files that the task names and that hold or held this word."""
    holders, losses = case.present.holders(name), case.period.losses(name)
    trails = (trail for trail, _ in case.files.values() if not is_document(trail.path))
    return [trail for trail in trails if trail.path in holders or trail.last_of(losses)]


def _unnamed_homes(case: Case, mention: Mention) -> list[Trail]:
    """Return the other source files that hold or held the name. There a plain word counts only beside its owner."""
    name = mention.text
    holders = case.present.code_holders(name)
    near = None
    if _needs_owner(case, mention):
        near = {path for owner in mention.owners - {""} for path in _places_of(case, owner)}
        holders = [path for path in holders if path in near]
    if len(holders) > _MOST_HOMES or near == set():
        return []
    losses = [event for event in case.period.losses(name) if near is None or event.change.path in near]
    losses = [event for event in losses if not is_document(event.change.path)][-_MOST_HOMES:]
    trails = {trail.path: trail for trail in (*map(case.trail_to, holders), *map(case.period.trail_through, losses))}
    return [trail for path, trail in trails.items() if path not in case.files and kind_of(path) is FileKind.CODE]


def matters_in_any_file(case: Case, mention: Mention) -> bool:
    """Say whether the name is also looked for outside the files that the task names."""
    return not _needs_owner(case, mention) or "-" in mention.text or mention.owners != {""}


def _needs_owner(case: Case, mention: Mention) -> bool:
    return not is_spelled_like_code(mention.text) and (
        bool(case.files) or not mention.as_code or "" not in mention.owners
    )


def _places_of(case: Case, word: str) -> list[str]:
    return [*case.present.holders(word), *(event.change.path for event in case.period.losses(word))]


def _meant(case: Case, found: list[Definition], path: str, mention: Mention) -> list[Definition]:
    """Return the definitions that the mention may mean. Of several, those whose class the task names are kept."""
    owned = [each for each in found if _owner(each) in mention.owners - {""}]
    named = [each for each in found if _owner(each) in case.mentions.names]
    in_named_file = path in case.files or any(trail.first_path == path for trail, _ in case.files.values())
    if _needs_owner(case, mention) and not (in_named_file and mention.as_code):
        # `store.Open` is the `Open` of a package or module called `store`, and `os.Open` is not.
        in_module = not mention.owners.isdisjoint(path.rpartition(".")[0].split("/")[-2:])
        return owned or [each for each in found if in_module and not _owner(each)]
    if mention.types and not is_spelled_like_code(mention.text):
        return owned or [each for each in found if not _owner(each)]  # `Cache.Get` is not `Disk.Get`.
    return owned or named or found


def _owner(definition: Definition) -> str:
    return definition.qualified.removesuffix(definition.name).rstrip(".").rpartition(".")[2]


def _then_and_now(case: Case, mention: Mention, trail: Trail) -> tuple[list[Definition], list[Definition]]:
    """Return the name's definitions in a file at both ends of the period, parsing no more than is needed."""
    now = _meant(case, case.versions.named(trail.after, trail.path, mention.text), trail.path, mention)
    if len(now) > _MOST_MEANINGS:
        return now, now
    edited = [
        each
        for each in now
        if trail.events and trail.follow_back(watched_lines(each, case.versions.outline(trail.after, trail.path)))
    ]
    older = [each for each in now if each not in edited or not trail.is_new((each.first_line, each.last_line))]
    then = [predecessor(case.versions, trail, each) if each in edited else each for each in older]
    if then and all(then):
        return list(filter(None, then)), now
    if not now and not _may_have_lost(case, mention.text, trail):
        return [], []
    return _meant(case, old_definitions(case.versions, trail, mention.text), trail.first_path, mention), now


def _may_have_lost(case: Case, name: str, trail: Trail) -> bool:
    """Say whether a line that may have defined the name has left the file."""
    # A comment that was written in its place hides the loss of the word, so a rare word is looked for regardless.
    if not trail.events or not (is_spelled_like_code(name) or trail.last_of(case.period.losses(name))):
        return False
    lines = case.versions.defining_lines(trail.before, trail.first_path, name)
    return any(line not in case.versions.text(trail.after) for line in lines)


def _observe_definitions(case: Case, mention: Mention, trails: list[Trail]) -> bool:
    """Compare the name's definitions in these files, and say whether there were any."""
    homes = [(trail, *sides) for trail in trails if any(sides := _then_and_now(case, mention, trail))]
    if not homes:
        return False
    case.checked.append(mention)
    old_homes = [home for home in homes if home[1]]
    if not old_homes and (homes[0][0].path in case.files or mention.to_create):
        observe_arrival(case, mention, homes[0][0])
    meanings = len({(trail.path, each.qualified) for trail, then, _ in old_homes for each in then})
    is_guess = not any(trail.path in case.files for trail, _, _ in old_homes)
    # Where the task does not say which file it means, a common word may stand for something else altogether.
    sureness = _COMMON_WORD if is_guess and _is_common(case, mention, [trail for trail, _, _ in old_homes]) else 1.0
    for trail, then, now in old_homes:
        case.homes.setdefault(trail.path, trail)
        if now:
            if changed := [old for old in then if _digests(old) not in map(_digests, now)]:
                _observe_edit(case, mention, trail, changed[0], now, sureness / meanings)
        elif not (is_guess and any(kept for _, _, kept in old_homes)):
            _observe_departure(case, mention, trail, then[0], sureness / len(old_homes))
    return True


def _is_common(case: Case, mention: Mention, homes: list[Trail]) -> bool:
    """Say whether this is a plain word, without an owner, that other code than these files has too."""
    others = set(case.present.code_holders(mention.text)) - {trail.path for trail in homes}
    is_plain = not is_spelled_like_code(mention.text) and mention.owners == {""}
    return is_plain and bool(others)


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
    elif not _names_a_member(case, trail, new):
        extent = share * case.versions.share_changed(trail.before, old, trail.after, new)
        case.observe(FindingKind.BODY_CHANGED, mention, events, trail.path, old.qualified, extent=extent)


def _names_a_member(case: Case, trail: Trail, outer: Definition) -> bool:
    """Say whether the task names a part of this class or type. It then relies on that part, and not on the others."""
    if outer.kind not in (SymbolKind.CLASS, SymbolKind.TYPE):
        return False
    defined = case.versions.definitions(trail.after, trail.path)
    members = (each for name in case.mentions.names if name != outer.name for each in defined.get(name, ()))
    return any(_owner(each) == outer.name for each in members)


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
    holders = [path for path in case.present.holders(name) if path in gaining and not is_document(path)]
    targets = (path for path in holders if case.versions.named(case.present.blobs[path], path, name))
    if target := next(targets, ""):
        # Where the task does not say which file holds the name, the name still leads to it.
        if trail.path in case.files and target not in case.files and trail.after:
            case.observe(FindingKind.NAME_MOVED, mention, events, trail.path, old.qualified, target, share)
        case.homes.setdefault(target, case.trail_to(target))
    elif twin := _renamed_twin(case, trail, old):
        if twin.name not in case.mentions.names:
            case.observe(FindingKind.NAME_RENAMED, mention, events, trail.path, old.qualified, twin.name, share)
    else:
        # A variable that the file still uses, such as one from the environment, may just be set elsewhere now.
        share *= 0.5 if old.kind is SymbolKind.CONSTANT and trail.path in case.present.holders(name) else 1
        case.observe(FindingKind.NAME_GONE, mention, events, trail.path, old.qualified, extent=share)


def _renamed_twin(case: Case, trail: Trail, old: Definition) -> Definition | None:
    if old.size < _SMALLEST_TWIN and old.kind is not SymbolKind.FUNCTION:
        return None
    twins = (e for e in case.versions.outline(trail.after, trail.path) if (e.kind, e.body) == (old.kind, old.body))
    return next((each for each in twins if not old_definitions(case.versions, trail, each.name)), None)
