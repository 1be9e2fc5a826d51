"""An agent asks the user a question, and the answer takes it on from there."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from ...store.errors import Refused
from ...store.snapshot import Snapshot, run_of
from ...store.state.questions import AgentQuestion, Questions
from ...store.text import fold
from .. import locking
from ..asking import Asker
from ..context import Context, carrying_out, require_in_flight
from ..tmux import Pane
from .dialogs import read_dialog
from .inbox import post
from .news import Delivery, Told, resume
from .notify import notify_now
from .panes import AT_WORK, ClaimReader
from .presets.registry import PROGRAMS
from .prompts import type_line
from .queue_terms import watched_by_the_queue

_LONGEST_QUESTION, _LONGEST_CHOICE, _MOST_CHOICES = 4000, 200, 9
_KEY_SECONDS = 0.2  # A program may read keys that come together as one paste.
_TAKES_SECONDS = 3


@dataclass(frozen=True, slots=True)
class Asked:
    task: str

    def __str__(self) -> str:
        return f"The user is asked about t{self.task}. End your turn now: the answer comes as your next message."


@dataclass(frozen=True, slots=True)
class Answered:
    task: str
    question: AgentQuestion
    answer: str
    told: Told | None = None  # None while the agent has another question open.

    def __str__(self) -> str:
        then = self.told or "Its agent has another question, and gets the answers together."
        return f't{self.task} asked "{self.question.headline}", and your answer is "{self.answer}". {then}'


def ask(context: Context, task_id: str, text: str, choices: Sequence[str] = ()) -> Asked:
    """Store the question, and notify the user. The agent does not wait in here, so it may end in the meantime."""
    offered = tuple(dict.fromkeys(filter(None, (" ".join(choice.split()) for choice in choices))))
    if not text.strip():
        raise Refused("the question is empty: say what you need to know")
    if len(text) > _LONGEST_QUESTION or any(len(choice) > _LONGEST_CHOICE for choice in offered):
        raise Refused(f"a question may have {_LONGEST_QUESTION} characters, and a choice {_LONGEST_CHOICE}: shorten it")
    if len(offered) > _MOST_CHOICES:
        raise Refused(f"{len(offered)} choices are too many: offer up to {_MOST_CHOICES}")
    task = context.reader.read_tasks_only().backlog.require(task_id)
    with carrying_out(context, task.id):
        snapshot = context.reader.read()
        _require_own_claim(context, snapshot, task.id)
        context.runs.save(run_of(snapshot, task))
        Questions(context.project, task.id).add(AgentQuestion(text.strip(), offered))
    notify_now(context)
    return Asked(task.id)


def answer(context: Context, asker: Asker, task_id: str, text: str, shown: AgentQuestion | None = None) -> Answered:
    """Answer the task's oldest open question, by a choice's number or in words, and resume its agent.

    With `shown`, only that question is answered, since a dialog may give way to another while the user reads it.
    """
    if not text.strip():
        raise Refused("the answer is empty: give a choice's number, or your own words")
    task = context.reader.read_tasks_only().backlog.require(task_id).id
    with carrying_out(context, task):
        snapshot, reader = context.reader.read(), ClaimReader()
        _require_own_claim(context, snapshot, task)
        claim = next(claim for claim in reader.read(snapshot) if claim.task == task)
        if (question := claim.question) is None:
            raise Refused(f"the agent of t{task} has no open question: `aitboard send {task} TEXT` tells it something")
        if shown and shown != question:
            raise Refused(f"the agent of t{task} now asks something else, so nothing was sent: read that first")
        words, pane, questions = _spelled_out(question, text), reader.panes.get(task), Questions(context.project, task)
        live = question.dialog and pane is not None and not pane.dead
        typed = live and pane and _answer_in_pane(task, pane, reader.tail(task), words)
        if not typed:
            post(context, task, _message(question, words))
        questions.answer(question, words)
        questions.keep_dialog(None)
    if typed:
        return Answered(task, question, words, Told(Delivery.SUBMITTED))
    if not question.dialog and any(each.asked_at > question.asked_at for each in questions.waiting()):
        return Answered(task, question, words)
    if claim.has_ended and claim.phase in AT_WORK and task in watched_by_the_queue(snapshot):
        return Answered(task, question, words, Told(Delivery.BY_THE_QUEUE))
    return Answered(task, question, words, resume(context, asker, task))


def _require_own_claim(context: Context, snapshot: Snapshot, task: str) -> None:
    require_in_flight(snapshot, task)
    locking.refuse_if_anothers(snapshot.locks.held.get(task), context.email(snapshot))


def _spelled_out(question: AgentQuestion, text: str) -> str:
    """Return the choice that `text` spells or numbers, or else the text. Choices may themselves be numbers."""
    numbered = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    return (numbered | {fold(choice): choice for choice in question.choices}).get(fold(text), text.strip())


def _message(question: AgentQuestion, words: str) -> str:
    asked = "\n".join(question.screen or [question.text])
    lead = "You stopped at this dialog, which is now closed" if question.dialog else "You asked"
    return f"The user answers: {words}\n\n{lead}:\n{asked}\n\nGo on with the task."


def _answer_in_pane(task: str, pane: Pane, tail: list[str], words: str) -> bool:
    """Answer a dialog that is still open. A preset's menu takes only its choices, so say whether that was done."""
    dialog = read_dialog(tail, 0)
    keys = dict(zip(dialog.question.choices, dialog.keys, strict=False)).get(words)
    if pane.agent not in PROGRAMS and not (keys and keys[-1] == "Enter"):  # A command line reads whole lines.
        type_line(pane, keys[0] if keys else words)
        return True
    if not keys:
        return False
    for key in keys:
        pane.server.press(pane.id, key)
        time.sleep(_KEY_SECONDS)
    deadline = time.monotonic() + _TAKES_SECONDS
    while pane.server.tail(pane.id) == tail:
        if time.monotonic() > deadline:
            raise Refused(f"the dialog of t{task} did not take the answer: see `aitboard jump {task}`")
        time.sleep(_KEY_SECONDS)
    return True
