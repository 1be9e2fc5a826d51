"""A plan's namings of files, with short names settled from what the rest of the plan says."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from .clauses import MENTIONS, Role
from .cues import read_cues
from .index import FileIndex
from .layout import Form, ProseLine, lay_out
from .resolve import Match, PathStatus, is_own
from .scan import scan
from .short_names import settle_short_names

# Enough for any real plan; beyond them, more namings cost time and add no evidence.
_MOST_FOR_A_FILE = 40
_MOST_READ = 5_000
# How far from a path its words are read, in characters.
_REACH = 200

_FOLDER_LINE = re.compile(r"([\s│├└─|`*+#-]*+)((?:(?:[\w.@-]++|\[+[\w.-]++\]+|\([\w.-]++\))/)++)[`*:]*+(?:\s|$)")
_INDENT = re.compile(r"[\s│├└─|`*+-]*+")
_FOLDER_WORD = re.compile(r"(?<![\w./-])((?:[\w.-]++/)++)(?![\w*{<])")
_CREATES = re.compile(r"(?i)\b(?:creat\w+|new|add|write|scaffold|introduce|rename|move|split|extract)\b")


@dataclass(frozen=True, slots=True)
class Naming:
    match: Match
    line_number: int
    role: Role
    cues: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PlanNamings:
    """The namings of each path, in the order of the text."""

    files: dict[str, list[Naming]]
    unplaced: dict[str, list[Naming]]  # The repository has no such file, and the plan does not create it.
    matches: list[Match]
    without_paths: str  # The text as `masked` gives it.
    plain_lines: list[ProseLine]  # The lines of that text.


def find_namings(text: str, index: FileIndex) -> dict[str, list[Naming]]:
    """Return the namings of each file that exists, or that the plan creates."""
    return read_namings(text, index).files


def read_namings(text: str, index: FileIndex) -> PlanNamings:
    if not (matches := scan(text, index)):
        return PlanNamings({}, {}, [], text, [])
    lines = lay_out(text)
    starts = [line.start for line in lines]
    matches = _settled(matches, text, lines, starts, index)
    without_paths = masked(text, matches)
    plain_lines = lay_out(without_paths)
    found: dict[str, list[Naming]] = {}
    read: dict[tuple[int, int], tuple[Role, list[str]]] = {}
    for match in matches:
        if match.standing is PathStatus.AMBIGUOUS or len(found.get(match.path, ())) >= _MOST_FOR_A_FILE:
            continue
        number = bisect_right(starts, match.start) - 1
        span = (match.start, match.end)
        if span not in read and len(read) < _MOST_READ:
            read[span] = read_cues(plain_lines[number], *surroundings(without_paths, lines, number, match))
        role, cues = read.get(span, (Role.UNSAID, []))
        found.setdefault(match.path, []).append(Naming(match, number + 1, role, tuple(cues)))
    files = {path: namings for path, namings in found.items() if _is_file(namings, lines, index)}
    unplaced = {path: namings for path, namings in found.items() if path not in files}
    return PlanNamings(files, unplaced, matches, without_paths, plain_lines)


def _is_file(namings: list[Naming], lines: list[ProseLine], index: FileIndex) -> bool:
    """A path with no folder to vouch for it counts only where the plan creates it, or roots it in the repository."""
    if any(naming.match.standing is not PathStatus.UNPLACED for naming in namings):
        return True
    top, slash, _ = namings[0].match.path.partition("/")
    if slash and index.is_folder(top):
        return True
    for naming in namings:
        line = lines[naming.line_number - 1]
        column = naming.match.start - line.start
        words = " ".join((*line.headings[-1:], line.lead, line.text[max(column - 80, 0) : column + 80]))
        placed = {"listed_among_files", "labelled_as_file", "in_diff_header"}.intersection(naming.cues)
        listed = naming.role is Role.UNSAID and ("listed" in naming.cues or "in_tree" in naming.cues)
        # A numbered task says where its work goes, and in a young project that is mostly a folder still to be made.
        if "in_numbered_task" in naming.cues and naming.role not in MENTIONS and (slash or naming.role is Role.EDIT):
            return True
        if (slash and placed) or ((naming.role is Role.EDIT or listed) and _CREATES.search(words)):
            return True
    return False


def _settled(
    matches: list[Match], text: str, lines: list[ProseLine], starts: list[int], index: FileIndex
) -> list[Match]:
    folders = dict(_tree_folders(lines))
    # A tree's first line is often the checkout's own name.
    parts = {folder.partition("/") for folder in folders.values()}
    checkouts = {top + "/" for top, _, rest in parts if not index.folder(top) and index.is_folder(rest.rstrip("/"))}
    placed: list[Match] = []
    for match in matches:
        number = bisect_right(starts, match.start) - 1
        typed = text[match.start : match.end].strip("*")
        if number in folders and not match.globbed and _is_leaf(text, starts[number], match.start):
            top, _, rest = folders[number].partition("/")
            match = _under(rest if top + "/" in checkouts else folders[number], typed, match, index, may_be_new=True)
        elif match.standing in (PathStatus.AMBIGUOUS, PathStatus.UNPLACED) and match.partial:
            nearby = _FOLDER_WORD.findall(text[max(lines[number].block, match.start - _REACH) : match.end + 40])
            if nearby:
                match = _under(nearby[-1], match.path, match, index, may_be_new=match.standing is PathStatus.UNPLACED)
        placed.append(match)
    return [match for match in settle_short_names(placed, text, lines, index) if not is_own(match.path)]


def _is_leaf(text: str, line_start: int, start: int) -> bool:
    return start - line_start < _REACH and bool(_INDENT.fullmatch(text, line_start, start))


def _under(folder: str, name: str, match: Match, index: FileIndex, may_be_new: bool) -> Match:
    folder = folder.removeprefix("./").rstrip("/")
    options = [index.folder(folder) or folder, folder.partition("/")[2]]
    for option in options:
        if exact := index.exact(f"{option}/{name}".lstrip("/")):
            return match._replace(path=exact, standing=PathStatus.EXISTS, partial=False)
    if not may_be_new or not match.path.endswith(name) or name.startswith(folder + "/"):
        return match
    known = next((option for option in options if index.is_folder(option)), None)
    if known is None and match.standing is PathStatus.EXISTS and not index.is_folder(folder.partition("/")[0]):
        return match
    standing = PathStatus.NEW if known else PathStatus.UNPLACED
    return match._replace(path=f"{known or folder}/{name}".lstrip("/"), standing=standing, partial=False)


def _tree_folders(lines: list[ProseLine]) -> Iterator[tuple[int, str]]:
    """Yield the number of each line that is indented under a folder, as in a file tree, with that folder."""
    stack: list[tuple[int, str]] = []
    for number, line in enumerate(lines):
        if not stack and "/" not in line.text:
            continue
        head = line.text[:_REACH]
        indent = _INDENT.match(head)
        depth = indent.end() if indent else 0
        if depth == len(head) and "│" in head:
            continue
        while stack and (stack[-1][0] >= depth or depth == len(head)):
            stack.pop()
        if folder := _FOLDER_LINE.match(head):
            stack.append((depth, ((stack[-1][1] if stack else "") + folder[2])[:_REACH]))
        elif stack:
            yield number, stack[-1][1]


def masked(text: str, matches: list[Match]) -> str:
    """Return the text with each path as `§` and padding, so that offsets hold and no name reads as a word."""
    pieces: list[str] = []
    done = 0
    for match in matches:
        if match.start >= done:
            pieces += (text[done : match.start].replace("§", " "), "§".ljust(match.end - match.start, "\0"))
        elif match.end > done:
            pieces.append("\0" * (match.end - done))
        done = max(done, match.end)
    return "".join(pieces) + text[done:]


def surroundings(text: str, lines: list[ProseLine], number: int, match: Match) -> tuple[str, str]:
    """Return the words before and after a match, within its item or paragraph of the masked `text`."""
    line = lines[number]
    last = number
    while last + 1 < len(lines) and last < number + 2 and lines[last + 1].block == line.block:
        last += 1
    start = max(line.block, match.start - 3 * _REACH)
    before = text[start : match.start].replace("\0", "")
    after = text[match.end : min(lines[last].start + len(lines[last].text), match.end + _REACH)].replace("\0", "")
    if line.form is Form.CODE:
        # `./` is how a script gets run.
        before += "./" if line.text.startswith("./", match.start - line.start) else ""
    else:
        # A cut may fall inside a code span, which would turn code and words inside out.
        on_this_line = text[max(line.start, start) : match.start].count("`")
        if start > line.block and (before.count("`") - on_this_line) % 2:
            before = "`" + before
        if before.endswith(("[", "[`")):
            after = re.sub(r"^(`?)\]\([^)]*+\)", r"\1", after)
        elif before.endswith("]("):
            before, after = before[: max(before.rfind("["), 0)], after.partition(")")[2]
    return before, after
