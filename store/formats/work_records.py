"""The record of the work on a task. Archiving appends it to the task's file, as a block of YAML under a heading.

It stands in the body, which the `ait` tools keep, and not in the front matter, from which they drop unknown keys.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from ..clock import parse_time
from ..errors import FormatError
from ..text import visible_lines
from . import nodes
from .nodes import Node
from .references import COMMIT_ID

FORMAT = 1
HEADING = "Work record"
_BLOCK = re.compile(rf"(?:\r?\n)?^## {HEADING}\s*\n```yaml\r?\n(.*?)^```[ \t]*(?:\r?\n|\Z)", re.M | re.S)
_LONGEST_TEXT = 20_000  # A task's file has a limit of its own.


@dataclass(frozen=True, slots=True)
class LandedCommit:
    id: str
    subject: str


@dataclass(frozen=True, slots=True)
class Exchange:
    question: str
    answer: str  # Empty if none was given through aitboard.


@dataclass(frozen=True, slots=True)
class WorkRecord:
    finished_at: float
    started_at: float | None = None
    agent: str = ""
    tokens: int = 0
    cost: float | None = None
    base: str = ""  # The branch that the work landed on. It is empty for a task that was only archived.
    before: str = ""  # The commits between which the landing lies, unless the work was made on the base itself.
    after: str = ""
    pull_request: str = ""
    commits: tuple[LandedCommit, ...] = ()
    files: int = 0
    added: int = 0
    removed: int = 0
    tests: str = ""  # "passed" or "not tested", and empty if nothing landed.
    test_seconds: float | None = None
    summary: str = ""
    questions: tuple[Exchange, ...] = ()
    reverted_at: float | None = None
    reverted_by: str = ""  # The commit.
    revert_reason: str = ""


def last_record(text: str) -> WorkRecord | None:
    """Return the record of the latest work. A task that was reopened has one for each time that it was archived."""
    blocks = _BLOCK.findall(text) if HEADING in text else []
    return _parse(blocks[-1]) if blocks else None


def without_records(text: str) -> str:
    """A block that cannot be read stays, so that whoever reads the description sees it."""
    return _BLOCK.sub(lambda block: "" if _parse(block[1]) else block[0], text) if HEADING in text else text


def with_block(text: str, block: str) -> str:
    """Return the file's text with a block from `render` at its end, in the file's own line ends."""
    block = block.replace("\n", "\r\n" if "\r\n" in text else "\n")
    return text if block in text else text + block


def without_block(text: str, block: str) -> str:
    return text.replace(block, "").replace(block.replace("\n", "\r\n"), "")


def with_revert(text: str, at: float, commit: str, reason: str) -> str:
    """Note in the last record that its landing was reverted. Every other byte stays."""
    end = list(_BLOCK.finditer(text))[-1].end(1)
    lines = "".join(_lines({"reverted_at": _time(at), "reverted_by": commit, "revert_reason": reason}))
    return text[:end] + lines.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]


def render(record: WorkRecord) -> str:
    facts: dict[str, str | float | None] = {
        "format": FORMAT,
        "agent": record.agent,
        "started_at": _time(record.started_at),
        "finished_at": _time(record.finished_at),
        "tokens": record.tokens or None,
        "cost_usd": None if record.cost is None else round(record.cost, 4),
        "summary": record.summary,
        "base": record.base,
        "before": record.before,
        "after": record.after,
        "pull_request": record.pull_request,
        **({"files": record.files, "added": record.added, "removed": record.removed} if record.commits else {}),
        "tests": record.tests,
        "test_seconds": None if record.test_seconds is None else round(record.test_seconds, 1),
    }
    lines = [*_lines(facts), *(["commits:\n"] if record.commits else [])]
    lines += (f"  - {nodes.one_line(f'{each.id} {each.subject}')}\n" for each in record.commits)
    lines += ["questions:\n"] if record.questions else []
    for each in record.questions:
        first, *rest = _lines({"asked": each.question, "answer": each.answer}, "    ")
        lines += [f"  - {first.lstrip()}", *rest]
    return f"\n## {HEADING}\n\n```yaml\n{''.join(lines)}```\n"


def _lines(facts: dict[str, str | float | None], indent: str = "") -> Iterator[str]:
    """A text of several lines is indented by four spaces, so that a fence in it does not end the block."""
    for key, value in facts.items():
        rows = [row.rstrip() for row in visible_lines(value.strip()[:_LONGEST_TEXT])] if isinstance(value, str) else []
        if len(rows) > 1:
            yield f"{indent}{key}: |-\n"
            yield from (f"{indent}    {row}".rstrip() + "\n" for row in rows)
        elif value is not None and rows != [""]:
            yield f"{indent}{key}: {nodes.one_line(rows[0]) if rows else value}\n"


def _time(moment: float | None) -> str:
    return "" if moment is None else datetime.fromtimestamp(moment).astimezone().isoformat(" ", "seconds")


def _parse(yaml: str) -> WorkRecord | None:
    with contextlib.suppress(FormatError, ValueError, OverflowError):
        root = nodes.parse(yaml)
        finished_at = parse_time(root.get("finished_at").value)
        if root.get("format").value == str(FORMAT) and finished_at is not None:
            return _from_nodes(root, finished_at)
    return None


def _from_nodes(root: Node, finished_at: float) -> WorkRecord:
    def text(key: str) -> str:
        return root.get(key).value

    def number(key: str) -> float | None:
        return float(text(key)) if text(key) else None

    def commit(id: str) -> str:
        if id and not COMMIT_ID.fullmatch(id):  # It goes on git's command line.
            raise ValueError(id)
        return id

    commits = (each.text.partition(" ") for each in root.get("commits").children)
    return WorkRecord(
        finished_at=finished_at,
        started_at=parse_time(text("started_at")),
        agent=text("agent"),
        tokens=int(number("tokens") or 0),
        cost=number("cost_usd"),
        base=text("base"),
        before=commit(text("before")),
        after=commit(text("after")),
        pull_request=text("pull_request"),
        commits=tuple(LandedCommit(commit(id), subject) for id, _, subject in commits),
        files=int(number("files") or 0),
        added=int(number("added") or 0),
        removed=int(number("removed") or 0),
        tests=text("tests"),
        test_seconds=number("test_seconds"),
        summary=text("summary"),
        questions=tuple(Exchange(q.get("asked").value, q.get("answer").value) for q in root.get("questions").children),
        reverted_at=parse_time(text("reverted_at")),
        reverted_by=commit(text("reverted_by")),
        revert_reason=text("revert_reason"),
    )
