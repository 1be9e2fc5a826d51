"""JSON for the edit hook, which must start almost as fast as Python itself.

Importing `json` also imports `re` and `enum`, which doubles the time that Python takes to start. This module calls the
C parser and encoder that `json` itself uses.
"""

from __future__ import annotations

from _json import encode_basestring_ascii, make_encoder, make_scanner

TYPE_CHECKING = False  # Importing `typing` would cost as much as importing `json`.
if TYPE_CHECKING:
    from typing import Any


class _Rules:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = make_scanner(_Rules())  # pyright: ignore[reportArgumentType]
_encode = make_encoder(None, str, encode_basestring_ascii, None, ":", ",", False, False, True)


def load_object(data: bytes) -> dict[str, Any]:
    """Return the JSON object in `data`. Anything else reads as empty, as damaged run state does."""
    text = data.decode(errors="replace").strip()
    try:
        return _scan(text, 0)[0] if text.startswith("{") else {}
    except (ValueError, StopIteration, RecursionError, SystemError):  # The last comes when `json` is not loaded.
        return {}


def dump(value: object) -> bytes:
    """Return `value` as one line of JSON."""
    return "".join(_encode(value, 0)).encode()
