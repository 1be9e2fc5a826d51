"""Tasks that never opted in to the premise check: the inferred view, adopting it, and opting out again."""

from collections.abc import Sequence

from ...checks.premise.inferred import Inferred, infer
from ...checks.premise.result import Premise, Skip
from ...store.errors import Refused
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.text import count
from ..asking import Asker
from ..context import Context
from .editing import Edit, edit_task


def may_adopt(premise: Premise) -> bool:
    return premise.skip is Skip.NO_BASELINE


def inferred_view(context: Context, snapshot: Snapshot, task: Task) -> Inferred:
    named = context.admission.named_ever(snapshot, task)
    present = context.code.files(snapshot.head).files
    return infer(task, named, present, context.code.history(snapshot.head))


def adopt(context: Context, asker: Asker, task: Task, files: Sequence[str], commit: str) -> str:
    """References that the task already has are kept, with their line ranges."""
    if not files and not task.references:
        raise Refused(f"t{task.id} would have nothing to watch: choose at least one file")
    cited = {reference.path for reference in task.references}
    edit = Edit(add_references=[path for path in files if path not in cited], baseline=commit)
    edit_task(context, asker, task.id, edit, commit=True)
    return f"t{task.id} now watches {count(len(cited | {*files}), 'file')}, from {commit[:7]}."


def opt_out(context: Context, asker: Asker, task: Task) -> str:
    edit_task(context, asker, task.id, Edit(baseline=""), commit=True)
    return f"t{task.id} is no longer checked. Its file references stay."
