"""Other tools rewrite a task with only the keys that they know. What they dropped is found in the file's history."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from ...clock import parse_time
from ...errors import FormatError, Refused
from ...files import read_text
from ...formats import frontmatter
from ...formats.nodes import Node
from ...formats.task import Task
from ...project import Project
from ...record_cache import RecordCache
from ...records import RecordKind
from .task_versions import TaskVersion, TaskVersions

BASELINE = "premise_baseline"
_FOREIGN_SUBJECT = re.compile(r"\bUpdate task t\d")  # The `ait` tools say this, and aitboard never does.
_FOLLOWS_ALONG = ("updated_at", "file_references")
_KEYS = ("plan_approved_digest", "plan_approved_head", "plan_approved_at")


@dataclass(frozen=True, slots=True)
class DroppedFields:
    values: dict[str, str]  # What each key held in the last version that had the first of them.
    references: list[str]  # The `file_references` of that version, as typed.
    subject: str  # Of the commit that dropped them. It is empty while that change is uncommitted.
    alone: bool  # The change that dropped them did nothing else, as when a person deletes the lines.


@dataclass(frozen=True, slots=True)
class _OptOuts:
    tasks: dict[str, str]  # The baseline that each task gave up.


_OPT_OUTS = RecordKind(_OptOuts, "the list of baselines that were given up", "aitboard/opt-outs.json")


def dropped_fields(project: Project, tasks: Iterable[Task], keys: Sequence[str]) -> dict[str, DroppedFields]:
    """Return, by id, the tasks whose file once had the first of `keys` and lacks it now. A failure of git raises."""
    if not (tasks := list(tasks)):
        return {}
    history, cache = TaskVersions(project), RecordCache(project.state / "cache" / "dropped-1")
    pasts = {task: versions for task in tasks if (versions := history.of_task(task.id))}
    names = {task: " ".join([task.id, *keys]) for task in pasts}
    stamps = {task: (task.checksum, len(versions), versions[-1].blob) for task, versions in pasts.items()}
    rows = cache.load(names.values())
    if unknown := [task for task in pasts if rows.get(names[task], [None])[0] != stamps[task]]:
        texts = history.texts(version for task in unknown for version in pasts[task])
        found = {task: _dropped(project, task, pasts[task], texts, keys) for task in unknown}
        fresh = {names[task]: (stamps[task], fields and astuple(fields)) for task, fields in found.items()}
        cache.save(fresh)
        rows |= fresh
    return {task.id: DroppedFields(*row) for task in pasts if (row := rows[names[task]][1])}


def _dropped(
    project: Project, task: Task, versions: list[TaskVersion], texts: dict[str, str], keys: Sequence[str]
) -> DroppedFields | None:
    if not any(keys[0] in texts[version.blob].lower() for version in versions):
        return None
    later, subject = read_text(project.root / task.path), ""
    if _fields(later, keys[0]):
        return None
    for version in reversed(versions):
        text = texts[version.blob]
        if fields := _fields(text, keys[0]):
            values = {key: fields.get(key).text for key in keys if not fields.get(key).null}
            references = [item.text for item in fields.get("file_references").items(split_quoted=False)]
            return DroppedFields(values, references, subject, _rest(text, keys) == _rest(later, keys))
        later, subject = text, version.subject
    return None


def _fields(text: str, key: str) -> Node | None:
    """Return the front matter of this text if it can be read and gives `key` a value."""
    try:
        fields = frontmatter.split(text).parse()
    except FormatError:
        return None
    return None if fields.get(key).null else fields


def _rest(text: str, keys: Sequence[str]) -> list[str]:
    return [line for line in text.splitlines() if line.partition(":")[0].lower() not in (*keys, *_FOLLOWS_ALONG)]


def dropped_baselines(project: Project, tasks: Iterable[Task]) -> dict[str, DroppedFields]:
    """Return the tasks that lost their baseline by accident, as far as that can be told from an opt-out."""
    dropped = dropped_fields(project, tasks, [BASELINE])
    given_up = _opt_outs(project) if dropped else {}
    return {
        id: fields
        for id, fields in dropped.items()
        if given_up.get(id) != fields.values[BASELINE] and (not fields.alone or _FOREIGN_SUBJECT.search(fields.subject))
    }


def note_opt_out(project: Project, task: Task) -> None:
    """Remember that the baseline which this task has, or lost, is given up on purpose. Call it before removing it."""
    with project.writing():
        lost = {} if task.baseline else dropped_fields(project, [task], [BASELINE])
        if baseline := lost[task.id].values[BASELINE] if lost else task.baseline:
            _OPT_OUTS.write(project.common / _OPT_OUTS.files, _OptOuts({**_opt_outs(project), task.id: baseline}))


def _opt_outs(project: Project) -> dict[str, str]:
    return (_OPT_OUTS.read(project.common / _OPT_OUTS.files) or _OptOuts({})).tasks


def dropped_approval(project: Project, task: Task) -> dict[str, str]:
    """Return the approval's keys and values. There are none if it was never given, or was taken back on purpose."""
    with contextlib.suppress(Refused, OSError):  # With no approval the plan is verified again, which is safe.
        found = None if task.plan_approved_digest else dropped_fields(project, [task], _KEYS).get(task.id)
        if (
            found
            and (not found.alone or "Update task" in found.subject)
            and "Undo the approval" not in found.subject
            and len(found.values) == len(_KEYS)
        ):
            return found.values
    return {}


def with_approval(task: Task, values: dict[str, str]) -> Task:
    digest, head, time = (values[key] for key in _KEYS)
    return replace(task, plan_approved_at=parse_time(time), plan_approved_head=head, plan_approved_digest=digest)
