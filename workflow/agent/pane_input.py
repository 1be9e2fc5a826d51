"""Going to an agent's pane, typing to it, and closing it."""

import time
import zlib
from dataclasses import dataclass
from pathlib import Path

from ...store.errors import Refused
from ...store.files import write_text
from ...store.processes import Liveness, Process
from ...store.snapshot import Snapshot
from ...store.state.agent_records import read_agent_record
from ...store.state.questions import Questions
from ...store.state.runs import Runs
from ...store.styled_text import muted
from ...store.text import visible
from ..asking import NO, YES, Asker, Choice, Question, Topic
from ..context import Context
from ..tmux import Pane, own_socket
from .dialogs import shows_dialog
from .inbox import mark_delivered, waiting_news
from .opening import OPENING_FILE
from .panes import find_panes, hook_says_asking, is_ours, program_in
from .presets.interface import HookState
from .presets.reports import REPLY_FILE
from .prompts import Prompt, settled_prompt, submit, type_line
from .states import looks_busy
from .usage import observe

_STILL_SECONDS = 0.7
_LOCK_SECONDS = 30
_LONGEST_LINE = 1000  # In bytes. A terminal drops the rest of a line from a program that reads whole lines.
# What stands in the way of typing, and what typed text would do there.
_RISKS = {
    Prompt.DIALOG: ("dialog", "it answers the dialog"),
    Prompt.DRAFT: ("half-typed prompt", "it is added to what is there, and both are submitted"),
    Prompt.UNKNOWN: ("unfamiliar screen", "nobody can say what it does there"),
}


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


def send_line(snapshot: Snapshot, asker: Asker, task: str, text: str) -> Sent:
    """Type the user's own text to an agent. If its pane shows anything but an empty prompt, the user is asked first."""
    pane, folder = require_pane(snapshot, task, alive=True), Runs(snapshot.project).agent_folder(task)
    if _is_headless(folder):
        raise Refused(f"the agent of t{task} runs headless, so it has no prompt: `aitboard restart {task} --force`")
    tail, prompted_at = pane.server.tail(pane.id), observe(folder).prompted_at
    if program := program_in(pane, folder, tail):
        prompt = settled_prompt(pane, program)
    else:
        prompt = Prompt.DIALOG if shows_dialog(tail) or hook_says_asking(snapshot.project, pane) else Prompt.EMPTY
    if risk := ("shell", "it runs as a command") if at_a_shell(pane) else _RISKS.get(prompt):
        choices = [Choice(YES, "Type it anyway", risk[1]), Choice(NO, "Do not send it")]
        title = f"Typing into the {risk[0]} that the pane of t{task} shows"
        if asker.ask(Question(Topic.DIALOG, title, list(map(muted, tail[-12:])), choices, flag="--force")) != YES:
            return Sent(task, typed=False)
    if prompt in (Prompt.DIALOG, Prompt.UNKNOWN) or not text.strip():
        type_line(pane, text)
    elif not _type_message(pane, folder, text):
        raise Refused(f"the text was typed, but the agent of t{task} did not take it: see `aitboard jump {task}`")
    else:
        questions = Questions(snapshot.project, task)
        for question in questions.waiting(since=prompted_at):
            questions.answer(question, text.strip())
    return Sent(task, typed=True)


def at_a_shell(pane: Pane) -> bool:
    """Say whether a typed line would run as a command, as in the user's own pane from which a task was claimed."""
    return not pane.project and pane.server.runs_a_shell(pane.id)


def at_its_prompt(pane: Pane, patience: float) -> bool:
    """Say whether the pane is still and shows no dialog. It waits up to `patience` seconds for it to become still."""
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
    """Submit the task's waiting news if its agent is at rest at an empty prompt, and say whether that was done."""
    if not _is_ready(context, task, pane, patience):
        return False
    try:
        with context.working_on(task, timeout=_LOCK_SECONDS if patience else 0):
            if news := waiting_news(context, task):
                if not _submit_to_empty_prompt(pane, context.runs.agent_folder(task), news):
                    return False
                mark_delivered(context, task, news)
    except Refused:  # Another step has the task, or the pane has gone. The news keeps.
        return False
    return True


def say_now(context: Context, task: str, pane: Pane, text: str, patience: float) -> bool:
    """Submit `text` if the agent is at rest at an empty prompt. Unlike news, it is not kept for later."""
    folder = context.runs.agent_folder(task)
    if Questions(context.project, task).waiting(since=observe(folder).prompted_at):
        return False  # It would pass for the answer.
    return _is_ready(context, task, pane, patience) and _submit_to_empty_prompt(pane, folder, text)


def _is_headless(folder: Path) -> bool:
    record = read_agent_record(folder)
    return record is not None and record.headless


def _is_ready(context: Context, task: str, pane: Pane, patience: float) -> bool:
    folder = context.runs.agent_folder(task)
    if _is_headless(folder) or (folder / OPENING_FILE).exists():
        return False
    if program_in(pane, folder, pane.server.tail(pane.id)) is None:
        return at_its_prompt(pane, patience) and not hook_says_asking(context.project, pane)
    deadline = time.monotonic() + patience
    while observe(folder).state not in (HookState.IDLE, HookState.FAILED):
        # No event tells of an interruption. A program with no event at all may still be starting.
        before = pane.server.tail(pane.id)
        time.sleep(_STILL_SECONDS)
        if before == pane.server.tail(pane.id) and not looks_busy(before):
            return True
        if time.monotonic() > deadline:
            return False
    return True


def _submit_to_empty_prompt(pane: Pane, folder: Path, text: str) -> bool:
    program = program_in(pane, folder, pane.server.tail(pane.id))
    return (program is None or settled_prompt(pane, program) is Prompt.EMPTY) and _type_message(pane, folder, text)


def _type_message(pane: Pane, folder: Path, text: str) -> bool:
    if program := program_in(pane, folder, pane.server.tail(pane.id)):
        (folder / REPLY_FILE).unlink(missing_ok=True)  # Whatever it asked there is now answered.
        return submit(pane, program, text)
    if len(visible(text).encode()) > _LONGEST_LINE:
        path = folder / f"message-{zlib.crc32(visible(text).encode()):08x}.md"
        write_text(path, text)
        text = f"{text.splitlines()[0][:150]} … The whole message is in {path}"
    type_line(pane, text)
    return True


def close_agent(snapshot: Snapshot, task: str) -> None:
    """Close the window that was opened for the task's agent, and give its process a moment to stop writing."""
    pane = find_panes(snapshot).get(task)
    if pane and is_ours(snapshot, pane):
        process = Process.of(None if pane.dead else pane.pid)
        pane.server.close(pane.id)
        deadline = time.monotonic() + 3
        while process.pid and process.liveness() is not Liveness.DEAD and time.monotonic() < deadline:
            time.sleep(0.02)
