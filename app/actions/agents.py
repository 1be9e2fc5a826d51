"""Actions that start an agent, talk to it, and take in its work."""

from functools import partial

from ...store.formats.task import Task
from ...store.styled_text import BLANK, Tone, line
from ...widgets.prose import prose_lines
from ...workflow.agent import pane_input
from ...workflow.agent.restart import restart
from ...workflow.asking import NO, Asker, Choice, Question, Topic
from ...workflow.lifecycle import approve
from ...workflow.lifecycle.abort import abort
from ...workflow.lifecycle.land import land
from ...workflow.lifecycle.pick import PickOptions, PickOutcome, pick
from ...workflow.tasks.details import plan_lines
from ..controller import BoardController
from ..screens.dialogs import PromptDialog, QuestionDialog
from ..screens.flight import FlightScreen
from ..screens.page import Page

_APPROVE, _STOP, _REVISE = "approve", "stop", "revise"


def show_flight(controller: BoardController) -> None:
    screen = controller.app.screen
    if isinstance(screen, FlightScreen):
        screen.action_back()
    else:
        controller.open(FlightScreen(screen.subject if isinstance(screen, Page) else None))


def next_waiting(controller: BoardController) -> None:
    """Those that need an answer come before those that are only at rest."""
    claims, screen = controller.app.state.claims.values(), controller.app.screen
    tasks = [claim.task for claim in claims if claim.needs_you] or [claim.task for claim in claims if claim.waiting]
    if not tasks:
        controller.app.say("No agent is waiting for you.")
    elif isinstance(screen, FlightScreen):
        screen.select(tasks[(tasks.index(screen.subject) + 1) % len(tasks) if screen.subject in tasks else 0])
    else:
        controller.open(FlightScreen(tasks[0]))


def pick_task(controller: BoardController, task: Task) -> None:
    def work(asker: Asker) -> str:
        picked = pick(controller.context, asker, task.id, PickOptions())
        if picked.outcome is not PickOutcome.RUNNING:
            return picked.message
        pane_input.jump(controller.context.reader.read(), asker, picked.task)
        return ""

    controller.jobs.run(f"Picking t{task.id}", work, task=task.id)


def jump(controller: BoardController, task: Task) -> None:
    controller.jobs.run(
        f"Going to t{task.id}", lambda asker: pane_input.jump(controller.context.reader.read(), asker, task.id)
    )


def send(controller: BoardController, task: Task) -> None:
    def typed(text: str | None) -> None:
        if text is not None:
            name = f"Telling t{task.id}"
            controller.jobs.run(
                name, lambda asker: pane_input.send_line(controller.context.reader.read(), asker, task.id, text)
            )

    claim = controller.app.state.claims.get(task.id)
    if claim and claim.has_pane:
        controller.open(
            PromptDialog(f"A line for the agent of t{task.id}", "It is typed into its pane, with Enter."), typed
        )
    else:
        controller.app.say(f"t{task.id} has no agent in tmux here.")


def review_plan(controller: BoardController, task: Task) -> None:
    context = controller.context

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
            controller.jobs.run(name, lambda asker: approve.request_changes(context, asker, task.id, text))

    async def answered(digest: str, answer: str | None) -> None:
        if answer in (_APPROVE, _STOP):
            work = partial(approve.approve, context, task_id=task.id, stop=answer == _STOP, digest=digest)
            controller.jobs.run(f"Approving the plan of t{task.id}", work, task=task.id)
        elif answer == _REVISE:
            # Opened here and not by a job, so that what is typed next goes to the box and not to the board.
            controller.open(PromptDialog(f"Changes to the plan of t{task.id}", "What should the agent change?"), typed)
            await controller.opened()

    def ask(found: tuple[Question, str]) -> None:
        controller.open(QuestionDialog(found[0], task.id), partial(answered, found[1]))

    controller.jobs.run(f"Reading the plan of t{task.id}", read, ask)


def land_task(controller: BoardController, task: Task) -> None:
    controller.jobs.run(f"Landing t{task.id}", lambda asker: land(controller.context, asker, task.id))


def abort_task(controller: BoardController, task: Task) -> None:
    controller.jobs.run(f"Aborting t{task.id}", lambda asker: abort(controller.context, asker, task.id))


def restart_agent(controller: BoardController, task: Task) -> None:
    controller.jobs.run(f"Restarting t{task.id}", lambda asker: restart(controller.context, asker, task.id))
