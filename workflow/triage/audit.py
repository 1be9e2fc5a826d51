"""An audit has an agent read doubtful tasks against the code. The person then accepts or rejects its rewrite."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...checks.staleness.gather import check_staleness
from ...checks.staleness.opinions import Opinion, as_conclusion, standing_opinions
from ...checks.staleness.report import worst_first
from ...checks.staleness.result import StaleGrade, Staleness
from ...store import task_writes
from ...store.errors import Refused, explain
from ...store.formats.backlog import read_description
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.styled_text import line
from ...store.text import count
from ..agent.choosing import Agent
from ..agent.headless import run_read_only
from ..agent.launch import ready_agent
from ..agent.usage import Usage
from ..asking import NO, YES, Asker, Choice, Question, Topic
from ..backlog.undo import undoable
from ..conclude import record
from ..context import Context
from .audit_evidence import from_the_top, watched_files
from .audit_text import audit_prompt, read_answer
from .rulings import Ruling, Triaged, awaits_triage, free_tasks, kept_at, task_list

DEFAULT_LIMIT = 5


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
