"""The text of a GitHub issue may say which issues it waits for, and list those that it tracks."""

import re
from dataclasses import dataclass, field

from ..fences import Fenced, FenceTracker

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
