"""Comments are told from code one line at a time, in any language that Pygments knows."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment

from ..words import lines_with, words_in

_MAY_HOLD_COMMENT = re.compile(rb"#|//|/\*|--|<!|^\s*[;%]")
_INSIDE_BLOCK = re.compile(rb"\s*\*(?:\s|$)")  # The usual start of a line between `/*` and `*/`.
_LONGEST_LINE = 1_000


@cache
def _lexer(name: str) -> Any:
    kind = find_lexer_class_for_filename(name)
    return kind and kind()


def without_comment(path: str, line: bytes) -> bytes:
    """Return the code in one line of this file. In a file of an unknown kind, all of it is code."""
    if _INSIDE_BLOCK.match(line):
        return b""
    name = path.rpartition("/")[2]
    if len(line) > _LONGEST_LINE or not _MAY_HOLD_COMMENT.search(line):
        return line
    if not (lexer := _lexer(re.sub(r".*\.", "file.", name))):
        return line
    tokens = lexer.get_tokens(line.decode(errors="replace"))
    # Pygments counts a C directive such as `#define` among the comments.
    kept = (text for kind, text in tokens if kind not in Comment or kind in (Comment.Preproc, Comment.PreprocFile))
    return "".join(kept).encode()


def code_lines_with(path: str, data: bytes, word: str) -> Iterator[bytes]:
    """Yield the code of each line that has this whole word outside its comment."""
    return (code for line in lines_with(data, word) if word in words_in(code := without_comment(path, line)))
