"""Everything that one task names, in its title, its description, its plan and its references, by spelling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...store.formats.references import Reference
from ...store.hunks import LineRange
from .document import Form
from .index import FileIndex
from .intent import Role
from .namings import Naming, Namings, PathNaming
from .resolve import PathStatus
from .scan import is_spelled_like_code

_OTHER_TASK = re.compile(r"\bt(\d+(?:_\d+)?)")
_HEADING_LABEL = re.compile(r"(?:Step|Phase|Section|Part|Appendix|Chapter) [\w.]*\w|\d+(?:\.\w+)+")


@dataclass(frozen=True, slots=True)
class TaskLine:
    """A line of a task's file or of its plan."""

    file: str
    number: int  # It is 0 for the title and for `file_references`.
    text: str


class TaskText(NamedTuple):
    file: str
    text: str
    first_line: int = 0  # Its line in the file. The title and a reference have none.
    is_title: bool = False


@dataclass(eq=False)
class Mention:
    """A mention gathers all the places where a task names one thing."""

    text: str
    places: list[tuple[TaskText, Naming]] = field(default_factory=list[tuple[TaskText, Naming]])
    as_code: bool = False  # It is written in backticks, or as a call.
    owners: set[str] = field(default_factory=set[str])  # `Cart`, where the name was written `Cart.total`.

    @property
    def types(self) -> set[str]:
        """The owners that are spelled as classes and types are."""
        return {owner for owner in self.owners if owner[:1].isupper()}

    @property
    def in_title(self) -> bool:
        return any(source.is_title for source, _ in self.places)

    @property
    def to_create(self) -> bool:
        return any(naming.is_to_be_made for _, naming in self.places)

    @property
    def to_edit(self) -> bool:
        return any(naming.role is Role.EDIT for _, naming in self.places)

    @property
    def central(self) -> bool:
        """The task speaks of it as its own business, and not only as background or as what it leaves alone."""
        return any(_is_central(naming) for _, naming in self.places)

    @property
    def only_in_code_blocks(self) -> bool:
        return all(naming.document.form_at(naming.start) is Form.CODE for _, naming in self.places)

    @property
    def line(self) -> TaskLine:
        """The first line that names it, outside the background if there is one."""
        source, naming = next((place for place in self.places if _is_central(place[1])), self.places[0])
        return TaskLine(source.file, source.first_line and source.first_line + naming.line_number - 1, naming.excerpt)

    def citations(self) -> dict[LineRange, "Mention"]:
        """Return the ranges of this file's lines that the task cites, each with the places that do."""
        found: dict[LineRange, Mention] = {}
        for source, naming in self.places:
            for lines in naming.cited_lines:
                found.setdefault(lines, Mention(f":{lines[0]}")).places.append((source, naming))
        return found


def _is_central(naming: Naming) -> bool:
    return not naming.is_aside and not (isinstance(naming, PathNaming) and naming.role is Role.RULED_OUT)


class TaskMentions:
    def __init__(self, texts: Sequence[TaskText], references: Sequence[Reference], files: FileIndex) -> None:
        """`files` must hold every file that ever existed."""
        self.paths: dict[str, Mention] = {}
        self.tails: dict[str, Mention] = {}  # File names without their whole path.
        self.folders: dict[str, Mention] = {}
        self.names: dict[str, Mention] = {}
        self.quotes: dict[str, Mention] = {}
        self._headings: dict[str, Mention | None] = {}
        self._read = [(source, Namings(source.text, files)) for source in texts]
        for source, namings in self._read:
            self._note_paths(source, namings)
            self._note_code(source, namings)
        for reference in (reference for reference in references if reference.path):
            ranges = "^".join(f"{first}-{last}" for first, last in reference.lines)
            source = TaskText(texts[0].file, f"file_references: {reference.path}{ranges and ':'}{ranges}")
            naming = Namings(source.text, files).at(len("file_references: "), len(f"file_references: {reference.path}"))
            group = self.folders if files.is_folder(reference.path) else self.paths
            _note(group, files.exact(reference.path) or reference.path, source, naming)

    def _note_paths(self, source: TaskText, namings: Namings) -> None:
        for naming in (each for each in namings.paths if not each.match.globbed):
            path, typed = naming.match.path, source.text[naming.start : naming.end]
            if not naming.match.partial or naming.match.status is PathStatus.NEW:
                _note(self.paths, path, source, naming)
            else:
                tails = [path.split("/", cut)[-1] for cut in range(path.count("/") + 1)]
                _note(self.tails, next((tail for tail in tails if tail in typed), path), source, naming)
        for naming in namings.folders:
            _note(self.folders, naming.match.path, source, naming)

    def _note_code(self, source: TaskText, namings: Namings) -> None:
        for start, end in (*namings.document.code_spans, *namings.document.code):
            if quote := " ".join(source.text[start:end].split()):
                _note(self.quotes, quote, source, namings.at(start, end))
        for match, naming in namings.names:
            for owner, name in zip(("", *match.parts), match.parts, strict=False):
                is_name = len(name) > 2 and (match.as_code or (match.is_member and owner) or is_spelled_like_code(name))
                if is_name and (mention := _note(self.names, name, source, naming)):
                    mention.as_code |= match.as_code
                    mention.owners.add(owner)

    @cached_property
    def tasks(self) -> frozenset[str]:
        """The ids of the tasks that the text speaks of."""
        return frozenset(id for source, _ in self._read for id in _OTHER_TASK.findall(source.text))

    def heading(self, title: str) -> Mention | None:
        """Return the mention of a document's heading. A title must be quoted, as the task's own look the same."""
        if title not in self._headings:
            self._headings[title] = self._find_heading(title)
        return self._headings[title]

    def _find_heading(self, title: str) -> Mention | None:
        for spelling in heading_spellings(title):
            found: dict[str, Mention] = {}
            for source, namings in (each for each in self._read if spelling in each[0].text):
                words = re.escape(spelling)
                quoted = rf"(?:[\"“'§]|[^\n#]#+ |`#+ )\s?{words}(?!\w)|{words}\W{{0,3}} (?:section|heading)"
                is_plain = spelling[0] == "#" or _HEADING_LABEL.fullmatch(spelling)
                pattern = rf"(?<!# ){words}(?![\w-]|\.\w)" if is_plain else quoted
                for match in re.finditer(pattern, namings.document.prose):
                    _note(found, spelling, source, namings.at(match.start() + 1, match.end()))
            if found:
                return found[spelling]
        return None


@lru_cache(maxsize=20_000)
def heading_spellings(title: str) -> tuple[str, ...]:
    """Return the ways to refer to a heading: its title, a label such as `Step 3` that starts it, and its anchor."""
    label, anchor = _HEADING_LABEL.match(title), re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
    return tuple(filter(None, (title, label and label[0], anchor and f"#{anchor}")))


def _note(group: dict[str, Mention], text: str, source: TaskText, naming: Naming) -> Mention | None:
    if naming.document.is_withdrawn(naming.start):
        return None
    mention = group.get(text) or group.setdefault(text, Mention(text))
    mention.places.append((source, naming))
    return mention
