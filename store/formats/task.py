"""This module defines a task, and reads one from the text of its file."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import TypeVar

from ..clock import parse_time
from ..errors import FormatError, Refused
from ..layout import DRAFTS, TASKS, archived_path
from ..spelling import meant
from ..text import fold
from . import frontmatter
from .body_notes import BodyNote, read_notes
from .gates import declared_gates, passed_gates
from .ids import id_and_name, id_order, parent_of, read_id
from .nodes import NULL, Node, NodeKind, bare, one_line
from .references import Reference, reference_from

MANUAL_VERIFICATION = "manual_verification"
_STATUS_LINE = re.compile(r"(?<![^\r\n])[ \t]*+status[ \t]*+:[ \t\"']*+(\w*)", re.I)
_ID_KEYS = ("depends", "verifies", "children_to_implement", "xdeps")
_STEERING_KEYS = ("depends", "verifies", "status", "priority", "file_references")  # A slip in one changes a pick.
_KEYS = {*_ID_KEYS, *_STEERING_KEYS, "effort", "issue_type", "labels", "anchor", "issue", "boardcol", "assigned_to"}
_OTHER_WORDS_FOR_DEPENDS = re.compile(r"depends[-_ ]?on|dependenc(?:y|ies)|deps|blocked[-_ ]?by|requires|waits[-_ ]?on")
_HASHED_ID = re.compile(r"(?:#|, *)(t?[0-9][0-9_]*)\b", re.I)
# A `#` with no space after it, where a value would start. Ids may also follow a value, if nothing else does.
_WORD_AFTER_HASH = re.compile(r"^[^#]*[:,-][ \t]++(#\w.*)()")
_ID_AFTER_HASH = re.compile(r"^(?:[^#]*[:,-])?[ \t]++(#t?[0-9].*)|^[^#]*[ \t]((?:#t?[0-9_]++[, ]*+)++)$", re.I)


class Status(StrEnum):
    READY = "Ready"
    EDITING = "Editing"
    IMPLEMENTING = "Implementing"
    POSTPONED = "Postponed"
    DONE = "Done"
    FOLDED = "Folded"


class Level(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


_RANK = {Level.HIGH: 0, Level.MEDIUM: 1, Level.LOW: 2}
_Member = TypeVar("_Member", bound=StrEnum)


def member(kind: type[_Member], text: str, what: str) -> _Member:
    for candidate in kind:
        if candidate.lower() == text.strip().lower():
            return candidate
    raise Refused(f"unknown {what} {text!r}: use {', '.join(kind)}")


@dataclass(frozen=True, slots=True)
class Task:
    status: Status
    priority: Level
    effort: Level
    references: tuple[Reference, ...]
    id: str  # Empty for a draft.
    path: str
    title: str
    issue_type: str
    depends: tuple[str, ...]
    verifies: tuple[str, ...]
    children: tuple[str, ...]
    labels: tuple[str, ...]
    assigned_to: str
    anchor: str
    baseline: str
    created_at: float | None
    updated_at: float | None
    plan_approved_at: float | None
    plan_approved_head: str
    plan_approved_digest: str
    column: str
    position: int | None
    warnings: tuple[str, ...]
    checksum: int  # Of the whole file, so that a task whose description changed is a different value.
    completed_at: float | None = None
    origin: str = ""  # This says where an imported task came from, or gives the address of its issue.
    still_open_at: float | None = None  # When an imported task was last edited, and left open, in its old tracker.
    foreign_depends: tuple[str, ...] = ()  # Tasks of another project, each written `12@project`.
    gates: tuple[str, ...] = ()
    further_blocking_gates: tuple[str, ...] = ()  # They hold back its dependents, whatever the gates' rules say.
    passed_gates: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.id or self.path

    @property
    def parent(self) -> str | None:
        return parent_of(self.id)

    @property
    def stem(self) -> str:
        return self.path.rpartition("/")[2][:-3]

    @property
    def pick_order(self) -> tuple[int, int, tuple[int, int]]:
        return _RANK[self.priority], -_RANK[self.effort], id_order(self.id or "0")


@dataclass(frozen=True, slots=True)
class Problem:
    """A file that cannot be understood. It is shown, and never rewritten."""

    path: str
    line: int
    cause: str
    implementing: bool = False  # A line in it says so, and so it may be in flight.

    @property
    def key(self) -> str:
        return self.path

    @property
    def id(self) -> str:
        return "" if self.path.startswith(DRAFTS) else (id_and_name(self.path) or ("", ""))[0]

    @property
    def title(self) -> str:
        return self.path.rpartition("/")[2]

    def __str__(self) -> str:
        return str(FormatError(self.cause, self.line, self.path))


def draft_name(path: str) -> str:
    return re.sub(r"^draft_\d{8}_\d{4}_", "", path.rpartition("/")[2][:-3])


def title_in_name(path: str) -> str:
    """Return the title that the file's name spells. It is the task's title unless a body note holds another."""
    name = draft_name(path) if path.startswith(DRAFTS) else (id_and_name(path) or ("", ""))[1]
    return _spelled(name)


def _spelled(name: str) -> str:
    return unicodedata.normalize("NFC", name.replace("_", " "))


def says_implementing(text: str) -> bool:
    return any(word.lower() == Status.IMPLEMENTING.lower() for word in _STATUS_LINE.findall(text))


def parse_task(path: str, text: str, checksum: int = 0) -> Task:
    named = ("", draft_name(path)) if path.startswith(DRAFTS) else id_and_name(path)
    if named is None:
        raise FormatError("no id in its name: rename it to t<number>_<name>.md", 1)
    if not text or text.isspace():
        raise FormatError("the file is empty: restore it, or remove it", 1)
    frontmatter.refuse_damage(text)
    parts = frontmatter.split(text)
    if not parts.opening and "\0" in text:
        raise FormatError("not text: it holds NUL bytes", 1)
    if not parts.yaml.strip() and _STATUS_LINE.search(text, 0, 4096):
        place = "below an empty front matter" if parts.opening else "but does not start with ---"
        raise FormatError(f"it has a status line {place}", 1)
    fields, notes = _Fields(root := parts.parse(), parts.yaml), read_notes(parts.body)
    try:
        status = member(Status, fields.text("status") or Status.READY, "status")
    except Refused as error:
        # An archived task is finished, whatever word an older tool had for that.
        if not path.startswith(archived_path(f"{TASKS}/")):
            raise FormatError(str(error), parts.first_line + fields.node("status").start[0]) from None
        status = Status.DONE
    if not fields.text("status"):
        fields.warnings.append("it has no status, and counts as Ready")
    if not text.isascii() and re.search("[\udc80-\udcff]", text):
        fields.warnings.append("some bytes are not UTF-8; they are shown as \\xNN and kept as they are")
    gates, further_gates = declared_gates(root) if fields.has_gates else ((), ())
    other_project = fields.text("xdeprepo")
    return Task(
        status=status,
        priority=fields.level("priority"),
        effort=fields.level("effort"),
        references=tuple(reference_from(node) for node in fields.node("file_references").items(split_quoted=False)),
        id=named[0],
        path=path,
        title=notes.get(BodyNote.TITLE) or _spelled(named[1]),
        issue_type=fold(fields.text("issue_type")) or "feature",
        depends=fields.ids("depends"),
        verifies=fields.ids("verifies"),
        children=fields.ids("children_to_implement"),
        labels=fields.labels(),
        assigned_to=fields.text("assigned_to"),
        anchor=read_id(fields.text("anchor")) or "",
        baseline=fields.text("premise_baseline"),
        created_at=fields.time("created_at"),
        updated_at=fields.time("updated_at"),
        plan_approved_at=fields.time("plan_approved_at"),
        plan_approved_head=fields.text("plan_approved_head"),
        plan_approved_digest=fields.text("plan_approved_digest"),
        column=fields.text("boardcol"),
        position=fields.integer("boardidx"),
        completed_at=parse_time(fields.text("completed_at")),
        origin=notes.get(BodyNote.ORIGIN) or fields.text("issue"),
        still_open_at=parse_time(fields.text("still_open_at")),
        foreign_depends=tuple(f"{id}@{other_project}" for id in fields.ids("xdeps")) if other_project else (),
        gates=gates,
        further_blocking_gates=further_gates,
        passed_gates=passed_gates(parts.body) if gates or further_gates else (),
        warnings=tuple(fields.warnings),
        checksum=checksum,
    )


@lru_cache(maxsize=256)
def _key_meant(key: str) -> str | None:
    """Return the key of ours that an unknown one was probably meant to be."""
    return (
        "depends" if _OTHER_WORDS_FOR_DEPENDS.fullmatch(key) else None if key in _KEYS else meant(key, _STEERING_KEYS)
    )


def _values_in_comments(root: Node, yaml: str) -> dict[str, str]:
    """Return, by key, the text that starts with `#` where a value belongs, as in `depends: #1` or `labels: a, #b`."""
    lines = re.split(r"\r\n|\r|\n", yaml)
    starts = [*(key.start[0] for key, _ in root.pairs()), len(lines)]
    found: dict[str, str] = {}
    for (key, value), start, end in zip(root.pairs(), starts, starts[1:], strict=False):
        if (name := key.text.lower()) in _KEYS and value.plain:
            pattern = _ID_AFTER_HASH if name in _ID_KEYS else _WORD_AFTER_HASH
            own = [
                lines[start],
                *(line for line in lines[start + 1 : end] if value.null or "-" in line.partition("#")[0]),
            ]
            if hidden := [match[1] or match[2] for line in own if (match := pattern.search(line.rstrip()))]:
                found[name] = " ".join(hidden)
    return found


class _Fields:
    """This class gives typed access to front matter. A value that makes no sense becomes a warning and a default."""

    def __init__(self, root: Node, yaml: str) -> None:
        self._nodes = {key.text.lower(): value for key, value in root.pairs()}
        self._hidden = _values_in_comments(root, yaml) if "#" in yaml else {}
        self.warnings = [
            f"YAML takes `{text}` in {key} for a comment{'' if key in _ID_KEYS else ', so it does not count'}: "
            "write it without the #"
            for key, text in self._hidden.items()
        ]
        self.warnings += (
            f"{key} has no effect; did you mean {wanted}?"
            for key, value in self._nodes.items()
            if (wanted := _key_meant(key)) and value.items()
        )

    @property
    def has_gates(self) -> bool:
        return not self._nodes.keys().isdisjoint(("gates", "active_gates", "also_blocks_dependents"))

    def node(self, key: str) -> Node:
        return self._nodes.get(key, NULL)

    def text(self, key: str) -> str:
        node = self.node(key)
        return node.value if node.kind is NodeKind.SCALAR else one_line(node)

    def level(self, key: str) -> Level:
        try:
            return member(Level, self.text(key) or Level.MEDIUM, key)
        except Refused as error:
            self.warnings.append(f"{error}; it counts as medium")
            return Level.MEDIUM

    def labels(self) -> tuple[str, ...]:
        texts = (node.value if node.kind is NodeKind.SCALAR else one_line(node) for node in self.node("labels").items())
        return tuple(dict.fromkeys(unicodedata.normalize("NFC", text) for text in texts if text))

    def ids(self, key: str) -> tuple[str, ...]:
        found: list[str] = []
        for node in (*self.node(key).items(), *map(bare, _HASHED_ID.findall(self._hidden.get(key, "")))):
            if task_id := read_id(node.text.strip().removeprefix("#")):
                found.append(task_id)
            elif not node.null:
                self.warnings.append(f"{one_line(node)} in {key} is not a task id, and is left out")
        return tuple(dict.fromkeys(found))

    def time(self, key: str) -> float | None:
        text = self.text(key)
        moment = parse_time(text) if text else None
        if text and moment is None:
            self.warnings.append(f"{key} is not a date: {text}")
        return moment

    def integer(self, key: str) -> int | None:
        text = self.text(key)
        if re.fullmatch(r"[-+]?[0-9]{1,18}", text):
            return int(text)
        if text:
            self.warnings.append(f"{key} is not a whole number: {text}")
        return None
