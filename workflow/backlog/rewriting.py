"""Where a file or a name has only moved, the task and its plan can be rewritten to match the code."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...checks.staleness.result import FindingKind, StaleFinding, Staleness
from ...store import task_writes
from ...store.errors import Refused
from ...store.files import decode, read_bytes
from ...store.formats.backlog import read_description
from ...store.formats.file_changes import FileChange
from ...store.formats.frontmatter import Changes
from ...store.formats.references import baseline_at
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Line, diff_lines, muted
from ..asking import NO, YES, Asker, Choice, Question, Topic
from ..context import Context
from .undo import undoable

_MOVES = (FindingKind.PATH_MOVED, FindingKind.FOLDER_MOVED, FindingKind.NAME_RENAMED, FindingKind.NAME_MOVED)
# A path starts here, and is not the end of a longer one. `../` may stand before it, as in a link.
_PATH_START = r"(?<![\w-])(?<![\w-][/.])"
_PATH_END = r"(?![\w/-]|\.\w)"


@dataclass(frozen=True, slots=True)
class Wording:
    """The parts of a task that can name code."""

    title: str
    references: tuple[str, ...]
    description: str
    plan: str  # The whole file, since its `edits` names files too.

    @property
    def lines(self) -> list[str]:
        cited = [f"file_references: {', '.join(self.references)}"] if self.references else []
        return [self.title, *cited, *self.description.splitlines(), *self.plan.splitlines()]


@dataclass(frozen=True, slots=True)
class Rewrite:
    task: Task
    old: Wording
    new: Wording
    baseline: str  # Where nothing else counts against the task, the commit that it then matches.

    @property
    def preview(self) -> list[Line]:
        changes = list(difflib.unified_diff(self.old.lines, self.new.lines, lineterm="", n=0))[2:]
        rest = f"Changes then count from {self.baseline[:7]}." if self.baseline else "Its other findings stay."
        return [*diff_lines("\n".join(row for row in changes if not row.startswith("@@"))), BLANK, muted(rest)]


def moves_in(result: Staleness) -> list[StaleFinding]:
    return [finding for finding in result.against if finding.kind in _MOVES and finding.now]


def propose_rewrite(snapshot: Snapshot, task: Task, result: Staleness) -> Rewrite | None:
    """Return None if nothing has moved, or if the task does not spell it in a way that can be replaced."""
    if not (moves := moves_in(result)):
        return None
    old = _wording(snapshot, task)
    cited = {reference.path for reference in task.references}
    homes = [move.now for move in moves if move.kind is FindingKind.NAME_MOVED and move.path in cited]
    references = dict.fromkeys([*(_respelled(typed, moves) for typed in old.references), *homes])
    description, plan = (_with_new_homes(_respelled(text, moves), moves) for text in (old.description, old.plan))
    new = Wording(_respelled(old.title, moves), tuple(references), description, plan)
    is_all = len(moves) == len(result.against)
    return Rewrite(task, old, new, (result.checked or "") if is_all else "") if new != old else None


def _wording(snapshot: Snapshot, task: Task) -> Wording:
    file = snapshot.plans.get(task.id)
    plan = decode(read_bytes(snapshot.project.root / file.path))[0] if file else ""
    references = tuple(reference.typed for reference in task.references)
    return Wording(task.title, references, read_description(snapshot.project, task), plan)


def _respelled(text: str, moves: Sequence[StaleFinding]) -> str:
    """Replace each old path and name. It takes one pass, so that two which swapped places are both right."""
    spellings: dict[str, str] = {}  # What each pattern becomes. The longest path is tried first.
    for move in sorted(moves, key=lambda move: -len(move.path)):
        if move.kind is FindingKind.NAME_RENAMED:
            old, new = (name.rpartition(".")[2] for name in (move.name, move.now))
            spellings[rf"(?<![\w/-]){re.escape(old)}(?![\w/-])"] = new
        elif move.kind is FindingKind.FOLDER_MOVED:
            spellings[_PATH_START + re.escape(move.path.rstrip("/")) + r"(?=/)"] = move.now.rstrip("/")
            spellings[f"(?<=`){re.escape(move.path.rstrip('/'))}(?=`)"] = move.now.rstrip("/")
        elif move.kind is FindingKind.PATH_MOVED:
            parts = move.path.split("/")
            for tail in ("/".join(parts[cut:]) for cut in range(len(parts))):
                # A shortened path that still leads to the file may stay, and so may a name such as `test`.
                if tail == move.path or ("." in tail and not move.now.endswith(f"/{tail}")):
                    spellings[_PATH_START + re.escape(tail) + _PATH_END] = move.now
    if not spellings:
        return text
    replacements = list(spellings.values())
    return re.sub("|".join(f"({each})" for each in spellings), lambda m: replacements[(m.lastindex or 1) - 1], text)


def _with_new_homes(text: str, moves: Sequence[StaleFinding]) -> str:
    """Say where a moved name is now. Its old file stays in the text, since other work may be meant for it."""
    for move in (move for move in moves if move.kind is FindingKind.NAME_MOVED and move.now not in text):
        name = re.escape(move.name.rpartition(".")[2])
        if re.search(rf"(?<!\w){name}(?!\w)", text):
            text = f"{text.rstrip()}\n\n`{move.name}` is now in `{move.now}`, and no longer in `{move.path}`.\n"
    return text


def rewrite_question(rewrite: Rewrite) -> Question:
    choices = [Choice(YES, "Rewrite it", "undo takes that back"), Choice(NO, "Leave it")]
    return Question(Topic.MENU, f"Rewriting t{rewrite.task.id} to match the code", rewrite.preview, choices)


def apply_rewrite(context: Context, asker: Asker, rewrite: Rewrite) -> str:
    """Write and commit what the preview showed, as one edit that can be undone."""
    project, old, new = context.project, rewrite.old, rewrite.new
    with undoable(context, f"rewriting t{rewrite.task.id}"), project.writing():
        snapshot = context.reader.read()
        task = snapshot.backlog.require(rewrite.task.id)
        if task.id in snapshot.in_flight or _wording(snapshot, task) != old:
            raise Refused(f"t{task.id} was edited or picked in the meantime, so it was not rewritten")
        changes: Changes = {
            **({"file_references": [*new.references]} if new.references != old.references else {}),
            **({"premise_baseline": baseline_at(rewrite.baseline)} if rewrite.baseline else {}),
        }
        with task_writes.all_or_nothing(project) as log:
            description = new.description if new.description != old.description else None
            task_writes.update(project, task.path, changes, description, new.title if new.title != old.title else None)
            if new.plan != old.plan:
                before = read_bytes(project.root / (path := snapshot.plans[task.id].path))
                task_writes.put(project, FileChange(path, before, decode(before)[1].encode(new.plan)))
        context.commit(asker, [change.path for change in log.changes], f"Rewrite t{task.id} to follow what moved")
    return f"t{task.id} now matches the code."
