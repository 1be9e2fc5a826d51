"""This module reads and writes standing conclusions, which are one readable file each."""

import os
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from ..clock import parse_duration, parse_time
from ..errors import FormatError, Refused, explain
from ..files import Encoding, read_text, require_within_limit, write_text
from ..layout import TASKS
from ..project import Project
from ..text import fold
from . import frontmatter
from .ids import read_id, written
from .nodes import NodeKind, Value, bare
from .references import COMMIT_ID, reference_from
from .scan import markdown_files
from .task import Problem

FOLDER = f"{TASKS}/conclusions"
FORMAT = 1
_NAME = re.compile(r"(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-(.+)-[0-9a-f]{4}")  # The time is in UTC.


@dataclass(frozen=True, slots=True)
class Conclusion:
    subject: str
    decision: str
    head: str
    recorded_at: float
    rationale: str = ""
    files: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    task: str = ""
    valid_for: str = ""
    supersedes: str = ""
    id: str = ""

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.md"


@dataclass(frozen=True, slots=True)
class Broken:
    """This is an unreadable record, with what its name and its remaining lines still tell."""

    problem: Problem
    subjects: frozenset[str]  # As slugs.
    recorded_at: float | None
    supersedes: str

    def may_supersede(self, record: Conclusion) -> bool:
        return self.supersedes == record.id or self.recorded_at is None or self.recorded_at >= int(record.recorded_at)


@dataclass(frozen=True, slots=True)
class Conclusions:
    records: tuple[Conclusion, ...] = ()  # Oldest first.
    broken: tuple[Broken, ...] = ()

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(broken.problem for broken in self.broken)

    def doubts(self, subject: str, record: Conclusion | None) -> list[Problem]:
        """Return the unreadable files that may hold a newer word on this subject than `record`."""
        superseded = {f"{FOLDER}/{each.supersedes}.md" for each in self.records} if self.broken else ()
        return [
            broken.problem
            for broken in self.broken
            if broken.problem.path not in superseded
            and (_subject_slug(subject) in broken.subjects or (record and broken.supersedes == record.id))
            and (record is None or broken.may_supersede(record))
        ]

    def standing(self) -> dict[str, Conclusion]:
        """Return the newest on each subject. One that another names as superseded is older, whatever its time."""
        superseded = {record.supersedes for record in self.records}
        ordered = sorted(self.records, key=lambda record: record.id not in superseded)
        return {fold(record.subject): record for record in ordered}


def slug(text: str, separator: str) -> str:
    """Return `text` as part of a file name: letters and digits of any script, at most 120 bytes."""
    words = re.findall(r"[^\x00-/:-@\[-`{-\xa0\ud800-\udfff]+", fold(text))
    return separator.join(words)[:60].encode()[:120].decode(errors="ignore").strip(separator)


def _subject_slug(subject: str) -> str:
    return slug(subject, "-") or "conclusion"


def write_conclusion(project: Project, record: Conclusion) -> str:
    """Write a new record, and return its id."""
    moment = datetime.fromtimestamp(record.recorded_at).astimezone()
    id = f"{moment.astimezone(UTC):%Y%m%d-%H%M%S}-{_subject_slug(record.subject)}-{os.urandom(2).hex()}"
    fields: dict[str, Value] = {
        "format": FORMAT,
        "subject": record.subject,
        "decision": record.decision,
        "evidence": [*record.files],
        "notes": [*record.notes],
        "head": record.head,
        "recorded_at": moment.isoformat(" ", "milliseconds"),
        "task": bare(written(record.task)) if record.task else "",
        "valid_for": record.valid_for,
        "supersedes": record.supersedes,
    }
    text = frontmatter.render({key: value for key, value in fields.items() if value}, record.rationale)
    try:
        require_within_limit(len(Encoding().encode(text)))
        _parse(id, text)
    except FormatError as error:
        raise Refused(f"the conclusion is not recorded, since it could not be read back: {error.cause}") from None
    write_text(project.root / FOLDER / f"{id}.md", text, new=True)
    return id


def _parse(id: str, text: str) -> Conclusion:
    frontmatter.refuse_damage(text)
    parts = frontmatter.split(text)
    root = parts.parse()

    def wrong(key: str, cause: str) -> FormatError:
        return FormatError(cause, parts.first_line + root.get(key).start[0])

    if root.get("format").value != str(FORMAT):
        raise wrong("format", f"its format is {root.get('format').value or 'missing'}; this aitboard reads {FORMAT}")
    recorded_at = parse_time(root.get("recorded_at").value)
    if recorded_at is None:
        raise wrong("recorded_at", "recorded_at is not a time")
    for key in ("subject", "decision"):
        if not root.get(key).value:
            raise wrong(key, f"it has no {key}")
    if root.get("valid_for").kind is not NodeKind.SCALAR:
        raise wrong("valid_for", "valid_for must be a single value")
    cited = [reference_from(node) for node in root.get("evidence").items(split_quoted=False)]
    if odd := next((reference for reference in cited if reference.invalid), None):
        raise wrong("evidence", f"the evidence {odd.typed} is not a usable path: {odd.invalid}")
    if valid_for := root.get("valid_for").value:
        try:
            parse_duration(valid_for)
        except Refused as error:
            raise wrong("valid_for", str(error)) from None
    head = root.get("head").value.lower()
    return Conclusion(
        subject=root.get("subject").value,
        decision=root.get("decision").value,
        head=head if COMMIT_ID.fullmatch(head) else "",
        recorded_at=recorded_at,
        rationale=parts.body.strip(),
        files=tuple(dict.fromkeys(reference.path for reference in cited)),
        notes=tuple(node.text for node in root.get("notes").items(split_quoted=False)),
        task=read_id(root.get("task").value) or "",
        valid_for=valid_for,
        supersedes=root.get("supersedes").value,
        id=id,
    )


def _salvage(problem: Problem, id: str, text: str) -> Broken:
    def line(key: str) -> str:
        match = re.search(rf"^{key}[ \t]*:(.*)", text, re.I | re.M)
        return match[1].strip(" \t\r\"'") if match else ""

    name = _NAME.fullmatch(id)
    subjects = frozenset(map(_subject_slug, filter(None, (line("subject"), name and name[7]))))
    recorded_at = parse_time("{}-{}-{} {}:{}:{}Z".format(*name.groups())) if name else None
    return Broken(problem, subjects, recorded_at, line("supersedes"))


def read_conclusions(project: Project) -> Conclusions:
    records: list[Conclusion] = []
    broken: list[Broken] = []
    for path in sorted(path for path, _ in markdown_files(project.root, FOLDER)):
        id, text = path.rpartition("/")[2][:-3], ""
        try:
            text = read_text(project.root / path)
            records.append(_parse(id, text))
        except FormatError as error:
            broken.append(_salvage(Problem(path, error.line or 1, error.cause), id, text))
        except OSError as error:
            broken.append(_salvage(Problem(path, 1, explain(error)), id, text))
    return Conclusions(tuple(sorted(records, key=lambda record: (record.recorded_at, record.id))), tuple(broken))
