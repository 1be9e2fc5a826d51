"""A period holds what happened to files, lines and words between the commit that a task saw and the present one."""

import bisect
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...store.hunks import Hunk, LineRange, carry
from ...store.project import Project
from ...store.vcs.history.file_diffs import FileDiff, file_diffs
from ...store.vcs.history.index import Commit, History


class FileEvent(NamedTuple):
    step: int  # The commit's number in the history index.
    change: FileDiff


_Step = tuple[FileEvent, Iterable[Hunk]]


@dataclass(frozen=True)
class Trail:
    """A trail follows one file through a period, and through its renames."""

    first_path: str
    path: str  # Its last path, also if it was deleted there.
    events: tuple[FileEvent, ...]
    before: str  # Its blob at the start. An id is empty where there is no file.
    after: str

    @property
    def first_blob(self) -> str:
        """The file's earliest version in the period, also if it did not exist at the start."""
        return self.before or self.events[0].change.after

    def last_of(self, events: Sequence[FileEvent]) -> FileEvent | None:
        """Return the last of these events that happened to this file."""
        return next((event for event in reversed(events) if (event.step, event.change.path) in self._places), None)

    @cached_property
    def _places(self) -> set[tuple[int, str]]:
        return {(event.step, event.change.path) for event in self.events}

    def follow(self, lines: LineRange) -> list[FileEvent]:
        """Return the events that edited what were these lines at the start, oldest first."""
        return _track(lines, ((event, event.change.edits) for event in self.events))[0]

    def follow_back(self, lines: LineRange) -> list[FileEvent]:
        """Return the events that edited what are now these lines, oldest first."""
        return _track(lines, self._backwards())[0][::-1]

    def origin_of(self, lines: LineRange) -> LineRange:
        """Return where these present lines stood at the start. If all are new, the range ends before it begins."""
        return _track(lines, self._backwards())[1]

    def is_new(self, lines: LineRange) -> bool:
        first, last = self.origin_of(lines)
        return first > last

    def _backwards(self) -> Iterator[_Step]:
        return ((event, ((c, d, a, b) for a, b, c, d in event.change.edits)) for event in reversed(self.events))


def _track(lines: LineRange, steps: Iterable[_Step]) -> tuple[list[FileEvent], LineRange]:
    """Carry a range of lines through edits. Return the events that touched it, and where it ends up."""
    found: list[FileEvent] = []
    for event, hunks in steps:
        lines, edited = carry(lines, hunks, may_grow=True)
        found += [event] if edited else []
        if lines[0] > lines[1]:
            break
    return found, lines


class Timeline:
    """A timeline indexes the changes of a run of commits by path, and by the words that tasks ask about."""

    def __init__(self, project: Project, history: History, pairs: Sequence[tuple[int, int]], words: set[str]) -> None:
        changes = file_diffs(project, [(history.ids[old], history.ids[new]) for old, new in pairs])
        self.steps = {new: found for (_, new), found in zip(pairs, changes, strict=True)}
        self.by_path: dict[str, list[FileEvent]] = {}
        self.losses: dict[str, list[FileEvent]] = {}
        self.gains: dict[str, list[FileEvent]] = {}
        for step, found in self.steps.items():
            for change in found:
                event = FileEvent(step, change)
                for path in {change.old_path, change.path}:
                    self.by_path.setdefault(path, []).append(event)
                for index, text in ((self.losses, change.lost), (self.gains, change.gained)):
                    for word in words.intersection(text.split()):
                        index.setdefault(word, []).append(event)


class Periods:
    """All periods end at the head of `history`, and share one timeline of its first-parent commits."""

    def __init__(self, project: Project, history: History, starts: Collection[int], words: set[str]) -> None:
        self._project, self._history, self._words = project, history, words
        self._chain = [len(history.ids) - 1]
        while self._chain[-1] > min(starts) and history.parents[self._chain[-1]]:
            self._chain.append(history.parents[self._chain[-1]][0])
        self._chain.reverse()
        self._timeline = Timeline(project, history, list(zip(self._chain, self._chain[1:], strict=False)), words)

    def since(self, start: int) -> "Period":
        later = self._chain[bisect.bisect_left(self._chain, start) :]
        if later[0] == start:
            return Period(self._history, start, [(self._timeline, start)])
        # The start lies on a side branch, so one step leads from it to the merge that brought it in.
        merge = next(step for step in later if self._history.ancestry(step)(start))
        lead_in = Timeline(self._project, self._history, [(start, merge)], self._words)
        return Period(self._history, start, [(lead_in, start), (self._timeline, merge)])


@dataclass(frozen=True)
class Period:
    history: History
    start: int
    _parts: Sequence[tuple[Timeline, int]]  # Each timeline counts from the step after the given one.
    _trails: dict[tuple[str, int], Trail | None] = field(default_factory=dict[tuple[str, int], Trail | None])

    def changes_at(self, step: int) -> list[FileDiff]:
        return next(part.steps[step] for part, after in self._parts if step > after and step in part.steps)

    def events(self, path: str) -> list[FileEvent]:
        return [event for part, after in self._parts for event in _later(part.by_path.get(path, ()), after)]

    def losses(self, word: str) -> list[FileEvent]:
        """Return the events that took a line with this word out of a file and put none in, oldest first."""
        return [event for part, after in self._parts for event in _later(part.losses.get(word, ()), after)]

    def gains(self, word: str) -> list[FileEvent]:
        return [event for part, after in self._parts for event in _later(part.gains.get(word, ()), after)]

    def trail_from(self, path: str, after: int = -1) -> Trail | None:
        """Return the trail of the file that was or came to be at this path, or None if nothing happened there."""
        if (path, after) not in self._trails:
            events = list(self._followed(path, after))
            if events and not events[-1].change.after and events[-1].change.path != path:
                # It moved and was then deleted, so a newer file at its old path is all that is left of it.
                events = list(_later(self.events(path), after)) if self._is_taken(path) else events
            if events and events[0].change.old_path != path:  # It was renamed to this path, so it was not here before.
                events[0] = FileEvent(events[0].step, events[0].change._replace(before=""))
            first, last = (events[0].change, events[-1].change) if events else (None, None)
            self._trails[path, after] = (
                first and last and Trail(path, last.path, tuple(events), first.before, last.after)
            )
        return self._trails[path, after]

    def _is_taken(self, path: str) -> bool:
        last = self.events(path)[-1].change
        return last.path == path and bool(last.after)

    def _followed(self, path: str, after: int) -> Iterator[FileEvent]:
        """Yield a file's events through its renames. Whatever takes a path that it has left is another file."""
        events = iter(_later(self.events(path), after))
        while event := next(events, None):
            yield event
            if event.change.path != path:
                path = event.change.path
                events = iter(_later(self.events(path), event.step))

    def trail_through(self, event: FileEvent) -> Trail:
        """Return the whole trail of the file that this event changed."""
        path, step, after = event.change.path, event.step + 1, -1
        while renames := [e for e in self.events(path) if e.step < step and e.change.old_path != e.change.path]:
            if renames[-1].change.path != path:  # An earlier file left this path.
                after = renames[-1].step
                break
            path, step = renames[-1].change.old_path, renames[-1].step
        return self.trail_from(path, after) or Trail(path, path, (event,), event.change.before, event.change.after)

    def commits_behind(self, event: FileEvent) -> list[Commit]:
        """Return the commits that made a change, newest first. For a merge, they are those that it brought in."""
        history, parents = self.history, self.history.parents[event.step]
        if len(parents) < 2:
            return [history.commit(event.step)]
        old = parents[0] if history.ancestry(parents[0])(self.start) else self.start
        merged, touching = history.ancestry(event.step), history.since(old).of(history.touching(event.change.old_path))
        return [history.commit(number) for number in (*filter(merged, reversed(touching)), event.step)]


def _later(events: Sequence[FileEvent], step: int) -> Sequence[FileEvent]:
    return events[bisect.bisect_right(events, step, key=lambda event: event.step) :]
