"""The one parser of git's unified diffs."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# The first old line, the count of old lines, the first new line and the count of new lines. Where a count is 0, the
# line is the one before the gap. It is a plain tuple because caches hold millions of them.
Hunk = tuple[int, int, int, int]
LineRange = tuple[int, int]  # The first line and the last.

_HUNK = re.compile(rb"\n(@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@[^\n]*)")
_BLOBS = re.compile(rb"\nindex (\w+)\.\.(\w+)")


class FilePatch(NamedTuple):
    header: bytes  # The lines above the first hunk.
    hunks: tuple[Hunk, ...]
    titles: list[bytes]  # Each hunk's `@@` line.
    bodies: list[bytes]  # Each hunk's rows, with a line break before each row.

    @property
    def blobs(self) -> tuple[str, str] | None:
        """The ids of the two versions, which git never quotes as it does paths. A bare rename has none."""
        found = _BLOBS.search(self.header)
        return (found[1].decode(), found[2].decode()) if found else None

    @property
    def is_binary(self) -> bool:
        return b"\nBinary files " in self.header


def read_patch(patch: bytes) -> Iterator[FilePatch]:
    """Yield each file's part of a diff."""
    for text in re.split(rb"\n(?=diff --git )", patch.removesuffix(b"\n")) if patch else ():
        header, *parts = _HUNK.split(b"\n" + text)
        numbers = zip(parts[1::6], parts[2::6], parts[3::6], parts[4::6], strict=True)
        hunks = tuple((int(a), int(b or 1), int(c), int(d or 1)) for a, b, c, d in numbers)
        yield FilePatch(header[1:], hunks, parts[0::6], parts[5::6])


def carry(lines: LineRange, hunks: Iterable[Hunk], *, may_grow: bool) -> tuple[LineRange, bool]:
    """Return where these lines stand after a diff, and whether it edited them. If all went, the range is empty.

    With `may_grow`, lines that are added straight after the range join it, as they would join a function's body.
    """
    (first, last), (new_first, new_last), edited = lines, lines, False
    for start, removed, new_start, added in hunks:
        start, new_start = start + (not removed), new_start + (not added)
        if start > last + (may_grow and not removed):
            break
        end, new_end = start + removed, new_start + added
        edited |= end > first
        if start <= first:
            new_first = first + new_end - end if end <= first else new_start
        new_last = last + new_end - end if end <= last else new_end - 1
    return (new_first, new_last), edited
