"""What makes a task redundant: commits that look like its work, and open tasks that ask for the same."""

from dataclasses import dataclass

from ...store.vcs.history.index import Commit


@dataclass(frozen=True, slots=True)
class Done:
    likely: bool
    commits: tuple[Commit, ...]  # The best comes first. There may be none, if it rests on an agent's word.
    by_id: bool = False  # The first commit carries the task's id, or the id that it had before it was imported.
    reported: str = ""  # Why an agent that worked on the task found nothing to change.


@dataclass(frozen=True, slots=True)
class Duplicate:
    task: str
    title: str


@dataclass(frozen=True, slots=True)
class Redundancy:
    done: Done | None = None
    duplicates: tuple[Duplicate, ...] = ()  # The most alike comes first.

    @property
    def looks_done(self) -> bool:
        return bool(self.done and self.done.likely)

    @property
    def is_redundant(self) -> bool:
        return self.looks_done or bool(self.duplicates)
