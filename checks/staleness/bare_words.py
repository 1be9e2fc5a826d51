"""These rules search as text for a name that no parser knows, such as a flag, a key, or one in another language."""

import re

from ...store.file_kinds import FileKind, is_document, is_test, kind_of
from ...store.symbols.comments import code_lines_with
from ...store.symbols.grammars import language_of
from ...store.words import lines_with, words_in
from ..prose.mentions import Mention
from ..prose.scan import is_spelled_like_code
from .case import Case
from .result import FindingKind
from .timeline import FileEvent, Trail

_MOST_FILES = 12
_DOUBTFUL = 0.5


def observe_word(case: Case, mention: Mention) -> None:
    word = mention.text
    holders, losses = case.present.holders(word), case.period.losses(word)
    named = [(trail, trail.last_of(losses)) for trail, _ in case.files.values()]
    kept = [trail for trail, _ in named if trail.path in holders]
    if not is_spelled_like_code(word) and "-" not in word:
        # A plain word in backticks may be English, so it counts only within the files that the task names.
        holders, losses = [trail.path for trail in kept], [loss for _, loss in named if loss]
    elif buried := _buried(case, word, [path for path in holders if not is_document(path)]):
        holders, kept, losses = [], [], [buried]
    in_code = [event for event in losses if not is_document(event.change.path)]
    remaining = [path for path in holders if not is_document(path)] if in_code else holders
    if holders or losses:
        case.checked.append(mention)
    if losses and not remaining and not (kept and in_code and all(is_document(t.path) for t, _ in named)):
        _observe_loss(case, mention, in_code or losses)
    elif kept and is_spelled_like_code(word):
        observe_arrival(case, mention, kept[0])
    elif not kept and (left := [(t, loss) for t, loss in named if loss and t.after and not is_document(t.path)]):
        trail, loss = left[0]
        arrivals = [event.change.path for event in case.period.gains(word) if event.step == loss.step]
        target = next((path for path in arrivals if path in holders and not is_test(path)), "")
        kind = FindingKind.NAME_MOVED if target else FindingKind.NAME_GONE
        case.observe(kind, mention, [loss], trail.path, word, target, extent=_DOUBTFUL)


def _in_code(case: Case, word: str, path: str, blob: str) -> bool:
    return any(code_lines_with(path, case.versions.text(blob), word))


def _buried(case: Case, word: str, holders: list[str]) -> FileEvent | None:
    """Return the event that took the word out of the code, where one changed file still has it, in comments alone."""
    if len(holders) != 1 or not (trail := case.trail_to(holders[0])).events:
        return None
    if _in_code(case, word, trail.path, trail.after) or not _in_code(case, word, trail.first_path, trail.before):
        return None
    return next(
        each for each in reversed(trail.events) if _in_code(case, word, each.change.old_path, each.change.before)
    )


def _observe_loss(case: Case, mention: Mention, losses: list[FileEvent]) -> None:
    """Observe a word that is now in no file. In a file that the task does not rely on, it may have been chance."""
    word = mention.text
    extent = 1.0 if is_spelled_like_code(word) and not is_document(losses[-1].change.path) else _DOUBTFUL
    if not any(trail.last_of(losses) for trail in case.trails):
        # A word such as `macOS` that stood only in comments and documents was never part of the code.
        code = [each for each in losses[-_MOST_FILES:] if kind_of(each.change.path) in (FileKind.CODE, FileKind.TEST)]
        losses = [each for each in code if _in_code(case, word, each.change.old_path, each.change.before)]
        if losses and not any(_is_own(case, word, each) for each in code):
            losses, extent = [] if case.trails else losses, _DOUBTFUL
    if losses:
        case.observe(FindingKind.NAME_GONE, mention, losses[-1:], losses[-1].change.old_path, word, extent=extent)


def _is_own(case: Case, word: str, loss: FileEvent) -> bool:
    """Say whether the word may be the project's own. One that parsed code only used belongs to a library."""
    text, spelt = case.versions.text(loss.change.before), re.escape(word.encode(errors="replace"))
    given_or_quoted = re.compile(rb"""%b\??\s*(?:=(?!=)|:(?!:))|["'$`{]%b|\b(?:self|this)\.%b""" % ((spelt,) * 3))
    parsed = language_of(loss.change.old_path, text) is not None and not is_document(loss.change.old_path)
    return "-" in word or word.isupper() or not parsed or any(map(given_or_quoted.search, lines_with(text, word)))


def observe_arrival(case: Case, mention: Mention, trail: Trail) -> None:
    """Observe a name that is in this file now, unless some file held it from the start or only a comment has it."""
    name, gains = mention.text, case.period.gains(mention.text)
    others = [path for path in case.present.holders(name) if not is_document(path) or is_document(trail.path)]
    gaining = {event.change.path for event in gains}
    old = is_spelled_like_code(name) and not gaining.issuperset(others)
    events = [event for event in gains if event in trail.events][:1]
    if not events or old or _held(case, name, trail):
        return
    if is_document(trail.path) or _in_code(case, name, trail.path, trail.after):
        case.observe(FindingKind.ALREADY_EXISTS, mention, events, trail.path, name)


def _held(case: Case, word: str, trail: Trail) -> bool:
    """Say whether this file, or one that lost the word since, held it at the start."""
    losses = [event for event in case.period.losses(word) if not is_document(event.change.path)][:_MOST_FILES]
    blobs = {trail.before, *(case.period.trail_through(event).before for event in losses if is_spelled_like_code(word))}
    return any(word in words_in(line) for blob in blobs for line in lines_with(case.versions.text(blob), word))
