"""Turns prose, code and paths alike into terms, so that "empty carts" meets `is_empty_cart` and `EmptyCart.ts`."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain, pairwise

# Every ASCII byte that cannot be part of a name becomes a space. This is many times quicker than a pattern.
_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(256))
_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])\d*|[A-Z]?[a-z]+\d*|[A-Z]\d*|\d+")
_FOREIGN_WORD = re.compile(r"[^\W_]+")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")  # Thai, kana, Han and Hangul.
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLURAL = re.compile(r"(?<=...)ies$|(?<=..[^su])s$")
_ENDING = re.compile(r"(?<=...)(?:ation|ating|ated|ator|ate|ing|ied|ed|ion|er|or|e|y)$")
_DOUBLED = re.compile(r"(?<=..)([b-df-hj-km-rt])\1$")
_LONGEST_WORD = 60
_FILLER = frozenset(
    "a about after all also an and any are as at be because been before both but by can could do does each for from "  # noqa: SIM905
    "had has have how if in into is it its may must no not now of on only or other our should so some such than that "
    "the their them then there these they this those to us via was we were what when where which while will with "
    "would you your".split()
)


def term_set(text: str | bytes) -> set[str]:
    return set[str]().union(*map(_terms_of_word, set(words(text))))


def term_list(text: str | bytes) -> list[str]:
    return list(chain.from_iterable(map(_terms_of_word, words(text))))


def word_pairs(terms: Iterable[str]) -> set[tuple[str, str]]:
    """Return the neighbouring words. Two texts that share a phrase have more in common than its words."""
    return set(pairwise(term for term in terms if not is_name(term)))


def is_name(term: str) -> bool:
    """Say whether the term stands for a whole name of several words, such as `emptyCart`."""
    return "_" in term


def weighted(title: list[str], text: list[str]) -> dict[str, float]:
    """Return how much a task makes of each of its terms: more if it repeats it, and more if its title has it."""
    return {term: 1 + math.log(times) + (term in title) for term, times in Counter((*title, *text)).items()}


def cosine(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    shared = math.fsum(one[key] * other[key] for key in one.keys() & other.keys())
    return shared and shared / (math.hypot(*one.values()) * math.hypot(*other.values()))


def words(text: str | bytes) -> list[bytes]:
    return (text if isinstance(text, bytes) else text.encode(errors="replace")).translate(_SPACES).split()


@lru_cache(maxsize=200_000)
def _terms_of_word(word: bytes) -> tuple[str, ...]:
    """Return the stem of each part of a word and, if it has several parts, the whole name."""
    if not word.isascii():
        return _foreign_terms(word.decode(errors="replace"))
    parts: list[str] = _PART.findall(word.decode()) if len(word) <= _LONGEST_WORD else []
    if len(parts) > 2 and 3 * len(parts) > len(word):  # A hash, or encoded data.
        return ()
    stems = tuple(stem for part in parts if (stem := _stem(part)))
    return (*stems, "_".join(parts).lower()) if len(parts) > 1 and stems else stems


@lru_cache(maxsize=100_000)
def _stem(part: str) -> str:
    word = part.lower()
    if len(word) < 2 or word in _FILLER or word.isdigit():
        return ""
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _PLURAL.sub("", word)))


def _foreign_terms(text: str) -> tuple[str, ...]:
    """Accents do not count. A script that is written without spaces gives each pair of neighbouring characters."""
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    terms = ["".join(pair) for run in _UNSPACED.findall(text) for pair in pairwise(run)]
    for word in _FOREIGN_WORD.findall(_UNSPACED.sub(" ", text)):
        # Six letters stand in for a stem, since the endings of other languages are not known.
        terms += _terms_of_word(word.encode()) if word.isascii() else [word.casefold()[:6]] * (len(word) > 2)
    return tuple(terms)


TEST_WORDS = term_set("test coverage e2e")
DOCUMENT_WORDS = term_set("doc document documentation readme guide manual changelog adr spec")
