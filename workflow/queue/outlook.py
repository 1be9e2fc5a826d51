"""Gathering the queue's facts and asking the scheduler, for the runner, `queue ls` and the board alike."""

import hashlib
import re
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from ...checks.admission.decide import is_compared, is_old
from ...checks.admission.gather import Survey
from ...checks.admission.readings import WorkReading
from ...checks.admission.report import clash_text
from ...checks.staleness.background import check_in_background
from ...checks.staleness.gather import check_staleness
from ...checks.staleness.report import headline
from ...checks.staleness.result import StaleGrade
from ...store.clock import parse_time
from ...store.formats.ids import id_order
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot
from ...store.state.queue_entries import QueueEntries, QueueEntry
from ...store.state.queue_ledger import MOST_ALIKE, Ending, Ledger, LedgerFile, QueueJob
from ...store.state.reviews import Reviews
from ...store.state.runs import Phase, Runs
from ...store.state.test_runs import RunOutcome
from ...store.styled_text import task_names
from ..agent.panes import Claim, ClaimReader
from ..agent.queue_terms import runner_profile
from ..backlog.dependencies import Cycle
from ..context import Context
from ..review.done import reported_reason
from .finished import finished_row, finished_tasks
from .rows import SETTLED, Outlook, QueueRow, QueueState
from .schedule import Startable, schedule
from .waits import cycles_ahead, unblocked_counts, waits_of

_STATE_OF_PHASE = {
    Phase.PLANNING: QueueState.PLANNING,
    Phase.SUBMITTED: QueueState.PLAN_TO_APPROVE,
    Phase.IMPLEMENTING: QueueState.WORKING,
    Phase.IN_REVIEW: QueueState.IN_REVIEW,
}
_STATE_OF_ENDING = {
    Ending.LANDED: QueueState.LANDED,
    Ending.FAILED: QueueState.FAILED,
    Ending.LOOKS_DONE: QueueState.LOOKS_DONE,
}
# A plan keeps its place. Otherwise a night would plan the whole queue, and the approvals would start all at once.
_HAS_PLACE = (QueueState.PLANNING, QueueState.PLAN_TO_APPROVE, QueueState.WORKING, QueueState.LIMITED)
_DIALOG_SECONDS = 120


@lru_cache(maxsize=1)
def queue_entries(context: Context) -> QueueEntries:
    """Return the same reader for the same context, since it parses the entries only when the branch has moved."""
    return QueueEntries(context.locks.branch)


def read_outlook(
    context: Context,
    snapshot: Snapshot,
    entries: Mapping[str, QueueEntry] | None = None,
    claims: Mapping[str, Claim] | None = None,
    settled: dict[str, WorkReading] | None = None,
) -> Outlook:
    """Return what runs, what starts next and why each other task waits. A caller passes what it has read already.

    The runner, which asks again and again, passes `settled`, where the files of finished work are kept between calls.
    For it, no task is graded or compared while none could start anyway.
    """
    entries = queue_entries(context).read() if entries is None else entries
    ledger = LedgerFile(context.project).read()
    snapshot = replace(snapshot, profile=runner_profile(snapshot, ledger) or snapshot.profile)
    if claims is None:
        claims = {claim.task: claim for claim in ClaimReader().read(snapshot)} if ledger.jobs else {}
    finished, cycles = finished_tasks(snapshot, {*entries, *ledger.jobs}), cycles_ahead(snapshot, entries)
    started = [
        finished_row(context, snapshot, job) if id in finished else job_row(snapshot, job, claims.get(id))
        for id, job in ledger.jobs.items()
        if not is_ruled_on(snapshot, job)
    ]
    held = [
        QueueRow(id, task.title if (task := snapshot.backlog.tasks.get(id)) else "", QueueState.REFUSED, detail=problem)
        for id, problem in queue_entries(context).unreadable.items()
    ]
    startable: list[Task] = []
    for id in sorted(entries.keys() - ledger.jobs.keys() - finished, key=id_order):
        if row := _held_row(snapshot, ledger, entries, id, cycles.get(id)):
            held.append(row)
        else:
            startable.append(snapshot.backlog.tasks[id])
    halt = _halt(ledger, [claims[row.task] for row in started if row.state is QueueState.ASKING and not row.has_place])
    resuming, free = _resuming_rows(snapshot, ledger, started, halt)
    gate = _gate(snapshot, ledger, halt)
    if not startable or (settled is not None and (gate or not free)):
        waiting = [QueueRow(task.id, task.title, gate or QueueState.NO_FREE_AGENT) for task in startable]
    else:
        grade = check_in_background if settled is None else check_staleness  # Only the board must stay light.
        grades = grade(context.code, snapshot, startable)
        broken = {id: headline(result) for id, result in grades.items() if result.grade is StaleGrade.BROKEN}
        held += [QueueRow(t.id, t.title, QueueState.BROKEN, detail=broken[t.id]) for t in startable if t.id in broken]
        survey = _survey(context, snapshot, {} if settled is None else settled)
        waiting = _scheduled_rows(survey, ledger, started, [t for t in startable if t.id not in broken], free, gate)
    rows = (*(row for row in started if not row.resuming), *resuming, *waiting, *held)
    return Outlook(rows, ledger, ledger.running, snapshot.profile.queue_cost_limit, halt)


def over_cost_limit(snapshot: Snapshot, ledger: Ledger) -> bool:
    limit = snapshot.profile.queue_cost_limit
    return limit is not None and ledger.runner.pid is not None and ledger.spent >= limit


def failure_pattern(task: str, *texts: str) -> str:
    """Return what two failures share if they are of one kind: their words, less the task's name, numbers and ids."""
    unnamed = re.sub(rf"\b[tp]{task}_\w+", "", "\n".join(texts))
    return hashlib.sha256(re.sub(r"[\w-]*\d[\w-]*|\W+", " ", unnamed).encode(errors="replace")).hexdigest()


def _halt(ledger: Ledger, asking: list[Claim]) -> str:
    """Say why no more tasks should start, if several have failed in one way or stand at one dialog."""
    if ledger.streak.halts(time.time()):
        return f"{task_names(ledger.streak.tasks)} failed in the same way: {ledger.streak.reason}"
    alike: dict[str, list[str]] = {}
    for claim in asking:
        if (question := claim.question) and question.dialog:
            tasks = alike.setdefault(failure_pattern(claim.task, question.text, *question.screen), [])
            tasks.append(claim.task)
            if len(tasks) >= MOST_ALIKE:
                return f"the agents of {task_names(tasks)} all stand at one dialog: {question.text}"
    return ""


def job_row(snapshot: Snapshot, job: QueueJob, claim: Claim | None = None) -> QueueRow:
    """Return where a started, unfinished task stands. That is read from its own state, which others change too."""
    state, detail = _job_state(snapshot, job, claim)
    has_place = state in _HAS_PLACE
    if state is QueueState.ASKING and claim and claim.question and claim.question.dialog:
        # A user who is there answers a dialog soon, and should not find more agents at work than they asked for.
        patience = min(snapshot.profile.queue_stall or _DIALOG_SECONDS, _DIALOG_SECONDS)
        has_place = time.time() - claim.question.asked_at < patience
    return QueueRow(job.task, job.title, state, detail=detail, job=job, has_place=has_place and not job.resuming)


def _job_state(snapshot: Snapshot, job: QueueJob, claim: Claim | None) -> tuple[QueueState, str]:
    run = snapshot.runs.get(job.task)
    if job.ending in _STATE_OF_ENDING:
        return _STATE_OF_ENDING[job.ending], job.reason
    if job.claimed and _claim_is_gone(snapshot, job.task):
        if why := reported_reason(snapshot, job.task, int(job.started_at)):
            return QueueState.LOOKS_DONE, why
        if _was_parked(snapshot, job):
            return QueueState.PARKED, "it starts again with its plan"
        return QueueState.FAILED, "its claim was ended outside the queue"
    if run is None:
        return QueueState.PLANNING, ""
    if job.advice or (run.phase is Phase.SUBMITTED and claim and claim.left_to_queue):
        return QueueState.PLANNING if run.phase in (Phase.PLANNING, Phase.SUBMITTED) else QueueState.WORKING, ""
    if run.phase in (Phase.PLANNING, Phase.IMPLEMENTING):
        if claim and claim.question:
            return QueueState.ASKING, claim.question.text
        if job.limited_by or (claim and claim.limit):
            return QueueState.LIMITED, str(claim.limit.kind if claim and claim.limit else "limit")
    if run.phase is not Phase.TO_REVIEW:
        return _STATE_OF_PHASE[run.phase], ""
    if job.ending:
        return QueueState.HELD if job.ending is Ending.HELD else QueueState.FLAKY, job.reason
    if job.waits_for_base:
        return QueueState.RED_BASE, ""
    check = Reviews(snapshot.project).get(job.task).check
    if check and check.run.outcome in (RunOutcome.PASSED, RunOutcome.NO_COMMAND) and not job.failed_on:
        return QueueState.LANDING if snapshot.profile.queue_lands else QueueState.TO_REVIEW, ""
    return (
        QueueState.TESTING,
        "its tests run" if check and check.run.outcome is RunOutcome.RUNNING else "it waits for its tests",
    )


def is_ruled_on(snapshot: Snapshot, job: QueueJob) -> bool:
    """Say whether the user has dealt with a task in which its agent found nothing to change."""
    if job.ending is not Ending.LOOKS_DONE:
        return False
    task = snapshot.backlog.tasks.get(job.task)
    if task is None or task.status is not Status.READY:
        return True
    return (parse_time(task.baseline.partition("@")[2]) or 0) > job.started_at  # To keep a task moves its baseline.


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
    snapshot: Snapshot, ledger: Ledger, queued: Mapping[str, QueueEntry], id: str, cycle: Cycle | None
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
    if after := tuple(other for other in queued[id].after if other in snapshot.in_flight):
        return replace(row, state=QueueState.DEPENDENCY, waits_on=after, detail=", as you asked")
    if id in ledger.parked:
        return replace(row, state=QueueState.PARKED, detail=ledger.parked[id])
    if id in ledger.refused:
        return replace(row, state=QueueState.REFUSED, detail=ledger.refused[id])
    return None


def _gate(snapshot: Snapshot, ledger: Ledger, halt: str, job: QueueJob | None = None) -> QueueState | None:
    """Return what keeps a task from taking a free place. One that was sent back minds no pause and no halt."""
    run = snapshot.runs.get(job.task) if job else None
    if not (job and job.advice) and (ledger.paused or halt):
        return QueueState.PAUSED if ledger.paused else QueueState.HALTED
    if over_cost_limit(snapshot, ledger):
        return QueueState.COST_LIMIT
    return QueueState.PROGRAM_LIMIT if ledger.wait_of(run.agent if run else ledger.program, time.time()) else None


def _resuming_rows(
    snapshot: Snapshot, ledger: Ledger, started: list[QueueRow], halt: str
) -> tuple[list[QueueRow], int]:
    """Give the free places first to the tasks that go back to their agents. Return their rows, and the places left."""
    free = max(0, ledger.agents - sum(row.has_place for row in started))
    rows: list[QueueRow] = []
    for each in (each for each in started if each.resuming):
        state = _gate(snapshot, ledger, halt, each.job) or (QueueState.NEXT if free else QueueState.NO_FREE_AGENT)
        free -= state is QueueState.NEXT
        rows.append(replace(each, state=state))
    return rows, free


def _survey(context: Context, snapshot: Snapshot, settled: dict[str, WorkReading]) -> Survey:
    """Read the work in flight. A night can leave dozens of finished tasks, whose worktrees need be read only once."""
    done = {id for id, run in snapshot.runs.items() if run.phase in (Phase.TO_REVIEW, Phase.IN_REVIEW)}
    survey = context.admission.survey(snapshot, settled={id: each for id, each in settled.items() if id in done})
    settled.clear()
    settled |= {id: reading for id, reading in survey.readings.items() if id in done}
    return survey


def _scheduled_rows(
    survey: Survey, ledger: Ledger, started: list[QueueRow], tasks: list[Task], free: int, gate: QueueState | None
) -> list[QueueRow]:
    snapshot = survey.snapshot
    in_flight = [r.task for r in survey.flight.rivals if is_compared(r) and not is_old(r, survey.flight.now)]
    in_flight += [row.task for row in started if row.has_place and row.task not in in_flight]  # Still being claimed.
    unblocks = unblocked_counts(snapshot.backlog)
    chosen = schedule(
        [Startable(task, unblocks[task.id], ledger.overtaken.get(task.id, 0)) for task in tasks],
        in_flight,
        0 if gate else free,
        survey.clash,
        guess=survey.guessed_clash,
        resting=[row.task for row in started if row.state in (*SETTLED, QueueState.ASKING, QueueState.RED_BASE)],
    )

    def row(id: str, state: QueueState, *others: str, detail: str = "") -> QueueRow:
        return QueueRow(id, snapshot.backlog.tasks[id].title, state, others, detail, unblocks[id])

    return [
        *(row(id, QueueState.NEXT) for id in chosen.start),
        *(row(id, gate or QueueState.NO_FREE_AGENT) for id in chosen.later),
        *(row(id, QueueState.YIELDING, other) for id, other in chosen.yields.items()),
        *(
            row(id, QueueState.CLASH, other, detail=clash_text(survey.clash(id, other)))
            for id, other in chosen.clashes.items()
        ),
    ]
