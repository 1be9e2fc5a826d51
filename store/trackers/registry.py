"""The trackers that aitboard imports from, and the backlogs of theirs that a project holds."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import Refused
from ..text import listed
from . import backlog_md, beads, checklist, github, task_master
from .exports import read_export
from .import_record import read_import_record
from .incoming import IncomingBacklog, Tracker, joined

TRACKERS = (backlog_md.TRACKER, beads.TRACKER, task_master.TRACKER, checklist.TRACKER, github.TRACKER)


@dataclass(frozen=True, slots=True)
class FoundBacklog:
    tracker: Tracker
    paths: tuple[str, ...]  # There are none for a tracker that is reached over the network.

    @property
    def place(self) -> str:
        return listed(self.paths, 2)

    @property
    def hint(self) -> str:
        return f"`aitboard import {self.tracker.command}` brings in the tasks of {self.place}"

    def read(self, root: Path) -> IncomingBacklog:
        places = [root / path for path in self.paths]
        return joined([self.tracker.read(root, place) for place in places or [None]])


def find_backlogs(root: Path) -> list[FoundBacklog]:
    return [FoundBacklog(tracker, tuple(paths)) for tracker in TRACKERS if (paths := tracker.find(root))]


def not_imported_yet(root: Path) -> list[FoundBacklog]:
    """Return the project's backlogs in the trackers from which nothing has been imported."""
    found = find_backlogs(root)
    used = {origin.partition(" ")[0] for origin in read_import_record(root)} if found else set[str]()
    return [each for each in found if each.tracker.title not in used]


def tracker_of(path: Path) -> Tracker:
    """Tell which tracker a file or a folder belongs to."""
    if path.is_dir():
        named = {".beads": beads.TRACKER, ".taskmaster": task_master.TRACKER}.get(path.name)
        inside = next((each.tracker for each in find_backlogs(path)), None)
        return named or inside or (checklist.TRACKER if any(path.rglob("tasks.md")) else backlog_md.TRACKER)
    match path.suffix.lower():
        case ".jsonl":
            return beads.TRACKER
        case ".json":
            return github.TRACKER if read_export(path).lstrip().startswith("[") else task_master.TRACKER
        case ".md" | ".markdown" | ".txt" | "":
            return checklist.TRACKER
        case _:
            raise Refused(f"{path.name} is no file that can be imported: give a folder, or a .md, .json or .jsonl file")
