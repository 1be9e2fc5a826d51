"""Going to an agent's pane, typing to it, and closing it."""

import time
from dataclasses import dataclass

from ...store.errors import Refused
from ...store.snapshot import Snapshot
from ...store.state.processes import Liveness, Process
from ...store.styled_text import muted
from ...store.text import visible
from ..asking import NO, YES, Asker, Choice, Question, Topic
from ..context import Context
from .panes import find_panes, hook_says_asking, is_ours, looks_busy, shows_dialog
from .tmux import Pane, own_socket

_STILL_SECONDS = 0.7


@dataclass(frozen=True, slots=True)
class Sent:
    task: str
    typed: bool

    def __str__(self) -> str:
        return f"The line is sent to the agent of t{self.task}." if self.typed else "Nothing was sent."


def require_pane(snapshot: Snapshot, task: str, *, alive: bool = False) -> Pane:
    pane = find_panes(snapshot).get(task)
    if pane is None:
        lock = snapshot.locks.held.get(task)
        where = (
            f"it is held by {lock.holder}" if lock and not lock.here else f"start one with `aitboard restart {task}`"
        )
        raise Refused(f"t{task} has no agent in tmux here: {where}")
    if alive and pane.dead:
        raise Refused(f"the agent of t{task} has ended: start it again with `aitboard restart {task}`")
    return pane


def jump(snapshot: Snapshot, asker: Asker, task: str) -> None:
    pane = require_pane(snapshot, task)
    pane.server.select(pane.id)
    if pane.socket != own_socket():
        with asker.step_aside():
            pane.server.attach(pane.id)


def type_line(pane: Pane, text: str) -> None:
    """Control bytes would be key presses, so they go as pictures."""
    if text:
        pane.server.paste(pane.id, visible(text))
        time.sleep(0.15)  # Some agents take an Enter that comes with a paste for part of it.
    pane.server.press_enter(pane.id)


def send_line(snapshot: Snapshot, asker: Asker, task: str, text: str) -> Sent:
    pane = require_pane(snapshot, task, alive=True)
    tail, shell = pane.server.tail(pane.id), at_a_shell(pane)
    if shell or shows_dialog(tail) or hook_says_asking(snapshot.project, pane):
        effect = "it runs as a command" if shell else "it answers the dialog"
        choices = [Choice(YES, "Type it anyway", effect), Choice(NO, "Do not send it")]
        title = f"Typing into the {'shell' if shell else 'dialog'} that the pane of t{task} shows"
        if asker.ask(Question(Topic.DIALOG, title, list(map(muted, tail[-12:])), choices, flag="--force")) != YES:
            return Sent(task, typed=False)
    type_line(pane, text)
    return Sent(task, typed=True)


def at_a_shell(pane: Pane) -> bool:
    """A task can be claimed from the user's own pane, where a typed line would run as a command."""
    return not pane.project and pane.server.runs_a_shell(pane.id)


def at_its_prompt(pane: Pane, patience: float) -> bool:
    """Whether the pane is still and shows no dialog, which typed text would answer."""
    deadline = time.monotonic() + patience
    before = pane.server.tail(pane.id)
    while True:
        time.sleep(_STILL_SECONDS)
        now = pane.server.tail(pane.id)
        if now == before and not looks_busy(now):
            return not shows_dialog(now) and not at_a_shell(pane)
        if time.monotonic() > deadline:
            return False
        before = now


def deliver(context: Context, task: str, pane: Pane, patience: float = 0) -> bool:
    """Type the task's undelivered news, if its agent is at its prompt."""
    if not at_its_prompt(pane, patience) or hook_says_asking(context.project, pane):
        return False
    with context.working_on(task):
        run = context.runs.get(task)
        if run and run.undelivered:
            type_line(pane, run.news)
            context.runs.change(task, undelivered=False)
    return True


def close_agent(snapshot: Snapshot, task: str) -> None:
    """Close the window that aitboard opened for the task, and give its process a moment to stop writing."""
    pane = find_panes(snapshot).get(task)
    if pane and is_ours(snapshot, pane):
        process = Process.of(None if pane.dead else pane.pid)
        pane.server.close(pane.id)
        deadline = time.monotonic() + 3
        while process.pid and process.liveness() is not Liveness.DEAD and time.monotonic() < deadline:
            time.sleep(0.02)
