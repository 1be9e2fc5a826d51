"""What the words and layout around one naming of a file say about it."""

import re
from functools import lru_cache

from . import vocabulary as v
from .clauses import MENTIONS, Role, is_order, opening_of, role_in_clause
from .labels import header_lists_edits, is_capital_order, role_by_label, without_task_number
from .layout import Form, ProseLine

_CODE = re.compile(r"`[^`]*+`")
_PATH_IN_CODE = re.compile(r"`§[^`\s]*+`")
_LINK = re.compile(r"\[[^\[\]]*+\]\(§[^()]*+\)")
_PLACE_IN_FILE = re.compile(r"(?:::?\w[\w.,~–-]*(?<=\w)|#[\w-]+)++")
_NUMBERED_PATH = re.compile("§" + _PLACE_IN_FILE.pattern)
_SPACES = re.compile(r"\s+")
_TREE = re.compile(r"[\s│├└─|`+\\-]*+$")
# A label may open a line that is indented under an item. Its capital tells it from a sentence that was wrapped.
_LINE_OF_ITS_OWN = re.compile(r"(?<=\n)[ \t*_]*+[A-Z][\w ]*+[*_]*+:[^\n]*+\Z")
_SHELLS = ("bash", "sh", "shell", "console", "zsh")
_LABELLED_EDIT = ("labelled_as_file", "plain_order")
_FILE_LISTS = ("files", "changes")


def read_cues(line: ProseLine, before: str, after: str) -> tuple[Role, list[str]]:
    """Return the role of one naming of a file, and the cues that the score weighs.

    `before` and `after` are the naming's surroundings in its block. In them and in `line`, every path is `§`.
    """
    if line.form is Form.HEADER:
        return (Role.EDIT, [*_LABELLED_EDIT, "says_edit"]) if header_lists_edits(line) else (Role.UNSAID, ["in_header"])
    if line.form is Form.DIFF:
        return Role.EDIT, ["in_diff_header", "plain_order", "says_edit"]
    cues: list[str] = []
    if place := _PLACE_IN_FILE.match(after):
        cues.append("has_line_number")
        after = after[place.end() :]
    if line.form is Form.CODE and is_capital_order(before):
        role, cues = Role.EDIT, [*cues, *_LABELLED_EDIT]
    elif line.form is Form.CODE:
        role = _read_code(line, before.lower(), after.lower(), cues)
    else:
        role = _read_words(line, before, after, cues)
    role = _read_place(line, role, cues)
    return role, [*cues, f"says_{role}"]


def _read_place(line: ProseLine, role: Role, cues: list[str]) -> Role:
    # A lone first heading is the title, whose words are about the task; only a short one is taken as a label.
    headings = line.headings if not line.headings or len(line.headings[0].split()) <= 3 else line.headings[1:]
    section = next((found for heading in reversed(headings) if (found := _topic(heading))), "")
    introduced = line.form in (Form.ITEM, Form.PROSE) or "in_tree" in cues
    lead = _topic(line.lead) if introduced else ""
    listed = "listed" in cues or "in_tree" in cues or "opens_paragraph" in cues
    if section:
        cues.append(f"under_{section}")
    if lead in ("ruled_out", "reference"):
        cues.append(f"after_lead_{lead}")
    if line.headings[1:] and "§" in line.headings[-1] and line.form is not Form.HEADING:
        cues.append("under_heading_with_path")
    if line.form is Form.HEADING:
        cues.append("in_heading")
    if "listed" in cues and (section in _FILE_LISTS or lead in _FILE_LISTS):
        cues.append("listed_among_files")
    # Only a short label speaks for what is under it: a long one may hold its keyword by chance.
    for label in (line.lead if introduced else "", *headings[-1:]):
        topic = _topic(label) if len(label.split()) <= 6 else ""
        if topic == "ruled_out" and role in (Role.UNSAID, Role.EDIT):
            return Role.RULED_OUT
        if topic == "reference" and role is Role.UNSAID:
            return Role.CITE
        bare = topic == "checks" and "ends_block" in cues
        if (topic == "commands" or bare) and role is Role.UNSAID and listed:
            return Role.RUN
        if topic == "changes" and role not in MENTIONS and listed:
            cues.append("plain_order")
            return Role.EDIT
    if role is Role.UNSAID and listed and introduced and line.lead:
        # The list finishes the sentence that introduces it: "Remove the old flag from:".
        words = _plain(line.lead).rstrip(": ") + " "
        clause = v.CLAUSE_START.split(v.SENTENCE_END.split(words)[-1])[-1]
        return role if "§" in clause else role_in_clause(clause, "", "", [])
    return role


@lru_cache(maxsize=512)
def _topic(heading: str) -> str:
    words = _plain(heading)
    opening = opening_of(words)
    if v.FOREIGN_RULED_OUT.search(words):
        return "ruled_out"
    # "Add a reference page" is a step, whatever nouns it holds.
    if v.OPENS_EDIT.match(opening) and len(opening.split()) > 2 and "files" not in opening:
        return "steps"
    return next((name for name, pattern in v.TOPICS.items() if pattern.search(words)), "")


def _read_code(line: ProseLine, before: str, after: str, cues: list[str]) -> Role:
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


def _read_words(line: ProseLine, before: str, after: str, cues: list[str]) -> Role:
    command = ""
    if before.count("`") % 2:
        before, _, command = before.rpartition("`")
        inside, _, after = after.partition("`")
        if command.strip() or inside[:1] == " ":
            cues.append("inside_code_span")
    step = before if line.form is Form.ROW else without_task_number(before)
    cues += ["in_numbered_task"] if step != before else []
    whole, after = _plain(step), _plain(after)
    labelled = role_by_label(line, whole)
    if not labelled and (own_line := _LINE_OF_ITS_OWN.search(step)):
        labelled = role_by_label(line, _plain(own_line[0]))
    if not command and labelled and not v.AFTER_RULED_OUT.match(after):
        cues += _LABELLED_EDIT if labelled is Role.EDIT else ()
        return labelled
    if line.form is Form.ROW:
        after = after.rstrip("| ")
    sentence = v.SENTENCE_END.split(whole.rstrip("| ") + " " if line.form is Form.ROW else whole)[-1]
    clause = v.CLAUSE_START.split(sentence)[-1]
    opening = opening_of(clause)
    rest = v.SENTENCE_END.split(after + " ", maxsplit=1)[0]
    if v.ONLY_PATHS.match(opening_of(whole)):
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
    if v.COMMAND.match(command.lower()) or v.ANY_COMMAND.match(command):
        return Role.RUN
    if line.form is Form.ROW and (role := _role_in_table(line, whole, after)):
        return role
    role = role_in_clause(clause, after, rest, cues)
    hedged = "in_parentheses" in cues or "inside_code_span" in cues
    # A numbered task needs no verb: "T007 User model in a.py" says where the work goes.
    if step != before and role not in MENTIONS and not hedged and v.BEFORE_PLACE.search(clause[-60:]):
        cues.append("plain_order")
        return Role.EDIT
    if role is Role.EDIT and not hedged and is_order(opening_of(sentence), after):
        cues.append("plain_order")
    return role


def _role_in_table(line: ProseLine, before: str, after: str) -> Role | None:
    columns = line.lead.lower().split("|")
    if (column := before.count("|")) < len(columns) and v.CITING_COLUMN.match(columns[column]):
        return Role.CITE
    asks = any(word in line.lead.lower() for word in ("chang", "modif", "edit", "touch", "action"))
    return Role.RULED_OUT if asks and v.AFTER_CELL_SAYS_NO.match(after) else None


def _plain(text: str) -> str:
    """Return the text in lower case, without emphasis or the masks' padding."""
    text = _LINK.sub("§", text.replace("\0", ""))
    text = _CODE.sub(lambda code: "§" if _PATH_IN_CODE.fullmatch(code[0]) else "¤", text)
    text = _NUMBERED_PATH.sub("§", text).replace("*", "").replace("’", "'").replace('"', "")
    return _SPACES.sub(" ", text).lower()
