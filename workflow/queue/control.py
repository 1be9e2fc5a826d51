"""What the user does to the queue: add, remove, pause, and start or stop its runner."""

import os
import re
import signal
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...store.errors import Refused
from ...store.formats.task import Status, Task
from ...store.processes import Liveness, Process
from ...store.snapshot import Snapshot
from ...store.state.queue_ledger import Ending, FailureStreak, Ledger, LedgerFile, QueueJob, RunTerms
from ...store.state.reviews import Reviews
from .. import tmux
from ..agent.launch import ready_agent
from ..agent.notify import confirm_notify_command
from ..asking import Asker
from ..background import start_detached
from ..commands import require_consent
from ..context import Context
from ..worktree.stages import Stage
from .finished import finished_tasks
from .outlook import is_ruled_on, job_row, queue_entries
from .rows import TRIED_AGAIN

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


@dataclass(frozen=True, slots=True)
class RunRequest:
    """What the user asks of a run. None leaves a choice to the run that this one continues, or else to the profile."""

    agents: int | None = None
    approves_plans: bool | None = None
    lands: bool | None = None
    cost_limit: float | None = None  # 0 is no limit.
    until_empty: bool = False

    def flags(self) -> list[str]:
        """Return the request as `aitboard run` takes it."""
        choices = {
            "--plan-approval": self.approves_plans is False,
            "--no-plan-approval": self.approves_plans is True,
            "--land": self.lands is True,
            "--no-land": self.lands is False,
            f"--agents={self.agents}": self.agents is not None,
            f"--cost-limit={self.cost_limit or 0:f}": self.cost_limit is not None,
            "--until-empty": self.until_empty,
        }
        return [flag for flag, chosen in choices.items() if chosen]

    def applied_to(self, ledger: Ledger) -> Ledger:
        given = {"approves_plans": self.approves_plans, "lands": self.lands, "cost_limit": self.cost_limit}
        terms = replace(ledger.terms, **{name: value for name, value in given.items() if value is not None})
        return replace(ledger, terms=terms, agents=self.agents or ledger.agents)


def add_to_queue(context: Context, task_ids: Sequence[str], after: Sequence[str] = ()) -> Queued:
    """Queue the tasks, or none of them if one cannot be. A parent stands for its open children.

    They start only once the tasks in `after` are no longer in flight. A task that the queue has given up or held
    back gets a fresh start, on the work that it has so far.
    """
    snapshot, ledger_file = context.reader.read_with_origin(), LedgerFile(context.project)
    backlog, ledger, entries = snapshot.backlog, ledger_file.read(), queue_entries(context)
    named = [backlog.require(id) for id in task_ids]
    tasks = {each.id: each for task in named for each in backlog.open_children(task.id) or [task]}
    failed = {id for id, job in ledger.jobs.items() if job_row(snapshot, job).state in TRIED_AGAIN}
    already = {*entries.read(), *(id for id, job in ledger.jobs.items() if not job.ending)} - failed
    for task in named:
        if task.id in tasks and task.id not in already:
            _require_queueable(snapshot, task, failed=task.id in failed)
    for id in after:
        if id not in snapshot.in_flight:
            remedy = f"`aitboard update ID --deps {id}` makes it a dependency"
            raise Refused(f"t{id} is not in flight, so nothing was queued: {remedy}")
    added = [id for id in tasks if id not in already]
    for id in added:
        if id in failed and id in snapshot.in_flight:
            Reviews(context.project).change(id, lambda old: replace(old, check=None))
            job = ledger.jobs[id]
            fresh = QueueJob(id, job.title, job.started_at, job.claimed, job.plan_approved, cost=job.cost)
            ledger_file.add_job(replace(fresh, resuming=True))
        else:
            ledger_file.drop_job(id)
    if set(added) & set(ledger.streak.tasks):  # The user has seen to what made them fail.
        ledger_file.set(streak=FailureStreak())
    if added or after:
        entries.add(list(tasks) if after else added, context.email(snapshot), after)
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
    known = {*entries.read(), *entries.unreadable, *ledger_file.read().jobs}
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


def pause(context: Context) -> None:
    """While the queue is paused, this clone starts no task. Those that have started are still seen through."""
    LedgerFile(context.project).set(paused=True)


def resume(context: Context) -> None:
    """End a pause and a halt. In a queue that is not paused, also try now whatever else it waits for."""
    ledger = LedgerFile(context.project)
    if not ledger.read().paused:
        try_now(context)
    ledger.set(paused=False, streak=FailureStreak())


def try_now(context: Context) -> None:
    """End a halt, the wait for a limit, and the wait for a red base. Each comes back if its cause is still there."""
    LedgerFile(context.project).change(lambda old: replace(_tried_afresh(old), waits={}))


def _tried_afresh(ledger: Ledger) -> Ledger:
    red = ledger.red_base and replace(ledger.red_base, tested_at=0)
    return replace(ledger.not_waiting_for_base(), streak=FailureStreak(), red_base=red)


def taken_over(ledger: Ledger, snapshot: Snapshot, request: RunRequest) -> Ledger:
    """Return the ledger as a new runner finds it. After a kill the same run goes on, on the same terms."""
    profile, was_killed = snapshot.profile, ledger.runner.pid is not None
    if not was_killed:
        # A task may have been finished while no runner looked. If a step of that was cut off, it is still to do.
        over = finished_tasks(snapshot, set(ledger.jobs)) - {id for id, run in snapshot.runs.items() if run.step}
        over |= {id for id, job in ledger.jobs.items() if job.ending is Ending.LANDED or is_ruled_on(snapshot, job)}
        kept = {id: job for id, job in ledger.jobs.items() if id not in over}
        ledger = replace(ledger, started_at=time.time(), spent=0, jobs=kept, agents=Ledger().agents, red_base=None)
    if not (was_killed and ledger.terms.base and ledger.profile == profile.name):
        terms = RunTerms(base=profile.base_branch or snapshot.branch, tasks_branch=snapshot.project.data_git.branch())
        ledger = replace(ledger, profile=profile.name, terms=terms)
    return replace(request.applied_to(_tried_afresh(ledger)), parked={}, refused={}, trouble="")


def read_dollars(text: str) -> float:
    """Read a cost limit as a person types it. Nothing at all is 0, which is no limit."""
    if not re.fullmatch(r"([0-9]{1,9}(\.[0-9]*)?|\.[0-9]+)?", amount := text.strip().removeprefix("$")):
        raise Refused(f"{text!r} is not a cost limit: give dollars, such as 20 or 7.50")
    return float(amount or 0)


def prepare_run(context: Context, asker: Asker) -> Snapshot:
    """Ask now all that a run would have to ask later, when nobody is there."""
    snapshot = context.reader.read()
    snapshot.sound_profile()
    if not tmux.installed():
        raise Refused("the queue runs its agents in tmux, which is not installed: install it")
    context.email(snapshot)
    ready_agent(snapshot, asker)
    commands = {stage.value: stage.command(snapshot) for stage in Stage}
    for setting, command in {**commands, "resource_admission_command": snapshot.settings.resource_command}.items():
        if command:
            require_consent(context.project, asker, setting, command)
    confirm_notify_command(snapshot, asker)
    return snapshot


def start_runner(context: Context, asker: Asker, request: RunRequest) -> Process:
    """Start the runner as a process of its own, and return once it runs. A runner that runs takes the new terms."""
    ledger_file = LedgerFile(context.project)
    if (ledger := ledger_file.read()).running:
        return ledger_file.change(request.applied_to).runner
    snapshot = prepare_run(context, asker)
    ledger_file.log.parent.mkdir(parents=True, exist_ok=True)
    process = start_detached(snapshot, ["run", *request.flags()], ledger_file.log)
    deadline = time.monotonic() + _START_SECONDS
    while ledger_file.read().started_at == ledger.started_at and ledger_file.read().runner != process:
        if process.liveness() is Liveness.DEAD or time.monotonic() > deadline:
            said = ledger_file.log_lines() or ["it printed nothing"]
            raise Refused(f"the queue's runner did not start: {said[-1]}")
        time.sleep(0.05)
    return process


def stop_runner(context: Context) -> bool:
    """Ask the runner to stop, and return False if there is none. Its agents and its workers go on."""
    ledger = LedgerFile(context.project).read()
    if not ledger.running or ledger.runner.pid is None:
        return False
    os.kill(ledger.runner.pid, signal.SIGTERM)
    return True
