"""What the words and layout around one naming say that the task does with the thing that is named.

In the text that these functions are given, every path has been replaced by `§`.
"""

import re
from enum import StrEnum
from functools import lru_cache

from . import vocabulary as v
from .document import Form, TextLine
from .patterns import lazy_pattern
from .vocabulary import SectionTopic

_CODE = lazy_pattern(r"`[^`]*+`")
_PATH_IN_CODE = lazy_pattern(r"`§[^`\s]*+`")
_LINK = lazy_pattern(r"\[[^\[\]]*+\]\(§[^()]*+\)")
_PLACE_IN_FILE = lazy_pattern(r"(?:::?\w[\w.,~–-]*(?<=\w)|#[\w-]+)++")
_NUMBERED_PATH = lazy_pattern("§" + _PLACE_IN_FILE.pattern)
_SPACES = lazy_pattern(r"\s+")
_TREE = lazy_pattern(r"[\s│├└─|`+\\-]*+$")
# A label may open a line that is indented under an item. Its capital tells it from a sentence that was wrapped.
_LINE_OF_ITS_OWN = lazy_pattern(r"(?<=\n)[ \t*_]*+[A-Z][\w ]*+[*_]*+:[^\n]*+\Z")
_SHELLS = ("bash", "sh", "shell", "console", "zsh")
_LABELLED_EDIT = ("labelled_as_file", "plain_order")
_FILE_LISTS = (SectionTopic.FILES, SectionTopic.CHANGES)


class Role(StrEnum):
    """What a naming plainly says. Most in a long plan say nothing plainly."""

    EDIT = "edit"
    RUN = "run"
    CITE = "cite"
    RULED_OUT = "ruled_out"
    UNSAID = "unsaid"


MENTIONS = frozenset({Role.RUN, Role.CITE, Role.RULED_OUT})


def read_cues(line: TextLine, before: str, after: str) -> tuple[Role, list[str]]:
    """Return the role of one naming of a file, and the cues that the score weighs.

    `before` and `after` are the naming's surroundings in its block. In them and in `line`, every path is `§`.
    """
    if line.form is Form.HEADER:
        return (
            (Role.EDIT, [*_LABELLED_EDIT, "says_edit"])
            if v.HEADER_KEY.match(line.lead)
            else (Role.UNSAID, ["in_header"])
        )
    if line.form is Form.DIFF:
        return Role.EDIT, ["in_diff_header", "plain_order", "says_edit"]
    if line.form is Form.ROW and _rejects(line):
        return Role.RULED_OUT, ["says_ruled_out"]
    cues: list[str] = []
    if place := _PLACE_IN_FILE.match(after):
        cues.append("has_line_number")
        after = after[place.end() :]
    if line.form is Form.CODE and v.CAPITAL_ORDER.match(before):
        role, cues = Role.EDIT, [*cues, *_LABELLED_EDIT]
    elif line.form is Form.CODE:
        role = _read_code(line, before.lower(), after.lower(), cues)
    else:
        role = _read_words(line, before, after, cues)
    role = _read_place(line, role, cues)
    return role, [*cues, f"says_{role}"]


def _read_place(line: TextLine, role: Role, cues: list[str]) -> Role:
    headings = sections_of(line)
    section = next(filter(None, map(topic_of, reversed(headings))), None)
    introduced = line.form in (Form.ITEM, Form.PROSE) or "in_tree" in cues
    lead = topic_of(line.lead) if introduced else None
    listed = "listed" in cues or "in_tree" in cues or "opens_paragraph" in cues
    if section:
        cues.append(f"under_{SectionTopic.CONTEXT if section is SectionTopic.BACKGROUND else section}")
    if lead in (SectionTopic.RULED_OUT, SectionTopic.REFERENCE):
        cues.append(f"after_lead_{lead}")
    if line.headings[1:] and "§" in line.headings[-1] and line.form is not Form.HEADING:
        cues.append("under_heading_with_path")
    if line.form is Form.HEADING:
        cues.append("in_heading")
    if "listed" in cues and (section in _FILE_LISTS or lead in _FILE_LISTS):
        cues.append("listed_among_files")
    # Only a short label speaks for what is under it: a long one may hold its keyword by chance.
    for label in (line.lead if introduced else "", *headings[-1:]):
        topic = topic_of(label) if len(label.split()) <= 6 else None
        if topic is SectionTopic.RULED_OUT and role in (Role.UNSAID, Role.EDIT):
            return Role.RULED_OUT
        if topic is SectionTopic.REFERENCE and role is Role.UNSAID:
            return Role.CITE
        bare = topic is SectionTopic.CHECKS and "ends_block" in cues
        if (topic is SectionTopic.COMMANDS or bare) and role is Role.UNSAID and listed:
            return Role.RUN
        if topic is SectionTopic.CHANGES and role not in MENTIONS and listed:
            cues.append("plain_order")
            return Role.EDIT
    if role is Role.UNSAID and listed and introduced and line.lead:
        # The list finishes the sentence that introduces it: "Remove the old flag from:".
        words = _plain(line.lead).rstrip(": ") + " "
        clause = v.CLAUSE_START.split(v.SENTENCE_END.split(words)[-1])[-1]
        return role if "§" in clause else _role_in_clause(clause, "", "", [])
    return role


def sections_of(line: TextLine) -> tuple[str, ...]:
    """Return the headings above the line, without the text's title, whose words are about the task itself."""
    return line.headings[1:] if line.headings and len(line.headings[0].split()) > 3 else line.headings


@lru_cache(maxsize=4096)
def topic_of(label: str) -> SectionTopic | None:
    words = _plain(label)
    opening = _opening_of(words)
    if v.FOREIGN_RULED_OUT.search(words):
        return SectionTopic.RULED_OUT
    # "Add a reference page" is a step, whatever nouns it holds.
    if v.OPENS_EDIT.match(opening) and len(opening.split()) > 2 and "files" not in opening:
        return SectionTopic.STEPS
    return next((topic for topic, pattern in v.TOPICS.items() if pattern.search(words)), None)


def _read_code(line: TextLine, before: str, after: str, cues: list[str]) -> Role:
    if v.COMMENT.match(before) and (not after.strip(" */->\r") or v.AFTER_EDIT.match(after)):
        cues.append("labelled_as_file")
        return Role.UNSAID
    if line.language not in _SHELLS and _TREE.match(before):
        cues.append("in_tree")
        if v.AFTER_RULED_OUT.match(after) or v.MARKED_EXISTING.match(after):
            return Role.RULED_OUT
        return Role.EDIT if v.AFTER_EDIT.match(after) or v.MARKED_CHANGED.search(after) else Role.UNSAID
    if v.EDITING_COMMAND.match(before + "§") or v.STATUS_LETTER.match(before):
        return Role.EDIT
    cues.append("in_code")
    if v.COMMAND.match(before) or (line.language in _SHELLS and not before.strip()):
        return Role.RUN
    return Role.UNSAID


def _read_words(line: TextLine, before: str, after: str, cues: list[str]) -> Role:
    command = ""
    if before.count("`") % 2:
        before, _, command = before.rpartition("`")
        inside, _, after = after.partition("`")
        if command.strip() or inside[:1] == " ":
            cues.append("inside_code_span")
    step = before if line.form is Form.ROW else v.TASK_NUMBER.sub("", before)
    cues += ["in_numbered_task"] if step != before else []
    whole, after = _plain(step), _plain(after)
    labelled = _role_by_label(line, whole)
    if not labelled and (own_line := _LINE_OF_ITS_OWN.search(step)):
        labelled = _role_by_label(line, _plain(own_line[0]))
    if not command and labelled and not v.AFTER_RULED_OUT.match(after):
        cues += _LABELLED_EDIT if labelled is Role.EDIT else ()
        return labelled
    if line.form is Form.ROW:
        after = after.rstrip("| ")
    sentence = v.SENTENCE_END.split(whole.rstrip("| ") + " " if line.form is Form.ROW else whole)[-1]
    clause = v.CLAUSE_START.split(sentence)[-1]
    opening = _opening_of(clause)
    rest = v.SENTENCE_END.split(after + " ", maxsplit=1)[0]
    if v.ONLY_PATHS.match(_opening_of(whole)):
        cues.append("listed" if line.form is not Form.PROSE else "opens_paragraph")
    elif v.BEFORE_LABEL.match(opening):
        cues.append("labelled_as_file")
    elif opening in ("in ", "in the "):
        cues.append("opens_with_in")
    elif v.BEFORE_PLACE.search(clause[-60:]) or (v.ORDER_FROM.match(opening) and not v.OPENS_STATEMENT.match(opening)):
        cues.append("after_in_or_to")
    elif v.BEFORE_SOURCE.search(clause[-60:]):
        cues.append("after_from_or_by")
    elif v.ENGLISH.search(sentence + rest) and not v.DIRECT_OBJECT.match(opening) and not whole.endswith("("):
        cues.append("in_passing")
    hints = {
        "in_parentheses": whole.rfind("(") > whole.rfind(")"),
        "alone_in_parentheses": whole.endswith("(") and after.startswith(")") and len(whole) < 80,
        "deep_in_block": len(whole) > 100,
        "ends_block": not after.strip(" .)|"),
        "negation_nearby": v.NEGATION.search(clause) or ("§" not in rest[:40] and v.NEGATION.search(rest[:40])),
        "mentioning_word_nearby": v.MENTIONING_WORD.search(f"{clause.rpartition('§')[2]}§{rest.partition('§')[0]}"),
        "existing_nearby": v.EXISTING.search(clause) or v.EXISTING.search(rest[:40]),
        "opens_as_statement": v.OPENS_STATEMENT.match(opening),
        "statement_follows": v.AFTER_STATEMENT.match(after),
        "note_follows": v.AFTER_NOTE.match(after),
        "used_as_adjective": v.AFTER_NOUN.match(after),
        "introduces_something": rest.rstrip().endswith(":") and len(rest) < 80,
    }
    cues += (name for name, holds in hints.items() if holds)
    if v.EDITING_COMMAND.match(command.lower() + "§"):
        return Role.EDIT
    # In "finish with `cargo test` (tests/a.rs)" the file is what the command runs.
    if v.COMMAND.match(command.lower()) or v.AFTER_COMMAND.search(before) or v.ANY_COMMAND.match(command):
        return Role.RUN
    if line.form is Form.ROW and any(map(v.CITING_COLUMN.match, line.lead.lower().split("|")[whole.count("|") :][:1])):
        return Role.CITE
    if v.AFTER_REJECTED.search(rest) or v.OPENS_REJECTED.match(whole):
        return Role.RULED_OUT
    role = _role_in_clause(clause, after, rest, cues)
    hedged = "in_parentheses" in cues or "inside_code_span" in cues
    # A numbered task needs no verb: "T007 User model in a.py" says where the work goes.
    if step != before and role not in MENTIONS and not hedged and v.BEFORE_PLACE.search(clause[-60:]):
        cues.append("plain_order")
        return Role.EDIT
    if role is Role.EDIT and not hedged and _is_order(_opening_of(sentence), after):
        cues.append("plain_order")
    return role


def _rejects(row: TextLine) -> bool:
    """Say whether a table's row answers no, in a column that asks whether to change a file or to take an option."""
    titles, cells = (_plain(text[:1000]).strip(" |>").split("|") for text in (row.lead, row.text))
    weighs_options = any(map(v.OPTION_COLUMN.search, titles))
    return any(
        (weighs_options and v.CELL_REJECTS.match(cell))
        or (v.DECIDING_COLUMN.search(title) and v.CELL_SAYS_NO.match(cell))
        for title, cell in zip(titles, cells, strict=False)
    )


def _plain(text: str) -> str:
    """Return the text in lower case, without emphasis or the masks' padding."""
    text = _LINK.sub("§", text.replace("\0", ""))
    text = _CODE.sub(lambda code: "§" if _PATH_IN_CODE.fullmatch(code[0]) else "¤", text)
    text = _NUMBERED_PATH.sub("§", text).replace("*", "").replace("’", "'").replace('"', "")
    return _SPACES.sub(" ", text).lower()


def _role_by_label(line: TextLine, before: str) -> Role | None:
    """Return the role that a label gives to the path after `before`, which is plain lower-case text."""
    if v.EDITING_LABEL.match(before):
        return Role.EDIT
    if v.KIND_LABEL.match(before) and any(map(v.LIST_OF_FILES.match, (line.lead, *line.headings[-1:]))):
        return Role.EDIT
    if v.RUNNING_TAG.search(before):
        return Role.RUN
    # A line that holds only "@path" loads that file for the agent to read.
    includes = line.text.rstrip("\0 \r") in ("@§", "§") and line.lead == "<context>"
    cites = v.CITING_SPAN.search(before) or (v.CITING_LABEL.search(before) and not _says_more(before))
    return Role.CITE if includes or cites else None


def _says_more(before: str) -> bool:
    """Say whether an order follows the label, as in "Design: add a cache to a.py"."""
    return bool(v.OPENS_ORDER.match(_opening_of(before.rpartition(":")[2])))


def _role_in_clause(clause: str, after: str, rest: str, cues: list[str]) -> Role:
    """The cue closest to the path wins, so that one sentence can edit one file and cite another.

    `clause` leads up to the path, `after` follows it, and `rest` is `after` up to the sentence's end.
    """
    near, opening = clause[-80:], _opening_of(clause)
    if v.BEFORE_RULED_OUT.search(near):
        return Role.RULED_OUT
    if v.OPENS_OTHER_WORK.match(opening) or _serves_another_file(opening, rest):
        return Role.CITE
    if v.CALLS_FROM.match(opening) or v.OPENS_NO_LONGER.match(opening) or v.BEFORE_MADE_AS.match(opening):
        return Role.EDIT
    if v.BEFORE_AT_FAULT.search(near) or v.AFTER_AT_FAULT.match(after):
        return Role.EDIT
    edits = v.OPENS_EDIT.match(opening) or v.BEFORE_EDIT.search(near)
    # In "Update a.py — no changes to its API" the verb has already spoken.
    if not edits and (v.AFTER_RULED_OUT.match(after) or v.LEFT_AS_IT_IS.match(after)):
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
    around = clause + "§" + re.split("[,，、]", rest, maxsplit=1)[0]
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


def _is_order(sentence: str, after: str) -> bool:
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


def _opening_of(clause: str) -> str:
    """Return the clause from its first telling word, past numbers and "then we will"."""
    filler = v.FILLER.match(clause)
    return clause[filler.end() :] if filler else clause
