"""Every place where a text names a file."""

import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from .index import FileIndex, composed
from .resolve import LONGEST_WORD, MOST_ALTERNATIVES, Match, PathStatus, is_own, resolve_path, resolve_word

_EXPANSIONS = 1_000
_GLOB_COST = 10
_MOST_REMEMBERED = 50_000
_MOST_REPEATS = 100

_INSIDE = r"[^\s`\"'<>|;=&“”‘’«»„—–→←⇒…，。、；：！？（）「」『』【】《》│├└─]"
# Starting from the dot or slash lets the engine skip ordinary words; the word's start is then read backwards.
_FROM_MARK = re.compile(rf"[./\\](?:\{{[\w.,/ -]{{1,200}}+\}}|{_INSIDE})++")
_WORD = re.compile(rf"{_INSIDE}*+")
_BARE_NAME = re.compile(r"[A-Z](?<![\w./\\-].)(?:[A-Z]{4,}+|[a-z]++(?<=file))(?![\w/\\-]|\.\w)")
_QUOTED_WORD = re.compile(r"`([\w-]{2,40}+)`")
_QUOTED_PHRASE = re.compile(r"[`\"<]([^`\"<>\s]++ [^`\"<>\n]{1,200}+)(?=[`\">])")
_PHRASE_PATH = re.compile(r"(?:\./)?([^:#]+\.\w{1,8})(?:[:#]\S*)?")

_remembered: WeakKeyDictionary[FileIndex, dict[str, tuple[Match, ...]]] = WeakKeyDictionary()


def scan(text: str, index: FileIndex) -> list[Match]:
    """Return the matches in the order of the text, with offsets into it."""
    phrases = list(_phrases(text, index))
    for_words = _blanked(text, phrases)
    matches = phrases + list(_bare_names(for_words, index))
    remembered = _remembered.setdefault(index, {})
    if len(remembered) > _MOST_REMEMBERED:
        remembered.clear()
    times: dict[str, int] = {}
    budget = _EXPANSIONS
    for start, word in words(for_words):
        seen = times[word] = times.get(word, 0) + 1
        # Globs and brace lists each cost many look-ups, so a text gets only so many.
        if ("*" in word or "?" in word or "{" in word) and (cost := _cost(word)):
            budget -= cost
            if budget < 0:
                continue
        if seen > _MOST_REPEATS:
            continue
        quoted = text[start - 1 : start] == "`"
        key = "`" + word if quoted else word
        found = remembered.get(key)
        if found is None:
            found = remembered[key] = resolve_word(word, index, quoted)
        for first, last, path, standing, partial, globbed in found:
            matches.append(Match(start + first, start + last, path, standing, partial, globbed))
    matches.sort(key=lambda match: match.start)
    return matches


def _cost(word: str) -> int:
    glob = "*" in word.strip("*.,:)") or "?" in word[:-1] or "/*" in word
    options = min(2 ** word.count(","), MOST_ALTERNATIVES) if "{" in word and "," in word else 0
    return max(options, 1) * _GLOB_COST if glob else options


def words(text: str) -> Iterator[tuple[int, str]]:
    """Yield each run of characters with a dot or slash inside it, and where it starts."""
    backwards = text[::-1]
    size = len(text)
    done = 0
    for mark in _FROM_MARK.finditer(text):
        at, end = mark.span()
        before = _WORD.match(backwards, size - at, size - done)
        start = size - before.end() if before else at
        done = end
        if end - start <= LONGEST_WORD:
            yield start, text[start:end]


def _bare_names(text: str, index: FileIndex) -> Iterator[Match]:
    for name in _BARE_NAME.finditer(text):
        for match in resolve_path(name[0], index, quoted=False):
            yield match._replace(start=name.start(), end=name.end())
    for word in _QUOTED_WORD.findall(text):
        if word in index.files:
            break
    else:
        return
    for name in _QUOTED_WORD.finditer(text):
        if name[1] in index.files and not _BARE_NAME.fullmatch(name[1]):
            yield Match(name.start(1), name.end(1), name[1], PathStatus.EXISTS)


def _phrases(text: str, index: FileIndex) -> Iterator[Match]:
    """Yield the quoted paths that have spaces in them."""
    for quoted in _QUOTED_PHRASE.finditer(text):
        if "." not in quoted[1] or not (phrase := _PHRASE_PATH.fullmatch(quoted[1])):
            continue
        typed = composed(phrase[1]).replace("\\", "/")
        folder, _, name = typed.rpartition("/")
        if is_own(typed) or not (index.has_name(name) or (index.is_folder(folder) and name.count(".") == 1)):
            continue
        for match in resolve_path(typed, index, quoted=True):
            # `bin/run input.txt` is a command, not a new file.
            command = match.standing is PathStatus.NEW and (index.exact(typed.partition(" ")[0]) or " -" in typed)
            if match.standing in (PathStatus.EXISTS, PathStatus.NEW) and " " in match.path and not command:
                yield match._replace(start=quoted.start(1), end=quoted.end(1))


def _blanked(text: str, matches: list[Match]) -> str:
    pieces: list[str] = []
    done = 0
    for match in matches:
        if match.start >= done:
            pieces += (text[done : match.start], " " * (match.end - match.start))
            done = match.end
    return "".join(pieces) + text[done:] if pieces else text
