"""The descriptions of tasks: the part that their author wrote, and the form in which they are searched."""

import contextlib
import re
import threading
import unicodedata
from collections.abc import Mapping

from ..errors import FormatError
from ..project import Project
from ..text import fold
from .backlog import Backlog, read_description

_APPENDED = re.compile(r"^##[ \t]+(?:Inbox|Gate Runs|Work record)\b(?![ \t]*\w)", re.M | re.I)
# Accents, and the optional vowel points of Hebrew and Arabic. In other scripts a mark makes another letter.
_ACCENTS = re.compile("[\u0300-\u036f\u05b0-\u05bc\u064b-\u0652]")
# Unicode does not take these letters apart.
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
_STROKED = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")


def authored_part(description: str) -> str:
    """Return `description` up to the sections that tools append: other tasks' notes, gate results and work records."""
    return _APPENDED.split(description, maxsplit=1)[0]


def searchable(text: str) -> str:
    """Return `text` in the form in which a search compares it, without case, accents, spacing or underscores."""
    text = fold(text.replace("_", " "))
    if text.isascii():
        return text
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", _STROKED.sub(lambda letter: _PLAIN_LETTERS[letter[0]], plain))


class DescriptionReader:
    """Reads each task's description once, and again only after its file has changed."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._known: dict[tuple[str, int], str] = {}
        self._mutex = threading.Lock()

    def read(self, backlog: Backlog) -> Mapping[str, str]:
        """Return the searchable description of each task and draft, by its path."""
        with self._mutex:
            known: dict[tuple[str, int], str] = {}
            for task in (*backlog.tasks.values(), *backlog.drafts):
                version = task.path, task.checksum
                # A file that has broken or gone since the snapshot will be a problem, or absent, in the next one.
                with contextlib.suppress(FormatError, OSError):
                    known[version] = self._known.get(version) or searchable(read_description(self._project, task))
            self._known = known
        return {path: text for (path, _), text in known.items()}
