"""Standing conclusions: one readable file each in `aitasks/conclusions/`."""

import os
import re
from dataclasses import dataclass
from datetime import datetime

from . import frontmatter
from .clock import parse_duration, parse_time
from .errors import FormatError, Refused, explain
from .files import read_text, write_text
from .ids import read_id, written
from .nodes import Value, bare
from .project import Project
from .references import COMMIT_ID
from .scan import markdown_files
from .task import Problem
from .text import fold

FOLDER = "aitasks/conclusions"
FORMAT = 1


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
class Conclusions:
    records: tuple[Conclusion, ...] = ()  # Oldest first.
    problems: tuple[Problem, ...] = ()

    def standing(self) -> dict[str, Conclusion]:
        """The newest on each subject. One that another names as superseded is older, whatever the clocks said."""
        superseded = {record.supersedes for record in self.records}
        ordered = sorted(self.records, key=lambda record: record.id not in superseded)
        return {fold(record.subject): record for record in ordered}


def slug(text: str, separator: str) -> str:
    """`text` as part of a file name: letters and digits of any script, at most 120 bytes."""
    words = re.findall(r"[^\x00-/:-@\[-`{-\xa0\ud800-\udfff]+", fold(text))
    return separator.join(words)[:60].encode()[:120].decode(errors="ignore").strip(separator)


def write_conclusion(project: Project, record: Conclusion) -> str:
    """Write a new record, and return its id."""
    moment = datetime.fromtimestamp(record.recorded_at).astimezone()
    id = f"{moment:%Y%m%d-%H%M%S}-{slug(record.subject, '-') or 'conclusion'}-{os.urandom(2).hex()}"
    fields: dict[str, Value] = {
        "format": FORMAT,
        "subject": record.subject,
        "decision": record.decision,
        "evidence": [*record.files],
        "notes": [*record.notes],
        "head": record.head,
        "recorded_at": moment.isoformat(" ", "seconds"),
        "task": bare(written(record.task)) if record.task else "",
        "valid_for": record.valid_for,
        "supersedes": record.supersedes,
    }
    text = frontmatter.render({key: value for key, value in fields.items() if value}, record.rationale)
    _parse(id, text)
    write_text(project.root / FOLDER / f"{id}.md", text, new=True)
    return id


def _parse(id: str, text: str) -> Conclusion:
    parts = frontmatter.split(text)
    root = parts.parse()

    def wrong(key: str, cause: str) -> FormatError:
        return FormatError(cause, parts.first_line + root.get(key).start[0])

    if root.get("format").value != str(FORMAT):
        raise wrong("format", f"its format is {root.get('format').value or 'missing'}; this aitboard reads {FORMAT}")
    recorded_at = parse_time(root.get("recorded_at").value)
    if recorded_at is None:
        raise wrong("recorded_at", "recorded_at is not a time")
    if not root.get("subject").value:
        raise wrong("subject", "it has no subject")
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
        files=tuple(node.text for node in root.get("evidence").items(split_quoted=False)),
        notes=tuple(node.text for node in root.get("notes").items(split_quoted=False)),
        task=read_id(root.get("task").value) or "",
        valid_for=valid_for,
        supersedes=root.get("supersedes").value,
        id=id,
    )


def read_conclusions(project: Project) -> Conclusions:
    records: list[Conclusion] = []
    problems: list[Problem] = []
    for path, _ in markdown_files(project.root, FOLDER):
        try:
            records.append(_parse(path.rpartition("/")[2][:-3], read_text(project.root / path)))
        except FormatError as error:
            problems.append(Problem(path, error.line or 1, error.cause))
        except OSError as error:
            problems.append(Problem(path, 1, explain(error)))
    return Conclusions(tuple(sorted(records, key=lambda record: (record.recorded_at, record.id))), tuple(problems))
