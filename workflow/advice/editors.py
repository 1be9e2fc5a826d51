"""Which tasks in flight edit a file. The hook, `aitboard who` and the board all answer from here.

The hook loads this module, so it imports only what Python has loaded anyway.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...store.state.edit_facts import EditFacts, FileFact, TaskFacts
    from ...store.state.edit_log import LoggedEdit

OBSERVED = "observed"
# An edit is recorded before it is made, and may wait for the user's permission. After this long, git has the last word.
_PENDING_SECONDS = 60
_RANGES_SHOWN = 6
_RIVALS_SHOWN = 8


class Editor:
    """A task that has changed a file, or plans to."""

    def __init__(self, task: str, title: str, path: str, source: str, why: str, lines: list[list[int]]) -> None:
        self.task = task
        self.title = title
        self.path = path
        self.source = source
        self.why = why
        self.lines = lines


def editors_of(facts: EditFacts, path: str, logged: dict[str, list[LoggedEdit]]) -> list[Editor]:
    """Return the file's editors, those with real changes first. `logged` holds what each task's own hook recorded."""
    editors: list[Editor] = []
    for task, known in facts.tasks.items():
        fact = known["files"].get(path) or _by_folder(known, path)
        source, why, lines = (fact["source"], fact["why"], fact["lines"]) if fact else ("", "", [])
        # In a shared checkout git cannot say whose lines are whose, so there the log goes on counting.
        since = 0 if source == OBSERVED and not known["folder"] else facts.taken_at - _PENDING_SECONDS
        if recent := [edit for edit in logged.get(task, []) if edit["path"] == path and edit["at"] > since]:
            unseen = [edit for edit in recent if not (lines and source == OBSERVED and edit["at"] < facts.taken_at)]
            lines = [*(lines if source == OBSERVED else []), *(pair for edit in unseen for pair in edit["lines"])]
            source = OBSERVED
        if source:
            editors.append(Editor(task, known["title"], path, source, why, _joined(lines)))
    return sorted(editors, key=lambda editor: editor.source != OBSERVED)


def _by_folder(known: TaskFacts, path: str) -> FileFact | None:
    return next((fact for folder, fact in known["folders"].items() if path.startswith(folder)), None)


def _joined(ranges: list[list[int]]) -> list[list[int]]:
    joined: list[list[int]] = []
    for first, last in sorted(ranges):
        if joined and first <= joined[-1][1] + 1:
            joined[-1][1] = max(joined[-1][1], last)
        else:
            joined.append([first, last])
    return joined


def lines_text(ranges: list[list[int]]) -> str:
    shown = [str(first) if first == last else f"{first}-{last}" for first, last in ranges[:_RANGES_SHOWN]]
    more = f" and {len(ranges) - _RANGES_SHOWN} more places" if len(ranges) > _RANGES_SHOWN else ""
    return f"{'line' if len(shown) == 1 and shown[0].isdigit() else 'lines'} {', '.join(shown)}{more}"


def what_it_does(editor: Editor, file: str) -> str:
    """Return the words that follow the task's name, such as "has changed lines 8-12 of lib/auth.py"."""
    where = f"{lines_text(editor.lines)} of {file}" if editor.lines else file
    return f"{'has changed' if editor.source == OBSERVED else 'plans to change'} {where}"


def warning_text(editors: list[Editor], own_lines: dict[str, list[list[int]]]) -> str:
    """Word the warning for an agent. `own_lines` holds the ranges that its own tool call edits."""
    rows = ["aitboard: other tasks in flight work on the same files as you."]
    for editor in editors[:_RIVALS_SHOWN]:
        mine = own_lines.get(editor.path, [])
        # Git also reports a conflict between changes to neighbouring lines.
        meets = any(a <= last + 1 and first <= b + 1 for a, b in mine for first, last in editor.lines)
        parts = [f'- t{editor.task} "{editor.title}" {what_it_does(editor, editor.path)}.']
        parts += [f"Your edit, at {lines_text(mine)}, touches the same code."] if meets else []
        parts += [f"Why: {editor.why}"] if editor.why else []
        rows.append(" ".join(parts))
    if rest := editors[_RIVALS_SHOWN:]:
        rows.append(f"- Also: {', '.join(f't{editor.task} in {editor.path}' for editor in rest)}.")
    rows.append(
        "This is advice, and your edit is not blocked. Keep your changes to these files small, and do not reformat or "
        f"undo that work. `aitboard diff {editors[0].task}` shows what t{editors[0].task} has changed so far."
    )
    return "\n".join(rows)
