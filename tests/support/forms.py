"""The ways in which editors and people save a file that must still read like the clean one."""

import codecs
import re
import unicodedata

ANY_TEXT = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16 le with crlf": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16 be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "blank lines above": lambda text: f"\n \n{text}".encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "trailing tabs": lambda text: text.replace("\n", "\t\n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "tabs after colons": lambda text: text.replace(": ", ":\t").encode(),
    "upper-case keys": lambda text: re.sub(r'(?m)^ *\w+:|"\w+":', lambda key: key[0].upper(), text).encode(),
}
ANY_YAML = {
    **ANY_TEXT,
    "comments": lambda text: re.sub(r"(?m)^( *\w+:.*)$", r"# note\n\1  # why", text).encode(),
    "space before colons": lambda text: re.sub(r"(?m)^( *\w+):", r"\1 :", text).encode(),
    "quoted keys": lambda text: re.sub(r"(?m)^(\w+):", r'"\1":', text).encode(),
    "block lists": lambda text: _lists(text, lambda items: "".join(f"\n  - {item}" for item in items)),
    "unindented block lists": lambda text: re.sub(rb"(?m)^\w+:(\n  - .*)+", _dedented, ANY_YAML["block lists"](text)),
    "lists without brackets": lambda text: _lists(text, lambda items: " " + ", ".join(items)),
    "lists over several lines": lambda text: _lists(text, lambda items: " [\n  " + ",\n  ".join(items) + ",\n]"),
    "quoted list items": lambda text: _lists(text, lambda items: " ['" + "','".join(items) + "']"),
}


def _lists(text, write):
    return re.sub(r"(?m)(?<=:) \[(.+)\]$", lambda match: write(match[1].split(", ")), text).encode()


def _dedented(match):
    return match[0].replace(b"\n  - ", b"\n- ")


def decomposed(text):
    return unicodedata.normalize("NFD", text)
