"""A task id is `42` or `42_3`. It is always held as text, since YAML would read `10_2` as 102."""

import re
from functools import cache, lru_cache

from ..errors import Refused

_NUMBER = r"([0-9]{1,15})(?:_([0-9]{1,15}))?"
_ID = re.compile(rf"[tT]?{_NUMBER}")
_BRACKETS = re.compile(r"\((t[0-9][^()]*+)(?=[()])")
_LISTED = re.compile(rf"(?:^|[,&+/;]|\band\b)\s*t{_NUMBER}(?![\w])|\st{_NUMBER}(?=\s*$|\s+t[0-9]|,)")


def _join(parent: str, child: str | None) -> str:
    return f"{int(parent)}_{int(child)}" if child else str(int(parent))


def read_id(text: str) -> str | None:
    match = _ID.fullmatch(text.strip())
    return _join(match[1], match[2]) if match else None


def require_id(text: str) -> str:
    task_id = read_id(text)
    if task_id is None:
        raise Refused(f"{text!r} is not a task id: write 42, t42 or 42_3")
    return task_id


def written(task_id: str) -> str:
    """Return the id as front matter spells it, which no YAML reader takes for another number."""
    return f"t{task_id}" if "_" in task_id else task_id


def parent_of(task_id: str) -> str | None:
    parent, _, child = task_id.partition("_")
    return parent if child else None


@cache  # Every card is sorted again whenever a file changes.
def id_order(task_id: str) -> tuple[int, int]:
    parent, _, child = task_id.partition("_")
    return int(parent), int(child or -1)


def id_and_name(path: str, letter: str = "t") -> tuple[str, str] | None:
    """Return the id and the name in a file's path. A second number is a child's only in its parent's folder."""
    folder, _, name = path.rpartition("/")
    match = re.fullmatch(rf"{letter}([0-9]{{1,15}})(?:[_ -](.*))?", name[:-3], re.I | re.S)
    if not match:
        return None
    number, rest = match[1], match[2] or ""
    in_family = re.fullmatch(rf"{letter}[0-9]+", folder.rpartition("/")[2], re.I)
    if in_family and (child := re.fullmatch(r"([0-9]{1,15})(?:[_ -](.*))?", rest, re.S)):
        return _join(number, child[1]), child[2] or ""
    return _join(number, None), rest


@lru_cache(maxsize=8192)  # The same commits turn up in the evidence of many tasks.
def ids_in_subject(subject: str) -> tuple[str, ...]:
    """Return the tasks that a commit belongs to, from forms such as `(t42)`, `(t718, t719)`, `(t777_6 Phase 1)`."""
    if "(t" not in subject:
        return ()
    found = (match for group in _BRACKETS.findall(subject) for match in _LISTED.finditer(group))
    return tuple(dict.fromkeys(_join(m[1] or m[3], m[2] or m[4]) for m in found))
