"""Untrusted text made safe to show. Everything that reaches a terminal passes through `visible`."""

import re
import unicodedata

# C0 and C1 controls, line separators, bidirectional overrides, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)")


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(0x2400 + code)
    if 0xDC80 <= code <= 0xDCFF:
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def visible(text: str) -> str:
    """`text` on one line, with each control character replaced by a picture of it."""
    return _UNSAFE.sub(_picture, text)


def visible_lines(text: str) -> list[str]:
    return [visible(line.removesuffix("\r").expandtabs(4)) for line in text.removesuffix("\n").split("\n")]


def printable(text: str) -> str:
    """`text` on one line for others to keep, as in a commit: escape sequences and control characters are left out."""
    return " ".join(_UNSAFE.sub(" ", _ESCAPE_SEQUENCE.sub("", text)).split())


def fold(text: str) -> str:
    """The form in which two texts compare equal whatever their case, accents' encoding and spacing."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listed(items: list[str] | tuple[str, ...], most: int = 3) -> str:
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest} more" if rest > 0 else "")


def comma_list(*texts: str) -> list[str]:
    return [part.strip() for text in texts for part in text.split(",") if part.strip()]


def too_large(size: int) -> str:
    return f"too large ({size / 1_000_000:.0f} MB)"
