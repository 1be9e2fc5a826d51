"""Reading, from an agent program's hook payload, which files a tool call edits and where. The hook loads this."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EDIT_TOOLS = {"edit", "multiedit", "write", "notebookedit", "write_file", "replace"}
_PATH_KEYS = ("file_path", "filePath", "notebook_path")
# What a tool replaces comes first. After the edit, only what it wrote can be found in the file.
_TEXT_KEYS = (("old_string", "oldString"), ("new_string", "newString"))
_PATCH_KEYS = ("command", "cmd", "input", "patch", "patchText")
_PATCH_FILES = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_LARGEST_FILE = 2_000_000


def edits_in(payload: dict[str, Any], folder: str, *, already_made: bool) -> dict[str, list[list[int]]]:
    """Return the absolute path of each file that the call edits, with the line ranges that could be told."""
    given: Any = payload.get("tool_input") or {}
    if not hasattr(given, "get"):
        given = {"input": given}
    if str(payload.get("tool_name")).lower() in _EDIT_TOOLS:
        keys = _TEXT_KEYS[already_made]
        texts = [(edit[key], 0, 0) for edit in given.get("edits") or [given] for key in keys if edit.get(key)]
        found = {given[key]: texts for key in _PATH_KEYS if given.get(key)}
    else:
        found = _patched_files("\n".join(_as_text(given.get(key)) for key in _PATCH_KEYS))
        folder = os.path.join(folder, given.get("workdir") or "")
    paths = {os.path.join(folder, path): texts for path, texts in found.items()}
    return {path: _lines_of(path, texts) for path, texts in paths.items()}


def _as_text(value: Any) -> str:
    """A shell tool may give its command as a list of words."""
    return value if isinstance(value, str) else "\n".join(map(str, value or ()))


def _patched_files(text: str) -> dict[str, list[tuple[str, int, int]]]:
    """Return each file of an `apply_patch` text, with each hunk's old text and its lines of context at each end."""
    hunks: dict[str, list[list[str]]] = {}
    current: list[list[str]] = [[]]
    for row in text.partition("*** Begin Patch")[2].partition("\n*** End Patch")[0].split("\n"):
        if row.startswith(_PATCH_FILES):
            named = hunks.setdefault(row.partition(": ")[2].strip(), [[]])
            current = current if row.startswith("*** Move") else named
        elif row.startswith("@@"):
            current.append([])
        elif row.startswith((" ", "-", "+")):
            current[-1].append(row)
    return {path: [_old_text(rows) for rows in its_hunks if rows] for path, its_hunks in hunks.items()}


def _old_text(rows: list[str]) -> tuple[str, int, int]:
    marks = "".join(row[0] for row in rows)
    before, after = len(marks) - len(marks.lstrip(" ")), len(marks) - len(marks.rstrip(" "))
    return "\n".join(row[1:] for row in rows if row[0] != "+"), before, after


def _lines_of(path: str, texts: list[tuple[str, int, int]]) -> list[list[int]]:
    if not texts or not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_FILE:
        return []
    with open(path, "rb") as file:
        content = file.read().decode(errors="replace").replace("\r\n", "\n")
    ranges: list[list[int]] = []
    for text, before, after in texts:
        if text and (place := content.find(text)) >= 0:
            first = content.count("\n", 0, place) + 1
            last = max(first + text.removesuffix("\n").count("\n") - after, 1)
            ranges.append([min(first + before, last), last])
    return ranges
