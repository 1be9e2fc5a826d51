"""From one word as typed to the files that it may stand for."""

import re
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote

from ...store.layout import DATA_FOLDERS, WORKTREES
from .index import FileIndex, composed
from .patterns import lazy_pattern

MOST_ALTERNATIVES = 32
_OWN_FOLDERS = (*DATA_FOLDERS, f"{WORKTREES}/")

# Only for names that the repository cannot vouch for: `setup.cfg` could be a new file, `self.size` could not.
_COMMON_EXTENSIONS = lazy_pattern(
    "py|pyi|js|jsx|mjs|cjs|ts|tsx|vue|svelte|go|rs|rb|java|kt|kts|scala|swift|c|h|cc|cpp|hpp|cs|php|ex|exs|erl|hs|ml|"
    "lua|dart|zig|clj|sh|bash|ps1|sql|proto|graphql|tf|nix|html|css|scss|md|mdx|rst|txt|adoc|tex|json|yaml|yml|toml|"
    "ini|cfg|conf|xml|csv|lock|gradle|cmake|svg|png"
)
_PRODUCT = lazy_pattern(r"(?:Node|Next|Nuxt|Vue|React|Express|Nest|Three|Chart|Ember|Angular|Alpine|Solid|D3)\.js")
_SPECIAL_NAME = lazy_pattern(r"[A-Z][a-z]++(?<=file)(?<!Profile)(?:\.\w+)?|README|CHANGELOG|LICENSE|CODEOWNERS")
_DOTFILE = lazy_pattern(r"\.(?:[a-z]+(?:rc|ignore|config|attributes|modules)|env(?:\.\w+)?)")
_URL = lazy_pattern(r"(?<![a-zA-Z])(?!file:)[a-zA-Z]++://|\bwww\.|\bgit@|\bmailto:")
_HOST = lazy_pattern(r"[\w.-]+\.(?:com|org|net|io|dev|in)/")
# Web frameworks write routes as `[...slug]` and `(..)photo`. Elsewhere, dots in a row leave something out or go up.
_ROUTE_DOTS = lazy_pattern(r"\[\.{3}(?=\w)|\(\.{1,3}\)")
_WITH_BRACKETS = lazy_pattern(
    r"(?:[^()\[\]{}:#,!]|\{[^{}]*+\}|(?<=/)(?:\[+[\w.-]++\]+|\([\w.-]++\)(?=/)|(?:\(\.{1,3}\))++(?=\w)))++"
)
_BRACES = lazy_pattern(r"\{([^{}]*,[^{}]*)\}")
_PLAIN_NAME = lazy_pattern(r"[^*?{}$%~]*\w|\$\w[\w.$]*\w")
_ROOTED = lazy_pattern(r"(?:\.\.?/)+|/+|~/|\$\{?\w+\}?/|@/?(?=.*[./])")
_ASCII_FOLDER = lazy_pattern(r"(?<![!-~])[!-~]++(?<=/)[^./]++\.[a-z0-9]++")
_ASCII_RUN = lazy_pattern(r"[!-~]+")
_WITHOUT_ENDING = lazy_pattern(r".*\.[a-z0-9]+(?=[^\x00-\x7f]|-[^./]+$)")
_CODE_LINK = lazy_pattern(r"https?://\S+?/(?:blob|blame|raw|tree|src/(?:branch|commit))/([^#?)\]]+)")
_MODULE = lazy_pattern(r"[(\[*]*+((?:[@~]/|(?:\.\.?/)+)?+(\w[\w-]*+(?:(?:\.|::|/)\w[\w-]*+)++))")
_DOTTED_ENDINGS = (".py", "/__init__.py", ".java", ".kt", ".scala", ".rs", "/mod.rs")
_SLASHED_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".vue", ".svelte", "/index.ts", "/index.tsx", "/index.js", ".rb")
_MOST_PARTS = 12


class PathStatus(Enum):
    EXISTS = auto()
    NEW = auto()  # Absent, in a folder that exists.
    UNPLACED = auto()  # Absent, and so is its folder: a file only if the text creates it.
    AMBIGUOUS = auto()  # The name or tail of several files.


class Match(NamedTuple):
    start: int
    end: int
    path: str
    status: PathStatus
    partial: bool = False  # Typed as a name or tail.
    globbed: int = 0  # How many files the glob matched, if it was one.

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


def is_own(path: str) -> bool:
    """Tasks, plans and worktrees are the board's own files, and part of no surface."""
    return path.startswith(_OWN_FOLDERS)


def resolve_word(word: str, index: FileIndex, quoted: bool) -> tuple[Match, ...]:
    """Return every file in a run of characters without spaces, such as `[a.py](src/a.py#L3),`."""
    if url := _URL.search(word):
        return (*resolve_word(word[: url.start()], index, quoted), *_linked(word, index))
    word = word.replace("\\_", "_") if "/" in word or word.count("\\") == word.count("\\_") else word
    matches: list[Match] = []
    for piece in _WITH_BRACKETS.finditer(word.replace("\\", "/")):
        if word[piece.start() - 1 : piece.start()] == "#" and "." not in piece[0].rstrip("."):
            continue
        for typed in _alternatives(composed(piece[0])):
            found = _resolve_trimmed(typed, index, quoted)
            matches += (_located(match, piece) for match in found if not is_own(match.path))
    if not matches and (module := _imported(word, index)):
        return (module,)
    return tuple(matches)


def _linked(word: str, index: FileIndex) -> list[Match]:
    """Return the file that a link such as `https://host/team/shop/blob/main/a/b.py` shows."""
    if not (link := _CODE_LINK.search(word)):
        return []
    parts = unquote(link[1].rstrip(".,:")).split("/")[:_MOST_PARTS]
    # A branch's name may have slashes. Any project has a README.md, so a top-level file needs cited lines.
    last = len(parts) if word.startswith("#L", link.end()) else len(parts) - 1
    paths = filter(None, (index.exact("/".join(parts[cut:])) for cut in range(1, last)))
    return [Match(link.start(), link.start(1) + len(link[1].rstrip(".,:")), path, PathStatus.EXISTS) for path in paths][
        :1
    ]


def _imported(word: str, index: FileIndex) -> Match | None:
    """Return the file of a module as code imports it, such as `shop.cart` or `@/parts/Card`."""
    module = _MODULE.match(word)
    if not module or index.is_folder(typed := module[2]) or is_own(typed):
        return None
    parts = re.split(r"\.|::|/", re.sub("^crate::", "src::", typed))[:_MOST_PARTS]
    # Whatever follows a dotted module's name is a name inside it.
    lengths, endings = ([len(parts)], _SLASHED_ENDINGS) if "/" in typed else (range(len(parts), 1, -1), _DOTTED_ENDINGS)
    for tail in ("/".join(parts[:length]) + ending for length in lengths for ending in endings):
        if found := index.ending_in(tail):
            path, status = (found[0], PathStatus.EXISTS) if len(found) == 1 else (tail, PathStatus.AMBIGUOUS)
            return Match(*module.span(1), path, status, partial=True)
    return None


def _located(match: Match, piece: re.Match[str]) -> Match:
    """Leave a full stop, or words written without a space, outside the match, where they can still be read."""
    typed = piece[0]
    name = match.path.rpartition("/")[2]
    at = -1 if "{" in typed or match.globbed else typed.rfind(name)
    start, end = 0, len(typed.rstrip(".?")) if at < 0 else at + len(name)
    if at > 0 and not typed.isascii() and match.path.isascii():
        start = max((place + 1 for place, letter in enumerate(typed[:at]) if not letter.isascii()), default=0)
    return match._replace(start=piece.start() + start, end=piece.start() + end)


def looks_like_file(name: str, index: FileIndex | None = None) -> bool:
    stem, _, extension = name.rpartition(".")
    if _SPECIAL_NAME.fullmatch(name) or _DOTFILE.fullmatch(name):
        return True
    if not stem or _PRODUCT.fullmatch(name) or not _PLAIN_NAME.fullmatch(name):
        return False
    return bool(_COMMON_EXTENSIONS.fullmatch(extension)) or (index is not None and extension in index.extensions)


def _alternatives(typed: str) -> list[str]:
    done: list[str] = []
    waiting = [typed]
    while waiting and len(done) < MOST_ALTERNATIVES:
        text = waiting.pop()
        if braces := _BRACES.search(text):
            options = braces[1].split(",")[:MOST_ALTERNATIVES]
            waiting += (text[: braces.start()] + option.strip() + text[braces.end() :] for option in options[::-1])
        else:
            done.append(text)
    return done


def _resolve_trimmed(typed: str, index: FileIndex, quoted: bool) -> list[Match]:
    """Try the word as typed, then without the emphasis, punctuation and grammar that writers attach to it."""
    typed = typed.rstrip(".?")
    if typed.startswith("*") and not typed.startswith(("*.", "*/", "**/")):
        typed = typed.strip("*").rstrip(".")
    elif typed.endswith("**") and not typed.endswith("/**"):
        typed = typed.rstrip("*").rstrip(".")
    if "%" in typed:
        typed = composed(unquote(typed))
    found = resolve_path(typed, index, quoted)
    if found and found[0].status is PathStatus.EXISTS:
        return found
    bare = typed.strip("_*~+-")
    retries = [bare] if bare != typed and (not found or typed[-1] != bare[-1:]) else []
    if not found and (ending := _WITHOUT_ENDING.match(typed)):
        retries.append(ending[0])
    if not typed.isascii():
        # Chinese, Japanese and Korean put no space between a path and the words around it.
        tries = [*_ASCII_FOLDER.findall(typed), *_ASCII_RUN.findall(typed)]
        runs = list(dict.fromkeys(m for run in tries for m in resolve_path(run.rstrip("."), index, quoted)))
        if placed := [m for m in runs if m.status in (PathStatus.EXISTS, PathStatus.NEW)]:
            return found if found and found[0].status is PathStatus.NEW else placed
    for retry in retries:
        if again := resolve_path(retry, index, quoted):
            return again
    parts = typed.split("/")
    if len(parts) > 1 and any(looks_like_file(part, index) and "." in part[1:] for part in parts[:-1]):
        # `a.py/b.py` is a pair of files.
        pair = [m for part in parts for m in resolve_path(part, index, quoted) if m.status is PathStatus.EXISTS]
        return pair or found
    return found


def resolve_path(typed: str, index: FileIndex, quoted: bool) -> list[Match]:
    if exact := index.exact(typed):
        wordlike = typed.isalpha() and not _SPECIAL_NAME.fullmatch(typed) and not typed.isupper()
        return [] if (wordlike or _PRODUCT.fullmatch(typed)) and not quoted else [Match(0, 0, exact, PathStatus.EXISTS)]
    rooted = _ROOTED.match(typed)
    path = typed[rooted.end() :] if rooted else typed
    if not path or path.endswith("/") or is_own(path) or "//" in path:
        return []
    if rooted and (exact := index.exact(path)) and (rooted[0] != "/" or "." in path or "/" in path):
        return [Match(0, 0, exact, PathStatus.EXISTS)]
    if "*" in path or "?" in path:
        files = index.matching(path)
        return [Match(0, 0, file, PathStatus.EXISTS, globbed=len(files)) for file in files]
    if "/" not in path:
        return _resolve_name(path, index, quoted)
    if ends := index.ending_in(path):
        if len(ends) > 1:
            return [Match(0, 0, path, PathStatus.AMBIGUOUS, partial=True)]
        return [Match(0, 0, ends[0], PathStatus.EXISTS, partial=True)]
    outside = rooted is not None and rooted[0][0] in "/~$"
    if outside or path.startswith(("a/", "b/")):
        inner = _without_prefix(path, index, absolute=outside)
        if inner or (outside and not index.is_folder(path.rpartition("/")[0])):
            return inner
    return _resolve_absent(path, index)


def _resolve_name(name: str, index: FileIndex, quoted: bool) -> list[Match]:
    if "." not in name and not _SPECIAL_NAME.fullmatch(name):
        return []
    if _PRODUCT.fullmatch(name) and not quoted:
        return []
    if name.isupper() and (page := index.exact(name + ".md") or index.exact(name + ".rst")):
        return [Match(0, 0, page, PathStatus.EXISTS, partial=True)]
    ends = index.ending_in(name)
    if len(ends) == 1:
        return [Match(0, 0, ends[0], PathStatus.EXISTS, partial=True)]
    if ends:
        return [Match(0, 0, name, PathStatus.AMBIGUOUS, partial=True)]
    return [Match(0, 0, name, PathStatus.UNPLACED, partial=True)] if looks_like_file(name, index) else []


def _without_prefix(path: str, index: FileIndex, absolute: bool) -> list[Match]:
    """Return the repository path at the end of an absolute one, or after a diff's `a/` or `b/`."""
    parts = path.split("/")
    # `/etc/hosts` and `/tmp/README.md` end in a top-level name by chance.
    if absolute and parts[0] in ("etc", "usr", "dev", "proc", "bin"):
        parts = parts if "src" in parts[:2] else []
    tails = ["/".join(parts[cut:]) for cut in range(1, min(len(parts), 12) if absolute else 2)]
    if any(map(is_own, tails)) and WORKTREES not in parts:
        return []
    for tail in tails:
        by_chance = absolute and "/" not in tail and (len(parts) < 3 or parts[-2].startswith("."))
        if (exact := index.exact(tail)) and not by_chance:
            return [Match(0, 0, exact, PathStatus.EXISTS)]
    for tail in tails:
        if index.is_folder(tail.rpartition("/")[0]):
            return _resolve_absent(tail, index)
    return []


def _resolve_absent(path: str, index: FileIndex) -> list[Match]:
    typed_folder, _, name = path.rpartition("/")
    if ".." in _ROUTE_DOTS.sub("", path) or index.is_folder(path) or not _PLAIN_NAME.fullmatch(name):
        return []
    extension = name.rpartition(".")[2] if "." in name else ""
    known = looks_like_file(name, index)
    plausible = known or (extension.isalnum() and extension.isascii() and extension.islower() and len(extension) <= 6)
    if plausible and (folder := index.folder(typed_folder)):
        return [Match(0, 0, f"{folder}/{name}", PathStatus.NEW, partial=folder != typed_folder)]
    rooted_here = index.is_folder(path.partition("/")[0])
    if (known or (plausible and rooted_here)) and not _HOST.match(path) and _PLAIN_NAME.match(typed_folder):
        return [Match(0, 0, path, PathStatus.UNPLACED)]
    return []
