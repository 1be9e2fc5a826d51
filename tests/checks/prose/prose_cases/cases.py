"""Reads the marked-up plans in this folder, for the tests and for the fitting script."""

import re
from dataclasses import dataclass
from pathlib import Path

_MARK = re.compile(r"«([-+*=])([^»|]+)(?:\|([^»]*))?»")


@dataclass(frozen=True)
class Case:
    name: str
    plan: str
    files: frozenset[str]
    edited: frozenset[str]
    mentioned: frozenset[str]


def read_cases(name: str) -> list[Case]:
    cases: list[Case] = []
    for chunk in Path(__file__).with_name(f"{name}.txt").read_text("utf-8").split("\n=== ")[1:]:
        title, _, body = chunk.partition("\n")
        marks = _MARK.findall(body)
        files, edited, mentioned = (
            frozenset(path for sign, path, _ in marks if sign in signs) for signs in ("+-=", "+*", "-")
        )
        cases.append(Case(title, _MARK.sub(_as_written, body), files, edited, mentioned))
    return cases


def _as_written(mark: re.Match[str]) -> str:
    sign, path, text = mark.groups()
    return "" if sign == "=" else path if text is None else text
