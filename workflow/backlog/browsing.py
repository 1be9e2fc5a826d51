"""The code browser shows files as HEAD has them, so that cited lines match the stamped baseline."""

import re
from dataclasses import dataclass

from ...store.files import MAX_FILE, decode
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Tone, line
from ...store.text import fold
from ...store.vcs.history.drift import drift_since
from ...store.vcs.history.objects import blob_bytes, blob_size
from ..context import Context
from .details import task_line


@dataclass(frozen=True, slots=True)
class SourceFile:
    path: str
    text: str  # Empty where there is nothing to show.
    note: str
    citing: list[Line]

    def reference(self, first: int, last: int) -> str:
        if not self.text:
            return self.path
        return f"{self.path}:{first}" if first == last else f"{self.path}:{first}-{last}"


def find_files(context: Context, query: str) -> list[str]:
    """Return the files whose path has the query's letters in order, best match first."""
    files = context.code.files(context.project.git.commit_id("HEAD")).files
    letters = fold(query).replace(" ", "")
    if not letters:
        return sorted(files, key=lambda path: (path.startswith("."), path))
    first, *rest = map(re.escape, letters)
    scattered = re.compile(first + "".join(f"[^{letter}]*+{letter}" for letter in rest))
    ranked: list[tuple[bool, int, int, str]] = []
    for path in files:
        folded = path.lower() if path.isascii() else fold(path)
        in_name = scattered.search(folded, folded.rfind("/") + 1)
        if match := in_name or scattered.search(folded):
            spread = 0 if letters in folded else len(match[0])
            inside_a_word = folded[match.start() - 1 : match.start()].isalnum()
            ranked.append((spread > 0, spread + 2 * inside_a_word + (0 if in_name else 100), len(path), path))
    return [path for *_, path in sorted(ranked)]


def read_source(context: Context, snapshot: Snapshot, path: str) -> SourceFile:
    git, head = context.project.git, snapshot.head or "HEAD"
    size = blob_size(git, head, path)
    text, note = "", ""
    if size is None or size > MAX_FILE:
        note = "not a file" if size is None else "over 2 MB"
    elif "\0" in (text := decode(blob_bytes(git, head, path))[0]):
        text, note = "", "binary"
    elif drift_since(context.project, head, [path]).changed:
        note = "has uncommitted edits, not shown"
    return SourceFile(path, text, note, _citing(context, snapshot, path))


def _citing(context: Context, snapshot: Snapshot, path: str) -> list[Line]:
    cited: list[Line] = []
    named: list[Line] = []
    for task in snapshot.backlog.in_pick_order():
        references = [ref.typed for ref in task.references if ref.path and f"{path}/".startswith(f"{ref.path}/")]
        if references:
            cited += [task_line(task, 0), line((", ".join(references), Tone.MUTED), indent=2)]
        elif path in context.admission.described(snapshot, task).files:
            named += [task_line(task, 0), line(("names it in its description", Tone.MUTED), indent=2)]
    return [*cited, *named]
