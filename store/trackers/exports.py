"""Reading the JSON that other trackers export. People and agents edit it, so no value's type is taken on trust."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any, cast

from ..clock import parse_time
from ..errors import FormatError, Refused
from ..files import decode, read_bytes

Json = dict[str, Any]
MAX_EXPORT = 64 * 1024 * 1024
# Half of a surrogate pair is valid in JSON, and in no file. Those that stand for a byte that is not UTF-8 are kept.
_HALF_A_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")


def read_export(path: Path, limit: int = MAX_EXPORT) -> str:
    try:
        return export_text(read_bytes(path, follow=True, limit=limit), path)
    except FileNotFoundError:
        raise Refused(f"there is no file {path}") from None
    except FormatError as error:
        raise error.at(path) from None


def export_text(data: bytes, source: object) -> str:
    if len(data) > MAX_EXPORT:
        raise FormatError("it is over the limit of 64 MB", 0, str(source))
    text = decode(data)[0]
    if "\0" in text:
        raise FormatError("not text: it holds NUL bytes (UTF-16 needs a byte order mark)", 0, str(source))
    if not text.strip():
        raise FormatError("it is empty, as a failed export leaves a file", 0, str(source))
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))


def parse_export(text: str, source: object, remedy: str, first_line: int = 1) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = "merge markers" if text.startswith("<<<<<<<", error.pos) else f"not JSON ({error.msg})"
        raise FormatError(f"{cause}: {remedy}", first_line + error.lineno - 1, str(source)) from None
    except (ValueError, RecursionError):
        cause = "not JSON that can be read (too deep, or a number too long)"
        raise FormatError(f"{cause}: {remedy}", first_line, str(source)) from None


def as_object(value: object) -> Json:
    return cast("Json", value) if isinstance(value, dict) else {}


def as_list(value: object) -> list[object]:
    """A lone value is a list of one."""
    return cast("list[object]", value) if isinstance(value, list) else [] if value in (None, "") else [value]


def as_text(value: object) -> str:
    """Return text as it is, a number in digits, and the texts of a list on lines of their own."""
    if isinstance(value, list):
        return "\n".join(as_text(item) for item in as_list(cast("object", value)) if not isinstance(item, list))
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return re.sub(
        r"\r\n?", "\n", _HALF_A_PAIR.sub("?", str(value).removesuffix(".0" * isinstance(value, float)))
    ).strip()


def as_time(value: object) -> float | None:
    return parse_time(as_text(value))


def with_sections(description: str, sections: dict[str, str]) -> str:
    """Return a description followed by each section that has text, under its heading."""
    parts = (f"## {heading}\n\n{text}" for heading, text in sections.items() if text)
    return "\n\n".join(filter(None, [description, *parts]))


def comment(author: str, time: str, text: str) -> str:
    return f"**{', '.join(filter(None, [author or 'Someone', time[:10]]))}**\n\n{text}"
