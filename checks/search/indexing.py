"""Reads commits, files and tasks into the search index. Only what the index lacks is read."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from ...store.errors import Refused
from ...store.file_kinds import FileKind, kind_of
from ...store.formats.backlog import read_description
from ...store.formats.descriptions import authored_part
from ...store.formats.task import Status, Task
from ...store.git import Git
from ...store.layout import DATA_FOLDERS, is_code
from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.vcs.history import commit_texts
from ...store.vcs.history.index import History
from ...store.vcs.history.objects import contents, tree_blobs
from .index import SearchIndex
from .old_ids import OLD_IDS, old_ids_in
from .terms import term_list, term_set, words

# It is told what is being read, how many of those are done, and how many there are.
Progress = Callable[[str, int, int], None]

# Diffs are slow to read. All are read back to the oldest open task, within these bounds, and older ones only if their
# message is like a task. The lower bound gives the words a fair rarity.
_FEWEST_CHANGES, _MOST_CHANGES = 200, 500
_MOST_FILES_OF_A_COMMIT = 150
_LARGEST_FILE = 400_000
_READ_OF_A_FILE = 150_000
_READ_OF_A_TEXT = 20_000  # Of a message or a description.
_READ_OF_A_CHANGE = 12_000  # Of one file's diff.
_MOST_REPEATS = 4
# Other trackers keep their tasks here. A commit that records a task repeats its words, and does none of its work.
_TRACKER_FILE = re.compile(
    r"(?:^|/)(?:\.beads[^/]*|\.taskmaster|\.?backlog/(?:tasks|drafts|completed|archive))/"
    r"|(?:^|/)(?:tasks\.md|tasks/tasks\.json|(?i:todo|backlog)\.md)$"
)
_TRAILER = re.compile(r"^(?:[A-Za-z]+(?:-[A-Za-z]+)+: .*|.*\bGenerated with \[.*)$", re.M)
_ADDED, _REMOVED = re.compile(rb"\n\+([^\n]*)"), re.compile(rb"\n-([^\n]*)")


def quietly(what: str, done: int, total: int) -> None:
    """This is the `Progress` of a caller that shows none."""


@lru_cache(maxsize=100_000)
def is_work(path: str) -> bool:
    """Say whether people write this file to get a task done."""
    made_by_a_tool = kind_of(path) in (FileKind.GENERATED, FileKind.LOCK_FILE)
    return is_code(path) and not made_by_a_tool and not _TRACKER_FILE.search(path)


def last_work(history: History) -> str | None:
    """Return the commit that stands for the present code. One that changes only tasks leaves it as it is."""
    newest_first = reversed(range(len(history.ids)))
    changing = (n for n in newest_first if len(history.parents[n]) != 1 or any(map(is_work, history.changes[n])))
    return next(map(history.ids.__getitem__, changing), None)


def own_text(project: Project, task: Task) -> str:
    return authored_part(read_description(project, task))[:_READ_OF_A_TEXT]


def open_tasks(snapshot: Snapshot) -> dict[str, Task]:
    return {id: task for id, task in snapshot.backlog.tasks.items() if task.status not in (Status.DONE, Status.FOLDED)}


def index_tasks(index: SearchIndex, project: Project, tasks: Mapping[str, Task]) -> None:
    known = index.tasks.versions()
    for id in known.keys() - tasks.keys():
        index.tasks.drop(id)
    for id, task in tasks.items():
        if known.get(id) != version_of(task):
            with suppress(Refused, OSError):  # The file has just changed, and a newer snapshot will have it.
                index.tasks.put(id, term_list(task.title), term_list(own_text(project, task)), version_of(task))
    index.save()


def version_of(task: Task) -> str:
    return f"{task.checksum} {task.title}".encode(errors="replace").decode()


def index_messages(index: SearchIndex, git: Git, history: History, progress: Progress = quietly) -> None:
    if index.note("messages at") == (head := last_work(history)):
        return
    known = index.messages.rows()
    for batch in _batches("commit messages", [id for id in history.ids if id not in known], 2000, index, progress):
        old_ids: dict[str, tuple[str, ...]] = {}
        for id, message in commit_texts.messages(git, batch):
            subject, _, body = message[:_READ_OF_A_TEXT].partition("\n")
            index.messages.put(id, term_list(subject), term_list(_TRAILER.sub("", body)))
            old_ids[id] = old_ids_in(subject, body)
        index.keep(OLD_IDS, {id: found for id, found in old_ids.items() if found})
    index.keep("messages at", {"": head})


def recent_commits(history: History, first: int) -> range:
    """Return the commits whose changes are always read, given the start of the oldest task."""
    size = len(history.ids)
    return range(max(min(first, size - _FEWEST_CHANGES), size - _MOST_CHANGES, 0), size)


def index_changes(
    index: SearchIndex, git: Git, history: History, commits: Iterable[int], progress: Progress = quietly
) -> None:
    """Add the paths and the added lines of these commits."""
    known, ids = index.changes.rows(), (history.ids[number] for number in sorted(set(commits)))
    for batch in _batches("commits", [id for id in ids if id not in known], 100, index, progress):
        paths = {id: list(filter(is_work, history.changes[history.numbers[id]])) for id in batch}
        # A sweep through the whole tree says little of any one task, and takes long to compare.
        ordinary = [id for id in batch if 0 < len(paths[id]) <= _MOST_FILES_OF_A_COMMIT]
        patches = commit_texts.patches(git, ordinary, (*DATA_FOLDERS, ".beads/"), _LARGEST_FILE)
        for id in batch:
            named = term_set(" ".join(paths[id][:_MOST_FILES_OF_A_COMMIT]))
            index.changes.put(id, named, term_set(b" ".join(_gained_words(patches.get(id, b"")))))


def _gained_words(patch: bytes) -> Iterator[bytes]:
    """Yield the words that each file's added lines have and its removed lines lack. No hunk needs parsing for that."""
    for file in patch.split(b"\ndiff --git "):
        path, _, hunks = file.partition(b"\n+++ ")[2].partition(b"\n")
        if hunks and is_work(path.strip(b'"\t').removeprefix(b"b/").decode(errors="replace")):
            added, removed = (b" ".join(lines.findall(hunks, 0, _READ_OF_A_CHANGE)) for lines in (_ADDED, _REMOVED))
            yield from set(words(added)).difference(words(removed))


def index_files(index: SearchIndex, git: Git, head: str, progress: Progress = quietly) -> None:
    if index.note("files at") == head:
        return
    # Of a file that is huge, or that git lacks, only the path is searched.
    listed = tree_blobs(git, head).items()
    blobs = {path: id if 0 < size <= _LARGEST_FILE else "" for path, (id, size) in listed if is_work(path)}
    known = index.files.versions()
    for path in known.keys() - blobs.keys():
        index.files.drop(path)
    index.keep("files at", {"": None})
    for batch in _batches("files", [path for path in blobs if known.get(path) != blobs[path]], 200, index, progress):
        ids = list({blobs[path] for path in batch} - {""})
        data = dict(zip(ids, contents(git, ids), strict=True))
        for path in batch:
            text = data.get(blobs[path], b"")[:_READ_OF_A_FILE]
            counts = Counter(term_list(b"" if b"\0" in text else text)).items()
            words = (" ".join([term] * min(times.bit_length(), _MOST_REPEATS)) for term, times in counts)
            index.files.put(path, term_set(path), words, blobs[path])
    index.keep("files at", {"": head})


def _batches(what: str, keys: Sequence[str], size: int, index: SearchIndex, progress: Progress) -> Iterator[list[str]]:
    """Each batch is saved, so that work that is interrupted goes on from there."""
    for done in range(0, len(keys), size):
        progress(what, done, len(keys))
        yield list(keys[done : done + size])
        index.save()
