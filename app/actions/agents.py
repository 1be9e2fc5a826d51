"""Actions that start an agent, talk to it, and take in its work."""

from functools import partial
from typing import TYPE_CHECKING

from ...checks.wording import BLANK, Tone, line
from ...store.task import Task
from ...widgets.prose import prose_lines
from ...workflow import approve, talking
from ...workflow.abort import abort
from ...workflow.asking import NO, Asker, Choice, Question, Topic
from ...workflow.details import plan_lines
from ...workflow.land import land
from ...workflow.pick import Options, Outcome, pick
from ...workflow.restart import restart
from ..screens.dialogs import PromptDialog, QuestionDialog
from ..screens.flight import FlightScreen
from ..screens.page import Page

if TYPE_CHECKING:
    from ..desk import Desk

_APPROVE, _STOP, _REVISE = "approve", "stop", "revise"


def show_flight(desk: "Desk") -> None:
    screen = desk.app.screen
    if isinstance(screen, FlightScreen):
        screen.action_back()
    else:
        desk.open(FlightScreen(screen.subject if isinstance(screen, Page) else None))


def next_waiting(desk: "Desk") -> None:
    """Those that need an answer come before those that are only at rest."""
    claims, screen = desk.app.state.claims.values(), desk.app.screen
    tasks = [claim.task for claim in claims if claim.needs_you] or [claim.task for claim in claims if claim.waiting]
    if not tasks:
        desk.app.say("No agent is waiting for you.")
    elif isinstance(screen, FlightScreen):
        screen.select(tasks[(tasks.index(screen.subject) + 1) % len(tasks) if screen.subject in tasks else 0])
    else:
        desk.open(FlightScreen(tasks[0]))


def pick_task(desk: "Desk", task: Task) -> None:
    def work(asker: Asker) -> str:
        picked = pick(desk.context, asker, task.id, Options())
        if picked.outcome is not Outcome.RUNNING:
            return picked.message
        talking.jump(desk.context.reader.read(), asker, picked.task)
        return ""

    desk.jobs.run(f"Picking t{task.id}", work, task=task.id)


def jump(desk: "Desk", task: Task) -> None:
    desk.jobs.run(f"Going to t{task.id}", lambda asker: talking.jump(desk.context.reader.read(), asker, task.id))


def send(desk: "Desk", task: Task) -> None:
    def typed(text: str | None) -> None:
        if text is not None:
            name = f"Telling t{task.id}"
            desk.jobs.run(name, lambda asker: talking.send_line(desk.context.reader.read(), asker, task.id, text))

    claim = desk.app.state.claims.get(task.id)
    if claim and claim.has_pane:
        desk.open(PromptDialog(f"A line for the agent of t{task.id}", "It is typed into its pane, with Enter."), typed)
    else:
        desk.app.say(f"t{task.id} has no agent in tmux here.")


def review_plan(desk: "Desk", task: Task) -> None:
    context = desk.context

    def read(_: Asker) -> tuple[Question, str]:
        snapshot = context.reader.read()
        plan, missing = approve.require_plan(snapshot, task), approve.review_plan(snapshot, task).missing
        lines = [*plan_lines(context, snapshot, task, plan), *(line((f"Missing: {m}.", Tone.WARN)) for m in missing)]
        choices = [
            Choice(_APPROVE, "Approve", "the preflight runs, and the agent implements it"),
            Choice(_STOP, "Approve and stop", "the task is Ready, with its plan kept"),
            Choice(_REVISE, "Ask for changes"),
        ]
        if task.id not in snapshot.in_flight:
            choices = [Choice(_STOP, "Approve", "a pick reuses it while its files are unchanged")]
        title, body = f"The plan of t{task.id}: {task.title}", [BLANK, *prose_lines(plan.body)]
        return Question(Topic.MENU, title, lines, [*choices, Choice(NO, "Not now")], more=body), plan.digest

    def typed(text: str | None) -> None:
        if text and text.strip():
            name = f"Asking for changes to t{task.id}"
            desk.jobs.run(name, lambda asker: approve.request_changes(context, asker, task.id, text))

    async def answered(digest: str, answer: str | None) -> None:
        if answer in (_APPROVE, _STOP):
            work = partial(approve.approve, context, task_id=task.id, stop=answer == _STOP, digest=digest)
            desk.jobs.run(f"Approving the plan of t{task.id}", work, task=task.id)
        elif answer == _REVISE:
            # Opened here and not by a job, so that what is typed next goes to the box and not to the board.
            desk.open(PromptDialog(f"Changes to the plan of t{task.id}", "What should the agent change?"), typed)
            await desk.opened()

    def ask(found: tuple[Question, str]) -> None:
        desk.open(QuestionDialog(found[0], task.id), partial(answered, found[1]))

    desk.jobs.run(f"Reading the plan of t{task.id}", read, ask)


def land_task(desk: "Desk", task: Task) -> None:
    desk.jobs.run(f"Landing t{task.id}", lambda asker: land(desk.context, asker, task.id))


def abort_task(desk: "Desk", task: Task) -> None:
    desk.jobs.run(f"Aborting t{task.id}", lambda asker: abort(desk.context, asker, task.id))


def restart_agent(desk: "Desk", task: Task) -> None:
    desk.jobs.run(f"Restarting t{task.id}", lambda asker: restart(desk.context, asker, task.id))
