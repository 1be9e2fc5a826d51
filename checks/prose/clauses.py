"""What one clause says that the task does with the file in it."""

import re
from enum import StrEnum

from . import vocabulary as v

_COMMA = re.compile(r"[,，、]")


class Role(StrEnum):
    """What a naming plainly says. Most in a long plan say nothing plainly."""

    EDIT = "edit"
    RUN = "run"
    CITE = "cite"
    RULED_OUT = "ruled_out"
    UNSAID = "unsaid"


MENTIONS = frozenset({Role.RUN, Role.CITE, Role.RULED_OUT})


def role_in_clause(clause: str, after: str, rest: str, cues: list[str]) -> Role:
    """The cue closest to the path wins, so that one sentence can edit one file and cite another.

    `clause` leads up to the path, `after` follows it, and `rest` is `after` up to the sentence's end.
    """
    near, opening = clause[-80:], opening_of(clause)
    if v.BEFORE_RULED_OUT.search(near):
        return Role.RULED_OUT
    if v.OPENS_OTHER_WORK.match(opening) or _serves_another_file(opening, rest):
        return Role.CITE
    if v.CALLS_FROM.match(opening) or v.OPENS_NO_LONGER.match(opening):
        return Role.EDIT
    edits = v.OPENS_EDIT.match(opening) or v.BEFORE_EDIT.search(near)
    # In "Update a.py — no changes to its API" the verb has already spoken.
    if not edits and v.AFTER_RULED_OUT.match(after):
        return Role.RULED_OUT
    if v.BEFORE_CITE.search(near) and not (edits and v.EDITS_A_NOUN.match(opening)):
        return Role.CITE
    if v.BEFORE_RUN.search(near):
        return Role.RUN
    if v.OPENS_RULED_OUT.match(opening):
        return Role.RULED_OUT
    if v.AFTER_PATTERN.match(after) or v.AFTER_AS_MODEL.match(after):
        return Role.CITE
    if v.HYPOTHETICAL.match(opening):
        cues.append("described")
        return Role.UNSAID
    if v.BEFORE_EDIT.search(near) and not v.BORROWS.search(opening):
        return Role.EDIT
    around = clause + "§" + _COMMA.split(rest, maxsplit=1)[0]
    if v.FOREIGN_RULED_OUT.search(around):
        return Role.RULED_OUT
    if not edits and (v.AFTER_CITE.match(after) or v.FOREIGN_LOOK.search(around.rpartition(", ")[2])):
        return Role.CITE
    if v.BORROWS.search(opening) or (opening.startswith("use ") and rest.startswith(" to ")):
        return Role.CITE
    if v.BEFORE_CONJUNCTION.search(near):
        return Role.EDIT if v.AFTER_EDIT.match(after) and not v.AFTER_RUN.match(after) else Role.CITE
    if edits and "in_parentheses" not in cues:
        return Role.EDIT
    if (
        v.BEFORE_DESCRIBED.search(near)
        and not v.WORK.search(clause.rpartition("(")[2])
        and not v.AFTER_NOTE.match(after)
    ):
        cues.append("described")
        return Role.UNSAID
    if edits:
        return Role.EDIT
    if v.OPENS_AS_BEHAVIOUR.match(opening) or (
        opening.startswith(("check ", "verify ")) and rest[:8] == " before " and "after_in_or_to" in cues
    ):
        return Role.UNSAID
    if v.OPENS_RUN.match(opening) or v.AFTER_RUN.match(after):
        return Role.RUN
    if v.AFTER_ORDER.match(after):
        return Role.EDIT
    if opening == "make sure " and v.AFTER_BEHAVIOUR.match(after):
        return Role.EDIT
    if v.OPENS_CITE.match(opening):
        return Role.CITE
    if v.AFTER_EDIT.match(after) or (opening.startswith("ensure ") and "still" not in rest):
        return Role.EDIT
    return Role.UNSAID


def _serves_another_file(opening: str, rest: str) -> bool:
    near = opening[-120:]
    if ("§" in opening or "§" in rest) and v.BEFORE_USED.search(near):
        return True
    return bool(v.AFTER_PLACE.match(rest) and v.BEFORE_SUBJECT.search(near))


def is_order(sentence: str, after: str) -> bool:
    """The forms "Update the sort in a.py", "In a.py, add a flag" and "a.py: add a flag" leave no room for doubt."""
    if v.BEFORE_ONLY_IN.match(sentence):
        return bool(v.AFTER_ORDER.match(after))
    verb = v.OPENS_ORDER.match(sentence)
    if not verb or v.AFTER_NOUN.match(after):
        return False
    between = sentence[verb.end() :]
    place = v.BEFORE_PLACE.search(between[:120])
    return bool(
        v.ONLY_PATHS.match(between) or (place and len(between) < 120 and between.count(" ", 0, place.start()) <= 7)
    )


def opening_of(clause: str) -> str:
    """Return the clause from its first telling word, past numbers and "then we will"."""
    filler = v.FILLER.match(clause)
    return clause[filler.end() :] if filler else clause
