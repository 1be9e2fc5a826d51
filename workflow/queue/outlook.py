"""Gathering the queue's facts and asking the scheduler, for the runner, `queue ls` and the board alike."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache

from ...checks.admission.decide import is_compared, is_old
from ...checks.admission.report import clash_text
from ...checks.staleness.background import check_in_background
from ...checks.staleness.report import headline
from ...checks.staleness.result import StaleGrade
from ...store.formats.ids import id_order
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot
from ...store.state.queue_entries import QueueEntries, QueueEntry
from ...store.state.queue_ledger import Ending, Ledger, LedgerFile, QueueJob
from ...store.state.reviews import CheckState, Reviews
from ...store.state.runs import Phase, Runs
from ...store.styled_text import task_names
from ..agent.queue_terms import runner_profile
from ..backlog.dependencies import Cycle
from ..context import Context
from .finished import finished_row, finished_tasks
from .rows import HOLDS_AN_AGENT, SETTLED, Outlook, QueueRow, QueueState
from .schedule import Startable, schedule
from .waits import cycles_ahead, unblocked_counts, waits_of

_STATE_OF_PHASE = {
    Phase.PLANNING: QueueState.PLANNING,
    Phase.SUBMITTED: QueueState.PLAN_TO_APPROVE,
    Phase.IMPLEMENTING: QueueState.WORKING,
    Phase.IN_REVIEW: QueueState.IN_REVIEW,
}


@lru_cache(maxsize=1)
def queue_entries(context: Context) -> QueueEntries:
    """Return the same reader for the same context, since it parses the entries only when the branch has moved."""
    return QueueEntries(context.locks.branch)


def read_outlook(context: Context, snapshot: Snapshot, entries: Mapping[str, QueueEntry] | None = None) -> Outlook:
    """Return what runs, what starts next and why each other task waits. Nothing is written."""
    entries = queue_entries(context).read() if entries is None else entries
    ledger = LedgerFile(context.project).read()
    snapshot = replace(snapshot, profile=runner_profile(snapshot, ledger) or snapshot.profile)
    finished, cycles = finished_tasks(snapshot, {*entries, *ledger.jobs}), cycles_ahead(snapshot, entries)
    started = [
        finished_row(context, snapshot, job) if id in finished else job_row(snapshot, job)
        for id, job in ledger.jobs.items()
    ]
    held: list[QueueRow] = []
    startable: list[Task] = []
    for id in sorted(entries.keys() - ledger.jobs.keys() - finished, key=id_order):
        if row := _held_row(snapshot, ledger, entries, id, cycles.get(id)):
            held.append(row)
        else:
            startable.append(snapshot.backlog.tasks[id])
    grades = check_in_background(context.code, snapshot, startable) if startable else {}
    broken = {id: headline(result) for id, result in grades.items() if result.grade is StaleGrade.BROKEN}
    held += [QueueRow(t.id, t.title, QueueState.BROKEN, detail=broken[t.id]) for t in startable if t.id in broken]
    scheduled = _scheduled_rows(context, snapshot, ledger, started, [t for t in startable if t.id not in broken])
    rows = (*(row for row in started if not row.resuming), *scheduled, *held)
    return Outlook(rows, ledger, ledger.running, snapshot.profile.queue_cost_limit)


def over_cost_limit(snapshot: Snapshot, ledger: Ledger) -> bool:
    limit = snapshot.profile.queue_cost_limit
    return limit is not None and ledger.runner.pid is not None and ledger.spent >= limit


def job_row(snapshot: Snapshot, job: QueueJob) -> QueueRow:
    """Return where a started, unfinished task stands. That is read from its own state, which others change too."""
    run = snapshot.runs.get(job.task)
    if job.ending is Ending.LANDED:
        state = QueueState.LANDED
    elif job.ending is Ending.FAILED:
        return QueueRow(job.task, job.title, QueueState.FAILED, detail=job.reason, job=job)
    elif job.claimed and _claim_is_gone(snapshot, job.task):
        if _was_parked(snapshot, job):
            return QueueRow(job.task, job.title, QueueState.PARKED, detail="it starts again with its plan", job=job)
        return QueueRow(job.task, job.title, QueueState.FAILED, detail="its claim was ended outside the queue", job=job)
    elif run is None:
        state = QueueState.PLANNING
    elif job.asking and run.phase in (Phase.PLANNING, Phase.IMPLEMENTING):
        state = QueueState.ASKING
    elif run.phase is not Phase.TO_REVIEW:
        state = _STATE_OF_PHASE[run.phase]
    elif (check := Reviews(snapshot.project).get(job.task).check) and check.state is CheckState.PASSED:
        state = QueueState.LANDING if snapshot.profile.queue_lands else QueueState.TO_REVIEW
    else:
        return QueueRow(
            job.task, job.title, QueueState.TESTING, detail=(check.state if check else "not tested"), job=job
        )
    return QueueRow(job.task, job.title, state, job=job)


def _claim_is_gone(snapshot: Snapshot, task: str) -> bool:
    if run := snapshot.runs.get(task):
        return not run.step and task not in snapshot.in_flight
    # The claim may be newer than the snapshot.
    return task not in Runs(snapshot.project).all()


def _was_parked(snapshot: Snapshot, job: QueueJob) -> bool:
    """An approval that the resource hook parks makes the task Ready with its plan approved."""
    task = snapshot.backlog.tasks.get(job.task)
    return bool(task and task.plan_approved_at and not job.plan_approved and snapshot.settings.resource_command)


def _held_row(
    snapshot: Snapshot, ledger: Ledger, queued: Collection[str], id: str, cycle: Cycle | None
) -> QueueRow | None:
    """Return the row of a task that cannot start, whatever the scheduler would say."""
    backlog = snapshot.backlog
    task, lock = backlog.tasks.get(id), snapshot.locks.held.get(id)
    if task is None:
        problem = next((str(each) for each in backlog.problems if each.id == id), "")
        return QueueRow(id, "", QueueState.NOT_READY, detail=problem or "its task file is not in this checkout")
    row = QueueRow(id, task.title, QueueState.NOT_READY)
    if id in snapshot.in_flight:
        return replace(row, state=QueueState.TAKEN, detail=lock.holder if lock else task.assigned_to)
    if task.status is not Status.READY:
        return replace(row, detail=f"it is {task.status}")
    if waits := waits_of(snapshot, id):
        idle = [other for other in waits if other not in queued and other not in snapshot.in_flight]
        detail = f" ({cycle})" if cycle else f" (not queued: {task_names(idle)})" if idle else ""
        return replace(row, state=QueueState.DEPENDENCY, waits_on=waits, detail=detail)
    if id in ledger.parked:
        return replace(row, state=QueueState.PARKED, detail=ledger.parked[id])
    if id in ledger.refused:
        return replace(row, state=QueueState.REFUSED, detail=ledger.refused[id])
    return None


def _scheduled_rows(
    context: Context, snapshot: Snapshot, ledger: Ledger, started: list[QueueRow], tasks: list[Task]
) -> list[QueueRow]:
    resuming = [row for row in started if row.resuming]
    free = max(0, ledger.agents - sum(row.state in HOLDS_AN_AGENT for row in started if row not in resuming))
    waiting = QueueState.NO_FREE_AGENT
    if ledger.paused or over_cost_limit(snapshot, ledger):
        free, waiting = 0, QueueState.PAUSED if ledger.paused else QueueState.COST_LIMIT
    rows = [replace(row, state=QueueState.NEXT if place < free else waiting) for place, row in enumerate(resuming)]
    if not tasks:
        return rows
    survey = context.admission.survey(snapshot)
    in_flight = [r.task for r in survey.flight.rivals if is_compared(r) and not is_old(r, survey.flight.now)]
    unblocks = unblocked_counts(snapshot.backlog)
    chosen = schedule(
        [Startable(task, unblocks[task.id], ledger.overtaken.get(task.id, 0)) for task in tasks],
        in_flight,
        max(0, free - len(resuming)),
        survey.clash,
        resting=[row.task for row in started if row.state in SETTLED],
    )

    def row(id: str, state: QueueState, *others: str, detail: str = "") -> QueueRow:
        return QueueRow(id, snapshot.backlog.tasks[id].title, state, others, detail, unblocks[id])

    return [
        *rows,
        *(row(id, QueueState.NEXT) for id in chosen.start),
        *(row(id, waiting) for id in chosen.later),
        *(row(id, QueueState.YIELDING, other) for id, other in chosen.yields.items()),
        *(
            row(id, QueueState.CLASH, other, detail=clash_text(survey.clash(id, other)))
            for id, other in chosen.clashes.items()
        ),
    ]
