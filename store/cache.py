"""Caches of plain values. One that is missing, damaged or from another version reads as nothing."""

import contextlib
import marshal
import sys
import zlib
from pathlib import Path
from typing import Any

from .errors import Refused
from .files import write_bytes


def _header(version: str, payload: bytes | memoryview) -> bytes:
    return f"{version} {sys.implementation.cache_tag} {zlib.crc32(payload):08x}\n".encode()


def load(path: Path, version: str) -> Any:
    try:
        header, _, payload = path.read_bytes().partition(b"\n")
        return marshal.loads(payload) if header + b"\n" == _header(version, payload) else None
    except (OSError, ValueError, EOFError, TypeError):
        return None


def save(path: Path, version: str, value: Any) -> None:
    payload = marshal.dumps(value)
    with contextlib.suppress(Refused):  # A read-only or full disk only costs speed.
        write_bytes(path, _header(version, payload) + payload)
