"""An origin is one line that says where a task was imported from. A second import knows the task by it.

It is `Backlog.md task-7 of 2026-01-05`, `beads shop-a1f`, or an issue's address. Where a tracker's ids do not last, it
is *worded*: `checklist TODO.md [T014]: Add refunds` gives the list, the place in it, and the task's words.
"""

import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher

from ..text import fold

_ISSUE_ADDRESS = re.compile(r"https?://.*/issues/([0-9]+)")
_WORDED = re.compile(r"(?P<scope>(?:checklist|task-master) .*?) \[(?P<place>[^\[\]]*)\]: (?P<words>.*)", re.I)
_LIST_ID = re.compile(r"t?[0-9][0-9.]*[a-z]?", re.I)
_OLD_ID = re.compile(
    r"Backlog\.md (?:.* )??(?P<name>[^\s,]+)(?: of [0-9].*|, copy [0-9]+)?|beads (?P<bead>\S+)"
    r"|(?:GitHub #|https?://.*/issues/)(?P<issue>[0-9]+)"
)
_SAME_ITEM = 0.6  # An item with the same id whose words are at least this much alike was reworded, and not replaced.


def worded_origin(scope: str, place: str, words: str, copy: int = 1) -> str:
    place = re.sub(r"[\[\]]", "", place) + (f", copy {copy}" if copy > 1 else "")
    return " ".join(f"{scope} [{place}]: {words}".split())


def origin_of_issue(number: int) -> str:
    """Return the origin of a GitHub issue whose address is not known."""
    return f"GitHub #{number}"


def old_id(origin: str) -> str:
    """Return the id that the task had in its old tracker: `BACK-12`, `bd-a1b2`, `#45`, `T014`, `task 4.2`."""
    if worded := _WORDED.fullmatch(origin):
        place = worded["place"]
        return "" if not _LIST_ID.fullmatch(place) else place if place[0] in "tT" else f"task {place}"
    found = _OLD_ID.fullmatch(origin)
    return (found["name"] or found["bead"] or f"#{found['issue']}") if found else ""


class KnownOrigins:
    """Finds the ids of the tasks that were imported before."""

    def __init__(self, ids: Mapping[str, str]) -> None:
        self._ids = {_plain(origin): task_id for origin, task_id in ids.items()}
        self._by_number = {short: task_id for origin, task_id in ids.items() if (short := _short(origin))}

    def _id_of(self, origin: str) -> str | None:
        """An issue is also found if it was listed once with its address, and once without."""
        plain = _plain(origin)
        return self._ids.get(plain) or self._by_number.get(plain) or self._ids.get(_short(origin))

    def ids_of(self, origins: Iterable[str]) -> dict[str, str]:
        """Return the id of each origin that is known. They must be all of one source, so that moves can be told."""
        ids = {origin: self._id_of(origin) for origin in origins}
        known = {origin: id for origin, id in ids.items() if id}
        taken = set(known.values())
        new = [
            (origin, found) for origin in ids if origin not in known and (found := _WORDED.fullmatch(_plain(origin)))
        ]
        # These were imported once, and are no longer in the source as they were.
        by_words: dict[tuple[str, str], list[str]] = {}
        by_place: dict[tuple[str, str], tuple[str, str]] = {}
        for origin, id in self._ids.items() if new else ():
            if id not in taken and (old := _WORDED.fullmatch(origin)):
                by_words.setdefault((old["scope"], old["words"]), []).append(id)
                by_place[old["scope"], old["place"]] = id, old["words"]
        for origin, item in new:
            if moved := by_words.get((item["scope"], item["words"])):
                known[origin] = moved.pop(0)
        taken = set(known.values())
        for origin, item in new:
            id, words = by_place.get((item["scope"], item["place"]), ("", ""))
            is_free = id and id not in taken and origin not in known and _LIST_ID.fullmatch(item["place"])
            if is_free and _is_reworded(words, item["words"]):
                known[origin] = id
        return known


def _is_reworded(old: str, new: str) -> bool:
    """Whole words are compared, and the first is left out, since many items start with the same verb."""
    return old in new or new in old or SequenceMatcher(None, old.split()[1:], new.split()[1:]).ratio() >= _SAME_ITEM


def _plain(origin: str) -> str:
    """Letter case does not count. Nor does zero padding in Backlog.md, whose ids alone are always numbers."""
    return re.sub(r"(?<![0-9])0+(?=[0-9])", "", fold(origin)) if origin.startswith("Backlog.md") else fold(origin)


def _short(origin: str) -> str:
    issue = _ISSUE_ADDRESS.fullmatch(origin)
    return _plain(origin_of_issue(int(issue[1]))) if issue else ""
