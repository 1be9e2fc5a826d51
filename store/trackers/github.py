"""This module reads GitHub issues from the JSON that `gh issue list --json` prints, or runs gh for it."""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import FormatError, Refused
from ..fences import Fenced, FenceTracker
from ..formats.body_notes import one_line_of
from ..formats.task import Level, Status
from ..runner import Command, NotInstalled, ProgramTimedOut, Result
from .exports import (
    Json,
    as_list,
    as_object,
    as_text,
    as_time,
    comment,
    export_text,
    parse_export,
    read_export,
    with_sections,
)
from .incoming import ImportGap, IncomingBacklog, IncomingTask, Remainder, Tracker, nearest_priority, require_few_enough
from .origins import origin_of_issue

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


TITLE = "GitHub"
_FIELDS = "number,title,body,state,url,labels,assignees,author,milestone,comments,createdAt,updatedAt,closedAt"
_NEWER_FIELDS = "stateReason,issueType,parent,blockedBy"  # An older gh refuses these.
_REMEDY = f"give the output of `gh issue list --state all --json {_FIELDS}`"
_SECONDS = 900
_MOST_ISSUES = 1_000_000  # Unless it is told otherwise, gh lists only 30.
_COMMENTS_IN_A_LIST = 100  # `gh issue list` gives no more of one issue's comments than this.
_PRIORITY_LABEL = re.compile(r"(?:priority|prio)[\W_]+(\w+)|(\w+)[\W_]+priority|(p[0-4])", re.I)
# A comment that is never closed hides the rest only if it starts a line.
_CODE_OR_HIDDEN = re.compile(r"(`[^`\n]*+`)|^ *<!--.*?(?:-->|\Z)|<!--(?:(?!<!--).)*?-->", re.S | re.M)


def _read(root: Path, given: Path | None) -> IncomingBacklog:
    return parse_issues(read_export(given), given) if given else _from_gh(root)


TRACKER = Tracker("github", TITLE, lambda root: [], _read)


def _gh(root: Path, *words: str) -> Result:
    # With CLICOLOR_FORCE or GH_FORCE_TTY, gh would colour its JSON.
    env = {"GH_PROMPT_DISABLED": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""}
    try:
        return Command(["gh", "issue", *words], root, env).run(_SECONDS)
    except NotInstalled:
        raise Refused("gh is not installed: install it, or give a file with the JSON of `gh issue list`") from None
    except ProgramTimedOut:
        raise Refused(f"gh did not finish in {_SECONDS} s: save its output to a file, and import that") from None


def _output(result: Result) -> object:
    if result.code:
        raise Refused(f"`gh issue` failed: {result.cause}")
    return parse_export(export_text(result.data, "the output of gh"), "the output of gh", _REMEDY)


def _from_gh(root: Path) -> IncomingBacklog:
    """Return all issues, open and closed, of the GitHub repository that the project at `root` belongs to."""
    listing = ("list", "--state", "all", "--limit", str(_MOST_ISSUES), "--json")
    result = _gh(root, *listing, f"{_FIELDS},{_NEWER_FIELDS}")
    if result.code and "unknown json field" in result.errors.lower():
        result = _gh(root, *listing, _FIELDS)
    issues = _output(result)
    for issue in filter(_may_lack_comments, map(as_object, as_list(issues))):
        issue |= as_object(_output(_gh(root, "view", str(_number(issue)), "--json", "comments")))
    return _backlog(issues, "the output of gh")


def _may_lack_comments(issue: Json) -> bool:
    return len(_items(issue.get("comments"))) == _COMMENTS_IN_A_LIST


def parse_issues(text: str, source: object) -> IncomingBacklog:
    """Read the issues in `text`. `source` says in an error where it came from."""
    return _backlog(parse_export(text, source, _REMEDY), str(source))


def _backlog(value: object, source: str) -> IncomingBacklog:
    entries = as_list(value)
    if entries is not value:
        raise FormatError(f"not a list of issues: {_REMEDY}", 0, source)
    require_few_enough(len(entries), source)
    issues: dict[str, Json] = {}
    gaps: list[ImportGap] = []
    for place, issue in enumerate(map(as_object, entries), 1):
        if _number(issue) is None or not _text(issue.get("title")):
            gaps.append(ImportGap("it has no number or no title, and is not imported", f"entry {place}", left_out=True))
        else:
            issues.setdefault(_origin(issue), issue)
    if gaps and not issues:
        raise FormatError(f"no entry has a number and a title: {_REMEDY}", 0, source)
    tracked_by = {
        _linked(link, issue): origin for origin, issue in issues.items() for link in read_links(_body(issue)).tracked
    }
    tasks = tuple(_task(issue, tracked_by.get(origin, ""), gaps) for origin, issue in issues.items())
    return IncomingBacklog(TITLE, tasks, tuple(gaps))


def _items(value: object) -> list[object]:
    """Return the entries of a list, which gh prints either as it is or under `nodes`."""
    return as_list(as_object(value).get("nodes", []) if as_object(value) else value)


def _text(value: object) -> str:
    """Return a text, or the name of a person, label, type or milestone."""
    return as_text(next(filter(None, map(as_object(value).get, ("login", "name", "title"))), value))


def _number(issue: Json) -> int | None:
    found = re.fullmatch(r"(?:.*/)?([0-9]{1,15})", as_text(issue.get("number") or issue.get("url")))
    return int(found[1]) if found else None


def _origin(issue: Json, neighbour: Json | None = None) -> str:
    """Return the issue's address. If it has none, it is taken to be in the repository of `neighbour`."""
    number, repository = _number(issue) or 0, _text((neighbour or {}).get("url")).rpartition("/")[0]
    if neighbour and not repository:
        return origin_of_issue(number)
    return one_line_of(_text(issue.get("url"))) or (f"{repository}/{number}" if repository else origin_of_issue(number))


def _body(item: Json) -> str:
    """Return the text as GitHub shows it. What an HTML comment hides from people must not reach an agent."""
    fences = FenceTracker()
    runs = itertools.groupby(_text(item.get("body")).split("\n"), lambda line: fences.read(line) is Fenced.OUTSIDE)
    texts = ((is_prose, "\n".join(lines)) for is_prose, lines in runs)
    return "\n".join(_CODE_OR_HIDDEN.sub(r"\1", text) if is_prose else text for is_prose, text in texts).strip()


def _linked(link: str, issue: Json) -> str:
    """Return the origin of the issue that this issue's text links to."""
    return _origin({"number": link[1:]} if link.startswith("#") else {"url": link}, issue)


def _description(issue: Json, rest: Remainder) -> str:
    comments = list(map(as_object, _items(issue.get("comments"))))
    shown = [each for each in comments if not (each.get("isMinimized") or each.get("minimizedReason"))]
    if len(shown) < len(comments):
        rest.report("the comments that are hidden on GitHub are left out")
    if _may_lack_comments(issue):
        rest.report(f"it has {_COMMENTS_IN_A_LIST} comments, which is where `gh issue list` stops; more may be missing")
    texts = (
        comment(_text(each.get("author")), _text(each.get("createdAt")), _body(each)) for each in shown if _body(each)
    )
    return with_sections(_body(issue), {"Comments": "\n\n".join(texts)})


def _priority(labels: tuple[str, ...]) -> Level:
    words = ("".join(found.groups("")) for found in map(_PRIORITY_LABEL.fullmatch, labels) if found)
    return next(filter(None, map(nearest_priority, words)), Level.MEDIUM)


def _task(issue: Json, tracked_by: str, gaps: list[ImportGap]) -> IncomingTask:
    number = _number(issue) or 0
    name, reason = f"#{number}", _text(issue.get("stateReason")).lower().replace("_", " ")
    labels = tuple(dict.fromkeys(text for label in _items(issue.get("labels")) if (text := _text(label))))
    times = {key: as_time(issue.get(key)) for key in ("createdAt", "updatedAt", "closedAt")}
    state = _text(issue.get("state")).lower()
    is_closed = state in ("closed", "merged") or (state != "open" and bool(issue.get("closed") or times["closedAt"]))
    facts = {
        "author": _text(issue.get("author")),
        "assignees": ", ".join(map(_text, _items(issue.get("assignees")))),
        "milestone": _text(issue.get("milestone")),
        "state": "" if state in ("open", "closed") else state,
        "stateReason": reason if is_closed and reason != "completed" else "",
    }
    rest = Remainder(name, gaps)
    for key, value in facts.items():
        rest.keep(key, value)
    gaps += (ImportGap(f"the JSON gives no {key} for it", name) for key in ("body", "state") if key not in issue)
    blockers = [_origin(as_object(blocker), issue) for blocker in _items(issue.get("blockedBy"))]
    blockers += (_linked(link, issue) for link in read_links(_body(issue)).blockers)
    parent = as_object(issue.get("parent"))
    return IncomingTask(
        origin=_origin(issue),
        name=name,
        number=(number,),
        title=one_line_of(_text(issue["title"])),
        description=_description(issue, rest),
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
        facts=rest.facts,
    )
