"""This module merges two edits of one task key by key. Git cannot, since every edit changes the line `updated_at`."""

from ..errors import FormatError
from ..files import decode
from . import frontmatter
from .body_notes import BodyNote, read_notes, with_notes
from .frontmatter import Verbatim
from .nodes import Node, Value
from .task import parse_task


def merge_task(path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Return the file with both sides' changes, or None if they disagree or anything of theirs might be lost."""
    try:
        (old, _), (mine, encoding), (other, _) = map(decode, (base, ours, theirs))
        merged = _merged(path, old, mine, other)
    except FormatError:
        return None
    return None if merged is None else encoding.encode(merged)


def _merged(path: str, base: str, ours: str, theirs: str) -> str | None:
    was, mine, other = (_entries(text) for text in (base, ours, theirs))
    changes: dict[str, Value | Verbatim | None] = {
        key: other.get(key) for key in {**was, **other} if other.get(key) != was.get(key)
    }
    # If these keys do not explain their whole front matter, they also changed a comment or the layout.
    if sorted(_head(frontmatter.edit(base, changes)).splitlines()) != sorted(_head(theirs).splitlines()):
        return None
    for key in [key for key in changes if mine.get(key) not in (was.get(key), other.get(key))]:
        if key == "updated_at":
            if (parse_task(path, ours).updated_at or 0) > (parse_task(path, theirs).updated_at or 0):
                del changes[key]
        elif key == "children_to_implement":
            changes[key] = _both_lists(*(frontmatter.split(text).parse().get(key) for text in (base, ours, theirs)))
        else:
            return None
    bodies = [frontmatter.split(text).body for text in (base, ours, theirs)]
    merged = _with_body(_head(frontmatter.edit(ours, changes)), *bodies)
    if merged is None:
        return None
    parse_task(path, merged)
    return merged


def _with_body(head: str, base: str, ours: str, theirs: str) -> str | None:
    """Return the task with both sides' changes to its body, in which the title is a part of its own."""
    if (whole := _changed_side(base, ours, theirs)) is not None:
        return head + whole
    title = _changed_side(*(read_notes(body).get(BodyNote.TITLE, "") for body in (base, ours, theirs)))
    rest = _changed_side(*(with_notes(head + body, {BodyNote.TITLE: ""}) for body in (base, ours, theirs)))
    return None if title is None or rest is None else with_notes(rest, {BodyNote.TITLE: title})


def _changed_side(base: str, ours: str, theirs: str) -> str | None:
    if base != ours != theirs != base:
        return None
    return ours if theirs == base else theirs


def _head(text: str) -> str:
    return text.removesuffix(frontmatter.split(text).body)


def _entries(text: str) -> dict[str, Verbatim | None]:
    keys = (key.text.lower() for key, _ in frontmatter.split(text).parse().pairs())
    return {key: frontmatter.verbatim(text, key) for key in keys}


def _both_lists(base: Node, ours: Node, theirs: Node) -> list[str | Node]:
    """Return the entries that either side added, and those that neither removed."""
    was, mine, other = ({item.text: item for item in side.items()} for side in (base, ours, theirs))
    return [item for text, item in (mine | other).items() if text not in was or (text in mine and text in other)]
