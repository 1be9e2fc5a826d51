"""How much of a file a plan means to change, where it says so: all of it, or certain lines."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...store.hunks import LineRange
from . import vocabulary as v
from .document import Form
from .edit_score import SIDE_SECTIONS
from .intent import MENTIONS
from .namings import Naming, Namings, PathNaming
from .patterns import lazy_pattern

# The patterns are for lower-case text without marks of emphasis or code, in which `§` stands for a path.
_THING = r"(?:files?|modules?|scripts?|folders?|director(?:y|ies)|packages?)"
_JOINT = rf"(?:[\s,:\[]|§|\b(?:and|the|all|of|whole|entire|old|legacy|unused|obsolete|dead|deprecated|{_THING})\b)*+"
_LIST = r"(?:[\s,]*+(?:and )?§)*+"
_WHOLLY = r"(?:from scratch|from the ground up|entirely|completely|altogether|wholesale|in full)"
_DELETE = r"(?:delet(?:e|es|ed|ing)|remov(?:e|es|ed|ing)|drop|rm(?: -\w+)*)"
_REWRITE = r"(?:re-?writ(?:e|es|ing|ten)|re-?implement(?:ed)?|re-?create|overwrite)"
_FULL_REWRITE = rf"(?:(?:full|complete|total)(?:l?y)? )?{_REWRITE}"
_ENDS = r"\s*+(?:$|[.;,|)\]](?!\w))"
_DELETES_NEXT = lazy_pattern(rf"\b{_DELETE}{_JOINT}$")
_REWRITES_NEXT = lazy_pattern(rf"\b(?:{_REWRITE}(?: of)?|replace (?:all |the |whole |entire )*+contents? of){_JOINT}$")
# The file is the whole object of the verb. In "remove the a.py import" and "rewrite a.py's parser" it is not.
_OBJECT_ENDS = lazy_pattern(
    rf"{_LIST}(?: {_THING})?(?:{_ENDS}|\s*+[(—–\n]| - | {_WHOLLY}| from (?:the )?(?:repo|project|tree)"
    r"| (?:and|as|since|because|which|once|after|now|to|so|with|using)\b)"
)
_MARK = rf"{_LIST}[\s:(\[|#—–-]*+(?:(?:is|are|gets?|will be|to be) )?"
_ITSELF = rf"(?: (?:it|(?:the |this )?(?:whole |entire )?{_THING}))?(?:{_ENDS}|\s*+[(—–\n]| {_WHOLLY})"
_DELETED = lazy_pattern(rf"{_MARK}{_DELETE}{_ITSELF}")
_REWRITTEN = lazy_pattern(rf"{_MARK}{_FULL_REWRITE}{_ITSELF}")
_REPLACES_NEXT, _THEN_WHOLLY = (
    lazy_pattern(rf"\b(?:replace|redo|rebuild){_JOINT}$"),
    lazy_pattern(rf"{_LIST} {_WHOLLY}"),
)
_LIST_OF_DELETED = lazy_pattern(rf"\W*(?:{_THING}(?: and \w+)? (?:to be |to )?)?{_DELETE}(?: {_THING})?\W*$")
_MOVE = r"(?:mv|mov(?:e|ed|ing)|renam(?:e|ed|ing)|relocate)"
_MOVES_NEXT, _MOVED = lazy_pattern(rf"\b{_MOVE}{_JOINT}$"), lazy_pattern(rf"{_MARK}{_MOVE}(?: to |{_ITSELF})")


@dataclass(frozen=True, slots=True)
class Extent:
    deleted: bool = False
    rewritten: bool = False
    lines: tuple[LineRange, ...] = ()  # Those cited where the plan does not merely mention the file.
    ordered_lines: tuple[LineRange, ...] = ()  # Those of them that a step says outright to change.


def read_extents(plan: Namings) -> dict[str, Extent]:
    """Return the extent of each file for which the plan gives one."""
    extents: dict[str, Extent] = {}
    for path, namings in plan.files.items():
        edits = list(filter(_may_be_an_edit, namings))
        whole = [naming for naming in edits if not naming.cited_lines and not v.NEGATION.search(naming.sentence[0])]
        cited = tuple(lines for naming in edits for lines in naming.cited_lines)
        ordered = tuple(lines for naming in edits if "plain_order" in naming.cues for lines in naming.cited_lines)
        if (extent := Extent(any(map(_deletes, whole)), any(map(_rewrites, whole)), cited, ordered)) != Extent():
            extents[path] = extent
    return extents


def removed_folders(plan: Namings) -> Iterator[tuple[PathNaming, bool]]:
    """Yield each folder that the plan deletes or moves, which changes all its files, and whether they go for good."""
    for naming in plan.folders:
        before, after = naming.sentence
        moves = (_MOVES_NEXT.search(before) and not before.endswith("§ ")) or _MOVED.match(after)
        if (moves or _deletes(naming)) and _may_be_an_edit(naming) and not v.NEGATION.search(before):
            yield naming, not moves


def _may_be_an_edit(naming: Naming) -> bool:
    asides = {*SIDE_SECTIONS, "described", "in_code", "under_checks"}
    return naming.role not in MENTIONS and asides.isdisjoint(naming.cues)


def _deletes(naming: Naming) -> bool:
    line, (before, after) = naming.line, naming.sentence
    label = (line.lead or "".join(line.headings[-1:])).lower()
    is_listed = line.form is Form.ITEM and not before.strip() and _LIST_OF_DELETED.match(label)
    return bool(((is_listed or _DELETES_NEXT.search(before)) and _OBJECT_ENDS.match(after)) or _DELETED.match(after))


def _rewrites(naming: Naming) -> bool:
    before, after = naming.sentence
    return bool(
        (_REWRITES_NEXT.search(before) and _OBJECT_ENDS.match(after))
        or (_REPLACES_NEXT.search(before) and _THEN_WHOLLY.match(after))
        or _REWRITTEN.match(after)
    )
