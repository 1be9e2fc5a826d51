"""What the user does to the queue: add, remove, pause, and start or stop its runner."""

import os
import signal
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ...store.errors import Refused
from ...store.formats.task import Status, Task
from ...store.processes import Liveness, Process
from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import Ending, LedgerFile
from .. import tmux
from ..agent.launch import ready_agent
from ..agent.notify import confirm_notify_command
from ..asking import Asker
from ..background import start_detached
from ..commands import require_consent
from ..context import Context
from .outlook import job_row, queue_entries
from .rows import QueueState

_START_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Queued:
    added: tuple[str, ...]
    already: tuple[str, ...]
    runner_running: bool


@dataclass(frozen=True, slots=True)
class Unqueued:
    removed: tuple[str, ...]
    in_flight: tuple[str, ...]  # Their agents go on, and the runner no longer looks after them.


def add_to_queue(context: Context, task_ids: Sequence[str]) -> Queued:
    """Queue the tasks, or none of them if one cannot be. A parent stands for its open children.

    A task that failed in the queue gets a fresh start, on the work that it has so far.
    """
    snapshot, ledger_file = context.reader.read_with_origin(), LedgerFile(context.project)
    backlog, ledger, entries = snapshot.backlog, ledger_file.read(), queue_entries(context)
    named = [backlog.require(id) for id in task_ids]
    tasks = {each.id: each for task in named for each in backlog.open_children(task.id) or [task]}
    failed = {id for id, job in ledger.jobs.items() if job_row(snapshot, job).state is QueueState.FAILED}
    already = {*entries.read(), *(id for id, job in ledger.jobs.items() if not job.ending)} - failed
    for task in named:
        if task.id in tasks and task.id not in already:
            _require_queueable(snapshot, task, failed=task.id in failed)
    added = [id for id in tasks if id not in already]
    for id in added:
        if id in failed and id in snapshot.in_flight:
            ledger_file.change_job(id, ending=Ending.NONE, resuming=True, retries=0, reason="", output=())
        else:
            ledger_file.drop_job(id)
    if added:
        entries.add(added, context.email(snapshot))
    return Queued(tuple(added), tuple(id for id in tasks if id in already), ledger.running)


def _require_queueable(snapshot: Snapshot, task: Task, *, failed: bool) -> None:
    if task.id in snapshot.in_flight:
        if not failed:
            raise Refused(f"t{task.id} is in flight already, so nothing was queued")
    elif task.status is not Status.READY:
        remedy = f"`aitboard update {task.id} --status Ready` makes it so"
        raise Refused(f"t{task.id} is {task.status}, not Ready, so nothing was queued: {remedy}")


def remove_from_queue(context: Context, task_ids: Sequence[str]) -> Unqueued:
    """Take the tasks off the queue and its report. No agent is stopped, and no work is touched."""
    snapshot, ledger_file = context.reader.read_with_origin(), LedgerFile(context.project)
    entries = queue_entries(context)
    known = {*entries.read(), *ledger_file.read().jobs}
    removed: list[str] = []
    for id in task_ids:
        family = [each for each in (id, *(child.id for child in snapshot.backlog.children(id))) if each in known]
        if not family:
            raise Refused(f"t{id} is not in the queue, so nothing was removed: see `aitboard queue ls`")
        removed += [each for each in family if each not in removed]
    entries.remove(removed)
    for id in removed:
        ledger_file.drop_job(id)
    return Unqueued(tuple(removed), tuple(id for id in removed if id in snapshot.in_flight))


def set_paused(context: Context, *, paused: bool) -> None:
    """While the queue is paused, this clone starts no task. Those that have started are still seen through."""
    LedgerFile(context.project).set(paused=paused)


def prepare_run(context: Context, asker: Asker) -> Snapshot:
    """Ask now all that a run would have to ask later, when nobody is there."""
    snapshot = context.reader.read()
    snapshot.sound_profile()
    if not tmux.installed():
        raise Refused("the queue runs its agents in tmux, which is not installed: install it")
    context.email(snapshot)
    ready_agent(snapshot, asker)
    settings = snapshot.settings
    commands = {
        "test_command": settings.test_command,
        "setup_command": settings.setup_command,
        "resource_admission_command": settings.resource_command,
    }
    for setting, command in commands.items():
        if command:
            require_consent(context.project, asker, setting, command)
    confirm_notify_command(snapshot, asker)
    return snapshot


def start_runner(context: Context, asker: Asker, agents: int, *, until_empty: bool = False) -> Process:
    """Start the runner as a process of its own, and return once it runs. A runner that runs takes the new limit."""
    ledger_file = LedgerFile(context.project)
    if (ledger := ledger_file.set(agents=agents)).running:
        return ledger.runner
    snapshot = prepare_run(context, asker)
    words = ["run", f"--agents={agents}", *(["--until-empty"] if until_empty else [])]
    process = start_detached(snapshot, words, ledger_file.log)
    deadline = time.monotonic() + _START_SECONDS
    while ledger_file.read().started_at == ledger.started_at and ledger_file.read().runner != process:
        if process.liveness() is Liveness.DEAD or time.monotonic() > deadline:
            said = ledger_file.log_lines() or ["it printed nothing"]
            raise Refused(f"the queue's runner did not start: {said[-1]}")
        time.sleep(0.05)
    return process


def stop_runner(context: Context) -> bool:
    """Ask the runner to stop after its current step, and return False if there is none. Its agents go on."""
    ledger = LedgerFile(context.project).read()
    if not ledger.running or ledger.runner.pid is None:
        return False
    os.kill(ledger.runner.pid, signal.SIGTERM)
    return True
