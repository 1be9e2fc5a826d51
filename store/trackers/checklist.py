"""This module reads Markdown checklists: a TODO.md, and the task lists of spec-kit, OpenSpec and Kiro."""

import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import FormatError, Refused
from ..fences import Fenced, FenceTracker
from ..files import MAX_FILE
from ..formats.frontmatter import refuse_damage
from ..formats.task import Level, Status
from ..text import fold
from .exports import read_export
from .git_dates import first_written
from .incoming import ImportGap, IncomingBacklog, IncomingTask, Remainder, Tracker, joined, require_few_enough
from .origins import worded_origin

TITLE = "checklist"
_USUAL_PLACES = (
    *("[Tt][Oo][Dd][Oo].md", "[Tt][Aa][Ss][Kk][Ss].md", "docs/[Tt][Oo][Dd][Oo].md"),
    *("specs/*/tasks.md", "openspec/changes/*/tasks.md", ".kiro/specs/*/tasks.md"),
)
_BULLET = r"(?:[-*+]|[0-9]{1,9}[.)]) ++"
# A digit in brackets is a citation, and brackets before `(` or `[` are a link.
_BOX = re.compile(rf"([ >]*+){_BULLET}\[ *+([^\]0-9 ]?)\ufe0f? *+\](?![(\[:])(\\?\*(?= ))? *+(.*)")
_PLAIN_ITEM = re.compile(rf"( *+){_BULLET}(.*)")
_HEADING = re.compile(r" {0,3}#{1,6} ++(.*)")
_ID = re.compile(r"\**(T[0-9]{1,9}[a-z]?|[0-9]{1,9}(?:\.[0-9]{1,9}){1,8}[a-z]?|[0-9]{1,9}(?=\.))[.:]?\**:? ++(?=\S)")
_TAG = re.compile(r"\[(P|US[0-9]+)\] *+")
_DEPENDS = re.compile(r"\b(?:depends on|blocked by):? ((?:T?[0-9][0-9.]*+[a-z]?\b\.?|[-–, &]|and\b)++)", re.I)
_LINK = re.compile(r"(T?[0-9](?:[0-9.]*[0-9])?[a-z]?)(?: ?[-–] ?(T?[0-9](?:[0-9.]*[0-9])?[a-z]?))?", re.I)
_DONE_MARKS, _PUT_OFF_MARK = "xX✓✔✅", ">"
_LONGEST_TITLE, _DEEPEST = 160, 20


@dataclass(slots=True)
class _Item:
    line: int
    indent: int
    mark: str
    text: str  # All that follows the box.
    optional: bool
    section: str  # The heading, and the plain bullets, that it stands under.
    parent: "_Item | None"
    below: list[str] = field(default_factory=list[str])
    id: str = ""
    origin: str = ""


def _find(root: Path) -> list[str]:
    files = (file for pattern in _USUAL_PLACES for file in sorted(root.glob(pattern)))
    return [file.relative_to(root).as_posix() for file in files if _has_items(file)]


def _has_items(file: Path) -> bool:
    try:
        return any(item.text for item in _items(read_export(file, MAX_FILE)))
    except (Refused, OSError):
        return False


def _lists_in(folder: Path) -> list[Path]:
    return list(filter(_has_items, sorted(folder.rglob("tasks.md"))))


def _read(root: Path, given: Path | None) -> IncomingBacklog:
    if given is None or given.is_dir():
        place = given or root
        files = [place / name for name in _find(place)] if place.resolve() == root else _lists_in(place)
        if not files:
            raise Refused(f"no checklist was found in {place}: give its file, such as TODO.md")
        return joined([_read(root, file) for file in files])
    text = read_export(given, MAX_FILE)
    return parse_checklist(text, Path(os.path.relpath(given.resolve(), root)).as_posix(), first_written(given, _events))


TRACKER = Tracker("checklist", TITLE, _find, _read)


def _events(line: str) -> Iterator[str]:
    """Yield what one line of the file's history tells: that an item is there, and that it is done."""
    if box := _BOX.fullmatch(line.expandtabs(4).rstrip()):
        words = _words(box[4])
        yield f"written {words}"
        if box[2] and box[2] in _DONE_MARKS:
            yield f"done {words}"


def _words(text: str) -> str:
    """Return an item's text without what changes when the list is numbered or tagged again."""
    return fold(_TAG.sub("", text[found.end() :] if (found := _ID.match(text)) else text))


def parse_checklist(text: str, path: str, dates: Mapping[str, float]) -> IncomingBacklog:
    """`path` counts from the project's root, and `dates` comes from the file's history."""
    try:
        refuse_damage(text)
    except FormatError as error:
        raise error.at(path) from None
    require_few_enough(len(re.findall(r"[-*+.)][ \t]\[.?\]", text)), path)
    items = list(_items(text))
    gaps = [ImportGap("its box has no text", f"{path}:{each.line}", left_out=True) for each in items if not each.text]
    if not (items := [item for item in items if item.text]):
        raise FormatError("it has no checklist item, such as `- [ ] Add refunds`, outside its code blocks", 0, path)
    by_id = _give_ids(items, path)
    # OpenSpec moves a finished change to the archive, where it is still the same list.
    scope = f"{TITLE} {re.sub(r'(?<=changes/)archive/(?:[0-9-]{11})?', '', path)}"
    seen = Counter[tuple[str, str]]()
    for item in items:
        place = item.id or (_title(item.parent)[:40] if item.parent else item.section[:60])
        seen[key := (fold(place), fold(_title(item)))] += 1
        item.origin = worded_origin(scope, place, _title(item), seen[key])
    tasks = tuple(_task(item, path, by_id, dates, gaps) for item in items)
    return IncomingBacklog(TITLE, tasks, tuple(gaps))


def _items(text: str) -> Iterator[_Item]:
    """Yield the boxes outside code blocks and comments. The lines that are indented under one are added to it."""
    fences, in_comment, heading, after_text = FenceTracker(), False, "", False
    boxes: list[_Item] = []  # The items that the line may stand under, the outermost first.
    groups: list[tuple[int, str]] = []  # The same for plain bullets outside any item.
    for number, raw in enumerate(text.split("\n"), 1):
        line = re.sub(r"[\t\xa0]", lambda gap: "    " if gap[0] == "\t" else " ", raw).rstrip()
        place = Fenced.INSIDE if in_comment else fences.read(line)
        if in_comment or (place is Fenced.OUTSIDE and line.lstrip().startswith("<!--")):
            in_comment = "-->" not in line
            continue
        is_text = place in (Fenced.OUTSIDE, Fenced.OPENS) and bool(line)
        box = _BOX.fullmatch(line) if place is Fenced.OUTSIDE else None
        indent = len(box[1]) if box else len(line) - len(line.lstrip(" "))
        wrapped = after_text and place is Fenced.OUTSIDE and re.match(r"[a-z(`]", line)
        if is_text and not wrapped:
            boxes = [item for item in boxes if item.indent < indent]
            groups = [group for group in groups if group[0] < indent]
        if box:
            section = " / ".join(filter(None, [heading, *(words for _, words in groups)]))
            boxes.append(_Item(number, indent, box[2], box[4], bool(box[3]), section, boxes[-1] if boxes else None))
            boxes = boxes[-_DEEPEST:]
            yield boxes[-1]
        elif boxes:
            boxes[-1].below.append(raw.rstrip())
        elif is_text and (found := _HEADING.fullmatch(line)):
            heading = found[1].strip("# ")[:200]
        elif is_text and (found := _PLAIN_ITEM.fullmatch(line)):
            groups = [*groups[-_DEEPEST:], (indent, found[2][:80])]
        after_text = is_text and place is Fenced.OUTSIDE


def _give_ids(items: list[_Item], path: str) -> dict[str, _Item]:
    """Take the ids off the items. In a list that is not numbered, `2.0 release notes` starts with no id."""
    found = [(item, id) for item in items if (id := _ID.match(item.text))]
    tops = sum(item.parent is None for item in items)
    is_numbered = path.endswith("tasks.md") or 2 * len(found) > max(tops, 2)
    by_id: dict[str, _Item] = {}
    for item, id in found:
        if is_numbered or id[1].startswith("T"):
            stray = "**" if id[0].startswith("**") and id[0].count("**") == 1 else ""
            item.id, item.text = id[1], stray + item.text[id.end() :]
            item.parent = item.parent or by_id.get(item.id.rpartition(".")[0])
            by_id.setdefault(_plain_id(item.id), item)
    return by_id


def _plain_id(id: str) -> str:
    return re.sub(r"^t0+(?=[0-9])", "t", id.lower())


def _title(item: _Item) -> str:
    text = _TAG.sub("", item.text[: 4 * _LONGEST_TITLE])
    text = re.sub(r" ?\((?:depends on|blocked by):? T?[0-9][^()]*\)", "", text, flags=re.I)
    text = " ".join(re.sub(r"\*\*(\S[^*]*)\*\*", r"\1", text).split()) or item.text[:_LONGEST_TITLE]
    return text if len(text) <= _LONGEST_TITLE else f"{text[:_LONGEST_TITLE].rsplit(' ', 1)[0]}…"


def _links(item: _Item, by_id: Mapping[str, _Item]) -> Iterator[str]:
    """Yield the origin of each item that this one depends on, or its id where the list has no such item."""
    for said in _DEPENDS.findall("\n".join([item.text, *item.below])) if item.id else ():
        for first, last in _LINK.findall(said):
            start, end = by_id.get(_plain_id(first)), by_id.get(_plain_id(last))
            if start and end:
                yield from (each.origin for each in by_id.values() if start.line <= each.line <= end.line)
            elif first[0].isdigit() == item.id[0].isdigit():
                yield start.origin if start else first


def _task(
    item: _Item, path: str, by_id: Mapping[str, _Item], dates: Mapping[str, float], gaps: list[ImportGap]
) -> IncomingTask:
    name = f"{path.removesuffix('/tasks.md').rpartition('/')[2]}:{item.id or item.line}"
    rest, tags, words = Remainder(name, gaps), _TAG.findall(item.text), fold(_TAG.sub("", item.text))
    status = Status.DONE if item.mark and item.mark in _DONE_MARKS else Status.READY
    if item.mark and item.mark not in "xX":
        status = Status.POSTPONED if item.mark == _PUT_OFF_MARK else status
        rest.keep("mark", f"[{item.mark}]", f"the mark [{item.mark}] has no agreed meaning, and is read as {status}")
    if item.optional:
        rest.report("it is optional, and gets the priority low")
    words = words if item.id else _words(item.text)
    said = {"section": item.section, "parallel": "yes" * ("P" in tags), "optional": "yes" * item.optional}
    return IncomingTask(
        origin=item.origin,
        name=name,
        number=tuple(map(int, re.findall(r"[0-9]+", item.id))),
        title=_title(item),
        # The checks read the description, so the item's own words start it.
        description=f"{_TAG.sub('', item.text)}\n{textwrap.dedent(chr(10).join(item.below))}".rstrip(),
        status=status,
        priority=Level.LOW if item.optional else Level.MEDIUM,
        labels=tuple(dict.fromkeys(tag for tag in tags if tag != "P")),
        depends=tuple(_links(item, by_id)),
        parent=item.parent.origin if item.parent else "",
        created_at=dates.get(f"written {words}"),
        completed_at=dates.get(f"done {words}"),
        facts=(*((key, value) for key, value in said.items() if value), *rest.facts),
    )
