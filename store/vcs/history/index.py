"""All history up to one commit is read once into an index, which is extended as HEAD moves and cached on disk."""

import bisect
import heapq
import itertools
import os
import unicodedata
import zlib
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from ... import cache
from ...formats.ids import ids_in_subject, parent_of
from ...git import Git, local_timeout
from ...project import Project

_CACHE_VERSION = "history-2"
_WORTH_SAVING = 100
_LOG = (
    *("log", "--topo-order", "--reverse", "-z", "--format=%x01%H %P %ct%x00%s", "--encoding=UTF-8"),
    *("--name-only", "-c", "--root", "--no-renames", "--ignore-submodules=none", "--no-color"),
)


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    time: int
    subject: str

    @property
    def tasks(self) -> tuple[str, ...]:
        return ids_in_subject(self.subject)


@dataclass(frozen=True, slots=True)
class CommitRange:
    """The commits since a baseline are all that come later in the index, and earlier ones on side branches."""

    baseline: int
    aside: frozenset[int]

    def of(self, commits: list[int]) -> list[int]:
        cut = bisect.bisect_right(commits, self.baseline)
        return [commit for commit in commits[:cut] if commit in self.aside] + commits[cut:]


@dataclass(frozen=True)
class History:
    """Commits are numbered so that parents come first. A merge has the paths that differ from all its parents."""

    ids: list[str] = field(default_factory=list[str])
    parents: list[tuple[int, ...]] = field(default_factory=list[tuple[int, ...]])
    times: list[int] = field(default_factory=list[int])
    subjects: list[str] = field(default_factory=list[str])
    changes: list[tuple[str, ...]] = field(default_factory=list[tuple[str, ...]])
    # Whether every lower-numbered commit is an ancestor of this one. Walks through the graph stop there.
    trunk: list[bool] = field(default_factory=list[bool])
    touches: dict[str, bytes] = field(default_factory=dict[str, bytes])  # Commit numbers, packed.
    cut: frozenset[str] = frozenset()  # Where a shallow clone ends. These commits seem to add every file.

    @property
    def head(self) -> str | None:
        return self.ids[-1] if self.ids else None

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self.touches)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        odd = [path for path in self.touches if not path.isascii()]
        ends = ((path, end) for path in odd for end, char in enumerate(f"{path}/") if char == "/")
        return {unicodedata.normalize("NFC", path[:end]): path[:end] for path, end in ends}

    @cached_property
    def _by_task(self) -> dict[str, list[int]]:
        commits: dict[str, list[int]] = {}
        for number, subject in enumerate(self.subjects):
            for task in () if self.ids[number] in self.cut else ids_in_subject(subject):
                commits.setdefault(task, []).append(number)
                if parent := parent_of(task):
                    commits.setdefault(parent, []).append(number)
        return commits

    def commit(self, number: int) -> Commit:
        return Commit(self.ids[number], self.times[number], self.subjects[number])

    def spelling(self, path: str) -> str:
        """Return `path` with its accents encoded as git has them."""
        if path.isascii() or path in self.touches:
            return path
        return self._spellings.get(unicodedata.normalize("NFC", path), path)

    def under(self, folder: str) -> list[str]:
        """Return every path that ever was under `folder`."""
        paths = self._sorted_paths
        if folder == ".":
            return paths
        return paths[bisect.bisect_left(paths, f"{folder}/") : bisect.bisect_left(paths, f"{folder}0")]

    def touching(self, path: str) -> list[int]:
        """Return the commits that changed this file, or anything under this folder, oldest first."""
        own = array("i", self.touches.get(path, b"")).tolist()
        below = self.under(path)
        return sorted({*own, *array("i", b"".join(self.touches[other] for other in below))}) if below else own

    def of_family(self, task: str) -> list[int]:
        """Return the commits of a task and of its children, as far as their changes are known."""
        return self._by_task.get(task, [])

    def since(self, baseline: int) -> CommitRange:
        floor, ancestors = self._walk_down(baseline)
        return CommitRange(baseline, frozenset(range(floor + 1, baseline)) - ancestors)

    def ancestry(self, number: int) -> Callable[[int], bool]:
        """Return a test for whether a commit is an ancestor of this one."""
        floor, ancestors = self._walk_down(number)
        return lambda other: other <= floor or other in ancestors

    def _walk_down(self, start: int) -> tuple[int, set[int]]:
        """Return the highest trunk commit that `start` descends from (or -1), and its ancestors above that."""
        seen, frontier = {start}, [-start]
        while frontier:
            number = -heapq.heappop(frontier)
            if self.trunk[number]:
                return number, seen
            for parent in set(self.parents[number]) - seen:
                seen.add(parent)
                heapq.heappush(frontier, -parent)
        return -1, seen

    def as_of(self, moment: float) -> int | None:
        """Return the commit that the branch was at then, following first parents."""
        chain, earliest = self._first_parents
        place = bisect.bisect_left(earliest, -moment)
        return chain[place] if place < len(chain) else None

    @cached_property
    def _first_parents(self) -> tuple[list[int], list[int]]:
        """The commits from the head down, and for each the earliest time so far, negated so that the list rises."""
        chain = [len(self.ids) - 1] if self.ids else []
        while chain and self.parents[chain[-1]]:
            chain.append(self.parents[chain[-1]][0])
        return chain, list(itertools.accumulate((-self.times[number] for number in chain), max))

    def cut_back_to(self, commit: str) -> "History":
        """Return the longest start of this index that holds only ancestors of `commit`."""
        size = self._walk_down(self.numbers[commit])[0] + 1 if commit in self.numbers else 0
        touches = dict(self.touches)
        for path in {path for paths in self.changes[size:] for path in paths}:
            numbers = array("i", touches.pop(path))
            if kept := numbers[: bisect.bisect_left(numbers, size)]:
                touches[path] = kept.tobytes()
        ids, parents, times, subjects = self.ids[:size], self.parents[:size], self.times[:size], self.subjects[:size]
        return History(ids, parents, times, subjects, self.changes[:size], self.trunk[:size], touches, self.cut)

    def extended(self, log: Iterable[tuple[list[str], str, tuple[str, ...]]]) -> "History":
        new = History(
            [*self.ids],
            [*self.parents],
            [*self.times],
            [*self.subjects],
            [*self.changes],
            [*self.trunk],
            {**self.touches},
            self.cut,
        )
        numbers = dict(self.numbers)
        tips = {len(self.ids) - 1} - {-1}
        added: dict[str, array[int]] = {}
        for (id, *parent_ids, time), subject, paths in log:
            if id in numbers:  # Where commit dates run backwards, git lists some that it was told to leave out.
                continue
            number = numbers[id] = len(new.ids)
            parents = tuple(numbers[parent] for parent in parent_ids if parent in numbers)
            tips.difference_update(parents)
            tips.add(number)
            new.ids.append(id)
            new.parents.append(parents)
            new.times.append(int(time))
            new.subjects.append(subject)
            new.changes.append(paths)
            new.trunk.append(len(tips) == 1)
            for path in paths:
                added.setdefault(path, array("i")).append(number)
        for path, commits in added.items():
            new.touches[path] = new.touches.get(path, b"") + commits.tobytes()
        return new


class HistoryReader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = project.state / "cache" / "history"
        self._history = History()
        self._version = ""
        self._unsaved = 0

    def at(self, head: str | None) -> History:
        if head is None:
            return History()
        # Deepening a shallow clone changes history under the same HEAD.
        shallow = self._project.common / "shallow"
        ends = shallow.read_bytes() if shallow.exists() else b""
        version = f"{_CACHE_VERSION} {zlib.crc32(ends)}"
        if version != self._version:
            saved = History(*(cache.load(self._path, version) or ()))
            self._history, self._version = replace(saved, cut=frozenset(os.fsdecode(ends).split())), version
        known = self._history
        if known.head == head:
            return known
        if known.head:
            git = self._project.git
            fork = known.head if git.object_id(f"{head}^") == known.head else merge_base(git, known.head, head)
            known = known if fork == known.head else known.cut_back_to(fork)
        span = [head, f"^{known.head}"] if known.head else [head]
        log = self._project.git.run(*_LOG, *span, "--", timeout=5 * local_timeout()).data
        self._history = new = known.extended(_parse(log))
        self._unsaved += len(new.ids) - len(known.ids)
        if self._unsaved >= _WORTH_SAVING:
            self._unsaved = 0
            columns = new.ids, new.parents, new.times, new.subjects, new.changes, new.trunk, new.touches
            cache.save(self._path, version, columns)
        return new


def _parse(data: bytes) -> Iterable[tuple[list[str], str, tuple[str, ...]]]:
    shared: dict[str, str] = {}  # One string for each path keeps memory and the cache small.
    header: list[str] = []
    subject = ""
    paths: list[str] = []
    fields = iter(os.fsdecode(data).split("\0"))
    first = False
    for text in fields:
        if text[:1] == "\x01" and (words := text[1:].split()) and len(words[0]) in (40, 64) and words[-1].isdigit():
            if header:
                yield header, subject, tuple(paths)
            header, subject, paths, first = words, next(fields), [], True
            continue
        path = text.removeprefix("\n") if first else text
        first = False
        if path:
            paths.append(shared.setdefault(path, path))
    if header:
        yield header, subject, tuple(paths)


def merge_base(git: Git, one: str, other: str) -> str:
    """Return the newest commit that both descend from. It is empty if there is none, or if git knows neither."""
    result = git.attempt("merge-base", "--end-of-options", one, other)
    return "" if result.code else result.text


def fork_points(git: Git, history: History, commits: Iterable[str]) -> dict[str, str]:
    """Return, for each of these commits that HEAD has and `history` lacks, the last commit that they share."""
    absent = {commit for commit in commits if commit not in history.numbers}
    if not absent or not history.head:
        return {}
    ahead = git.attempt("rev-list", "HEAD", f"^{history.head}", "--").text.split()
    return {commit: merge_base(git, commit, history.head) for commit in absent.intersection(ahead)}
