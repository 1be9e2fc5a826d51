"""This module guesses which of a few known words a person meant to type."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W_]+")
_LONGEST = 64


def meant(typed: str, known: Iterable[str]) -> str | None:
    """Return the known word of which `typed` is a slip, an abbreviation or a part, or None if it is like none."""
    if len(typed) > _LONGEST:
        return None
    near = [(gap, word) for word in known if (gap := _gap(_words(typed), _words(word))) is not None]
    return min(near, key=lambda pair: pair[0])[1] if near else None


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """Return the end of an error message that offers the likely word, or nothing."""
    word = meant(typed, known)
    return f"; did you mean {word}?" if word else ""


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _gap(typed: list[str], known: list[str]) -> int | None:
    """Say how far apart two names are: a slip of the keys is nearest, then other forms of the same words."""
    whole = "".join(known)
    slips = _slips("".join(typed), whole)
    if slips <= (1 if len(whole) < 8 else 2):
        return slips
    if not typed or not all(any(_is_a_form_of(word, other) for other in known) for word in typed):
        return None
    # One word of three, such as `queue`, says too little.
    return 3 + len(known) - len(typed) if len(typed) <= len(known) <= 2 * len(typed) else None


def _is_a_form_of(one: str, other: str) -> bool:
    """Say whether one word starts the other, as `dir` does `directory`, or is its consonants, as `cmd` is."""
    short, long = sorted((one, other), key=len)
    consonants = iter(re.sub("[aeiou]", "", long))
    squeezed = short[0] == long[0] and all(letter in consonants for letter in short)
    return short == long or (len(short) >= 3 and (long.startswith(short) or squeezed))


def _slips(one: str, other: str) -> int:
    """Count the letters added, dropped, changed or swapped between two words."""
    before: list[int] = []
    last = list(range(len(other) + 1))
    for i, letter in enumerate(one, 1):
        row = [i]
        for j, wanted in enumerate(other, 1):
            row.append(min(last[j] + 1, row[-1] + 1, last[j - 1] + (letter != wanted)))
            if i > 1 and j > 1 and letter == other[j - 2] and wanted == one[i - 2]:
                row[-1] = min(row[-1], before[j - 2] + 1)
        before, last = last, row
    return last[-1]
