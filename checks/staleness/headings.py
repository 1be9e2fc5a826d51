"""These rules find out what became of the sections that a task names in Markdown files."""

from ...store.file_kinds import is_test
from ...store.symbols.definition import Definition
from ...store.symbols.grammars import MARKDOWN, language_of
from ...store.symbols.headings import possible_titles
from ..prose.mentions import Mention, heading_spellings
from .case import Case
from .result import FindingKind
from .timeline import Trail

_RETITLED = 0.8  # A section is often only given a new title, which misleads less than a missing function.


def _changed_documents(case: Case) -> list[Trail]:
    trails = (trail for trail, _ in case.files.values() if language_of(trail.path) == MARKDOWN)
    return [trail for trail in trails if trail.before and trail.after and trail.before != trail.after]


def _may_name_a_heading(case: Case, trail: Trail) -> bool:
    """Most tasks name a document and none of its sections, and then it need not be parsed."""
    titles = {title for blob in (trail.before, trail.after) for title in possible_titles(case.versions.text(blob))}
    return any(map(case.mentions.heading, titles))


def observe_headings(case: Case) -> None:
    trails = [trail for trail in _changed_documents(case) if _may_name_a_heading(case, trail)]
    case.versions.index((blob, trail.path) for trail in trails for blob in (trail.before, trail.after))
    for trail in trails:
        before, after = (case.versions.definitions(blob, trail.path) for blob in (trail.before, trail.after))
        now = {spelling: group[0] for title, group in after.items() for spelling in heading_spellings(title)}
        for title, (old, *_) in before.items():
            if mention := case.mentions.heading(title):
                case.checked.append(mention)
                _compare(case, mention, trail, old, now.get(title) or now.get(mention.text))
        for title, (new, *_) in after.items():
            if title not in before and (mention := case.mentions.heading(title)) and mention.text == title:
                events = trail.follow_back((new.first_line, new.first_line))
                case.observe(FindingKind.ALREADY_EXISTS, mention, events, trail.path, title)


def _compare(case: Case, mention: Mention, trail: Trail, old: Definition, new: Definition | None) -> None:
    if new is None:
        events = trail.follow((old.first_line, old.first_line)) or trail.events
        others = (change for change in case.period.changes_at(events[-1].step) if language_of(change.path) == MARKDOWN)
        blobs = [
            (case.present.blobs[change.path], change.path) for change in others if change.path in case.present.blobs
        ]
        case.versions.index(blobs)
        holders = [path for blob, path in blobs if old.name in case.versions.definitions(blob, path)]
        target = min(holders, key=is_test, default="")
        if target not in case.files:
            kind = FindingKind.NAME_MOVED if target else FindingKind.NAME_GONE
            case.observe(kind, mention, events, trail.path, old.name, target, _RETITLED)
    elif new.body != old.body:
        events = trail.follow((old.first_line, old.last_line)) or trail.events
        extent = case.versions.share_changed(trail.before, old, trail.after, new)
        case.observe(FindingKind.BODY_CHANGED, mention, events, trail.path, old.name, extent=extent)
