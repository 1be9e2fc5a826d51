"""These rules find out what became of the files and folders that a task names."""

from collections import Counter
from dataclasses import replace

from ...store.file_kinds import is_test
from ...store.words import squeezed
from ..prose.mentions import Mention
from ..prose.paths import FileIndex
from .case import Case
from .result import FindingKind
from .timeline import FileEvent, Trail

_GUTTED = 0.35  # A file that has shrunk to this share of its size has lost its substance.
_SMALLEST_GUTTED = 200
_HEIR = 0.4  # The share of a file's lost words that another must have gained to count as their new home.


def place_files(case: Case, ever: FileIndex) -> None:
    """Fill `case.files` with each named file that existed at some time in the period."""
    named = list(case.mentions.paths.items())
    for tail, mention in case.mentions.tails.items():
        trails = [case.trail(path) for path in ever.ending_in(tail)]
        fitting = [trail for trail in trails if trail.before] or [trail for trail in trails if trail.after]
        # Of several files with this name, the task means the one that it spells out elsewhere.
        fitting = [trail for trail in fitting if trail.first_path in case.mentions.paths] or fitting
        named += [(trail.first_path, mention) for trail in fitting if len(fitting) == 1]
        if not fitting:
            case.absent.append(mention)
    for path, mention in named:
        trail = case.trail(path)
        if trail.path in case.files:
            case.files[trail.path][1].places += mention.places
        elif trail.before or trail.events:
            case.files[trail.path] = trail, mention
            case.checked.append(mention)
        else:
            case.absent.append(mention)


def observe_paths(case: Case) -> None:
    for trail, mention in list(case.files.values()):
        if trail.path != trail.first_path or not trail.after:
            _observe_departure(case, trail, mention)
        elif not trail.before:
            # A file that only moved here is no news to a task that does not ask for it to be made.
            if mention.to_create or trail.events[0].change.old_path == trail.first_path:
                case.observe(FindingKind.ALREADY_EXISTS, mention, trail.events[:1], trail.path)
            # From here on the file is compared with the version in which it arrived.
            trail = replace(trail, before=trail.first_blob, events=trail.events[1:])
            case.files[trail.path] = trail, mention
        if trail.before and trail.after and trail.before != trail.after and not _observe_gutting(case, trail, mention):
            _observe_cited_lines(case, trail, mention)
    _observe_folders(case)


def _observe_departure(case: Case, trail: Trail, mention: Mention) -> None:
    path = trail.first_path
    departure = [event for event in trail.events if event.change.old_path == path][-1]
    target = trail.path if trail.after else _heir(case, trail.events[-1])
    still_named = bool(trail.after and f"/{trail.path}".endswith(f"/{mention.text}")) and path not in case.present.blobs
    still_named |= mention.text != path and not trail.after and bool(case.present.index.ending_in(mention.text))
    if still_named or (target and target in case.mentions.paths):
        return  # The task's spelling still leads to the file, or the task names the new path too.
    kind = FindingKind.PATH_MOVED if target else FindingKind.PATH_GONE
    extent = 1.0 if mention.text == path or not target else 0.7  # A bare name may have meant another file.
    case.observe(kind, mention, [departure if trail.after else trail.events[-1]], path, now=target, extent=extent)


def _heir(case: Case, event: FileEvent) -> str:
    """Return the present path of the file that took over most of what this event removed, if one did."""
    lost = set(event.change.lost.split())
    others = [change for change in case.period.changes_at(event.step) if change.after and change != event.change]
    shares = [(len(lost.intersection(change.gained.split())), change) for change in others]
    fitting = [(share, change) for share, change in shares if share >= max(_HEIR * len(lost), 3)]
    if not fitting:
        return ""
    best = max(share for share, _ in fitting)
    # Copies and test fixtures gain the same words, so the one nearest to the old path wins.
    close = (change for share, change in fitting if share >= 0.8 * best)
    heir = max(close, key=lambda change: (not is_test(change.path), _shared_start(change.path, event.change.path)))
    trail = case.period.trail_through(FileEvent(event.step, heir))
    return trail.path if trail.after else ""


def _shared_start(one: str, other: str) -> int:
    return next((place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(other))


def gutted_size(case: Case, trail: Trail) -> int:
    """Return the size in bytes at which the file has lost its substance. A small file has none."""
    before = len(case.versions.text(trail.before))
    return int(_GUTTED * before) if before >= _SMALLEST_GUTTED else -1


def _observe_gutting(case: Case, trail: Trail, mention: Mention) -> bool:
    if len(case.versions.text(trail.after)) > gutted_size(case, trail):
        return False
    event = max(trail.events, key=lambda event: sum(edit[1] - edit[3] for edit in event.change.edits))
    heir = _heir(case, event)
    if heir not in case.mentions.paths:
        case.observe(FindingKind.FILE_GUTTED, mention, [event], trail.path, now=heir)
    return True


def _observe_cited_lines(case: Case, trail: Trail, mention: Mention) -> None:
    for (first, last), citation in mention.citations().items():
        lines = case.versions.rows(trail.before)[first - 1 : last]
        code = [text for line in lines if len(text := squeezed(line)) > 5 and not text.startswith((b"#", b"//", b"*"))]
        case.searched_code.setdefault(trail.path, []).extend(code)
        if not (events := trail.follow((first, last))):
            continue
        now = case.versions.squeezed(trail.after)
        lost = sum(text not in now for text in code)
        if lost and not case.versions.only_reformatted(trail.before, (first, last), trail.after):
            name = f"lines {first}-{last}" if last > first else f"line {first}"
            case.observe(FindingKind.LINES_REWRITTEN, citation, events, trail.path, name, extent=lost / len(code))


def _observe_folders(case: Case) -> None:
    """Observe the named folders, and those in which the task means to create a file."""
    named = dict(case.mentions.folders)
    found = {trail.first_path for trail, _ in case.files.values()}
    for path, mention in case.mentions.paths.items():
        if path not in found and (folder := _nearest_folder(case, path)):
            named.setdefault(folder, mention)
    for folder, mention in named.items():
        if case.present.index.is_folder(folder):
            case.checked.append(mention)
            if folder in case.mentions.folders and any(map(case.period.events, case.period.history.under(folder))):
                case.busy_folders.append(f"{folder}/")
            continue
        trails = [case.trail(path) for path in case.period.history.under(folder)]
        if trails := [trail for trail in trails if trail.events]:
            case.checked.append(mention)
            _observe_folder(case, folder, mention, trails)


def _nearest_folder(case: Case, path: str) -> str:
    while (path := path.rpartition("/")[0]) and not case.period.history.under(path):
        pass
    return path


def _observe_folder(case: Case, folder: str, mention: Mention, trails: list[Trail]) -> None:
    targets = Counter(_new_folder(case, folder, trail) for trail in trails)
    target = next((target for target, _ in targets.most_common() if target), "")
    if target in case.mentions.folders:
        return
    departures = (event for trail in trails for event in trail.events if event.change.old_path == trail.first_path)
    last = max(departures, key=lambda event: event.step)
    kind = FindingKind.FOLDER_MOVED if target else FindingKind.FOLDER_GONE
    case.observe(kind, mention, [last], f"{folder}/", now=f"{target}/" if target else "")


def _new_folder(case: Case, folder: str, trail: Trail) -> str:
    """Return the existing folder that this file moved to along with `folder`, even if it was deleted afterwards."""
    tail = trail.first_path.removeprefix(folder)
    places = (event.change.path for event in reversed(trail.events))
    folders = (path.removesuffix(tail) for path in places if path.endswith(tail))
    return next(filter(case.present.index.is_folder, folders), "")
