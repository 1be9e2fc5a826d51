"""How much of a file a plan means to change, where it says so: all of it, or certain lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import vocabulary as v
from .clauses import MENTIONS
from .edit_signs import SIDE_SECTIONS
from .layout import Form, ProseLine
from .namings import Naming, PlanNamings, surroundings

LineRange = tuple[int, int]

# The patterns are for lower-case text without marks of emphasis or code, in which `§` stands for a path.
_JOINT = (
    r"(?:[\s,:\[]|§|\b(?:and|the|whole|entire|old|legacy|unused|obsolete|dead|deprecated|files?|modules?|scripts?)\b)*+"
)
_LIST = r"(?:[\s,]*+(?:and )?§)*+"
_WHOLLY = r"(?:from scratch|from the ground up|entirely|completely|altogether|wholesale|in full)"
_DELETE = r"(?:delet(?:e|es|ed|ing)|remov(?:e|es|ed|ing)|drop|git rm(?: -\w+)*)"
_REWRITE = r"(?:re-?writ(?:e|es|ing|ten)|re-?implement(?:ed)?|re-?create|overwrite)"
_FULL_REWRITE = rf"(?:(?:full|complete|total)(?:l?y)? )?{_REWRITE}"
_ENDS = r"\s*+(?:$|[.;,|)\]](?!\w))"
_DELETES_NEXT = re.compile(rf"\b{_DELETE}{_JOINT}$")
_REWRITES_NEXT = re.compile(rf"\b(?:{_REWRITE}(?: of)?|replace (?:all |the |whole |entire )*+contents? of){_JOINT}$")
# The file is the whole object of the verb. In "remove the a.py import" and "rewrite a.py's parser" it is not.
_OBJECT_ENDS = re.compile(
    rf"{_LIST}(?: (?:file|module|script)s?)?(?:{_ENDS}|\s*+[(—–\n]| - | {_WHOLLY}| from (?:the )?(?:repo|project|tree)"
    r"| (?:and|as|since|because|which|once|after|now|to|so|with|using)\b)"
)
_MARK = rf"{_LIST}[\s:(\[|#—–-]*+(?:(?:is|are|gets?|will be|to be) )?"
_ITSELF = rf"(?: (?:it|(?:the |this )?(?:whole |entire )?file))?(?:{_ENDS}|\s*+[(—–\n]| {_WHOLLY})"
_DELETED = re.compile(rf"{_MARK}{_DELETE}{_ITSELF}")
_REWRITTEN = re.compile(rf"{_MARK}{_FULL_REWRITE}{_ITSELF}")
_REPLACES_NEXT, _THEN_WHOLLY = re.compile(rf"\b(?:replace|redo|rebuild){_JOINT}$"), re.compile(rf"{_LIST} {_WHOLLY}")
_LIST_OF_DELETED = re.compile(rf"\W*(?:files (?:to be |to )?)?{_DELETE}(?: files)?\W*$")

_RANGE = r"l?(\d{1,6})(?: ?(?:[-–]|to|through) ?l?(\d{1,6}))?\b"
_ONE_RANGE = re.compile(_RANGE)
_RANGES = rf"{_RANGE}(?:(?:[,^]|,? and) ?{_RANGE})*+"
_ATTACHED = re.compile(rf"(?::~?|#(?=l)){_RANGE}(?:[,^]{_RANGE})*+")
_IN_WORDS = re.compile(rf"(?:\blines? ~?|\b(?=l\d+[-–]l?\d)){_RANGES}")
_OF_NEXT = re.compile(r"\)? (?:of|in|from) (?:the )?(?:file )?$")
_MARKS = str.maketrans("", "", "`*\0\r")


@dataclass(frozen=True, slots=True)
class Extent:
    deleted: bool = False
    rewritten: bool = False
    lines: tuple[LineRange, ...] = ()  # Those cited where the plan does not merely mention the file.
    ordered_lines: tuple[LineRange, ...] = ()  # Those of them that a step says outright to change.


def read_extents(found: PlanNamings) -> dict[str, Extent]:
    """Return the extent of each file for which the plan gives one."""
    lines = found.plain_lines
    extents: dict[str, Extent] = {}
    for path, namings in found.files.items():
        deleted = rewritten = False
        cited: list[LineRange] = []
        ordered: list[LineRange] = []
        for naming in filter(_may_be_an_edit, namings):
            number = naming.line_number - 1
            around = surroundings(found.without_paths, lines, number, naming.match)
            before, after = (words.translate(_MARKS).lower() for words in around)
            before = v.SENTENCE_END.split(before.replace("\n", " ").replace("|", " "))[-1]
            if ranges := list(_cited_lines(before, after)):
                cited += ranges
                ordered += ranges if "plain_order" in naming.cues else ()
            elif not v.NEGATION.search(before):
                deleted = deleted or _deletes(lines[number], before, after)
                rewritten = rewritten or _rewrites(before, after)
        if deleted or rewritten or cited:
            extents[path] = Extent(deleted, rewritten, tuple(cited), tuple(ordered))
    return extents


def _may_be_an_edit(naming: Naming) -> bool:
    asides = {*SIDE_SECTIONS, "described", "in_code", "under_checks"}
    return naming.role not in MENTIONS and asides.isdisjoint(naming.cues)


def _deletes(line: ProseLine, before: str, after: str) -> bool:
    label = (line.lead or "".join(line.headings[-1:])).translate(_MARKS).lower()
    is_listed = line.form is Form.ITEM and not before.strip() and _LIST_OF_DELETED.match(label)
    return bool(((is_listed or _DELETES_NEXT.search(before)) and _OBJECT_ENDS.match(after)) or _DELETED.match(after))


def _rewrites(before: str, after: str) -> bool:
    return bool(
        (_REWRITES_NEXT.search(before) and _OBJECT_ENDS.match(after))
        or (_REPLACES_NEXT.search(before) and _THEN_WHOLLY.match(after))
        or _REWRITTEN.match(after)
    )


def _cited_lines(before: str, after: str) -> Iterator[LineRange]:
    """Yield the lines of `a.py:10-20`, and those that the sentence gives in words, unless they are another file's."""
    rest, next_path, _ = v.SENTENCE_END.split(after.replace("|", " ") + " ", maxsplit=1)[0].partition("§")
    if attached := _ATTACHED.match(after):
        found = [attached]
    else:
        found = [each for each in _IN_WORDS.finditer(before) if _OF_NEXT.match(before, each.end())]
        found += (each for each in _IN_WORDS.finditer(rest) if not (next_path and _OF_NEXT.match(rest, each.end())))
    for first, last in (ends for each in found for ends in _ONE_RANGE.findall(each[0])):
        yield int(first), max(int(first), int(last or first))
