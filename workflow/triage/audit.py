"""An audit has an agent read doubtful tasks against the code. The person then accepts or rejects its rewrite."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...checks.code import Code
from ...checks.staleness.gather import check_staleness
from ...checks.staleness.opinions import Opinion, as_conclusion, standing_opinions
from ...checks.staleness.report import worst_first
from ...checks.staleness.result import StaleGrade, Staleness
from ...store import task_writes
from ...store.errors import Refused, explain
from ...store.formats.backlog import read_description
from ...store.formats.references import can_be_path, read_reference
from ...store.formats.task import Task
from ...store.layout import DATA_WORKTREE, is_code
from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.styled_text import line
from ...store.text import count, listed
from ...store.vcs.history.drift import drift_since
from ..agent.choosing import Agent
from ..agent.headless import run_read_only
from ..agent.launch import ready_agent
from ..agent.usage import Usage
from ..asking import NO, YES, Asker, Choice, Question, Topic
from ..backlog.undo import undoable
from ..conclude import record
from ..context import Context
from .audit_text import audit_prompt, read_answer
from .rulings import Ruling, Triaged, awaits_triage, free_tasks, kept_at, task_list

DEFAULT_LIMIT = 5
_PLACE_IN_FILE = re.compile(r"(?::L?\d[\d:,^L–-]*+|::\w[\w.:]*+|#L\d[\dL-]*+)\Z")
_MOST_IN_A_FOLDER = 200


@dataclass(frozen=True, slots=True)
class Audited:
    task: str
    opinion: Opinion | None
    reused: bool = False  # The opinion was standing, so the task was not sent.
    problem: str = ""  # Why there is no verdict, or why it could not be stored.
    usage: Usage | None = None


def audit(
    context: Context, asker: Asker, ids: Sequence[str] = (), limit: int | None = None, agent_name: str = ""
) -> Iterator[Audited]:
    """Yield an outcome for each of these tasks or, with none given, for the most doubtful that have no opinion yet.

    The user is told how many will be sent before any is. Each answer is stored as soon as it arrives.
    """
    snapshot, asker = context.begin(asker)
    tasks = list(map(snapshot.backlog.require, ids)) or awaits_triage(snapshot)
    results = worst_first(check_staleness(context.code, snapshot, tasks).values())
    standing = standing_opinions(snapshot, results)
    unsent = [each for each in results if each.task not in standing and (ids or each.grade is not StaleGrade.UNTOUCHED)]
    chosen = unsent[: limit if limit is not None or ids else DEFAULT_LIMIT]
    yield from (Audited(id, opinion, reused=True) for id, opinion in standing.items() if ids)
    if not chosen:
        return
    agent = ready_agent(snapshot, asker, agent_name)
    if asker.ask(_question(agent, [each.task for each in chosen])) != YES:
        return
    for place, result in enumerate(chosen, 1):
        asker.progress(f"Auditing t{result.task}, {place} of {len(chosen)}")
        yield _audit_one(context, asker, snapshot, agent, result)


def _question(agent: Agent, ids: list[str]) -> Question:
    lines = [line(f"{agent.name} reads {task_list(ids)} against the code, changing nothing. Each is one paid run.")]
    choices = [Choice(YES, "Send"), Choice(NO, "Not now")]
    return Question(Topic.AUDIT, f"Sending {count(len(ids), 'task')} to {agent.name}", lines, choices, unattended=YES)


def _audit_one(context: Context, asker: Asker, snapshot: Snapshot, agent: Agent, result: Staleness) -> Audited:
    outcome, task = Audited(result.task, None), snapshot.backlog.tasks[result.task]
    try:
        description, plan = read_description(context.project, task), snapshot.plans.get(task.id)
        prompt = audit_prompt(task, description, result, plan and plan.path)
        head = context.reader.read().head
        reply = run_read_only(context.project, agent, prompt, context.project.root)
        outcome = replace(outcome, usage=reply.usage)
        opinion = read_answer(task.id, agent.name, reply.text)
        opinion = replace(opinion, files=tuple(from_the_top(context.project, path) for path in opinion.files))
        outcome = replace(outcome, opinion=opinion)
        files = watched_files(context, head, opinion.files, result.files, description)
        record(context, asker, as_conclusion(replace(opinion, files=files), task, description))
    except (Refused, OSError) as error:
        return replace(outcome, problem=explain(error))
    return outcome


def accept_rewrites(context: Context, asker: Asker, ids: Sequence[str]) -> Triaged:
    """Give each task the description that its audit proposed, and opt it in at the present commit."""
    proposals = _proposals(context, ids)
    with undoable(context, f"rewriting {task_list(ids)}"), context.project.writing():
        with task_writes.all_or_nothing(context.project):
            for task, result, opinion in proposals:
                task_writes.update(context.project, task.path, kept_at(result), f"{opinion.rewrite}\n")
        context.commit(asker, [task.path for task, _, _ in proposals], f"Rewrite {task_list(ids)} after an audit")
    return Triaged(Ruling.REWRITTEN, tuple(ids))


def reject_rewrites(context: Context, asker: Asker, ids: Sequence[str]) -> Triaged:
    """Drop each proposed rewrite. The verdict still stands, so the task is not sent again."""
    for task, _, opinion in _proposals(context, ids):
        description = read_description(context.project, task)
        record(context, asker, as_conclusion(replace(opinion, rewrite="", rejected=True), task, description))
    return Triaged(Ruling.NOT_REWRITTEN, tuple(ids))


def _proposals(context: Context, ids: Sequence[str]) -> list[tuple[Task, Staleness, Opinion]]:
    snapshot = context.reader.read_with_origin()
    tasks = free_tasks(snapshot, ids)
    results = check_staleness(context.code, snapshot, tasks)
    opinions = standing_opinions(snapshot, results.values())
    if without := [id for id in results if id not in opinions or not opinions[id].rewrite]:
        raise Refused(f"no rewrite stands for {task_list(without)}: `aitboard audit {without[0]}` shows the opinion")
    return [(task, results[task.id], opinions[task.id]) for task in tasks]


def from_the_top(project: Project, cited: str) -> str:
    """Return a cited path from the top of the repository, without its line numbers."""
    path = _PLACE_IN_FILE.sub("", cited.strip().strip("`").removeprefix("file://"))
    if os.path.isabs(path) and can_be_path(path):
        folder, name = os.path.split(path)
        path = os.path.relpath(os.path.join(os.path.realpath(folder), name), os.path.realpath(project.root))
    return (read_reference(path).path or cited).removeprefix(f"{DATA_WORKTREE}/")


def watched_files(
    context: Context, head: str | None, cited: Sequence[str], relied_on: Sequence[str], description: str
) -> tuple[str, ...]:
    """Return the files for the conclusion to cite. Raise `Refused` if the agent read any that differs from `head`.

    `cited` are the agent's paths, and `relied_on` the task's own. Task files are no evidence about the code.
    """
    code, index = context.code, context.code.files(head)
    found = (file for path in filter(is_code, cited) for file in _files_meant(code, head, path, description))
    files = list(dict.fromkeys((*found, *(path for path in relied_on if path in index.files))))
    drift = drift_since(context.project, head or "", files)
    if drift.changed:
        raise Refused(f"it rests on {listed(drift.changed)}, which has uncommitted or newer changes")
    if drift.unreadable:
        raise Refused(f"its evidence cannot be read: {listed(drift.unreadable)}")
    return tuple(path for path in files if path not in drift.absent)


def _files_meant(code: Code, head: str | None, path: str, description: str) -> list[str]:
    index = code.files(head)
    if exact := index.exact(path):
        return [exact]
    if inside := index.under(path):
        if len(inside) > _MOST_IN_A_FOLDER:
            raise Refused(f"it rests on the folder {path}, which has too many files to watch")
        return inside
    if read_reference(path).path:
        ever = code.files_ever(head)
        if os.path.lexists(code.project.root / path) or ever.exact(path) or ever.is_folder(path):
            return [path]
        if namesakes := index.ending_in(path):
            return namesakes
        if path in description:  # The task is to create it, and the evidence is that it has not.
            return [path]
    raise Refused(f"it rests on {path}, which is not a file of this repository")
