"""Every place where a text names a file, a folder or a piece of code."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from .document import Document, blanked
from .index import FileIndex, composed
from .patterns import lazy_pattern
from .resolve import MOST_ALTERNATIVES, Match, PathStatus, is_own, looks_like_file, resolve_path, resolve_word

_LONGEST_WORD = 400
_EXPANSIONS = 1_000
_GLOB_COST = 10
_MOST_REMEMBERED = 50_000
_MOST_REPEATS = 100

_INSIDE = r"[^\s`\"'<>|;=&“”‘’«»„—–→←⇒…，。、；：！？（）「」『』【】《》│├└─]"
# Starting from the dot or slash lets the engine skip ordinary words; the word's start is then read backwards.
_FROM_MARK = lazy_pattern(rf"(?:[./\\]|::)(?:\{{[\w.,/ -]{{1,200}}+\}}|{_INSIDE})++")
_WORD = lazy_pattern(rf"{_INSIDE}*+")
_BARE_NAME = lazy_pattern(r"[A-Z](?<![\w./\\-].)(?:[A-Z]{4,}+|[a-z]++(?<=file))(?![\w/\\-]|\.\w)")
_QUOTED_WORD = lazy_pattern(r"`([\w-]{2,40}+)`")
_QUOTED_PHRASE = lazy_pattern(r"[`\"<]([^`\"<>\s]++ [^`\"<>\n]{1,200}+)(?=[`\">])")
_PHRASE_PATH = lazy_pattern(r"(?:\./)?([^:#]+\.\w{1,8})(?:[:#]\S*)?")
_FOLDER = lazy_pattern(
    r"(?<![\w./@$}~>-])(?<![\w/]\*)(?:\./)?([\w.@-]++(?=/|`? (?:folder|directory|package)\b)(?:/\.?[\w@-]++)*+)/?+"
    r"(?![/<{]|\.\w|(?<=/)\*(?!\*(?![/\w])))"
)

# A plain word is passed over by the pattern itself, unless it is quoted, defined, called or joined to another.
_MAY_BE_CODE = (
    r"(?:(?<=`)|(?<=`[.#$])|(?P<defined>(?<=\bdef )|(?<=\bclass )|(?<=\bfunction )|(?<=\bfunc )|(?<=\bfn ))"
    r"|(?=--|[\w.:#>-]{0,200}?(?:_|[a-z][A-Z]|\(\)|\w(?:\.|::|#)[^\W\d])))"
)
_NAME = lazy_pattern(
    r"(?<![\w/\\-])(?<![\w/]\*)(?=[\w-]{3}|\w\w?[.:#])"
    + _MAY_BE_CODE
    + r"(?:--)?[^\W\d][\w-]*+(?:(?:\.|::|->|#)[^\W\d][\w-]*+)*+(?![/\\])"
)
_MEMBER = lazy_pattern(r"\w+::\w|.*\b[A-Z][a-z]\w*[.#]\w|\w+\.[A-Z][a-z]")  # `a::b`, `Cart.total` or `store.Open`.
_GO_METHOD = lazy_pattern(r"\(\*(\w+)\)\.")  # `(*Cache).Get` is read as `Cache.Get`, at the same offset.
_JOINT = lazy_pattern(r"\.|::|->|#")
_LONE_NAME = lazy_pattern(r"[\w.:#$>-]+(?:\(.*\)|[?!])?")
_UNLIKE_PROSE = lazy_pattern(r"[^\W_]_|_[^\W_]|[a-z][A-Z]|^--\w")
_TASK_ID = lazy_pattern(r"t\d[\d_]*|p\d+_\d+")

_remembered: WeakKeyDictionary[FileIndex, dict[str, tuple[Match, ...]]] = WeakKeyDictionary()


class NameMatch(NamedTuple):
    start: int
    end: int
    parts: tuple[str, ...]  # `Cart` and `total`, for `Cart.total`.
    as_code: bool  # It stands alone in backticks, or is written as a call.
    is_member: bool
    is_defined: bool  # It follows a word such as `def`.


@lru_cache(maxsize=50_000)
def is_spelled_like_code(name: str) -> bool:
    """Say whether a word is spelled as only code is: `snake_case`, `camelCase` or `--flag`."""
    return bool(_UNLIKE_PROSE.search(name))


def find_names(document: Document, index: FileIndex) -> Iterator[NameMatch]:
    text = document.text
    lone = (start for start, end in document.code_spans if _LONE_NAME.fullmatch(text, start, end))
    alone = {start + (text[start] in ".#$") for start in lone}
    for match in _NAME.finditer(_GO_METHOD.sub(r"   \1.", text)):
        typed, (start, end) = match[0], match.span()
        as_code, is_member = start in alone or text.startswith("()", end), bool(_MEMBER.match(typed))
        is_defined = match["defined"] is not None
        if not (as_code or is_member or is_defined or is_spelled_like_code(typed)) or _TASK_ID.fullmatch(typed):
            continue
        parts = _JOINT.split(typed.rstrip("-"))
        if len(parts) > 1 and looks_like_file(typed.partition(":")[0].partition("#")[0], index):
            parts = typed.split("::")[1:]
        if parts:
            yield NameMatch(start, end, tuple(parts), as_code, is_member, is_defined)


def find_folders(text: str, index: FileIndex) -> Iterator[Match]:
    for word in _FOLDER.finditer(text):
        if index.is_folder(path := composed(word[1])) and not is_own(f"{path}/"):
            yield Match(*word.span(), path, PathStatus.EXISTS)


def find_files(text: str, index: FileIndex) -> list[Match]:
    """Return the matches in the order of the text, with offsets into it."""
    phrases = list(_phrases(text, index))
    for_words = blanked(text, (phrase.span for phrase in phrases))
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
        for first, last, path, status, partial, globbed in found:
            matches.append(Match(start + first, start + last, path, status, partial, globbed))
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
        if end - start <= _LONGEST_WORD:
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
            command = match.status is PathStatus.NEW and (index.exact(typed.partition(" ")[0]) or " -" in typed)
            if match.status in (PathStatus.EXISTS, PathStatus.NEW) and " " in match.path and not command:
                yield match._replace(start=quoted.start(1), end=quoted.end(1))
