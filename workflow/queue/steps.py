"""The steps that may take long: starting a task, approving its plan, telling its agent, and testing and landing it.

The runner starts a worker process for each, which goes on if the runner is killed. It leaves its result in the ledger.
"""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ...store.errors import Refused, explain
from ...store.formats.profiles import UNDER_TERMS
from ...store.git import one_step
from ...store.processes import Process
from ...store.project import Project
from ...store.runner import Command, own_module
from ...store.snapshot import Snapshot, SnapshotReader
from ...store.state.queue_entries import QueueEntry
from ...store.state.queue_ledger import Ledger, LedgerFile, QueueJob, QueueStep, Worker
from ...store.state.runs import Phase, Step
from .. import recovery
from ..agent import news
from ..agent.panes import find_panes
from ..asking import Topic
from ..context import Context
from ..pick.approve import approve
from ..pick.pick import PickOptions, PickOutcome, pick
from ..pick.preflight import resource_refusal
from ..review import feedback
from .finishing import finish
from .outlook import queue_entries
from .setbacks import Setbacks
from .unattended import Log, Unattended


def start_worker(project: Project, step: QueueStep, task: str) -> None:
    ledger = LedgerFile(project)

    def started(old: Ledger) -> Ledger:
        with ledger.step_log(task).open("wb") as output:
            pid = Command([*own_module("aitboard.workflow.queue.steps"), step, task], project.root).detach(output)
        return replace(old, workers={**old.workers, task: Worker(step, Process.of(pid))})

    ledger.change(started)  # The process starts while the ledger is locked, so it finds its entry there.


@one_step()
def take_step(context: Context, log: Log, step: QueueStep, task: str) -> None:
    """Take one step for a task of the queue, unless the user has taken it off in the meantime."""
    ledger = LedgerFile(context.project)
    if (job := ledger.read().jobs.get(task)) is None:
        return
    try:
        _STEPS[step](context, log, context.reader.read(), job)
    except (Refused, OSError) as error:
        step_went_wrong(context, log, step, task, explain(error))
    else:
        ledger.change_job(task, errors=0)


def step_went_wrong(context: Context, log: Log, step: QueueStep, task: str, cause: str) -> None:
    setbacks = Setbacks(context, log)
    if job := LedgerFile(context.project).read().jobs.get(task):
        if step is QueueStep.START and context.runs.get(task) is None:
            setbacks.not_started(task, refused=cause)
        else:
            setbacks.step_failed(context.reader.read(), job, cause)


def _start(context: Context, log: Log, snapshot: Snapshot, job: QueueJob) -> None:
    asker, setbacks = Unattended(log), Setbacks(context, log)
    if parked := resource_refusal(asker, snapshot, snapshot.backlog.require(job.task)):
        setbacks.not_started(job.task, parked=parked)
        return
    picked = pick(context, asker, job.task, PickOptions(queued=True))
    if picked.outcome is not PickOutcome.LAUNCHED:
        setbacks.not_started(job.task, parked=picked.parked, refused=picked.message)
        return
    entries = queue_entries(context).read()
    LedgerFile(context.project).change(
        lambda old: _overtaken_by(old.with_job(job.task, claimed=True), job.task, entries)
    )


def _overtaken_by(ledger: Ledger, started: str, entries: Mapping[str, QueueEntry]) -> Ledger:
    """Count a start against each task that was queued earlier and still waits."""
    queued_at = entries[started].queued_at if started in entries else 0
    counts = {
        task: ledger.overtaken.get(task, 0) + (entry.queued_at < queued_at)
        for task, entry in entries.items()
        if task not in ledger.jobs
    }
    return replace(ledger, overtaken={task: times for task, times in counts.items() if times})


def _approve(context: Context, log: Log, snapshot: Snapshot, job: QueueJob) -> None:
    # The agent may be approving its plan itself, as its brief says, so the phase is read again under the lock.
    with context.working_on(job.task):
        if (run := context.runs.get(job.task)) and run.phase is Phase.SUBMITTED:
            approve(context, Unattended(log), job.task)


def _tell(context: Context, log: Log, snapshot: Snapshot, job: QueueJob) -> None:
    """Give the agent the job's advice, or else the news that it ended without."""
    run, asker = snapshot.runs.get(job.task), Unattended(log)
    if job.advice and run and run.phase in (Phase.TO_REVIEW, Phase.IN_REVIEW):
        told = feedback.send_advice(context, asker, job.task, job.advice)
    else:
        told = news.resume(context, asker, job.task, job.advice)
    if told.delivery is news.Delivery.NO_AGENT:
        raise Refused(f"it has no agent in tmux here to tell: `aitboard restart {job.task} --force` starts one")
    LedgerFile(context.project).change_job(job.task, advice="")
    if told.delivery is news.Delivery.NOT_RESTARTED:
        raise Refused("its agent has ended, and could not be started again")


def _recover(context: Context, log: Log, snapshot: Snapshot, job: QueueJob) -> None:
    """Finish a step that a kill cut off. A claim whose agent never started is undone, and made again like any other."""
    if (run := snapshot.runs.get(job.task)) and run.step:
        pane = find_panes(snapshot).get(job.task)
        undo = run.step is Step.CLAIM and (pane is None or pane.dead)
        asker = Unattended(log, {Topic.RECOVERY: recovery.UNDO if undo else recovery.FINISH})
        log(str(recovery.recover(context, asker, run)))


_STEPS = {
    QueueStep.START: _start,
    QueueStep.APPROVE: _approve,
    QueueStep.TELL: _tell,
    QueueStep.FINISH: finish,
    QueueStep.RECOVER: _recover,
}


def _work(step: str, task: str) -> None:
    project = Project.find(Path.cwd())
    ledger_file, me = LedgerFile(project), Process.of(os.getpid())
    ledger = ledger_file.change(lambda old: old)  # This waits until the runner has written the entry.
    if (worker := ledger.workers.get(task)) is None or worker.process.pid != me.pid:
        return  # The runner was killed before it could, so the next one knows nothing of this process.
    context = Context(SnapshotReader(project, ledger.profile + UNDER_TERMS))
    take_step(context, lambda text: print(text, flush=True), QueueStep(step), task)
    ledger_file.change(lambda old: replace(old, workers={**old.workers, task: replace(worker, finished=True)}))


if __name__ == "__main__":
    _work(*sys.argv[1:])
