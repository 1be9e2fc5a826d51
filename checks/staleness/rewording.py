"""A task may have been added to since it was created, and words that were added later know of earlier changes."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...store.vcs.history.task_versions import TaskVersions


@dataclass(frozen=True, slots=True)
class Rewording:
    versions: Sequence[tuple[int, str]]  # The time and the text of each version of a task and its plan, oldest first.

    def added_at(self, words: str) -> int | None:
        """Return when these words first appeared, or None if they were there from the start or are not committed."""
        time = next((time for time, text in self.versions if words in text), None)
        return time if time and time > self.versions[0][0] else None


def read_rewordings(history: TaskVersions, tasks: Sequence[str]) -> dict[str, Rewording]:
    versions = {task: sorted([*history.of_task(task), *history.of_plan(task)]) for task in tasks}
    texts = history.texts(version for group in versions.values() for version in group)
    return {task: Rewording([(each.time, texts[each.blob]) for each in group]) for task, group in versions.items()}
