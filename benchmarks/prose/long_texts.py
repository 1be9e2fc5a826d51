"""Reads texts of 400 KB that repeat one awkward unit, to find any rule whose time grows faster than the text."""

import sys
import time

from aitboard.checks.prose.co_changes import CoChanges
from aitboard.checks.prose.mentions import TaskMentions, TaskText
from aitboard.checks.prose.paths import FileIndex, names_paths
from aitboard.checks.prose.plan import read_plan

MOST_SECONDS = 10
INDEX = FileIndex(["src/a.py", "src/b.py", "docs/My Notes.md", "Makefile"])
UNITS = (
    *(
        "a",
        ".",
        "/",
        "`",
        "{a,",
        "a/",
        "(",
        "[",
        "* ",
        "\n",
        " ",
        "#",
        "| src/a.py ",
        "- src/\n  a.py\n",
        "~~a ",
        "<!--",
    ),
    *("src/a.py ", "`a b.c", "src/*a*a*a*a*a*a*a*b ", "src/" + "{a,b}" * 60 + " ", "```\n", "é/é.é ", "> ", "a_b "),
)


def seconds_for(text: str) -> float:
    start = time.process_time()
    names_paths(text)
    read_plan(text, INDEX, CoChanges([]))
    TaskMentions([TaskText("task.md", text, 1)], (), INDEX)
    return time.process_time() - start


if __name__ == "__main__":
    seconds = {unit: seconds_for(unit * (400_000 // len(unit))) for unit in UNITS}
    for unit, spent in seconds.items():
        print(f"{spent:5.1f} s  {unit[:30]!r}")
    sys.exit(max(seconds.values()) > MOST_SECONDS)
