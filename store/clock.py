"""Times and durations as task files write them: local time, to the minute."""

import re
from datetime import datetime

from .errors import Refused

_UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
_TIME = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:(?:T|\s+)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?\s*(Z|[+-]\d\d(?::?\d\d)?)?)?",
    re.I | re.A,
)


def stamp(moment: float | None = None) -> str:
    return (datetime.now() if moment is None else datetime.fromtimestamp(moment)).strftime("%Y-%m-%d %H:%M")


def parse_time(text: str) -> float | None:
    match = _TIME.fullmatch(text.strip())
    if not match:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    try:
        moment = datetime(year, month, day, hour, minute, second)
        seconds = datetime.fromisoformat(moment.isoformat() + (match[8] or "").upper()).timestamp()
        datetime.fromtimestamp(seconds)  # At the ends of the calendar, a time may have no local spelling.
    except (ValueError, OverflowError, OSError):
        return None
    return seconds + float(match[7] or 0)


def parse_time_in(text: str, zone: str) -> float | None:
    """Read a time that was written in this zone, such as `+0300`, unless it names a zone of its own."""
    return parse_time(text + zone) or parse_time(text)


def zone_at(moment: float) -> str:
    """Return the local time zone at this moment, as git writes it."""
    return datetime.fromtimestamp(moment).astimezone().strftime("%z")


def parse_duration(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,15})\s*([smhdw])", text.strip().lower())
    if not match:
        raise Refused(f"{text!r} is not a duration: write a number and s, m, h, d or w, such as 30d")
    return int(match[1]) * _UNITS[match[2]]


def duration(seconds: float) -> str:
    """A length of time as `parse_duration` reads it, to the second."""
    unit = next(unit for unit in "hms" if round(seconds) % _UNITS[unit] == 0)
    return f"{round(seconds) // _UNITS[unit]}{unit}"


def span(seconds: float) -> str:
    """A length of time in its largest whole unit, up to days: `41d`."""
    for unit in "dhm":
        if seconds >= _UNITS[unit]:
            return f"{int(seconds // _UNITS[unit])}{unit}"
    return f"{max(0, int(seconds))}s"
