"""A task may name a file without its path: by a link to the code host, or as code imports it."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ..prose.paths import FileIndex

_LINK = re.compile(r"/(?:blob|blame|raw|tree|src/(?:branch|commit))/([^\s#?<>`\"')\]]+)(?:\?[\w=&]*)?")
_HOST_BEFORE = re.compile(r"https?://\S+$")
_MODULE = re.compile(r"(?<![\w./:\\-])(?:[@~]/|(?:\.\.?/)+)?+(\w[\w-]*+(?:(?:\.|::|/)\w[\w-]*+)++)")
_JOINT = re.compile(r"\.|::|/")
_DOTTED_ENDINGS = (".py", "/__init__.py", ".java", ".kt", ".scala", ".rs", "/mod.rs")
_SLASHED_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".vue", ".svelte", "/index.ts", "/index.tsx", "/index.js", ".rb")
_MOST_PARTS = 12


def linked_files(text: str, files: FileIndex) -> Iterator[tuple[str, int, int]]:
    """Yield the path of each file that a link such as `https://host/team/shop/blob/main/a/b.py` shows, and its span."""
    for link in _LINK.finditer(text):
        if not _HOST_BEFORE.search(text, max(link.start() - 200, 0), link.start()):
            continue
        typed = link[1].rstrip(".,;:")
        parts = unquote(typed).split("/")[:_MOST_PARTS]
        # A branch's name may have slashes. Any project has a README.md, so a top-level file needs cited lines.
        last = len(parts) if text.startswith("#L", link.end()) else len(parts) - 1
        tails = (files.exact("/".join(parts[cut:])) for cut in range(1, last))
        if path := next(filter(None, tails), None):
            yield path, link.start(1), link.end()


def imported_files(text: str, files: FileIndex) -> Iterator[tuple[str, int]]:
    """Yield the end of the path of each module, such as `shop.cart` or `@/parts/Card`, and where it is named."""
    for module in _MODULE.finditer(text):
        typed = module[1]
        if files.has_name(typed.rpartition("/")[2]) or files.is_folder(typed):
            continue
        parts = _JOINT.split(re.sub("^crate::", "src::", typed))[:_MOST_PARTS]
        # Whatever follows a module's name is a name inside it.
        lengths, endings = (
            ([len(parts)], _SLASHED_ENDINGS) if "/" in typed else (range(len(parts), 1, -1), _DOTTED_ENDINGS)
        )
        tails = ("/".join(parts[:length]) + ending for length in lengths for ending in endings)
        if tail := next(filter(files.ending_in, tails), None):
            yield tail, module.start()
