"""JSON for the edit hook, which must start almost as fast as Python itself.

Importing `json` or msgspec would double that time. jiter, the parser behind pydantic, imports nothing, but only reads.
"""

from __future__ import annotations

from jiter import from_json

TYPE_CHECKING = False  # Importing `typing` would cost as much as importing `json`.
if TYPE_CHECKING:
    from typing import Any

_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(32), *b'"\\')}


def load_object(data: bytes) -> dict[str, Any]:
    """Return the JSON object in `data`. Anything else reads as empty."""
    try:
        return from_json(data) if data.lstrip().startswith(b"{") else {}
    except ValueError:
        return {}


def dump(value: Any) -> bytes:
    """Return text, a number, or a list or dict of such values as one line of JSON."""
    if isinstance(value, str):
        return f'"{value.translate(_ESCAPES)}"'.encode(errors="replace")
    if isinstance(value, int | float):
        return repr(value).lower().encode()
    if hasattr(value, "items"):
        return b"{%b}" % b",".join(b"%b:%b" % (dump(key), dump(item)) for key, item in value.items())
    return b"[%b]" % b",".join(map(dump, value))
