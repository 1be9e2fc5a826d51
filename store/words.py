"""Any text file, in whatever language, can be searched as a set of words."""

from collections.abc import Iterator

_LETTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-" + bytes(range(128, 256))
_SEPARATORS = bytes(byte if byte in _LETTERS else 32 for byte in range(256))
_LAYOUT = b" \t\r\n\"'`\\;,"


def squeezed(code: bytes) -> bytes:
    """Return code in the form in which a quote matches it, whatever the spacing and the kind of quotation marks."""
    return code.translate(None, _LAYOUT)


def words_in(data: bytes) -> set[str]:
    """Return the identifiers in a text. One with hyphens, such as `--dry-run`, counts both whole and in parts."""
    words = set(data.translate(_SEPARATORS).decode(errors="replace").split())
    if b"-" in data:
        words.update(" ".join([word for word in words if "-" in word]).replace("-", " ").split())
    return words


def lines_with(data: bytes, word: str) -> Iterator[bytes]:
    """Yield each line that has these characters in it."""
    spelt, end = word.encode(errors="replace"), 0
    while (place := data.find(spelt, end)) >= 0:
        start, end = data.rfind(b"\n", 0, place) + 1, data.find(b"\n", place) + 1 or len(data)
        yield data[start:end]
