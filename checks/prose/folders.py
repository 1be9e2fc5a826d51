"""Finds the folders that a plan deletes or moves, since that changes every file in them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import vocabulary as v
from .index import FileIndex, composed
from .layout import Form, ProseLine, lay_out
from .resolve import is_own

_LONGEST_LINE = 400
_GOES = r"(?:delet(?:e|ed|ing)|remov(?:e|ed|ing)|drop|rm|mv|move|moving|renam(?:e|ed|ing)|relocate)"
_ANY_GOES = re.compile(rf"\b{_GOES}\b", re.I)
_WORD = re.compile(r"(?<![\w./-])(?:\./)?(\.?\w[\w.@-]*+(?:/[\w.@-]++)*+)(/?)")
_MARKS = r"[\s*`_:\[\]()|—–-]*+"
_EARLIER_PATHS = r"(?:`[^`]++`|\S*/\S*+)[\s,]*+(?:and )?"
_ORDER_BEFORE = re.compile(
    rf"\b{_GOES}\b(?: -\w++)*+{_MARKS}(?:{_EARLIER_PATHS})*"
    rf"(?:(?:the|all|of|whole|entire|old|legacy|unused|obsolete|folders?|director(?:y|ies)|package)\b{_MARKS})*+$",
    re.I,
)
_MOVES = re.compile(r"\b(?:mv|mov\w+|renam\w+|relocate)\b[^.;]*?[`/]\S*\s", re.I)
_ANY_MOVE = re.compile(r"\b(?:mv|mov(?:e|ed|ing)|renam\w+|relocate)\b|->|→", re.I)
_MARK_AFTER = re.compile(rf"{_MARKS}#? ?{_GOES}(?: (?:it|entirely|all|folder|directory))?{_MARKS}(?:$|[(|—–])", re.I)
_CALLED_FOLDER = re.compile(r"`? (?:folder|directory|package)\b")
_LABEL = re.compile(rf"\W*(?:(?:files|folders|directories)(?: \w+ \w+)? (?:to )?)?{_GOES}(?: \w+)?\W*$", re.I)
_ONLY_MARKS = re.compile(r"[\W\d]*+$")


@dataclass(frozen=True, slots=True)
class RemovedFolder:
    path: str
    line_number: int
    line: str

    @property
    def is_deleted(self) -> bool:
        """Say whether the files go for good. Git carries an edit over to a file that has only moved."""
        return not _ANY_MOVE.search(self.line)


def removed_folders(text: str, index: FileIndex) -> list[RemovedFolder]:
    """Return each folder of the repository that the plan orders deleted, moved or renamed."""
    found: dict[str, RemovedFolder] = {}
    for number, line in enumerate(lay_out(text) if _ANY_GOES.search(text) else (), 1):
        for path in _removed_by(line, index):
            found.setdefault(path, RemovedFolder(path, number, line.text[:_LONGEST_LINE].strip()))
    return list(found.values())


def _removed_by(line: ProseLine, index: FileIndex) -> Iterator[str]:
    text, label = line.text[:_LONGEST_LINE], line.lead or "".join(line.headings[-1:])
    listed = line.form is Form.ITEM and bool(_LABEL.match(label))
    if not (listed or _ANY_GOES.search(text)) or v.TOPICS["ruled_out"].search(label.lower()):
        return
    for word in _WORD.finditer(text):
        path, before, after = composed(word[1].rstrip(".")), text[: word.start()], text[word.end() :]
        is_spelled_as_folder = word[2] or "/" in path or _CALLED_FOLDER.match(after)
        if not is_spelled_as_folder or not index.is_folder(path) or is_own(f"{path}/") or after[:1] in ("*", "<", "{"):
            continue
        if order := _ORDER_BEFORE.search(before):
            is_destination = _MOVES.match(before, order.start())
            if not is_destination and not v.NEGATION.search(before.lower()[-60:]) and _is_whole_object(after):
                yield path
        elif _ONLY_MARKS.match(before) and (listed or _MARK_AFTER.match(after)):
            yield path


def _is_whole_object(after: str) -> bool:
    """Say whether the folder itself goes. In "remove `lib/` from the search path" it stays."""
    return not re.match(r"[`*]*+ (?:from|prefix|entry|entries|references?|imports?|rule|line|pattern)\b", after)
