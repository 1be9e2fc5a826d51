"""Settles which file a text means by a bare name such as `setup.sh`, from the paths and folders around it."""

from collections.abc import Iterator

from .document import Document, TextLine
from .index import FileIndex
from .patterns import lazy_pattern
from .resolve import Match, PathStatus, is_own

_MOST_SPELLED_OUT = 50
_REACH = 200
_NEXT_IN_LIST = lazy_pattern(r"`?(?:,|,? and) `?")
_ENTRY_OPENING = lazy_pattern(r"[\W\d]*+(?:\[[xX]\]\W*+)?(?:\w++\W++)?")
_FOLDER_LINE = lazy_pattern(r"([\s│├└─|`*+#-]*+)((?:(?:[\w.@-]++|\[+[\w.-]++\]+|\([\w.-]++\))/)++)[`*:]*+(?:\s|$)")
_INDENT = lazy_pattern(r"[\s│├└─|`*+-]*+")
_FOLDER_WORD = lazy_pattern(r"(?<![\w./-])((?:[\w.-]++/)++)(?![\w*{<])")


def settle_short_names(matches: list[Match], document: Document, index: FileIndex) -> list[Match]:
    """Return the matches, with each short name turned into the file that the rest of the text shows it to be."""
    text = document.text
    placed: list[Match] = []
    for match in _in_their_folders(matches, document, index) if matches else ():
        placed.append(_beside(placed[-1], match, text, index) if placed else match)
    spelled: dict[str, list[Match]] = {}
    for match in placed:
        if not match.partial or "/" in text[match.start : match.end]:
            spelled.setdefault(_name(match), []).append(match)

    def line_of(match: Match) -> TextLine:
        return document.line_at(match.start)

    def is_entry(match: Match) -> bool:
        """Say whether the path opens its line, after one word at most, as in a list of files."""
        start = line_of(match).start
        return match.start - start < _REACH and bool(_ENTRY_OPENING.fullmatch(text, start, match.start))

    def settle(match: Match) -> Match:
        known = spelled.get(_name(match), [])[:_MOST_SPELLED_OUT]
        typed = text[match.start : match.end].strip("*")
        others = [each for each in known if each.status is not PathStatus.AMBIGUOUS and "/" in each.path]
        if not others:
            return match
        if match.status in (PathStatus.AMBIGUOUS, PathStatus.UNPLACED):
            options = [each for each in others if each.path.endswith(f"/{match.path}")]
        elif "/" in typed or match.globbed or (not match.partial and "/" in match.path):
            return match
        elif match.partial:
            # In "move util.py to lib/util.py" the two are different files.
            is_named_in_full = any(each.path == match.path for each in known)
            options = [] if is_named_in_full else [each for each in others if line_of(each) is not line_of(match)]
        elif any(each.path == match.path and is_entry(each) for each in known):
            return match
        else:
            # The top folder has a file of this name, so only the list of files above this step can overrule it.
            section = line_of(match).headings
            options = [e for e in others if e.start < match.start and line_of(e).headings == section and is_entry(e)]
        if len({each.path for each in options}) > 1:
            options = [e for e in options if e.start < match.start and line_of(e).headings == line_of(match).headings]
        return match._replace(path=options[-1].path, status=options[-1].status, partial=True) if options else match

    return [match for match in map(settle, placed) if not is_own(match.path)]


def _in_their_folders(matches: list[Match], document: Document, index: FileIndex) -> Iterator[Match]:
    """Place each name that stands under a folder in a file tree, or near one in a sentence."""
    text, folders = document.text, dict(_tree_folders(document.text))
    # A tree's first line is often the checkout's own name.
    parts = {folder.partition("/") for folder in folders.values()}
    checkouts = {top for top, _, rest in parts if not index.folder(top) and index.is_folder(rest.rstrip("/"))}
    for match in matches:
        if not match.globbed and (folder := folders.get(document.number_at(match.start))) and _is_leaf(document, match):
            top, _, rest = folder.partition("/")
            typed = text[match.start : match.end].strip("*")
            match = _under(rest if top in checkouts else folder, typed, match, index, may_be_new=True)
        elif match.status in (PathStatus.AMBIGUOUS, PathStatus.UNPLACED) and match.partial:
            words = _FOLDER_WORD.finditer(text, max(match.start - _REACH, 0), match.end + 40)
            if nearby := [word[1] for word in words if word.start() >= document.line_at(match.start).block]:
                match = _under(nearby[-1], match.path, match, index, may_be_new=match.status is PathStatus.UNPLACED)
        yield match


def _is_leaf(document: Document, match: Match) -> bool:
    start = document.text.rfind("\n", 0, match.start) + 1
    return match.start - start < _REACH and bool(_INDENT.fullmatch(document.text, start, match.start))


def _under(folder: str, name: str, match: Match, index: FileIndex, may_be_new: bool) -> Match:
    folder = folder.removeprefix("./").rstrip("/")
    options = [index.folder(folder) or folder, folder.partition("/")[2]]
    for option in options:
        if exact := index.exact(f"{option}/{name}".lstrip("/")):
            return match._replace(path=exact, status=PathStatus.EXISTS, partial=False)
    if not may_be_new or not match.path.endswith(name) or name.startswith(folder + "/"):
        return match
    known = next((option for option in options if index.is_folder(option)), None)
    if known is None and match.status is PathStatus.EXISTS and not index.is_folder(folder.partition("/")[0]):
        return match
    status = PathStatus.NEW if known else PathStatus.UNPLACED
    return match._replace(path=f"{known or folder}/{name}".lstrip("/"), status=status, partial=False)


def _tree_folders(text: str) -> Iterator[tuple[int, str]]:
    """Yield the number of each line that is indented under a folder, as in a file tree, with that folder."""
    stack: list[tuple[int, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not stack and "/" not in line:
            continue
        head = line[:_REACH]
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


def _name(match: Match) -> str:
    return match.path.rpartition("/")[2]


def _beside(previous: Match, match: Match, text: str, index: FileIndex) -> Match:
    """Place the second name of "`lib/a.py`, `b.py`" in the folder of the first."""
    folder, name = previous.path.rpartition("/")[0], text[match.start : match.end]
    follows = not previous.partial and _NEXT_IN_LIST.fullmatch(text, previous.end, match.start)
    if not (folder and follows and match.partial and name == _name(match)):
        return match
    if path := index.exact(f"{folder}/{name}"):
        return match._replace(path=path, status=PathStatus.EXISTS, partial=False)
    # A name that exists elsewhere is taken as new only in a list of files for a folder that is new too.
    are_new = (PathStatus.UNPLACED,) if match.status is PathStatus.EXISTS else (PathStatus.UNPLACED, PathStatus.NEW)
    if previous.status in are_new and previous.path.rpartition(".")[2] == name.rpartition(".")[2]:
        return match._replace(path=f"{folder}/{name}", status=previous.status, partial=False)
    return match
