"""What the words around one naming of a file say about it."""

import re
from enum import StrEnum
from functools import lru_cache

from . import vocabulary as v
from .layout import Form, Line

REACH = 200

_CODE = re.compile(r"`[^`]*+`")
_PATH_IN_CODE = re.compile(r"`§[^`\s]*+`")
_LINK = re.compile(r"\[[^\[\]]*+\]\(§[^)]*+\)")
_PLACE_IN_FILE = re.compile(r"(?:::?[\w.,~–-]*\w|#[\w-]+)++")
_NUMBERED_PATH = re.compile("§" + _PLACE_IN_FILE.pattern)
_ASIDE = re.compile(r"\([^()§]*+\)")
_SPACES = re.compile(r"\s+")
_TREE = re.compile(r"[\s│├└─|`+\\-]*+$")
_SHELLS = ("bash", "sh", "shell", "console", "zsh")


class Role(StrEnum):
    """What a naming plainly says. Most in a long plan say nothing plainly."""

    EDIT = "edit"
    RUN = "run"
    CITE = "cite"
    RULED_OUT = "ruled_out"
    UNSAID = "unsaid"


def read_cues(line: Line, before: str, after: str) -> tuple[Role, list[str]]:
    """`before` and `after` are the naming's surroundings in its block, with every path replaced by `§`."""
    if line.form is Form.HEADER:
        return Role.UNSAID, ["in_header"]
    if line.form is Form.DIFF:
        return Role.EDIT, ["in_diff_header"]
    cues = [f"in_{line.form}"]
    if place := _PLACE_IN_FILE.match(after):
        cues.append("has_line_number")
        after = after[place.end() :]
    if line.form is Form.CODE:
        role = _read_code(line, before.lower(), after.lower(), cues)
    else:
        role = _read_words(line, before, after, cues)
    section = next((found for heading in reversed(line.headings) if (found := topic(heading))), "")
    lead = "" if line.form in (Form.CODE, Form.ROW) else topic(line.lead)
    if section:
        cues.append(f"under_{section}")
    if lead in ("ruled_out", "reference", "files", "checks"):
        cues.append(f"after_lead_{lead}")
    elif line.form is not Form.CODE and v.OPENS_EDIT.match(_opening(_plain(line.lead))):
        cues.append("after_lead_edit")
    if "listed" in cues and (section == "files" or lead == "files"):
        cues.append("listed_among_files")
    if role is Role.UNSAID or (role is Role.EDIT and section == "ruled_out"):
        role = _role_by_place(line, role)
    return role, [*cues, f"says_{role}"]


@lru_cache(maxsize=512)
def topic(heading: str) -> str:
    words = _plain(heading)
    if v.FOREIGN_RULED_OUT.search(words):
        return "ruled_out"
    # "Add a reference page" is a step, whatever nouns it holds.
    if v.OPENS_EDIT.match(opening := _opening(words)) and len(opening.split()) > 2:
        return "steps"
    return next((name for name, pattern in v.TOPICS.items() if pattern.search(words)), "")


def _role_by_place(line: Line, role: Role) -> Role:
    """Only a short label speaks for what is under it: a long one may hold its keyword by chance."""
    for label in (line.lead if line.form is not Form.ROW else "", *line.headings[-1:]):
        if label and len(label.split()) <= 5:
            if topic(label) == "ruled_out":
                return Role.RULED_OUT
            if topic(label) == "reference":
                return Role.CITE
    return role


def _read_code(line: Line, before: str, after: str, cues: list[str]) -> Role:
    if v.EDITING_COMMAND.match(before + "§"):
        cues.append("editing_command")
        return Role.EDIT
    if v.COMMENT.match(before):
        cues.append("names_code_block")
        return Role.UNSAID
    if line.language not in _SHELLS and _TREE.match(before):
        cues.append("in_tree")
        if v.AFTER_RULED_OUT.match(after):
            return Role.RULED_OUT
        return Role.EDIT if v.AFTER_EDIT.match(after) else Role.UNSAID
    if v.COMMAND.match(before) or (line.language in _SHELLS and not before.strip()):
        return Role.RUN
    return Role.UNSAID


def _read_words(line: Line, before: str, after: str, cues: list[str]) -> Role:
    command = ""
    if before.count("`") % 2:
        before, _, command = before.rpartition("`")
        inside, _, after = after.partition("`")
        if command.strip() or inside[:1] == " ":
            cues.append("inside_code_span")
    whole, after = _plain(before), _plain(after)
    if line.form is Form.ROW:
        after = after.rstrip("| ")
    sentence = v.SENTENCE_END.split(whole.rstrip("| ") if line.form is Form.ROW else whole)[-1]
    clause = v.CLAUSE_START.split(sentence)[-1]
    opening = _opening(clause)
    rest = v.SENTENCE_END.split(after + " ", maxsplit=1)[0]
    if v.ONLY_PATHS.match(_opening(whole)):
        cues.append("listed" if line.form is not Form.PROSE else "opens_paragraph")
    elif v.BEFORE_LABEL.match(opening):
        cues.append("labelled_as_file")
    elif opening in ("in ", "in the "):
        cues.append("opens_with_in")
    elif v.BEFORE_PLACE.search(clause[-60:]):
        cues.append("after_in_or_to")
    elif v.BEFORE_SOURCE.search(clause[-60:]):
        cues.append("after_from_or_by")
    soft = {
        "nested": line.nested,
        "in_parentheses": whole.rfind("(") > whole.rfind(")"),
        "after_another_path": "§" in sentence,
        "deep_in_block": len(whole) > 100,
        "negation_nearby": v.NEGATION.search(clause) or v.NEGATION.search(rest[:40]),
        "existing_nearby": v.EXISTING.search(clause) or v.EXISTING.search(rest[:40]),
        "edit_word_before": v.EDIT_WORD.search(sentence),
        "edit_word_after": v.EDIT_WORD.search(after[:100]),
        "statement_follows": v.AFTER_STATEMENT.match(after),
        "note_follows": v.AFTER_NOTE.match(after),
        "opens_as_statement": v.OPENS_STATEMENT.match(opening),
    }
    cues += (name for name, holds in soft.items() if holds)
    if v.EDITING_COMMAND.match(command.lower() + "§"):
        return Role.EDIT
    if v.COMMAND.match(command.lower()):
        return Role.RUN
    return _role(clause, opening, after, rest, cues)


def _role(clause: str, opening: str, after: str, rest: str, cues: list[str]) -> Role:
    """The cue closest to the path wins, so that one sentence can edit one file and cite another."""
    near = clause[-80:]
    if v.BEFORE_RULED_OUT.search(near):
        return Role.RULED_OUT
    edits = v.OPENS_EDIT.match(opening)
    # In "Update a.py — no changes to its API" the verb has already spoken.
    if not edits and v.AFTER_RULED_OUT.match(after):
        return Role.RULED_OUT
    if v.BEFORE_CITE.search(near) and not (edits and _is_object(opening)):
        return Role.CITE
    if v.BEFORE_RUN.search(near):
        return Role.RUN
    if v.OPENS_RULED_OUT.match(opening):
        return Role.RULED_OUT
    if v.BEFORE_EDIT.search(near):
        cues.append("edit_verb_adjacent")
        return Role.EDIT
    if v.AFTER_CITE.match(after) and not edits:
        return Role.CITE
    around = clause + "§" + re.split(r"[,，、]", rest, maxsplit=1)[0]
    if v.FOREIGN_RULED_OUT.search(around):
        return Role.RULED_OUT
    if v.FOREIGN_LOOK.search(around.rpartition(", ")[2]) and not edits:
        return Role.CITE
    if ("after_from_or_by" in cues and v.BORROWS.search(clause)) or (opening[:4] == "use " and rest[:4] == " to "):
        return Role.CITE
    if edits:
        return Role.EDIT
    if "after_another_path" in cues and "after_in_or_to" in cues and v.OPENS_BORROWING.match(opening):
        # "Mirror a.swift in b.kt"
        return Role.UNSAID
    if v.OPENS_RUN.match(opening) or v.AFTER_RUN.match(after):
        return Role.RUN
    if v.OPENS_CITE.match(opening):
        return Role.CITE
    if v.AFTER_EDIT.match(after):
        cues.append("edit_verb_follows")
        return Role.EDIT
    return Role.UNSAID


def _is_object(opening: str) -> bool:
    """In "Update the examples in a.md" the noun is what gets edited, and cites nothing."""
    words = opening.split()
    compares = {"as", "like", "defined", "described", "documented", "shown", "specified", "using", "following"}
    return len(words) <= 5 and words[-1] in ("in", "of", "at", "from") and compares.isdisjoint(words)


def _opening(clause: str) -> str:
    filler = v.FILLER.match(clause)
    return clause[filler.end() :] if filler else clause


def _plain(text: str) -> str:
    text = _CODE.sub(lambda code: "§" if _PATH_IN_CODE.fullmatch(code[0]) else "¤", _LINK.sub("§", text))
    text = _NUMBERED_PATH.sub("§", text).replace("*", "").replace("’", "'").replace('"', "")
    return _SPACES.sub(" ", text).lower()
