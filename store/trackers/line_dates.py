"""Some trackers keep no dates. The history of their file still says when each task was first written down."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from ..git import Git, literal

_COMMIT = re.compile(r"\x01([0-9]+) (.*)")


def first_written(file: Path, keys_in: Callable[[str], Iterable[str]]) -> dict[str, float]:
    """Return when a line with each key was first committed to `file`. A file outside git has no dates."""
    git = Git(file.resolve().parent)
    words = ("--follow", "--patch", "--unified=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv")
    log = git.attempt("log", *words, "--format=%x01%at %P", "--", literal(file.resolve().name), timeout=300)
    if log.code or not log.data:
        return {}
    is_shallow = git.text("rev-parse", "--is-shallow-repository") == "true"
    found: dict[str, float] = {}
    moment = 0.0
    for line in os.fsdecode(log.data).split("\n"):
        if commit := _COMMIT.fullmatch(line):
            # The first commit of a shallow clone seems to add every line, and too late a date would hide changes.
            moment = 0.0 if is_shallow and not commit[2] else float(commit[1])
        elif line.startswith("+"):
            for key in keys_in(line[1:].removeprefix("\ufeff")):
                found[key] = min(moment, found.get(key, moment))
    return {key: moment for key, moment in found.items() if moment}
