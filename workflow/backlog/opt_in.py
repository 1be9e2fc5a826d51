"""A task opts in to the premise check by adopting its inferred view. It can opt out, or get a lost baseline back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ...checks.staleness.inferred import Inferred, infer
from ...checks.staleness.premise_result import Premise, Skip
from ...store import task_writes
from ...store.errors import Refused
from ...store.formats.frontmatter import Changes
from ...store.formats.nodes import Node
from ...store.formats.references import squeezed
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.text import count, listed
from ...store.vcs.history.dropped_fields import BASELINE, DroppedFields, dropped_baselines
from ..asking import Asker
from ..context import Context
from .editing import Edit, edit_task
from .undo import undoable


@dataclass(frozen=True, slots=True)
class OptedIn:
    task: str
    files: frozenset[str]
    baseline: str

    def __str__(self) -> str:
        return f"t{self.task} now watches {count(len(self.files), 'file')}, from {self.baseline[:7]}."


@dataclass(frozen=True, slots=True)
class OptedOut:
    task: str

    def __str__(self) -> str:
        return f"t{self.task} is no longer checked. Its file references stay."


@dataclass(frozen=True, slots=True)
class BaselinesRestored:
    tasks: tuple[str, ...]

    def __str__(self) -> str:
        names = listed([f"t{id}" for id in self.tasks], 10)
        return f"The dropped baseline is back in {names}." if names else "No task has lost its baseline."


def may_adopt(premise: Premise) -> bool:
    return premise.skip is Skip.NO_BASELINE


def inferred_view(context: Context, snapshot: Snapshot, task: Task) -> Inferred:
    named = context.admission.named_ever(snapshot, task)
    present = context.code.files(snapshot.code_head).files
    return infer(task, named, present, context.code.history(snapshot.code_head))


def adopt(context: Context, asker: Asker, task: Task, files: Sequence[str], commit: str) -> OptedIn:
    """Make the task watch these files from this commit. References that it has are kept, with their line ranges."""
    if not files and not task.references:
        raise Refused(f"t{task.id} would have nothing to watch: choose at least one file")
    cited = {reference.path for reference in task.references}
    edit = Edit(add_references=[path for path in files if path not in cited], baseline=commit)
    with undoable(context, f"opting t{task.id} in"):
        edit_task(context, asker, task.id, edit, commit=True)
    return OptedIn(task.id, frozenset({*cited, *files}), commit)


def opt_out(context: Context, asker: Asker, task: Task) -> OptedOut:
    """Remove the task's baseline, or give up one that another tool dropped."""
    with undoable(context, f"opting t{task.id} out"):
        edit_task(context, asker, task.id, Edit(baseline=""), commit=True)
    return OptedOut(task.id)


def restore_baselines(context: Context, asker: Asker, ids: Sequence[str] = ()) -> BaselinesRestored:
    """Put back the baselines that another tool dropped from these tasks or, with none given, from any."""
    project, backlog = context.project, context.reader.read_tasks_only().backlog
    tasks = list(map(backlog.require, ids)) or list(backlog.tasks.values())
    dropped = dropped_baselines(project, [task for task in tasks if not task.baseline])
    if intact := [f"t{id}" for id in ids if id not in dropped]:
        raise Refused(f"no baseline was dropped from {listed(intact)}: see `aitboard premise {intact[0]}`")
    if paths := {backlog.tasks[id].path: fields for id, fields in dropped.items()}:
        names = listed([f"t{id}" for id in dropped], 5)
        with undoable(context, f"restoring the baseline of {names}"), project.writing():
            with task_writes.all_or_nothing(project):
                for path, fields in paths.items():
                    task_writes.update(project, path, partial(_restored, fields))
            context.commit(asker, paths, f"Restore the baseline of {names}")
    return BaselinesRestored(tuple(dropped))


def _restored(dropped: DroppedFields, task: Task, fields: Node) -> Changes:
    """Return the dropped baseline, with the references that lost brackets or spaces in the same rewrite."""
    originals = {squeezed(text): text for text in dropped.references}
    typed = [item.text for item in fields.get("file_references").items(split_quoted=False)]
    mended = [originals.get(text, text) for text in typed]
    if mended == typed:
        return {BASELINE: dropped.values[BASELINE]}
    return {BASELINE: dropped.values[BASELINE], "file_references": [*mended]}
