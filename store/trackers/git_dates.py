"""Some trackers keep no dates. The history of their files still says when each task was first written down."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..git import Git, literal

_COMMIT = re.compile(r"\x01([0-9]+) (.*)")


def first_written(file: Path, keys_in: Callable[[str], Iterable[str]]) -> dict[str, float]:
    """Return when a line with each key was first committed to `file`. A file outside git has no dates."""
    patches = ("--follow", "--patch", "--unified=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv")
    found: dict[str, float] = {}
    for moment, line in _history(file.resolve().parent, *patches, "--", literal(file.resolve().name)):
        for key in keys_in(line[1:].removeprefix("\ufeff")) if line.startswith("+") else ():
            found[key] = min(moment, found.get(key, moment))
    return {key: moment for key, moment in found.items() if moment}


def first_added(folder: Path) -> dict[str, float]:
    """Return when each file under `folder` was first committed, under this name or an earlier one."""
    found: dict[str, float] = {}
    for moment, line in _history(
        folder, "--reverse", "--name-status", "--relative", "-M", "--diff-filter=AR", "--", "."
    ):
        _, *names = line.split("\t")
        if names:
            found.setdefault(names[-1], found.get(names[0], moment))
    return {path: moment for path, moment in found.items() if moment}


def _history(folder: Path, *words: str) -> Iterator[tuple[float, str]]:
    """Yield each line of `git log` with the time of its commit, which is 0 where that says nothing."""
    git = Git(folder)
    log = git.attempt("-c", "core.quotePath=false", "log", "--format=%x01%at %P", *words, timeout=300)
    if log.code or not log.data:
        return
    is_shallow, moment = git.text("rev-parse", "--is-shallow-repository") == "true", 0.0
    for line in log.text.split("\n"):
        if commit := _COMMIT.fullmatch(line):
            # The first commit of a shallow clone seems to add everything, and too late a date would hide changes.
            moment = 0.0 if is_shallow and not commit[2] else float(commit[1])
        else:
            yield moment, line
