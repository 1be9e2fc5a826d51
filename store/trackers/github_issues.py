"""This module reads GitHub issues from the JSON that `gh issue list --json` prints."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, cast

from ..clock import parse_time
from ..errors import FormatError
from ..fences import Fenced, FenceTracker
from ..formats.body_notes import one_line_of
from ..formats.task import Level, Status
from .import_record import origin_of_issue
from .incoming import ImportGap, IncomingBacklog, IncomingTask, nearest_priority

_ISSUE = r"(?:#|https?://[^\s()<>]+/issues/)[0-9]{1,15}\b"
_WAITING = r"\b(?<!not )(?<!longer )(?:depends on|blocked by)[:* ]*"
_WAITS = re.compile(rf"{_WAITING}((?:{_ISSUE}(?:[ ,&]|and)*)+)", re.I)
_OPENS_LIST = re.compile(rf"(?:.*{_WAITING}|[#* ]*(?:dependencies|blockers|prerequisites)[:* ]*)", re.I)
_ITEM = re.compile(rf"\s*(?:[-*+]|[0-9]+\.) (?P<box>\[[ xX]\] )?(?P<issue>{_ISSUE})?(?P<rest>.*)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)


@dataclass(frozen=True, slots=True)
class IssueLinks:
    """Each link is `#7` or an issue's address."""

    blockers: list[str] = field(default_factory=list[str])
    tracked: list[str] = field(default_factory=list[str])


def read_links(body: str) -> IssueLinks:
    """Read the links in an issue's text. Code blocks and comments, in which templates give examples, hold none."""
    fences, links, in_blockers = FenceTracker(), IssueLinks(), False
    prose = "\n".join(line for line in body.split("\n") if fences.read(line) is Fenced.OUTSIDE)
    for line in filter(str.strip, _COMMENT.sub("", prose).split("\n")):
        links.blockers.extend(issue for said in _WAITS.findall(line) for issue in re.findall(_ISSUE, said))
        if not (item := _ITEM.fullmatch(line)):
            in_blockers = bool(_OPENS_LIST.fullmatch(line))
        elif item["issue"] and in_blockers:
            links.blockers.append(item["issue"])
        elif item["issue"] and item["box"] and not item["rest"].strip():
            links.tracked.append(item["issue"])
    return links


TRACKER = "GitHub"
FIELDS = "number,title,body,state,url,labels,assignees,author,milestone,comments,createdAt,updatedAt,closedAt"
NEWER_FIELDS = "stateReason,issueType,parent,blockedBy"  # An older gh refuses these.

_PRIORITY_LABEL = re.compile(r"(?:priority|prio)[\W_]+(\w+)|(\w+)[\W_]+priority|(p[0-4])", re.I)
_Json = dict[str, Any]


def read_issues(data: bytes, name: str) -> IncomingBacklog:
    """Read the issues in `data`. `name` says in an error where the data came from."""
    remedy = f"give the output of `gh issue list --state all --json {FIELDS}`"
    try:
        value: object = json.loads(data)
    except json.JSONDecodeError as error:
        raise FormatError(f"not JSON ({error.msg}): {remedy}", error.lineno, name) from None
    except (ValueError, RecursionError) as error:
        raise FormatError(f"not JSON ({error}): {remedy}", 0, name) from None
    if not isinstance(value, list):
        raise FormatError(f"not a list of issues: {remedy}", 0, name)
    issues: dict[str, _Json] = {}
    gaps: list[ImportGap] = []
    for place, entry in enumerate(cast("list[object]", value), 1):
        issue = _mapping(entry)
        if _number(issue) is None or not _text(issue.get("title")):
            gaps.append(ImportGap("it has no number or no title, and is not imported", f"entry {place}", left_out=True))
        else:
            issues.setdefault(_origin(issue), issue)
    if gaps and not issues:
        raise FormatError(f"no entry has a number and a title: {remedy}", 0, name)
    tracked_by = {
        _linked(link, issue): origin for origin, issue in issues.items() for link in read_links(_body(issue)).tracked
    }
    tasks = tuple(_task(issue, tracked_by.get(origin, ""), gaps) for origin, issue in issues.items())
    return IncomingBacklog(TRACKER, tasks, tuple(gaps))


def _mapping(value: object) -> _Json:
    return cast("_Json", value) if isinstance(value, dict) else {}


def _items(value: object) -> list[object]:
    """Return the entries of a list, which gh prints either as it is or under `nodes`."""
    listed: object = _mapping(value).get("nodes", value)
    return cast("list[object]", listed) if isinstance(listed, list) else []


def _text(value: object) -> str:
    """Return a text, or the name of a person, label, type or milestone."""
    named = next(filter(None, map(_mapping(value).get, ("login", "name", "title"))), value)
    # Half of a surrogate pair is valid in JSON, and in no file.
    return named.encode(errors="replace").decode().strip() if isinstance(named, str) else ""


def _number(issue: _Json) -> int | None:
    found = re.fullmatch(r"(?:.*/)?([0-9]{1,15})", str(issue.get("number") or issue.get("url")))
    return int(found[1]) if found else None


def _origin(issue: _Json, neighbour: _Json | None = None) -> str:
    """Return the issue's address. If it has none, it is taken to be in the repository of `neighbour`."""
    number, repository = _number(issue) or 0, _text((neighbour or {}).get("url")).rpartition("/")[0]
    if neighbour and not repository:
        return origin_of_issue(number)
    return one_line_of(_text(issue.get("url"))) or (f"{repository}/{number}" if repository else origin_of_issue(number))


def _body(item: _Json) -> str:
    return re.sub(r"\r\n?", "\n", _text(item.get("body")))


def _linked(link: str, issue: _Json) -> str:
    """Return the origin of the issue that this issue's text links to."""
    return _origin({"number": link[1:]} if link.startswith("#") else {"url": link}, issue)


def _description(issue: _Json) -> str:
    comments = [
        f"**{_text(comment.get('author')) or 'Someone'}, {_text(comment.get('createdAt'))[:10]}**\n\n{text}"
        for comment in map(_mapping, _items(issue.get("comments")))
        if (text := _body(comment))
    ]
    return "\n\n".join(filter(None, [_body(issue), *(["## Comments"] if comments else []), *comments]))


def _priority(labels: tuple[str, ...]) -> Level:
    words = ("".join(found.groups("")) for found in map(_PRIORITY_LABEL.fullmatch, labels) if found)
    return next(filter(None, map(nearest_priority, words)), Level.MEDIUM)


def _task(issue: _Json, tracked_by: str, gaps: list[ImportGap]) -> IncomingTask:
    number = _number(issue) or 0
    name, reason = f"#{number}", _text(issue.get("stateReason")).lower().replace("_", " ")
    labels = tuple(dict.fromkeys(text for label in _items(issue.get("labels")) if (text := _text(label))))
    times = {key: parse_time(_text(issue.get(key))) for key in ("createdAt", "updatedAt", "closedAt")}
    state = _text(issue.get("state")).lower()
    is_closed = state != "open" and bool(state or issue.get("closed") or times["closedAt"])
    facts = {
        "author": _text(issue.get("author")),
        "assignees": ", ".join(map(_text, _items(issue.get("assignees")))),
        "milestone": _text(issue.get("milestone")),
        "stateReason": reason if is_closed and reason != "completed" else "",
    }
    kept = tuple((key, one_line_of(value)) for key, value in facts.items() if value)
    gaps += (ImportGap(f"{key} has no field here, and is kept as text in the description", name) for key, _ in kept)
    gaps += (ImportGap(f"the JSON gives no {key} for it", name) for key in ("body", "state") if key not in issue)
    blockers = [_origin(_mapping(blocker), issue) for blocker in _items(issue.get("blockedBy"))]
    blockers += (_linked(link, issue) for link in read_links(_body(issue)).blockers)
    parent = _mapping(issue.get("parent"))
    return IncomingTask(
        origin=_origin(issue),
        name=name,
        number=(number,),
        title=one_line_of(_text(issue["title"])),
        description=_description(issue),
        status=Status.DONE if is_closed else Status.READY,
        priority=_priority(labels),
        issue_type=_text(issue.get("issueType")),
        labels=labels,
        depends=tuple(blockers),
        parent=_origin(parent, issue) if parent else tracked_by,
        address=one_line_of(_text(issue.get("url"))),
        created_at=times["createdAt"],
        updated_at=times["updatedAt"],
        completed_at=times["closedAt"],
        facts=kept,
    )
