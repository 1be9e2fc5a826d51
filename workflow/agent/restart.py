"""Starting an agent again on a task that is still in flight."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from ...store.errors import Refused
from ...store.formats.task import Status, Task
from ...store.processes import Liveness, Process
from ...store.snapshot import Snapshot, run_of
from ...store.state.locks import Lock
from ...store.state.runs import Phase
from .. import locking
from ..asking import Asker
from ..context import Context, carrying_out, refuse_unfinished
from ..tmux import Pane
from ..worktree.setup import prepare_worktree
from .choosing import choose_agent, same_agent
from .launch import Launcher, ready_agent, write_brief
from .pane_input import close_agent
from .panes import find_panes
from .usage import observe


@dataclass(frozen=True, slots=True)
class Restarted:
    task: str
    agent: str
    place: str
    resumed: bool = False  # The agent has its earlier conversation.

    def __str__(self) -> str:
        sentence = f"{self.agent} started again on t{self.task}, {self.place}."
        return f"{sentence} Its conversation is resumed." if self.resumed else sentence


def has_ended(lock: Lock | None, pane: Pane | None) -> bool:
    return pane.dead if pane else lock is not None and lock.liveness() is Liveness.DEAD


def restart(
    context: Context, asker: Asker, task_id: str, wanted: str = "", *, force: bool = False, fresh: bool = False
) -> Restarted:
    """Start the task's agent again. Unless `fresh`, the same program resumes its conversation where it can."""
    snapshot, asker = context.begin(asker)
    task = snapshot.backlog.require(task_id)
    agent = ready_agent(snapshot, asker, wanted or same_agent(run_of(snapshot, task)))
    resume = not fresh and not _resuming_failed(context, find_panes(snapshot).get(task.id), task.id)
    launcher = Launcher(context, snapshot, agent, resume=resume)
    with launcher.terminal(asker), context.working_on(task.id):
        asker.progress(f"Starting {agent.name}")
        _replace_agent(context, snapshot, task.id, launcher, force=force, asker=asker)
    return Restarted(task.id, agent.name, launcher.place, launcher.resumed)


def resume_unasked(context: Context, task_id: str) -> None:
    """Resume a preset's program in tmux, which takes no answer from the user."""
    snapshot = context.reader.read()
    wanted = same_agent(run_of(snapshot, snapshot.backlog.require(task_id)))
    launcher = Launcher(context, snapshot, choose_agent(snapshot.settings, context.project.root, wanted), resume=True)
    with context.working_on(task_id, timeout=0):
        _replace_agent(context, snapshot, task_id, launcher, force=False)


def _replace_agent(
    context: Context, snapshot: Snapshot, task_id: str, launcher: Launcher, *, force: bool, asker: Asker | None = None
) -> None:
    """Take the task's lock, close its old agent and start the new one. The caller is working on the task."""
    refuse_unfinished(context, task_id)
    snapshot = context.reader.read(snapshot.locks) if snapshot.locks.error else context.reader.read()
    task = snapshot.backlog.require(task_id)
    if task.status is not Status.IMPLEMENTING:
        raise Refused(f"t{task.id} is {task.status}, so it has no agent to start again: pick it")
    pane = find_panes(snapshot).get(task.id)
    if pane and not pane.dead and not force:
        raise Refused(f"the agent of t{task.id} is still running: `aitboard restart {task.id} --force` replaces it")
    locking.require_reachable(context, snapshot)
    run, me = run_of(snapshot, task), Process.of(os.getpid())
    run = context.runs.save(replace(run, holders=(*run.holders[-2:], me)))
    locking.acquire(context, task.id, context.email(snapshot), me, force=force)
    close_agent(snapshot, task.id)
    try:
        if asker:
            prepare_worktree(context, asker, task)
        launcher.start_task(task, replace(run, phase=Phase.PLANNING) if run.phase is Phase.SUBMITTED else run)
    except (Refused, OSError):
        # A lock that named the board would count as alive for as long as the board is open.
        old = snapshot.locks.held.get(task.id)
        locking.hand_over(context, task.id, old.process if old and old.here else Process())
        raise


def _resuming_failed(context: Context, pane: Pane | None, task: str) -> bool:
    """Say whether the program last exited with an error before it reported anything, as when its history is gone."""
    return pane is not None and bool(pane.status) and observe(context.runs.agent_folder(task)).state is None


def take_back(context: Context, snapshot: Snapshot, task: Task, *, force: bool) -> Path:
    """Make the caller the holder of a task that is in flight, and return its brief."""
    with carrying_out(context, task.id):
        caller, run = locking.caller_process(), run_of(snapshot, task)
        locking.acquire(context, task.id, context.email(snapshot), caller, force=force)
        close_agent(snapshot, task.id)
        run = context.runs.save(replace(run, holders=(caller,), agent="", pane="", exit_code=-1, undelivered=False))
        return write_brief(context, task, run)[0]
