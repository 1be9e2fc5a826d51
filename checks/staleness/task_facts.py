"""What a task brings to the check: its texts, the commit that its author saw, and the work that it waits for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...store.clock import parse_time_in, zone_at
from ...store.files import read_text
from ...store.formats import frontmatter
from ...store.formats.backlog import Backlog
from ...store.formats.body_notes import without_notes
from ...store.formats.descriptions import authored_part
from ...store.formats.ids import id_order
from ...store.formats.references import COMMIT_ID, split_baseline
from ...store.formats.task import Status, Task
from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.vcs.history.dropped_fields import BASELINE, dropped_baselines
from ...store.vcs.history.index import History, merge_base
from ...store.vcs.history.task_versions import TaskVersion, TaskVersions
from ..prose.mentions import TaskText

_MINUTE = 60


@dataclass(frozen=True, slots=True)
class Start:
    commit: int | None  # Its number in the history index.
    gap: str = ""  # Why some or all of the task's past cannot be seen.


def task_texts(snapshot: Snapshot, task: Task) -> list[TaskText]:
    """Return the task's description, its title, and its plan if it has one."""
    whole = read_text(snapshot.project.root / task.path)
    body = without_notes(frontmatter.split(whole).body)
    description = TaskText(task.path, authored_part(body), whole.count("\n") - body.count("\n") + 1)
    plans = [TaskText(plan.path, plan.body, plan.body_line)] if (plan := snapshot.plan(task.id)) else []
    return [description, TaskText(task.path, task.title, is_title=True), *plans]


def find_starts(project: Project, history: History, tasks: Sequence[Task]) -> dict[str, Start]:
    """Return where each task starts: at its baseline, else at `created_at`, else where git first saw its file."""
    versions = TaskVersions(project)
    dropped = dropped_baselines(project, [task for task in tasks if not task.baseline])
    typed = {task.id: dropped[task.id].values[BASELINE] if task.id in dropped else task.baseline for task in tasks}
    baselines = {id: _baseline(project, history, text) for id, text in typed.items()}
    return {
        task.id: _by_date(project, history, task, versions.of_task(task.id))
        if baselines[task.id] is None
        else Start(baselines[task.id])
        for task in tasks
    }


def _baseline(project: Project, history: History, text: str) -> int | None:
    commit = split_baseline(text)[0]
    if commit not in history.numbers and COMMIT_ID.fullmatch(commit):
        commit = merge_base(project.git, commit, history.head or "")
    return history.numbers.get(commit)


def _written_at(project: Project, task: Task, first: TaskVersion | None) -> float | None:
    """Return `created_at` as its author meant it. It names no time zone, but the file's first commit does."""
    if task.created_at is None or first is None or first.zone == zone_at(first.time):
        return task.created_at
    fields = frontmatter.split(read_text(project.root / task.path)).parse()
    return parse_time_in(fields.get("created_at").value, first.zone) or task.created_at


def _by_date(project: Project, history: History, task: Task, versions: list[TaskVersion]) -> Start:
    first = next(iter(versions), None)
    written, first_seen = _written_at(project, task, first), first.time if first else None
    # `created_at` is cut to the minute, so the file's first commit is more exact where it falls in that minute.
    if written is not None and not (first_seen and 0 <= first_seen - written <= _MINUTE):
        commit = history.as_of(written + _MINUTE - 1) or 0
    elif first_seen is None:
        return Start(None, "it has no created_at and git has never seen its file, so there is nothing to compare from")
    else:
        commit = next(iter(history.touching(task.path)), history.as_of(first_seen) or 0)
    shallow = history.ids[commit] in history.cut and history.times[commit] >= (written or 0)
    return Start(commit, "this clone is shallow, and its history starts after the task was written" if shallow else "")


def is_finished(backlog: Backlog, task: str) -> bool:
    return task not in backlog.tasks or backlog.tasks[task].status is Status.DONE


def prerequisites(task: Task, backlog: Backlog, archived: Mapping[str, Task]) -> frozenset[str]:
    """Return the tasks whose work this one expects: what it or its parent waits for, through any chain, and its kin."""
    found: set[str] = set()
    waiting = [*task.depends, *task.verifies]
    if parent := task.parent:
        waiting += backlog.tasks[parent].depends if parent in backlog.tasks else ()
        waiting += (f"{parent}_{number}" for number in range(1, min(id_order(task.id)[1], 100)))
    while waiting:
        if (id := waiting.pop()) not in found:
            found.add(id)
            waiting += other.depends if (other := backlog.tasks.get(id) or archived.get(id)) else ()
    # A task's own id stands for its children, and its parent's would stand for all its siblings.
    return frozenset({*found, task.id} - {task.parent or ""})
