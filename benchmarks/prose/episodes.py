"""Loads episodes: tasks that landed close together, with the repository as it stood before them."""

import json
import lzma
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aitboard.checks.prose.co_changes import RECENT_COMMITS, CoChanges
from aitboard.checks.prose.paths import FileIndex


class Task(NamedTuple):
    id: str
    description: str
    plan: str
    changed: frozenset[str]


class Episode(NamedTuple):
    tasks: list[Task]
    index: FileIndex
    co_changes: CoChanges


def load(data: Path) -> Iterator[Episode]:
    """`data` holds `episodes.jsonl.xz` and `history.bundle`. Episodes come in the file's order."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        lzma.open(data / "episodes.jsonl.xz", "rt", encoding="utf-8") as rows,
    ):

        def git(*arguments: str) -> str:
            command = ["git", "-c", "core.quotepath=off", *arguments]
            return subprocess.run(command, cwd=scratch, check=True, capture_output=True, encoding="utf-8").stdout

        git("init", "-q")
        git("bundle", "unbundle", str(data.resolve() / "history.bundle"))
        for row in map(json.loads, rows):
            log = git("log", "--no-renames", "--format=%x00", "--name-only", row["head"])
            commits = [
                [path for path in commit.split("\n") if path and not path.startswith(("aitasks/", "aiplans/"))]
                for commit in log.split("\0")
            ]
            yield Episode(
                [Task(t["id"], t["description"], t["plan"], frozenset(t["changed"])) for t in row["tasks"]],
                FileIndex(git("ls-tree", "-r", "--name-only", row["head"]).splitlines()),
                CoChanges([paths for paths in commits if paths][:RECENT_COMMITS]),
            )
