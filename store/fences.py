"""Which lines of a Markdown text are in a code fence."""

import re
from enum import Enum, auto

_FENCE = re.compile(r"[\s>]*+(?:[-*] |\d+\. )?(`{3,}+|~{3,}+)\s*+([\w+-]*+)[^`]*$")


class Fenced(Enum):
    """Where a line stands in relation to a code fence."""

    OUTSIDE = auto()
    OPENS = auto()
    INSIDE = auto()
    CLOSES = auto()


class FenceTracker:
    """Follows the fences of a text that it is given line by line.

    A fence is closed only by a bare mark of the same kind that is at least as long, so one fence may quote another.
    """

    def __init__(self) -> None:
        self.language = ""  # Of the fence that was opened last, in lower case.
        self._mark = ""

    def read(self, line: str) -> Fenced:
        """Take the next line, and return where it stands."""
        found = _FENCE.match(line)
        if not self._mark:
            if found:
                self._mark, self.language = found[1], found[2].lower()
            return Fenced.OPENS if found else Fenced.OUTSIDE
        if found and found[1].startswith(self._mark) and not found[2]:
            self._mark = ""
            return Fenced.CLOSES
        return Fenced.INSIDE
