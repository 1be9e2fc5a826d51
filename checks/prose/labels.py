"""Reads the labels, tags and task numbers by which planning tools say outright what a file is for.

In the text that these functions are given, every path has been replaced by `§`.
"""

import re

from . import vocabulary as v
from .clauses import Role, opening_of
from .layout import ProseLine

_PATHS_AND_NOTES = r"(?:[\s,+&\[\]¤§_]|\([^()]{0,80}\)|\b(?:and|new)\b)*+"
_EDITS = (
    r"(?:affected|impacted|modified|changed|touched|target) (?:code|files?|areas|paths|modules|tests|docs)"
    r"|files?[ _](?:affected|modified|changed|touched|created|to[ _](?:modify|change|create|edit|touch))"
)
_READS = (
    r"leverages?|source|spec(?:ification)?|design(?: doc(?:ument)?)?|inputs?|prerequisites?|consumes|depends on"
    r"|read[ _]first|context|mirror|pattern|constitution|prd"
)
_EDITING_LABEL = re.compile(rf"(?:\W*(?:{_EDITS}) ?:|\s*<files>){_PATHS_AND_NOTES}$")
# "Test: a_test.py" names a file to write only where it stands in a list of files.
_KIND_LABEL = re.compile(rf"\W*(?:code|tests?|docs?|documentation|config(?:uration)?) ?:{_PATHS_AND_NOTES}$")
_LIST_OF_FILES = re.compile(r"\W*(?:files?|impact)\W*$", re.I)
_CITING_LABEL = re.compile(rf"(?:^|[\[(|])[\W_]*(?:{_READS}) ?:[^.;:|]*$|<(?:read_first|context)>[^<]*$")
# Underscores around a label and its files, as in "_Leverage: a.py_", say how far it reaches, wherever it stands.
_CITING_SPAN = re.compile(rf"(?<!\S)_(?:{_READS}) ?:(?!.*_(?!\w))")
_RUNNING_TAG = re.compile(r"<(?:verify|automated)>[^<]*$")
_HEADER_KEY = re.compile(rf"\W*(?:{_EDITS}|files)\W*:", re.I)
_CAPITAL_ORDER = re.compile(r"\W*(?:MODIFY|CREATE|UPDATE|DELETE|EDIT):? $")
_TASK_NUMBER = re.compile(r"\**T\d{3,4}[a-z]?\**:? (?:\**\[[^\]]{1,10}\]\** )*+")


def role_by_label(line: ProseLine, before: str) -> Role | None:
    """Return the role that a label gives to the path after `before`, which is plain lower-case text."""
    if _EDITING_LABEL.match(before):
        return Role.EDIT
    if _KIND_LABEL.match(before) and any(map(_LIST_OF_FILES.match, (line.lead, *line.headings[-1:]))):
        return Role.EDIT
    if _RUNNING_TAG.search(before):
        return Role.RUN
    # A line that holds only "@path" loads that file for the agent to read.
    includes = line.text.rstrip("\0 \r") in ("@§", "§") and line.lead == "<context>"
    cites = _CITING_SPAN.search(before) or (_CITING_LABEL.search(before) and not _says_more(before))
    return Role.CITE if includes or cites else None


def _says_more(before: str) -> bool:
    """Say whether an order follows the label, as in "Design: add a cache to a.py"."""
    return bool(v.OPENS_ORDER.match(opening_of(before.rpartition(":")[2])))


def header_lists_edits(line: ProseLine) -> bool:
    """Say whether this line of front matter belongs to a key such as `files_modified`."""
    return bool(_HEADER_KEY.match(line.lead))


def is_capital_order(before: str) -> bool:
    """Say whether a line of code starts like "MODIFY a.py", as task lists that are written as YAML do."""
    return bool(_CAPITAL_ORDER.match(before))


def without_task_number(before: str) -> str:
    """Return a list item without a leading number and tags such as "T012 [P] [US1]"."""
    number = _TASK_NUMBER.match(before)
    return before[number.end() :] if number else before
