"""A task's text is read for the paths, names and code that it relies on. Nothing here looks at the code itself."""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...store.fences import Fenced, FenceTracker
from ...store.formats.references import Reference
from ..prose.paths import FileIndex
from ..prose.resolve import Match, PathStatus, looks_like_file
from ..prose.scan import scan
from .indirect_paths import imported_files, linked_files
from .result import TaskLine

_LONGEST_LINE = 240
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_BACKGROUND_HEADING = re.compile(
    r"(?i)\b(?:origin|background|history|related|see also|out.of.scope|non.goals?|not in scope|diagnostic|"
    r"coordination|prior art|alternatives?|post.implementation)\b"
)
_STRUCK_OUT = re.compile(r"(?<!~)~~(?!~).+?(?<!~)~~(?!~)", re.S)
_DONE_ITEM = re.compile(r"\s*[-*] \[[xX]\]")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,2})(?!`)((?:[^`\n]|\n(?![ \t]*\n)){1,400}?)\1(?!`)")
_INDENTED = re.compile(r"\n[ \t]*\n((?:(?: {4}|\t)[ \t]*+(?![-*+] |\d+\. )[^`\n]++(?:\n|\Z))++)")
# A plain word is passed over by the pattern itself, unless it follows a backtick, or is called or joined to another.
_MAY_BE_CODE = r"(?:(?<=`)|(?<=`[.#$])|(?=--|[\w.:#>-]{0,200}?(?:_|[a-z][A-Z]|\(\)|\w(?:\.|::|#)[^\W\d])))"
_MEMBER = re.compile(r"\w+::\w|.*\b[A-Z][a-z]\w*[.#]\w|\w+\.[A-Z][a-z]")  # `a::b`, `Cart.total` or `store.Open`.
_NAME = re.compile(
    r"(?<![\w/\\-])" + _MAY_BE_CODE + r"(?:--)?[^\W\d][\w-]*+(?:(?:\.|::|->|#)[^\W\d][\w-]*+)*+(?![/\\])"
)
_GO_METHOD = re.compile(r"\(\*(\w+)\)\.")  # `(*Cache).Get` is read as `Cache.Get`, at the same offset.
_JOINT = re.compile(r"\.|::|->|#")
_UNLIKE_PROSE = re.compile(r"[^\W_]_|_[^\W_]|[a-z][A-Z]|^--\w")
_TASK_ID = re.compile(r"[tp]\d")
_OTHER_TASK = re.compile(r"\bt(\d+(?:_\d+)?)")
_BARE_FOLDER = r"(?<![\w./@$}~*>-])(?:\./)?([\w.-]++(?:/[\w-]++)++)(?!/|\.\w)"
_FOLDER = re.compile(rf"(?<![\w./@$}}~*>-])(?:\./)?((?:[\w.-]++/)++)(?![\w.-]*\w)|{_BARE_FOLDER}")
_CITED = re.compile(r"`?(?::~?|#L|,? \(?(?:lines?|L) ?~?)(\d{1,7})(?:[-–]L?(\d{1,7}))?")
_CREATES = re.compile(
    r"(?i)\b(?:creat(?:e|es|ing)|new|add(?:s|ing)?|introduce|implement|write|define|extract|expose|build)\b"
    r"(?:(?!\. |\b(?:to|in|from|of|for|with|like|see|using|via)\b).)*$"
)
_MARKED_NEW = re.compile(r"(?i)\S+[`*\s|:(\[—–-]{1,8}(?:new|create)\b")
_LIST_TITLE = re.compile(r"\W{0,2}\w[\w /()]{0,40}:\W{0,3}")
_NEW_THINGS = re.compile(r"(?i)\b(?:to (?:create|add)|new \w+s|deliverables)\b")


@dataclass(slots=True)
class Mention:
    """A mention gathers all the places where a task names one thing."""

    text: str
    line: TaskLine  # The first line that names it, outside the background sections if there is one.
    times: int = 0
    central: bool = False  # It is named outside the sections that only give background.
    in_title: bool = False
    to_create: bool = False  # The text says that it is to be made.
    as_code: bool = False  # It is written in backticks, or as a call.
    owners: set[str] = field(default_factory=set[str])  # `Cart`, where the name was written `Cart.total`.
    cited: dict[tuple[int, int], "Mention"] = field(default_factory=dict[tuple[int, int], "Mention"])  # By lines.

    @property
    def types(self) -> set[str]:
        """The owners that are spelt as classes and types are."""
        return {owner for owner in self.owners if owner[:1].isupper()}

    def absorb(self, other: "Mention") -> None:
        """Count in the mentions of the same thing under another spelling."""
        self.times += other.times
        self.central |= other.central
        self.in_title |= other.in_title
        self.to_create |= other.to_create
        self.cited |= other.cited


class _Role(NamedTuple):
    fenced: Fenced
    background: bool
    creating: bool  # The line stands under a heading such as "Files to create".


@dataclass(frozen=True)
class Document:
    """A document is a task's description or its plan."""

    file: str
    text: str
    first_line: int = 1

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    @cached_property
    def _roles(self) -> list[_Role]:
        fences, background_level, creating = FenceTracker(), 0, False
        roles: list[_Role] = []
        for text in self.lines:
            fenced = fences.read(text)
            heading = _HEADING.match(text) if fenced is Fenced.OUTSIDE else None
            if heading and not 0 < background_level < len(heading[1]):
                background_level = len(heading[1]) if _BACKGROUND_HEADING.search(heading[2]) else 0
            if heading or _LIST_TITLE.fullmatch(text):
                creating = bool(_NEW_THINGS.search(text))
            roles.append(_Role(fenced, bool(background_level or _DONE_ITEM.match(text)), creating))
        return roles

    @cached_property
    def prose(self) -> str:
        """The text with its code blocks blanked, so that offsets still hold."""
        rows = zip(self.lines, self._roles, strict=True)
        return "\n".join(text if role.fenced is Fenced.OUTSIDE else " " * len(text) for text, role in rows)

    def block_lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line of a code block, after its offset."""
        rows = zip(self._starts, self.lines, self._roles, strict=True)
        yield from ((start, text) for start, text, role in rows if role.fenced is Fenced.INSIDE)
        for block in _INDENTED.finditer(self.prose):
            yield from ((block.start(1) + row.start(), row[0]) for row in re.finditer(r".*\S", block[1]))

    def is_background(self, offset: int) -> bool:
        return self._roles[bisect.bisect_right(self._starts, offset) - 1].background

    def speaks_of_creating(self, offset: int) -> bool:
        """Say whether the thing named here is to be made, by the words just before or after it, or by its heading."""
        row = bisect.bisect_right(self._starts, offset) - 1
        text, column = self.lines[row], offset - self._starts[row]
        before = text[max(column - 50, 0) : column]
        listed_as_new = self._roles[row].creating and not any(map(str.isalpha, before))
        return listed_as_new or bool(_CREATES.search(before) or _MARKED_NEW.match(text, column))

    def line_at(self, offset: int) -> TaskLine:
        row = bisect.bisect_right(self._starts, offset) - 1
        cut = max(offset - self._starts[row] - _LONGEST_LINE // 2, 0) if len(self.lines[row]) > _LONGEST_LINE else 0
        text = ("…" if cut else "") + self.lines[row][cut : cut + _LONGEST_LINE].strip()
        number = self.first_line + row if self.first_line else 0
        return TaskLine(self.file, number, text + ("…" if len(self.lines[row]) > cut + _LONGEST_LINE else ""))


@dataclass(frozen=True)
class Reliance:
    """A reliance holds everything that one task names, each under its spelling."""

    title: Document
    documents: Sequence[Document]
    paths: dict[str, Mention] = field(default_factory=dict[str, Mention])
    tails: dict[str, Mention] = field(default_factory=dict[str, Mention])  # File names without their whole path.
    folders: dict[str, Mention] = field(default_factory=dict[str, Mention])
    names: dict[str, Mention] = field(default_factory=dict[str, Mention])
    quotes: dict[str, Mention] = field(default_factory=dict[str, Mention])

    @cached_property
    def tasks(self) -> frozenset[str]:
        """The ids of the tasks that the text speaks of."""
        return frozenset(id for document in self.documents for id in _OTHER_TASK.findall(document.text))

    def note(self, group: dict[str, Mention], text: str, document: Document, offset: int) -> Mention:
        central = not document.is_background(offset)
        mention = group.get(text) or group.setdefault(text, Mention(text, document.line_at(offset)))
        if central and not mention.central:
            mention.central, mention.line = True, document.line_at(offset)
        mention.times += 1
        mention.in_title |= document is self.title
        mention.to_create = mention.to_create or document.speaks_of_creating(offset)
        return mention


def without_struck_out(text: str) -> str:
    return _STRUCK_OUT.sub(lambda match: re.sub(r"[^\n]", " ", match[0]) if "\n\n" not in match[0] else match[0], text)


def read_reliance(
    title: Document, documents: Sequence[Document], references: Sequence[Reference], files: FileIndex
) -> Reliance:
    """Return what the texts and the references name. `files` must hold every file that ever existed."""
    reliance = Reliance(title, documents)
    for document in (*documents, title):
        _read_paths(reliance, document, files)
        _read_names(reliance, document, files)
    for reference in (reference for reference in references if reference.path):
        group = reliance.folders if files.is_folder(reference.path) else reliance.paths
        entry = Document(title.file, f"file_references: {reference.typed}", 0)
        mention = reliance.note(group, files.exact(reference.path) or reference.path, entry, 0)
        mention.cited |= {lines: reliance.note({}, reference.typed, entry, 0) for lines in reference.lines}
    return reliance


def _read_paths(reliance: Reliance, document: Document, files: FileIndex) -> None:
    text = document.text
    for match in scan(text, files):
        if match.globbed > 1:
            continue
        whole = not match.partial or match.standing is PathStatus.NEW
        group, spelling = (reliance.paths, match.path) if whole else (reliance.tails, _typed_tail(text, match))
        _note_file(reliance, group, spelling, document, match.start, match.end)
    for path, start, end in linked_files(text, files):
        _note_file(reliance, reliance.paths, path, document, start, end)
    for tail, start in imported_files(text, files):
        reliance.note(reliance.tails, tail, document, start)
    for match in _FOLDER.finditer(text):
        if files.is_folder(folder := (match[1] or match[2]).rstrip("/")):
            reliance.note(reliance.folders, folder, document, match.start())


def _note_file(
    reliance: Reliance, group: dict[str, Mention], spelling: str, document: Document, start: int, end: int
) -> None:
    mention = reliance.note(group, spelling, document, start)
    if cited := _CITED.match(document.text, end):
        lines = int(cited[1]), max(int(cited[1]), int(cited[2] or 0))
        known = {cited[0]: mention.cited[lines]} if lines in mention.cited else {}
        mention.cited[lines] = reliance.note(known, cited[0], document, start)


def _typed_tail(text: str, match: Match) -> str:
    typed, parts = text[match.start : match.end], match.path.split("/")
    return next((tail for cut in range(len(parts)) if (tail := "/".join(parts[cut:])) in typed), parts[-1])


def _read_names(reliance: Reliance, document: Document, files: FileIndex) -> None:
    spans = [(span.start(2), span[2]) for span in _CODE_SPAN.finditer(document.prose)]
    for offset, code in (*spans, *document.block_lines()):
        reliance.note(reliance.quotes, " ".join(code.split()), document, offset)
    alone = {
        offset + (code[0] in ".#$") for offset, code in spans if re.fullmatch(r"[\w.:#$>-]+(?:\(.*\)|[?!])?", code)
    }
    for match in _NAME.finditer(_GO_METHOD.sub(r"   \1.", document.text)):
        typed = match[0]
        as_code = match.start() in alone or document.text.startswith("()", match.end())
        member = bool(_MEMBER.match(typed))
        if not (as_code or member or is_distinctive(typed)) or _TASK_ID.match(typed):
            continue
        parts = _JOINT.split(typed.rstrip("-"))
        if len(parts) > 1 and looks_like_file(typed.partition(":")[0], files):
            parts = typed.split("::")[1:]
        for owner, name in zip(["", *parts], parts, strict=False):
            if len(name) > 2 and (as_code or (member and owner) or is_distinctive(name)):
                mention = reliance.note(reliance.names, name, document, match.start())
                mention.as_code |= as_code
                mention.owners.add(owner)


@lru_cache(maxsize=50_000)
def is_distinctive(name: str) -> bool:
    """Say whether a word is spelt as only code is: `snake_case`, `camelCase` or `--flag`."""
    return bool(_UNLIKE_PROSE.search(name))
