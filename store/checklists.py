"""The checklist of a manual verification task."""

import re

_DEFERRED = re.compile(r"^([ \t]*)[-*][ \t]+\[defer\][ \t]*(.*(?:\n\1[ \t]+(?![-*][ \t]+\[)\S.*)*)", re.M | re.I)
_SECTION = re.compile(r"^## (?:verification(?: checklist)?|checklist)[ \t]*\n(.*?)(?=^## |\Z)", re.M | re.I | re.S)
_UNCHECKED = re.compile(r"^[ \t]*[-*][ \t]+\[ \][ \t]+(.*)", re.M)


def deferred_items(description: str) -> list[str]:
    return [text for _, text in _DEFERRED.findall(description.replace("\r\n", "\n"))]


def unchecked_items(description: str) -> list[str]:
    """Return the open items of the checklist's section. An item that ends in a colon only heads others."""
    section = _SECTION.search(text := description.replace("\r\n", "\n"))
    return [item for item in map(str.strip, _UNCHECKED.findall(section[1] if section else text)) if item[-1:] != ":"]
