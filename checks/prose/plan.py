"""Which of the files that a plan names does it mean to edit?"""

from collections.abc import Sequence
from dataclasses import replace

from .habits import Habits
from .paths import FileIndex, NamedFile, named_files

PLANNED = 0.7


def read_plan(text: str, index: FileIndex, habits: Habits) -> tuple[NamedFile, ...]:
    return tuple(
        replace(file, likelihood=0.1 if any(w in file.line.lower() for w in ("run ", "see ", "not ")) else 0.8)
        for file in named_files(text, index)
    )


def conflicting(shared: Sequence[tuple[str, float, float]]) -> frozenset[str]:
    return frozenset(path for path, mine, theirs in shared if min(mine, theirs) >= PLANNED)
