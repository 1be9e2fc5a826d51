"""Telling a usage limit, a rate limit or an outage from other errors, and reading when the program may go on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ...store.clock import parse_time


class LimitKind(StrEnum):
    USAGE = "usage limit"
    RATE = "rate limit"
    OUTAGE = "outage"


@dataclass(frozen=True, slots=True)
class Limit:
    """Why an agent's model does not answer for now. Waiting cures it."""

    kind: LimitKind
    until: float | None  # None where the program gave no time.
    text: str  # The program's own words.

    def __str__(self) -> str:
        if self.until is None:
            return self.kind.value
        moment = datetime.fromtimestamp(self.until)
        return f"{self.kind} until {moment:{'%H:%M' if moment.date() == datetime.now().date() else '%a %d %b %H:%M'}}"


# A pane also shows an agent's replies and its project's output, so there only whole phrases count.
_PHRASES = {
    LimitKind.USAGE: r"(?<!not your )usage limits? (?:has been |was )?(?:reached|exceeded)"
    r"|(?:hit|reached|exceeded) your (?:[\w-]+ ){0,3}(?:limits?|quota)\b"
    r"|\b(?:\d+-hour|session|daily|weekly) limit reached"
    r"|exhausted your (?:\w+ )?(?:capacity|quota)|\bquota (?:exceeded|exhausted)|you're out of (?:extra )?usage",
    LimitKind.RATE: r"\brate.?limit(?:_?error\b|s? (?:reached|exceeded))|\b429\W+too many requests"
    r"|request rejected \(429\)|api error\W+429\b|temporarily limiting requests",
    LimitKind.OUTAGE: r"api error\W+(?:5\d\d\b|connection|request timed out)|\boverloaded_?error\b"
    r"|\b5\d\d\W+(?:overloaded|service unavailable|bad gateway)|experiencing high demand|\bis at capacity"
    r"|unable to connect to api|stream disconnected before completion|\b(?:apiconnection|serviceunavailable)error\b",
}
# An error that a preset reports is known to be its model's, so there a word is enough.
_WORDS = {
    LimitKind.USAGE: r"(?<!not your )usage.limit|\bquota\b",
    LimitKind.RATE: r"rate.?limit|too many requests|resource.(?:has been )?exhausted|\b429\b",
    LimitKind.OUTAGE: r"overloaded|unavailable|server.error|internal error|bad gateway|timed out|fetch failed"
    r"|(?:status|code|error|http)\W+5\d\d\b|connection (?:error|refused|reset|failed)|\bECONN|cannot connect",
}
_NEEDS_A_PERSON = re.compile(r"credit|billing|insufficient.quota|spend limit|certificate|content.filter", re.I)
_LAST_ROWS = 4

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?) ?(ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])")
_AGAIN = r"\b(?:again|resets?|retry(?:ing)?|resumes?|access)"
_AGAIN_AT = rf"{_AGAIN} (?:at |on )?"
_DELAY = re.compile(rf"{_AGAIN} (?:in|after) (?:about )?((?:{_AMOUNT.pattern}(?:,? |,? and )?)+)")
_DATE = re.compile(rf"{_AGAIN_AT}(\d{{4}}-\d\d-\d\d)(?: at |[ t])(\d\d:\d\d(?::\d\d)?) ?(utc|z|[+-]\d\d:?\d\d)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(
    rf"{_AGAIN_AT}(?:(?P<month>{'|'.join(_MONTHS)})\w* (?P<day>\d\d?)\w*,? (?:(?P<year>\d{{4}}),? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?=:\d\d| ?[ap]m)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)?(?: \(?(?P<zone>utc|\w+/[\w/+-]+))?",
    re.I,
)


def limit_in_error(error: str, at: float) -> Limit | None:
    """Read an error that a preset's program reported at the time `at`."""
    return _read(error, at, _PHRASES) or _read(error, at, _WORDS)


def limit_in_pane(rows: Sequence[str], at: float) -> Limit | None:
    """Read the last words of a program that has come to rest or has ended."""
    return _read(" ".join([row for row in rows if re.search(r"\w", row)][-_LAST_ROWS:]), at, _PHRASES)


def _read(text: str, at: float, patterns: dict[LimitKind, str]) -> Limit | None:
    text = " ".join(text.replace("’", "'").split())
    kind = next((kind for kind, pattern in patterns.items() if re.search(pattern, text, re.I)), None)
    until = _reset_time(text, at) if kind else None
    # A limit that resets often comes with an offer to buy more. With no time, only paying helps.
    if kind is None or (until is None and _NEEDS_A_PERSON.search(text)):
        return None
    return Limit(kind, until, text[:300])


def _reset_time(text: str, at: float) -> float | None:
    if match := _DELAY.search(text.lower()):
        return at + sum(float(n) * _SECONDS[unit if unit == "ms" else unit[0]] for n, unit in _AMOUNT.findall(match[1]))
    if match := _DATE.search(text.lower()):
        return parse_time(f"{match[1]} {match[2]}{(match[3] or '').replace('utc', 'z')}")
    try:
        return _next_time_on_the_clock(match, at) if (match := _CLOCK.search(text)) else None
    except (ValueError, ZoneInfoNotFoundError):
        return None


def _next_time_on_the_clock(match: re.Match[str], at: float) -> float:
    """Programs cut the seconds off, so the answer is the end of the minute that they name."""
    zone: tzinfo | None = None if not match["zone"] else ZoneInfo(match["zone"]) if "/" in match["zone"] else UTC
    now = datetime.fromtimestamp(at, zone)
    hour = int(match["hour"]) % 12 + 12 * (match["half"].lower() == "pm") if match["half"] else int(match["hour"])
    moment = now.replace(hour=hour, minute=int(match["minute"] or 0), second=0, microsecond=0)
    if match["month"]:
        month = _MONTHS.index(match["month"].lower()) + 1
        moment = moment.replace(int(match["year"] or now.year + (month < now.month)), month, int(match["day"]))
    elif moment < now - timedelta(minutes=5):
        moment += timedelta(days=1)
    return moment.timestamp() + 60
