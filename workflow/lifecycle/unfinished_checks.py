"""The question before a task is archived with gates that have not passed, or with unchecked verification items."""

from collections.abc import Sequence

from ...store.files import read_text
from ...store.formats.backlog import read_description
from ...store.formats.checklists import unchecked_items
from ...store.formats.gates import pending_gates
from ...store.formats.task import MANUAL_VERIFICATION, Status, Task
from ...store.project import Project
from ...store.styled_text import Line, Tone, line, muted
from ...store.text import count, listed
from ..asking import NO, YES, Asker, Choice, Question, Topic


def _unfinished(project: Project, task: Task) -> list[Line]:
    lines: list[Line] = []
    if gates := pending_gates(read_text(project.root / task.path)):
        lines.append(line((f"t{task.id} has gates that have not passed: {listed(gates, 8)}", Tone.WARN)))
    if task.issue_type == MANUAL_VERIFICATION and (items := unchecked_items(read_description(project, task))):
        lines.append(line((f"t{task.id} has {count(len(items), 'unchecked verification item')}:", Tone.WARN)))
        lines += [muted(item, 2) for item in items[:20]]
    return lines


def may_leave_unfinished(project: Project, asker: Asker, tasks: Sequence[Task], verb: str) -> bool:
    """Say whether these tasks may be archived. It asks only if one of them has a check that is still open."""
    lines = [each for task in tasks if task.status is not Status.FOLDED for each in _unfinished(project, task)]
    if not lines:
        return True
    choices = [Choice(NO, "Not now"), Choice(YES, f"{verb} it anyway", "the checks stay unfinished")]
    title = f"Finishing t{tasks[0].id} with pending gates or unchecked items"
    return asker.ask(Question(Topic.UNFINISHED, title, lines, choices)) == YES
