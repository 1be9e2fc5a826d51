"""A naming is one place where a text names something. Every check learns what a text says from its namings."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...store.hunks import LineRange
from . import vocabulary as v
from .document import Document, Form, TextLine
from .index import FileIndex
from .intent import MENTIONS, Role, read_cues, sections_of, topic_of
from .patterns import lazy_pattern
from .resolve import Match, PathStatus
from .scan import NameMatch, find_files, find_folders, find_names
from .short_names import settle_short_names

_MOST_FOR_A_FILE = 40  # Enough for any real text; more namings cost time and add no evidence.
_REACH = 200  # How far from a naming its words are read, in characters.
_ASIDES = (v.SectionTopic.RULED_OUT, v.SectionTopic.BACKGROUND)
_MARKS = str.maketrans("", "", "`*\0\r")

_RANGE = r"l?(\d{1,6})(?: ?(?:[-–]|to|through) ?l?(\d{1,6}))?\b"
_RANGE_ATTACHED = lazy_pattern(rf"(?::~?|#(?=l)){_RANGE}(?:[,^]{_RANGE})*+")
_RANGE_IN_WORDS = lazy_pattern(rf"(?:\blines? ~?|\b(?=l\d\d|l\d[-–])){_RANGE}(?:(?:[,^]|,? and) ?{_RANGE})*+")
_OF_NEXT = lazy_pattern(r"\)? (?:of|in|from) (?:the )?(?:file )?$")


@dataclass(eq=False)
class Naming:
    """What the words around it say is worked out when it is first asked for."""

    document: Document
    masked: Document  # The same text, in which this naming and all like it are `§`.
    start: int
    end: int

    @property
    def line(self) -> TextLine:
        return self.masked.line_at(self.start)

    @property
    def line_number(self) -> int:
        return self.document.number_at(self.start)

    @property
    def excerpt(self) -> str:
        return self.document.excerpt(self.start)

    @cached_property
    def _surroundings(self) -> tuple[str, str]:
        """The words before and after it, within its item or paragraph."""
        text, line = self.masked.text, self.line
        first = max(line.block, self.start - 3 * _REACH)
        before = text[first : self.start].replace("\0", "")
        after = text[self.end : min(self.masked.block_end(line), self.end + _REACH)].replace("\0", "")
        if line.form is Form.CODE:  # `./` is how a script gets run.
            return before + ("./" if self.document.text.startswith("./", self.start) else ""), after
        # A cut may fall inside a code span, which would turn code and words inside out.
        if first > line.block and (before.count("`") - text.count("`", max(line.start, first), self.start)) % 2:
            before = "`" + before
        if before.endswith(("[", "[`")):
            return before, re.sub(r"^(`?)\]\([^)]*+\)", r"\1", after)
        if before.endswith("]("):
            return before[: max(before.rfind("["), 0)], after.partition(")")[2]
        return before, after

    @cached_property
    def sentence(self) -> tuple[str, str]:
        """The sentence up to it and the words after it, in lower case and without marks of emphasis or code."""
        before, after = (words.translate(_MARKS).lower() for words in self._surroundings)
        return v.SENTENCE_END.split(before.replace("\n", " ").replace("|", " "))[-1], after

    @cached_property
    def _intent(self) -> tuple[Role, list[str]]:
        if self.document.is_withdrawn(self.start):
            return Role.RULED_OUT, [f"says_{Role.RULED_OUT}"]
        return read_cues(self.line, *self._surroundings)

    @property
    def role(self) -> Role:
        return self._intent[0]

    @property
    def cues(self) -> list[str]:
        return self._intent[1]

    @property
    def is_aside(self) -> bool:
        """It stands in a section of background or of what is left out, or in a step that is done."""
        return self.line.ticked or any(topic_of(heading) in _ASIDES for heading in sections_of(self.line))

    @property
    def is_to_be_made(self) -> bool:
        """The words just before or after it, or the label above it, say that the thing is new."""
        line, (before, after) = self.line, self.sentence
        label = line.lead or "".join(line.headings[-1:])
        is_listed = not any(map(str.isalpha, before)) and v.LIST_OF_NEW_THINGS.search(label.lower())
        return bool(is_listed or v.BEFORE_NEW.search(before[-50:]) or v.AFTER_NEW.match(after))

    @cached_property
    def cited_lines(self) -> list[LineRange]:
        """The lines of `a.py:10-20`, and those that the sentence gives in words, unless they are another file's."""
        before, after = self.sentence
        rest, next_path, _ = v.SENTENCE_END.split(after.replace("|", " ") + " ", maxsplit=1)[0].partition("§")
        if attached := _RANGE_ATTACHED.match(after):
            found = [attached]
        else:
            found = [each for each in _RANGE_IN_WORDS.finditer(before) if _OF_NEXT.match(before, each.end())]
            found += (e for e in _RANGE_IN_WORDS.finditer(rest) if not (next_path and _OF_NEXT.match(rest, e.end())))
        ends = (ends for each in found for ends in re.findall(_RANGE, each[0]))
        return [(int(first), max(int(first), int(last or first))) for first, last in ends]


@dataclass(eq=False)
class PathNaming(Naming):
    match: Match


class Namings:
    """All that one text names, in the order of the text. Each kind is looked for when it is first asked for."""

    def __init__(self, text: str, index: FileIndex) -> None:
        self.document, self.index = Document(text), index
        self._matches = settle_short_names(find_files(text, index), self.document, index)
        self.without_files = self.document.masked(match.span for match in self._matches)

    def at(self, start: int, end: int) -> Naming:
        return Naming(self.document, self.without_files, start, end)

    @cached_property
    def paths(self) -> list[PathNaming]:
        """The namings of all that looks like a file, also of what the repository does not have."""
        return [PathNaming(self.document, self.without_files, *match.span, match) for match in self._matches]

    @cached_property
    def by_path(self) -> dict[str, list[PathNaming]]:
        found: dict[str, list[PathNaming]] = {}
        for naming in self.paths:
            if naming.match.status is not PathStatus.AMBIGUOUS:
                found.setdefault(naming.match.path, []).append(naming)
        return {path: namings[:_MOST_FOR_A_FILE] for path, namings in found.items()}

    @cached_property
    def files(self) -> dict[str, list[PathNaming]]:
        """The namings of each file that exists, or that the text creates."""
        return {path: namings for path, namings in self.by_path.items() if any(map(self._is_file, namings))}

    def _is_file(self, naming: PathNaming) -> bool:
        """A path with no folder to vouch for it counts only where the text creates it, or roots it in the project."""
        top, slash, _ = naming.match.path.partition("/")
        if naming.match.status is not PathStatus.UNPLACED or (slash and self.index.is_folder(top)):
            return True
        line, role, cues = naming.line, naming.role, set(naming.cues)
        # A numbered task says where its work goes, and in a young project that is mostly a folder still to be made.
        if "in_numbered_task" in cues and role not in MENTIONS and (slash or role is Role.EDIT):
            return True
        if slash and cues & {"listed_among_files", "labelled_as_file", "in_diff_header"}:
            return True
        before, after = naming.sentence
        words = " ".join((*line.headings[-1:], line.lead, before[-80:], after[:80])).lower()
        is_listed = role is Role.UNSAID and cues & {"listed", "in_tree"}
        return bool((role is Role.EDIT or is_listed) and v.MAKES_A_FILE.search(words))

    @cached_property
    def folders(self) -> list[PathNaming]:
        matches = list(find_folders(self.without_files.text, self.index))
        masked = self.document.masked(match.span for match in (*self._matches, *matches))
        return [PathNaming(self.document, masked, *match.span, match) for match in matches]

    @cached_property
    def names(self) -> list[tuple[NameMatch, Naming]]:
        matches = list(find_names(self.document, self.index))
        masked = self.document.masked((match.start, match.end) for match in (*self._matches, *matches))
        return [(match, Naming(self.document, masked, match.start, match.end)) for match in matches]
