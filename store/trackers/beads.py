"""This module reads the issues of beads, which exports one JSON object on each line of `.beads/issues.jsonl`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import FormatError, Refused
from ..formats.body_notes import one_line_of
from .exports import Json, as_list, as_object, as_text, as_time, comment, parse_export, read_export, with_sections
from .incoming import ImportGap, IncomingBacklog, IncomingTask, Remainder, Tracker, require_few_enough

TITLE = "beads"
_FILES = (".beads/issues.jsonl", ".beads/beads.jsonl")
_REMEDY = "mend that line, or write the file again with `bd export`"
_BLOCKING, _PARENT = ("blocks", "conditional-blocks", "waits-for"), ("parent-child", "parent")
_SECTIONS = {"design": "Design", "acceptance_criteria": "Acceptance criteria", "notes": "Notes"}
_KEPT_AS_TEXT = ("assignee", "estimated_minutes", "due_at", "defer_until")
_NUMBERED = re.compile(r".*-([0-9]{1,15})")


def _find(root: Path) -> list[str]:
    return [name for name in _FILES if (root / name).is_file() and (root / name).stat().st_size][:1]


def _read(root: Path, given: Path | None) -> IncomingBacklog:
    place = given or root
    if not place.is_dir():
        return parse_beads(read_export(place), place)
    for file in (*(place / name for name in _FILES), place / "issues.jsonl"):
        if file.exists():
            return parse_beads(read_export(file), file)
    raise Refused(f"there is no {_FILES[0]} in {place}: write it with `bd export -o {_FILES[0]}`, or give the file")


TRACKER = Tracker("beads", TITLE, _find, _read)


def parse_beads(text: str, source: object) -> IncomingBacklog:
    gaps: list[ImportGap] = []
    issues: dict[str, Json] = {}
    for issue in sorted(_records(text, source, gaps), key=lambda issue: as_time(issue.get("updated_at")) or 0):
        # A merge that keeps both sides leaves two versions of one issue.
        if (id := _id(issue.get("id"))) in issues:
            gaps.append(ImportGap("its id is on several lines, and the latest version is taken", id))
        issues[id] = issue
    if gaps and not issues:
        raise FormatError(f"no line is an issue with an id and a title: {_REMEDY}", 0, str(source))
    for id, issue in list(issues.items()):
        if as_text(issue.get("status")).lower() == "tombstone":
            gaps.append(ImportGap("it was deleted in beads", id, left_out=True))
        elif issue.get("ephemeral") is True:
            gaps.append(ImportGap("it is a throwaway record of beads", id, left_out=True))
        else:
            continue
        del issues[id]
    # Most ids are hashes, of which a few happen to be all digits.
    tops = [id for id in issues if "." not in id]
    counted = 2 * sum(bool(_NUMBERED.fullmatch(id)) for id in tops) > len(tops)
    oldest_first = sorted(issues, key=lambda id: (as_time(issues[id].get("created_at")) or 0, id))
    return IncomingBacklog(TITLE, tuple(_task(id, issues, gaps, counted=counted) for id in oldest_first), tuple(gaps))


def _records(text: str, source: object, gaps: list[ImportGap]) -> Iterator[Json]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    require_few_enough(len(lines), source)
    # `bd list --json` prints the same objects as one list.
    whole = text.lstrip().startswith("[")
    for number, line in [(1, text)] if whole else lines:
        values = as_list(parse_export(line, source, _REMEDY, number))
        require_few_enough(len(values), source)
        for value in values:
            # Scripts that write the file by hand spell its keys `createdAt`.
            record = {_snake_case(key): item for key, item in sorted(as_object(value).items()) if item is not None}
            if as_text(record.get("_type")) not in ("", "issue"):
                continue
            if _id(record.get("id")) and (as_text(record.get("title")) or record.get("status") == "tombstone"):
                yield record
            else:
                gaps.append(ImportGap("it has no id or no title", f"line {number}", left_out=True))


def _snake_case(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower()


def _id(value: object) -> str:
    return "".join(as_text(value).split())


def _links(issue: Json) -> dict[str, list[str]]:
    """Return the ids that an issue links to, by the kind of link."""
    links: dict[str, list[str]] = {}
    for entry in (*as_list(issue.get("dependencies")), *as_list(issue.get("blocked_by"))):
        link = as_object(entry)
        kind = as_text(link.get("type") or link.get("dependency_type")).lower().replace("_", "-") or "blocks"
        if target := _id(link.get("depends_on_id") or link.get("id") or entry):
            links.setdefault("blocks" if kind in _BLOCKING else "parent" if kind in _PARENT else kind, []).append(
                target
            )
    return links


def _task(id: str, issues: Mapping[str, Json], gaps: list[ImportGap], *, counted: bool) -> IncomingTask:
    issue, rest = issues[id], Remainder(id, gaps)
    links, above = _links(issue), id.rpartition(".")[0]
    blockers = links.pop("blocks", [])
    parents = links.pop("parent", None) or [name for name in (_id(issue.get("parent")), above) if name in issues][:1]
    parents = sorted(dict.fromkeys(parents), key=lambda parent: (parent not in issues, parent != above))
    rest.keep("other parents", ", ".join(parents[1:]), "it has several parents, and joins the first")
    for kind, targets in links.items():
        rest.keep(kind, ", ".join(targets), f"its {kind} links do not block, and are kept as text in the description")
    for key in _KEPT_AS_TEXT:
        rest.keep(key, as_text(issue.get(key) or None))
    address = one_line_of(as_text(issue.get("external_ref")))
    is_address = bool(re.fullmatch(r"https?://\S+", address))
    rest.keep("external_ref", "" if is_address else address)
    comments = (
        comment(as_text(each.get("author")), as_text(each.get("created_at")), text)
        for each in map(as_object, as_list(issue.get("comments")))
        if (text := as_text(each.get("text")))
    )
    sections = {heading: as_text(issue.get(key)) for key, heading in _SECTIONS.items()}
    sections |= {"Why it was closed": as_text(issue.get("close_reason")), "Comments": "\n\n".join(comments)}
    return IncomingTask(
        origin=f"{TITLE} {id}",
        name=id,
        number=_number(id, counted=counted),
        title=one_line_of(as_text(issue["title"])),
        description=with_sections(as_text(issue.get("description")) or as_text(issue.get("body")), sections),
        status=rest.status(as_text(issue.get("status"))),
        priority=rest.priority(as_text(issue.get("priority")), exact=("1", "2", "3", "p1", "p2", "p3")),
        issue_type=one_line_of(as_text(issue.get("issue_type"))),
        labels=tuple(
            dict.fromkeys(filter(None, (one_line_of(as_text(each)) for each in as_list(issue.get("labels")))))
        ),
        depends=tuple(f"{TITLE} {blocker}" for blocker in blockers),
        parent=f"{TITLE} {parents[0]}" if parents else "",
        address=address if is_address else "",
        created_at=as_time(issue.get("created_at")),
        updated_at=as_time(issue.get("updated_at")),
        completed_at=as_time(issue.get("closed_at")),
        facts=rest.facts,
    )


def _number(id: str, *, counted: bool) -> tuple[int, ...]:
    """A child keeps its own number, even where its parent has none to keep."""
    top, *below = id.split(".")
    own = int(found[1]) if counted and (found := _NUMBERED.fullmatch(top)) else 0
    numbers = (own, *(int(part) for part in below if re.fullmatch(r"[0-9]{1,15}", part)))
    return numbers if any(numbers) else ()
