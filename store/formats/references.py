"""This module reads the entries of `file_references`, and the value of `premise_baseline`."""

import contextlib
import os
import posixpath
import re
from dataclasses import dataclass, replace
from pathlib import Path

from ..clock import stamp
from ..errors import Refused
from .nodes import Node, NodeKind, one_line

COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_RANGES = re.compile(r":([0-9]{1,9}(?:-[0-9]{1,9})?(?:\^[0-9]{1,9}(?:-[0-9]{1,9})?)*+)\Z")


@dataclass(frozen=True, slots=True)
class Reference:
    typed: str
    path: str = ""
    lines: tuple[tuple[int, int], ...] = ()
    invalid: str = ""


def can_be_path(text: str) -> bool:
    return not re.search(r"[\x00\r\n\ud800-\udc7f\udd00-\udfff]", text)


def read_reference(text: str) -> Reference:
    path, lines = text.strip().replace("\\", "/"), ()
    if match := _RANGES.search(path):
        ends = [[int(number) for number in part.split("-")] for part in match[1].split("^")]
        path, lines = path[: match.start()], tuple((min(pair), max(pair)) for pair in ends)
    if not path:
        return Reference(text, invalid="it is empty")
    if re.match(r"/|~/|[A-Za-z]:/", path):
        return Reference(text, invalid="it is an absolute path")
    if not can_be_path(path):
        return Reference(text, invalid="it holds a character that no path can")
    path = posixpath.normpath(path)
    if path == ".." or path.startswith("../"):
        return Reference(text, invalid="it is outside the repository")
    return Reference(text, path, lines)


def reference_from(node: Node) -> Reference:
    if node.kind is not NodeKind.SCALAR:
        return Reference(one_line(node), invalid=f"it is a {node.kind.value}, not a path")
    if node.typed:
        return Reference(node.text, invalid="YAML reads it as a number, boolean or null; quote it if it is a path")
    return read_reference(node.text)


def squeezed(text: str) -> str:
    """Return `text` as `ait update` writes a list entry back, which is without brackets, quotes and spaces."""
    return re.sub(r"[\[\]'\" ]", "", text)


def as_before_ait(root: Path, reference: Reference) -> Reference:
    """Undo the squeezing, if the reference names no file and exactly one file's path squeezes to it."""
    if not reference.path or os.path.lexists(f"{root}/{reference.path}"):
        return reference
    paths = [""]
    for part in reference.path.split("/"):
        paths = [f"{path}/{name}" for path in paths for name in _names_in(f"{root}{path}") if squeezed(name) == part]
    if len(paths) != 1:
        return reference
    path = paths[0].removeprefix("/")
    return replace(reference, typed=reference.typed.replace(reference.path, path), path=path)


def _names_in(folder: str) -> list[str]:
    with contextlib.suppress(OSError):
        return os.listdir(folder)
    return []


def require_reference(text: str) -> Reference:
    reference = read_reference(text)
    if reference.invalid:
        raise Refused(f"{text!r} is not a usable file reference: {reference.invalid}. Write path or path:N-M")
    return reference


def split_baseline(text: str) -> tuple[str, str]:
    """Return the commit and the time of `<commit> @ <time>`. The commit may be anything that was typed."""
    commit, _, time = text.partition("@")
    return commit.strip().lower(), time.strip()


def baseline_at(commit: str) -> str:
    return f"{commit} @ {stamp()}"
