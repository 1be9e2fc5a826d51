"""What recent history says about a file: what else changes when it does."""

from collections import Counter
from collections.abc import Sequence

RECENT_COMMITS = 300

# A sweep across many files says nothing about which of them belong together.
_LARGEST_TELLING_COMMIT = 30


class CoChanges:
    def __init__(self, commits: Sequence[Sequence[str]]) -> None:
        """`commits` holds the changed paths of each recent commit, newest first."""
        self._commits = [frozenset(paths) for paths in commits[:RECENT_COMMITS]]
        self._ages: dict[str, list[int]] = {}
        for age, paths in enumerate(self._commits):
            if len(paths) <= _LARGEST_TELLING_COMMIT:
                for path in paths:
                    self._ages.setdefault(path, []).append(age)
        self._companions: dict[str, dict[str, float]] = {}

    def companions(self, path: str) -> dict[str, float]:
        """Return, for each other file, the share of this file's commits that changed it too, shrunk if they are few."""
        if path not in self._ages:
            return {}
        if path not in self._companions:
            ages = self._ages[path]
            together = Counter(other for age in ages for other in self._commits[age] if other != path)
            self._companions[path] = {other: count / (len(ages) + 1) for other, count in sorted(together.items())}
        return self._companions[path]
