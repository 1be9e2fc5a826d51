"""Who may take, hold and release a task's lock."""

import os
import socket
import time
from collections.abc import Callable
from dataclasses import asdict, replace

from ..store.errors import Refused
from ..store.processes import Liveness, Process
from ..store.snapshot import Snapshot
from ..store.state.locks import Lock, unlock_subject
from ..store.state.steps import SeenLock
from ..store.styled_text import Line, Tone, line
from .context import Context
from .tmux import Tmux, own_socket


def caller_process() -> Process:
    """The process that stands for whoever runs this command: its agent, or its tmux pane."""
    named = os.environ.get("AIT_AGENT_PID", "").strip()
    if named.isascii() and named.isdigit() and 0 < int(named) < 2**31:
        return Process.of(int(named))
    pane = Tmux.default().pane(os.environ.get("TMUX_PANE", "")) if own_socket() else None
    return Process.of(pane.pid if pane else None)


def launched_here(context: Context, lock: Lock) -> bool:
    run = context.runs.get(lock.task)
    return lock.here and run is not None and lock.process in run.holders


def holds(context: Context, lock: Lock | None, email: str) -> bool:
    """Whether the caller can prove that the lock is its own."""
    if lock is None or not lock.here or not lock.owned_by(email) or lock.process.pid is None:
        return False
    if lock.process.pid == caller_process().pid and lock.liveness() is not Liveness.DEAD:
        return True
    # The board and the commands of this checkout are one launcher. The agent of another task is no part of it.
    run, caller = context.runs.get(lock.task), os.environ.get("AITBOARD_TASK", lock.task)
    return run is not None and bool(run.agent) and launched_here(context, lock) and caller == lock.task


def require_reachable(context: Context, snapshot: Snapshot) -> None:
    """Refuse before the first write a step whose change to a lock is bound to fail."""
    if snapshot.locks.error and context.locks.branch.last_known().shared:
        raise Refused(f"origin holds the locks and cannot be reached ({snapshot.locks.error}): check the network")


def require_releasable(context: Context, snapshot: Snapshot, task: str, *, force: bool = False) -> None:
    if lock := snapshot.locks.held.get(task):
        if not force:
            refuse_if_anothers(lock, context.email(snapshot))
        require_reachable(context, snapshot)


def refuse_if_held(lock: Lock | None, email: str) -> None:
    """Only your own dead lock may be taken without force."""
    if lock is None or (lock.owned_by(email) and lock.liveness() is Liveness.DEAD):
        return
    state = {Liveness.ALIVE: "is running", Liveness.DEAD: "is dead", Liveness.UNKNOWN: "may be running"}
    unlock = f"aitboard lock --unlock {lock.task}{'' if lock.owned_by(email) else ' --force'}"
    raise Refused(
        f"t{lock.task} is locked by {lock}, whose process {state[lock.liveness()]}: "
        f"run `{unlock}`, or give the command --force"
    )


def refuse_if_anothers(lock: Lock | None, email: str) -> None:
    if lock and not lock.owned_by(email):
        raise Refused(
            f"t{lock.task} is locked by {lock}: ask them, or run `aitboard lock --unlock {lock.task} --force`"
        )


def held_elsewhere(snapshot: Snapshot, task: str) -> list[Line]:
    """A warning for a step that ends a claim whose agent and work are out of this host's reach."""
    lock = snapshot.locks.held.get(task)
    if lock is None or lock.here:
        return []
    text = (
        f"It is held on {lock.host or 'another host'}. An agent there is not stopped, and its work there is not seen."
    )
    return [line((text, Tone.WARN))]


def acquire(
    context: Context,
    task: str,
    email: str,
    process: Process,
    *,
    force: bool = False,
    guard: Callable[[], None] | None = None,
) -> None:
    """Take the lock. `guard` may refuse; it runs on the very state of the lock branch that the new lock replaces."""

    def decide(old: Lock | None) -> Lock:
        # The same live process means that a push which seemed to fail went through.
        if old and old.here and old.owned_by(email) and old.process == process and process.pid:
            return old
        if not force:
            refuse_if_held(old, email)
            if guard:
                guard()
        return Lock(task, email, socket.gethostname(), time.time(), process)

    context.locks.swap(task, decide, f"ait: Lock t{task}")


def hand_over(context: Context, task: str, process: Process) -> None:
    """Make the lock that this checkout took name `process`."""
    if (run := context.runs.get(task)) and process not in run.holders:
        context.runs.change(task, holders=(*run.holders, process))

    def decide(old: Lock | None) -> Lock:
        if old and old.here and old.process == process:
            return old
        if old is None or not launched_here(context, old):
            raise Refused(f"the lock on t{task} was {f'taken by {old}' if old else 'released'} in the meantime")
        return replace(old, process=process)

    context.locks.swap(task, decide, f"ait: Name the agent of t{task}")


def release_own(context: Context, task: str) -> None:
    """Release the lock if this checkout took it; leave anyone else's."""
    context.locks.swap(task, lambda old: None if old and launched_here(context, old) else old, f"ait: Unlock t{task}")


def as_seen(lock: Lock | None) -> SeenLock:
    """What a step records of a lock, so that it never releases a later one."""
    return asdict(lock) if lock else {}


def release_seen(context: Context, task: str, seen: SeenLock, *, archived: bool = False) -> None:
    """Release the lock if it is still the one that was seen. Other clones can read there that it was `archived`."""
    if seen:
        context.locks.swap(task, lambda old: None if as_seen(old) == seen else old, unlock_subject(task, archived))


def put_back(context: Context, task: str, seen: SeenLock) -> None:
    """Undo `release_seen`, unless the task has been locked again."""
    if seen:
        lock = Lock(task, seen["email"], seen["host"], seen["locked_at"], Process(**seen["process"]))
        context.locks.swap(task, lambda old: old or lock, f"ait: Lock t{task} again")


def release(context: Context, snapshot: Snapshot, task: str, *, force: bool = False) -> bool:
    """False if there was no lock."""
    found: list[Lock] = []

    def decide(old: Lock | None) -> None:
        if old:
            found.append(old)
            if not force:
                refuse_if_anothers(old, context.email(snapshot))

    context.locks.swap(task, decide, f"ait: Unlock t{task}")
    return bool(found)
