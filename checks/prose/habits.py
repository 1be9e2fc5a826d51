"""What recent history says about a file: how often it changes, and with what."""

from collections.abc import Sequence

RECENT_COMMITS = 300


class Habits:
    def __init__(self, commits: Sequence[Sequence[str]]) -> None:
        self._commits = commits
