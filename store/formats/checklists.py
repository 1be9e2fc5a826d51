"""The checklist of a manual verification task."""

import re

_DEFERRED = re.compile(r"^([ \t]*)[-*][ \t]+\[defer\][ \t]*(.*(?:\n\1[ \t]+(?![-*][ \t]+\[)\S.*)*)", re.M | re.I)
_SECTION = re.compile(r"^## (?:verification(?: checklist)?|checklist)[ \t]*\n(.*?)(?=^## |\Z)", re.M | re.I | re.S)
# An item that ends in a colon, with deeper items below it, only heads those.
_UNCHECKED = re.compile(r"^([ \t]*)[-*][ \t]+\[ \][ \t]++(?!.*:\s*\n\1[ \t]+[-*][ \t]+\[)(.*)", re.M)


def deferred_items(description: str) -> list[str]:
    return [text for _, text in _DEFERRED.findall(description.replace("\r\n", "\n"))]


def unchecked_items(description: str) -> list[str]:
    """Return the open items of the checklist's section. As in the `ait` tools, those elsewhere do not count."""
    section = _SECTION.search(description.replace("\r\n", "\n"))
    return [text.strip() for _, text in _UNCHECKED.findall(section[1])] if section else []
